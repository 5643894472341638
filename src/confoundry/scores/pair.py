"""What joining two variables adds to the scores of their families, in nats.

Three models of the association compete: shared odds ratios, shared covariances, and an explicit
hidden variable. Each finds pairs that the others miss. A direct arc is given the same three, so
that a confounder cannot win merely because it is written with fewer parameters than a full table.
"""

from functools import cached_property

import numpy as np

from confoundry.kernels.arrays import Floats, Ints
from confoundry.kernels.columns import Columns
from confoundry.kernels.jit import kernel
from confoundry.scores.coupling import fit_coupling
from confoundry.scores.mixture import Factors, fit_mixture, lay_out, random_posterior
from confoundry.scores.pair_table import (
    Side,
    conditional_information,
    evidence_against_arc,
    log_likelihood,
    pair_table,
    row_shares,
    saturated_gain,
)

_MAX_STATES = 5
_MAX_COUPLED_CELLS = 1_000_000
_EM_STEPS = 80
_MAX_EM_STEPS = 1500
_EM_TOLERANCE = 0.05
# Prior variances of a parameter. A hidden state is seen only dimly, so its parameters cost less.
_SHARED_VARIANCE = 1.0
_HIDDEN_VARIANCE = 0.1
_FIT_SLACK = 2.0
# At most about this share of the cost of parameters comes back as chance fit.
_CHANCE_SHARE = 0.6


class PairScore:
    """The score of a hidden common cause. Each family lists the parents, then the variable."""

    def __init__(self, columns: Columns, first_family: Ints, second_family: Ints) -> None:
        self._table = pair_table(columns.codes, columns.n_states, first_family, second_family)
        self._most_states = _MAX_STATES
        self._likelihood_gains: dict[int, float] = {}
        self._compared: tuple[float, float] | None = None

    @cached_property
    def against_arcs(self) -> tuple[float, float]:
        """The evidence from the margins against first -> second, and against second -> first."""
        table = self._table
        return (
            evidence_against_arc(table.weights, table.first, table.second),
            evidence_against_arc(table.weights, table.second, table.first),
        )

    @property
    def gain(self) -> float:
        """The log Bayes factor of the association, against none."""
        return self._best[0]

    @property
    def n_states(self) -> int | None:
        """The fewest hidden states that fit as well as the best model does, if any number does."""
        target = self._best[1] - _FIT_SLACK
        counts = range(2, self._most_states + 1)
        return next((count for count in counts if self._likelihood_gain(count) >= target), None)

    @property
    def _best(self) -> tuple[float, float]:
        # Not a cached_property: in Python 3.11 that lets only one thread fit at a time.
        if self._compared is None:
            self._compared = self._compare_models()
        return self._compared

    def _compare_models(self) -> tuple[float, float]:
        """The gain over all models, and the best one's gain in likelihood."""
        table = self._table
        n_a, n_b = table.first.counts.shape[1], table.second.counts.shape[1]
        if table.n_strata * n_a * n_b > _MAX_COUPLED_CELLS:
            return -np.inf, np.inf
        (odds, information), (covariance, _) = fit_coupling(table, False), fit_coupling(table, True)
        fit = max(odds, covariance)
        shared = fit - (1 - 1 / n_a) * (1 - 1 / n_b) * _cost(information, _SHARED_VARIANCE)
        # Two limits on what EM can gain, a sure one and a likely one, spare most fits.
        explicit, bound, likely = -np.inf, saturated_gain(table), conditional_information(table)
        state_cost = sum(map(_table_cost, self._hidden_tables()))
        for n_states in range(2, self._most_states + 1):
            cost = (n_states - 1) * state_cost
            if min(bound, likely + _CHANCE_SHARE * cost) - cost < max(shared, explicit):
                break
            if self._likelihood_gain(n_states) - cost <= explicit:
                break
            explicit = self._likelihood_gain(n_states) - cost
            fit = explicit + cost if explicit > shared else fit
        return float(np.logaddexp(shared, explicit)), fit

    def _likelihood_gain(self, n_states: int) -> float:
        if n_states not in self._likelihood_gains:
            factors, apart = self._factors
            # With more rows, the same distance from the maximum costs more nats.
            max_steps = min(_EM_STEPS + int(factors.weights.sum()) // 250, _MAX_EM_STEPS)
            start = random_posterior(factors, n_states, n_states)
            mixture = fit_mixture(factors, start, n_states, max_steps, _EM_TOLERANCE)
            self._likelihood_gains[n_states] = mixture.likelihood - apart
        return self._likelihood_gains[n_states]

    def _hidden_tables(self) -> list[Floats]:
        """The tables of which each further hidden state needs a copy."""
        return [self._table.first.counts, self._table.second.counts]

    @cached_property
    def _factors(self) -> tuple[Factors, float]:
        """The explicit model, and its log-likelihood with one hidden state."""
        table = self._table
        sides = table.first, table.second
        factors = lay_out(table.weights, [*map(_cells, sides)], np.zeros_like(table.strata))
        return factors, sum(log_likelihood(side.counts) for side in sides)


class ArcScore(PairScore):
    """The score of adding `cause` to the parents of `effect`, with few parameters.

    The explicit hidden variable here lies on the arc: it stands for a coarsening of the cause.
    """

    def __init__(self, columns: Columns, parents: Ints, cause: int, effect: int) -> None:
        super().__init__(columns, np.append(parents, cause), np.append(parents, effect))
        self._most_states = min(_MAX_STATES, int(columns.n_states[cause]) - 1)

    def _hidden_tables(self) -> list[Floats]:
        return [self._table.first.counts.sum(axis=0, keepdims=True), self._table.second.counts]

    @cached_property
    def _factors(self) -> tuple[Factors, float]:
        table = self._table
        factors = lay_out(table.weights, [_cells(table.second)], table.first.states)
        return factors, log_likelihood(table.second.counts)


def _cells(side: Side) -> tuple[Ints, int, int]:
    n_rows, width = side.counts.shape
    return side.configurations * width + side.states, n_rows, width


def _table_cost(counts: Floats) -> float:
    return (1 - 1 / counts.shape[1]) * _cost(counts * (1 - row_shares(counts)), _HIDDEN_VARIANCE)


@kernel
def _cost(information: Floats, variance: float) -> float:
    """Laplace's price of parameters with this information on each. Unseen ones are free.

    The second term takes back the half nat that fitting a parameter gains by chance.
    """
    cost = 0.0
    for row in information:
        for amount in row:
            cost += 0.5 * (np.log1p(variance * amount) + amount / (amount + 0.3))
    return cost
