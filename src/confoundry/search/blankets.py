"""Hill climbing on the marginal score of one hidden variable: who its children and parents are.

Every step refits by EM. Drawn values could not guide these steps, because they say nothing of a
variable that EM did not see.
"""

from dataclasses import dataclass

import numpy as np

from confoundry.kernels.arrays import Codes
from confoundry.scores.family import score_family
from confoundry.scores.hidden import Blanket, HiddenFit, HiddenScore
from confoundry.scores.mixture import MAX_HIDDEN_STATES
from confoundry.search.drafts import Draft, Drafter
from confoundry.search.models import Model, ModelScorer

_SWEEPS = 3
# Nats a row for each child that needs no other child as a parent. From a poor start, the easiest
# way up is to give the arcs back and end with the DAG again.
_CHILD_BONUS = 0.002
_SMALLEST_GAIN = 1.0
_SMALLEST_SWEEP_GAIN = 5.0
# The bound is tighter the more its parents say about a hidden variable, which flatters them.
_PARENT_HANDICAP = 8.0


def merit(gain: float, blanket: Blanket) -> float:
    """What blankets are compared by."""
    return gain - _PARENT_HANDICAP * len(blanket.parents)


@dataclass(frozen=True, eq=False)
class Candidate:
    """A fitted draft, and the nats by which it would beat the model without a hidden variable."""

    draft: Draft
    score: HiddenScore
    fit: HiddenFit
    gain: float

    @property
    def merit(self) -> float:
        """What guides the climb. Only `gain` is evidence."""
        children = self.draft.blanket.children
        free = sum(children.keys().isdisjoint(own) for own in children.values())
        return merit(self.gain, self.draft.blanket) + _CHILD_BONUS * self.score.n_rows * free

    @property
    def n_states(self) -> int:
        return self.fit.mixture.n_states


class BlanketClimber:
    """Fits and improves the drafts of one model."""

    def __init__(
        self, scorer: ModelScorer, model: Model, drafter: Drafter, rng: np.random.Generator
    ) -> None:
        self._search, self._drafter, self._rng = scorer.search, drafter, rng
        ordering = model.ordering
        self._scores = ordering.scores
        self.work = 0
        self._pair_gains = {
            pair: scorer.model(ordering, (pair,)).total - ordering.total for pair in model.pairs
        }

    def fit(self, draft: Draft, n_states: int = 2, near: Codes | None = None) -> Candidate:
        return self._refit(draft, HiddenScore(self._search.columns, draft.blanket), n_states, near)

    def with_best_states(self, candidate: Candidate, near: Codes | None = None) -> Candidate:
        """Add states while that gains; failing that, take them away while that gains."""
        first = candidate
        for step in (1, -1):
            while 2 <= candidate.n_states + step <= MAX_HIDDEN_STATES:
                other = self._refit(first.draft, first.score, candidate.n_states + step, near)
                if other.gain <= candidate.gain or self._search.budget.spent():
                    break
                candidate = other
            if candidate is not first:
                break
        return candidate

    def draw(self, candidate: Candidate) -> tuple[Codes, float]:
        return candidate.score.draw(candidate.fit, self._rng)

    def trimmed(self, best: Candidate) -> Candidate:
        """Take children out one at a time, each time fitting from scratch.

        A patch also holds the hidden variable's parents and its children's other parents. With one
        of those as a child, EM makes a mere copy of it, which no warm start would leave.
        """
        while len(best.draft.blanket.children) > 3:
            before = best
            for v in before.draft.blanket.children:
                for draft in self._drafter.removals(before.draft, v):
                    if self._search.budget.spent():
                        return best
                    other = self.with_best_states(self.fit(draft))
                    best = other if other.merit > best.merit else best
            if best is before:
                break
        return best

    def climb(self, best: Candidate) -> Candidate:
        for _ in range(_SWEEPS):
            before, near = best, self.draw(best)[0]
            for v in self._drafter.region(best.draft):
                for draft in self._drafter.changes(best.draft, v):
                    if self._search.budget.spent():
                        return best
                    other = self.fit(draft, best.n_states, near)
                    if other.merit > best.merit + _SMALLEST_GAIN:
                        best, near = other, self.draw(other)[0]
            best = self.with_best_states(best, near)
            if best.merit < before.merit + _SMALLEST_SWEEP_GAIN:
                break
        return best

    def _refit(
        self, draft: Draft, score: HiddenScore, n_states: int, near: Codes | None
    ) -> Candidate:
        search, blanket = self._search, draft.blanket
        fit = score.fit(n_states, int(self._rng.integers(2**20)), near)
        self.work += score.work
        n_arcs = len(blanket.parents) + sum(len(own) + 1 for own in blanket.children.values())
        gain = fit.score - n_arcs * search.score.arc_cost
        for v, own in draft.lifted.items():
            gain += score_family(search.columns, search.score, v, np.array(own, np.int64))
        gain -= sum(self._scores[v] for v in (*blanket.children, *draft.lifted))
        gain -= sum(worth for pair, worth in self._pair_gains.items() if blanket.replaces(pair))
        return Candidate(draft, score, fit, gain)
