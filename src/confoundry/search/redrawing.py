"""Stochastic EM: learn a sparing DAG from the present draws, and redraw under it.

Draws from a model say no more than the model and the seen cells do, so a dependence that is not in
that DAG can show in them only through what was seen.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from confoundry.data.constraints import Constraints
from confoundry.kernels.arrays import Floats, Levels
from confoundry.models.conditionals import fit_additive, fit_table
from confoundry.models.gibbs import Chains
from confoundry.models.sample import Sample
from confoundry.models.wiring import Conditional
from confoundry.scores.scorer import Scorer, Settings
from confoundry.search.budget import Budget
from confoundry.search.order.search import OrderSearch

_MAX_TABLE_CELLS = 1 << 20


class Redrawing:
    """`arcs` are those of the latest DAG."""

    def __init__(self, seen: Sample, budget: Budget, seed: int) -> None:
        self.seen, self.budget, self._seed = seen, budget, seed
        self.arcs = np.zeros((seen.n_variables,) * 2, bool)
        rng = np.random.default_rng(seed)
        self.chains = Chains(seen.levels, seen.n_levels, rng, [*seen.quantities], seen.intervened)
        self._fits: list[Callable[[Levels], Conditional]] = []
        self._conditionals: list[Conditional] = []

    @property
    def sample(self) -> Sample:
        return replace(self.seen, levels=self.chains.levels.astype(self.seen.levels.dtype, "C"))

    def learn(self, score: str, penalty: float) -> None:
        scorer, n = Scorer(self.sample, Settings(score, penalty)), self.seen.n_variables
        search = OrderSearch(scorer, Constraints.none(n), self.budget, self._seed)
        ordering = search.run(max_rounds=1)
        self.arcs = search.arcs(ordering)
        families = enumerate(ordering.masks.tolist())
        self._fits = [_fitter(scorer, v, search.parents(v, mask)) for v, mask in families]

    def sweep(self, confusions: dict[int, Floats], refit: bool = True) -> None:
        if self.budget.spent():
            return
        if refit:
            levels, were_set = self.chains.levels, self.seen.intervened
            self._conditionals = [
                fit(levels[:, ~were_set[v]] if v in were_set and not were_set[v].all() else levels)
                for v, fit in enumerate(self._fits)
            ]
        self.chains.sweep(self._conditionals, confusions)


def _fitter(scorer: Scorer, v: int, parents: tuple[int, ...]) -> Callable[[Levels], Conditional]:
    """A way to fit the family to any draws, in the form that it has in the present ones."""
    sample = scorer.sample
    if sample.n_levels[v] == 1 or not sample.is_numeric[[v, *parents]].any():
        while math.prod(sample.n_levels[[v, *parents]].tolist()) > _MAX_TABLE_CELLS:
            parents = parents[1:]
        return partial(fit_table, n_levels=sample.n_levels, child=v, parents=parents)
    form, starts = scorer.regressions.form(v, parents), scorer.regressions.gram.starts
    own = {
        p: [t - starts[p] for t in form.terms if starts[p] <= t < starts[p + 1]] for p in parents
    }
    spans = [(p, min(terms), max(terms) + 1) for p, terms in own.items() if terms]
    return partial(fit_additive, sample, child=v, line=form.target - starts[v], spans=spans)
