"""What hidden variables with states add to the scores of their children's families."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from confoundry.kernels.arrays import Floats, Ints
from confoundry.kernels.columns import Columns
from confoundry.kernels.jit import kernel
from confoundry.kernels.vectors import LANES, add_to, load, store
from confoundry.models.families.tables import SMOOTHING
from confoundry.models.mixture import (
    COUNTS,
    MAX_CYCLES,
    NO_GUESS,
    TABLES,
    TOLERANCE,
    Mixture,
    climb,
    empty_mixture,
    lean,
    shape_of,
)
from confoundry.models.patterns import Patterns, observed_part, patterns_of
from confoundry.models.structure import District, Family
from confoundry.scores.mixture_prices import price_of

MAX_JOINT_STATES = 64
_STARTS = 3
_FIRST_CYCLES = 2
_SETTLED_PRICE = 0.8
_PATTERNS_FOR_PRICE = 500
_STATES = np.eye(LANES)


@dataclass(frozen=True, eq=False)
class MixtureFit:
    """`gain` is the log-likelihood that the hidden variables add, less their parameters' price."""

    district: District
    gain: float
    columns: Columns
    patterns: Patterns
    mixture: Mixture
    reliabilities: Floats

    @cached_property
    def posteriors(self) -> dict[int, Floats]:
        """For each hidden node, its probabilities in each pattern, padded to a whole vector."""
        (first, second), mixture = self.patterns.halves.T, self.mixture
        joint = mixture.factors[0].take(first, 0) * mixture.factors[0].take(second, 0)
        joint = joint[:, : mixture.causes.shape[1]] / mixture.totals[: len(first), None]
        hidden = zip(self.district[: len(mixture.states)], mixture.causes, strict=False)
        return {family.node: joint @ _STATES[causes % family.states] for family, causes in hidden}

    def states_of(self, node: int) -> int:
        return next(family.states for family in self.district if family.node == node)

    @cached_property
    def misfits(self) -> Floats:
        """The share of each pattern's count that the fit does not expect."""
        strata = self.patterns.strata
        weights, totals = self.patterns.weights[: len(strata)], self.mixture.totals[: len(strata)]
        expected = totals * np.bincount(strata, weights)[strata]
        return np.maximum(1 - (expected + np.sqrt(expected)) / weights, 0)

    def tables(self) -> Iterator[tuple[Family, Floats]]:
        """Each family's table, with an axis for each parent and last its own.

        A configuration of the observed parents that never occurs gets the mean of the others.
        """
        states = {family.node: family.states for family in self.district}
        for place, family in enumerate(self.district):
            fitted, rows = self._rows_of(place)
            hidden, observed = [states[v] for v in family.parents if v < 0], family.observed_parents
            fitted = fitted.reshape(len(rows), *hidden, -1)
            table = np.empty((*self.columns.n_states[[*observed]], *fitted.shape[1:]))
            table[...] = fitted.mean(axis=0)
            table[tuple(self.columns.codes[v, rows] for v in observed)] = (
                fitted if observed else fitted[0]
            )
            moved = range(len(hidden), len(family.parents))
            yield family, np.moveaxis(table, range(len(observed)), moved)

    def _rows_of(self, place: int) -> tuple[Floats, Ints]:
        """A table as `[configuration, cause, state]`, and a row of the data for each configuration.

        The states that never occur in one share what the others leave, and an imaginary count.
        """
        patterns = self.patterns
        bounds, _, n_causes, width, _ = shape_of(patterns, self.mixture, place)
        slots, owners = slice(*bounds[[0, -1]]), np.arange(len(bounds) - 1).repeat(np.diff(bounds))
        table, counts = np.zeros((2, len(bounds) - 1, n_causes, width))
        for dense, layer in ((table, TABLES), (counts, COUNTS)):
            dense[owners, :, patterns.states[slots]] = self.mixture.values[layer, slots, :n_causes]
        if self.district[place].node >= 0:
            unseen, left = table == 0, 1 - table.sum(axis=2, keepdims=True)
            table += unseen * left / np.maximum(unseen.sum(axis=2, keepdims=True), 1)
            table += unseen * SMOOTHING / (counts.sum(axis=2, keepdims=True) + 1)
            table /= table.sum(axis=2, keepdims=True)
        return table, patterns.examples[bounds[:-1]]


