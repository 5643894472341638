"""Completing a sample by stochastic EM: its blanks, and the true values behind wrong cells.

Each round learns a sparing DAG from the present draws, and redraws under it. Draws from a model
say no more than the model and the seen cells do, so a dependence that is not in that DAG can show
in them only through what was seen.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from statistics import median

import numpy as np

from confoundry.data.constraints import Constraints
from confoundry.kernels.arrays import Floats, Levels
from confoundry.models.conditionals import fit_additive, fit_table
from confoundry.models.gibbs import Chains, Conditional
from confoundry.models.sample import Sample
from confoundry.scores.errors import LOWEST_RATE, suspect_chains
from confoundry.scores.scorer import Scorer
from confoundry.search.budget import Budget
from confoundry.search.order.search import OrderSearch

_MAX_TABLE_CELLS = 1 << 20
# The first DAG of a table with errors pays this many times BIC's price for each row.
_FIRST_PENALTY_A_ROW = 1 / 1200
# A rate that starts too high comes down faster than one too low goes up.
_FIRST_RATE_MARGIN = 1.5
_EASED_ROUNDS = 8
_LAST_ROUNDS = 3
_SWEEPS = 3
# Little may tell how a column with few neighbours is recorded, so each is held to the common rate
# by imaginary rows, as a share of the real ones.
_SHARED_ROWS = 0.05


def complete(
    seen: Sample, finds_errors: bool, budget: Budget, seed: int
) -> tuple[Sample, dict[int, float]]:
    """The sample without blanks or errors, and the rate of errors in each label if it had any."""
    completion, sample = None, seen
    if seen.levels.min() < 0:
        completion = _Completion(seen, budget, seed)
        completion.fill_blanks()
        sample = completion.sample
    chains = suspect_chains(seen, sample) if finds_errors and not budget.spent() else {}
    if not chains:
        return sample, {}
    completion = completion or _Completion(seen, budget, seed)
    rates = completion.correct_errors(_FIRST_RATE_MARGIN * median(chains.values()))
    # Where the ends of a chain are still joined, errors were not what made them dependent.
    explained = [(a, b) for a, b in chains if not (completion.arcs[a, b] or completion.arcs[b, a])]
    if len(explained) > 1 and rates and median(rates.values()) > LOWEST_RATE:
        return completion.sample, rates
    return sample, {}


class _Completion:
    """`arcs` are those of the latest DAG."""

    def __init__(self, seen: Sample, budget: Budget, seed: int) -> None:
        self._seen, self._budget, self._seed = seen, budget, seed
        self.arcs = np.zeros((seen.n_variables,) * 2, bool)
        self._chains = Chains(
            seen.levels, seen.n_levels, np.random.default_rng(seed), list(seen.quantities)
        )

    @property
    def sample(self) -> Sample:
        return replace(self._seen, levels=self._chains.levels.astype(self._seen.levels.dtype, "C"))

    def fill_blanks(self) -> None:
        """The more is blank, the more slowly the first, independent, filling is forgotten, and the
        more the draws overstate an arc that they were drawn under. That filling is no
        network's, so the first DAGs are sparse, or they would keep the arcs that describe it."""
        slowness = 1 / (1 - min((self._seen.levels < 0).mean(axis=1).max(), 0.8))
        for done in range(n_rounds := math.ceil(_LAST_ROUNDS * math.sqrt(slowness))):
            if self._budget.spent():
                return
            self._budget.report("filling blanks", done / n_rounds)
            easing = 1 - 2 * done / n_rounds
            fits = self._families(
                "bic" if easing > 0 else "dirichlet", slowness ** (1 + max(easing, 0))
            )
            for _ in range(math.ceil(2 * slowness**2)):
                self._sweep(fits, {})

    def correct_errors(self, rate: float) -> dict[int, float]:
        """Start under a heavy penalty and ease it, or false arcs would explain the errors away."""
        seen, history = self._seen, []
        noisy = np.flatnonzero(~seen.is_numeric & (seen.n_levels > 1)).tolist()
        confusions = {v: _even_confusion(seen.n_levels[v], rate) for v in noisy}
        first = max(seen.n_rows * _FIRST_PENALTY_A_ROW, 2.5)
        rounds = [("bic", penalty, _SWEEPS) for penalty in np.geomspace(first, 1, _EASED_ROUNDS)]
        rounds += [("dirichlet", 1.0, 2 * _SWEEPS)] * _LAST_ROUNDS
        for done, (score, penalty, n_sweeps) in enumerate(rounds):
            if self._budget.spent():
                break
            self._budget.report("correcting recording errors", done / len(rounds))
            fits = self._families(score, penalty)
            # While the DAG is still too sparse, a column's own rate would make up for that.
            shared = _SHARED_ROWS * seen.n_rows * (10 if done < _LAST_ROUNDS else 1)
            for _ in range(n_sweeps):
                self._sweep(fits, confusions)
                counts = [self._chains.recorded_as(v) for v in noisy]
                history.append([1 - np.trace(table) / max(table.sum(), 1) for table in counts])
                common = max(float(np.mean(history[-1])), 1e-4)
                for v, table in zip(noisy, counts, strict=True):
                    table += shared / len(table) * _even_confusion(len(table), common)
                    confusions[v] = table / table.sum(axis=1, keepdims=True)
        rates = np.mean(history[-2 * _SWEEPS :], axis=0).tolist() if history else ()
        return dict(zip(noisy, rates, strict=False))

    def _sweep(
        self, fits: list[Callable[[Levels], Conditional]], confusions: dict[int, Floats]
    ) -> None:
        if not self._budget.spent():
            self._chains.sweep([fit(self._chains.levels) for fit in fits], confusions)

    def _families(self, score: str, penalty: float) -> list[Callable[[Levels], Conditional]]:
        """A DAG of the present draws, as a way to fit each of its families."""
        sample = self.sample
        scorer = Scorer(replace(sample, intervened={}), score, penalty)
        search = OrderSearch(scorer, Constraints.none(sample.n_variables), self._budget, self._seed)
        fits: list[Callable[[Levels], Conditional]] = []
        ordering = search.run(max_rounds=1)
        self.arcs = search.arcs(ordering)
        for child, mask in enumerate(ordering.masks.tolist()):
            parents = search.parents(child, mask)
            if sample.n_levels[child] == 1 or not sample.is_numeric[[child, *parents]].any():
                while math.prod(sample.n_levels[[child, *parents]].tolist()) > _MAX_TABLE_CELLS:
                    parents = parents[1:]
                fits.append(
                    partial(fit_table, n_levels=sample.n_levels, child=child, parents=parents)
                )
                continue
            form, starts = scorer.regressions.form(child, parents), scorer.regressions.gram.starts
            own = [
                [t - starts[v] for t in form.terms if starts[v] <= t < starts[v + 1]]
                for v in parents
            ]
            spans = [
                (v, min(terms), max(terms) + 1)
                for v, terms in zip(parents, own, strict=True)
                if terms
            ]
            fits.append(
                partial(
                    fit_additive, sample, child=child, line=form.target - starts[child], spans=spans
                )
            )
        return fits


def _even_confusion(n_states: int, rate: float) -> Floats:
    return np.where(np.eye(n_states, dtype=bool), 1 - rate, rate / (n_states - 1))