def fit_mixture(
    district: District,
    columns: Columns,
    needed: float,
    guides: Mapping[int, MixtureFit],
    patterns: Patterns | None = None,
    goal: float = -math.inf,
) -> tuple[MixtureFit | None, float]:
    """The fit and its gain or, as soon as that is seen to be under `needed`, only a bound on it.

    EM starts from the posteriors of the hidden nodes in `guides`. Without any, the fit depends on
    the district alone: it grows from that with a state fewer, as random starts often end lower.
    A fit that gains far less than `goal` is only rough.
    """
    if math.prod(family.states or 1 for family in district) > MAX_JOINT_STATES:
        return None, -math.inf
    patterns = patterns or patterns_of(columns, observed_part(district))
    if patterns.saturated - patterns.apart < needed:
        return None, patterns.saturated - patterns.apart
    most = max(district, key=lambda family: family.states)
    is_pair = len(district) == 3 and not most.parents
    n_starts = 1 if guides or is_pair else _STARTS
    if n_starts > 1 and most.states > 2:
        fewer = tuple(f._replace(states=f.states - (f is most)) for f in district)
        grown = fit_mixture(fewer, columns, -math.inf, {}, patterns, goal)[0]
        guides = {family.node: grown for family in district if family.states and grown}
    starts = [empty_mixture(district, patterns) for _ in range(n_starts)]
    guess, reached = _guess(district, patterns, starts[0], guides) if guides else NO_GUESS, []
    for number, start in enumerate(starts):
        lean(patterns, start, number)
        reached.append(climb(patterns, start, guess, _FIRST_CYCLES, -math.inf, -math.inf))
    (likelihood, outlook), mixture = max(zip(reached, starts, strict=True), key=lambda one: one[0])
    # The price still moves a little as EM goes on, so some of the patterns tell it well enough.
    step = 1 + len(patterns.halves) // _PATTERNS_FOR_PRICE * (outlook >= TOLERANCE)
    cost, reliabilities = price_of(district, patterns, mixture, step)
    offset = patterns.apart + _SETTLED_PRICE * cost
    least = needed + offset
    if outlook >= TOLERANCE and likelihood + outlook >= least:
        likelihood, outlook = climb(patterns, mixture, NO_GUESS, MAX_CYCLES, least, goal + offset)
        if likelihood + outlook >= least:
            cost, reliabilities = price_of(district, patterns, mixture)
    if likelihood + outlook < least:
        return None, needed + likelihood + outlook - least
    gain = likelihood - patterns.apart - cost
    return MixtureFit(district, gain, columns, patterns, mixture, reliabilities), gain


def _guess(
    district: District, patterns: Patterns, mixture: Mixture, guides: Mapping[int, MixtureFit]
) -> Floats:
    guess = np.ones((len(patterns.halves), mixture.values.shape[2]))
    for family, causes in zip(district[: len(mixture.states)], mixture.causes, strict=False):
        if guide := guides.get(family.node):
            known, n_known = guide.posteriors[family.node], guide.states_of(family.node)
            if family.states > n_known:  # a new state starts with the rows that fit worst
                known = known * (1 - guide.misfits[:, None])
                known[:, n_known] = guide.misfits
            # A state too many gives way, the rarest first.
            ranked = np.argsort(-(guide.patterns.weights[: len(known)] @ known), kind="stable")
            if guide.patterns is not patterns:
                known = _regrouped(known, guide.patterns.groups, patterns.groups, patterns.weights)
            _weigh_lanes(known, ranked[causes % family.states], guess)
    return guess


@kernel
def _regrouped(known: Floats, old: Ints, new: Ints, weights: Floats) -> Floats:
    """The means over the rows of each new pattern, of what is known of the old ones."""
    means = np.zeros((len(weights), LANES))
    for row in range(len(old)):
        add_to(means, new[row], 0, load(known, old[row], 0))
    for i in range(len(means)):
        store(means, i, 0, load(means, i, 0) * (1 / max(weights[i], 1.0)))
    return means


@kernel
def _weigh_lanes(known: Floats, states: Ints, guess: Floats) -> None:
    for i in range(len(guess)):
        for lane in range(len(states)):
            guess[i, lane] *= known[i, np.uint64(states[lane])] + 0.01
