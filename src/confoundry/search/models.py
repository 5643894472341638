"""DAGs with confounded pairs, and their joint score."""

from dataclasses import dataclass

import numpy as np

from confoundry.graphs.causal import Pair
from confoundry.kernels.arrays import Flags, Ints
from confoundry.scores.pair import ArcScore, PairScore
from confoundry.search.order.moves import Rules
from confoundry.search.order.search import Ordering, OrderSearch


@dataclass(frozen=True, eq=False)
class Model:
    """`total` is the sum of the families' scores and of each pair's gain, less a cost a pair."""

    ordering: Ordering
    pairs: tuple[Pair, ...]
    total: float


class ModelScorer:
    """Scores the models of one order search, and remembers each fit of a pair."""

    def __init__(self, search: OrderSearch) -> None:
        self.search = search
        self._pairs: dict[tuple[Pair, bytes, bytes], PairScore] = {}
        self._arcs: dict[tuple[bytes, int, int], float] = {}

    def on(self, search: OrderSearch) -> "ModelScorer":
        """A scorer for a search with one more column, which keeps the fits made so far."""
        scorer = ModelScorer(search)
        scorer._pairs, scorer._arcs = dict(self._pairs), dict(self._arcs)
        return scorer

    def model(self, ordering: Ordering, pairs: tuple[Pair, ...]) -> Model:
        """Pairs that share a variable are scored by the chain rule: each given the earlier ones."""
        pairs, total = tuple(sorted(pairs)), ordering.total
        for done, pair in enumerate(pairs):
            scores = {self.pair(ordering, pair), self.pair(ordering, pair, pairs[:done])}
            total += max(score.gain for score in scores) - self.search.score.arc_cost
        return Model(ordering, pairs, total)

    def pair(self, ordering: Ordering, pair: Pair, others: tuple[Pair, ...] = ()) -> PairScore:
        """The pair's score, given its partners in the pairs `others`."""
        return self.pair_given(pair, *(self.causes(ordering, v, pair, others) for v in pair))

    def pair_given(self, pair: Pair, first_parents: Ints, second_parents: Ints) -> PairScore:
        key = pair, first_parents.tobytes(), second_parents.tobytes()
        if key not in self._pairs:
            families = np.append(first_parents, pair[0]), np.append(second_parents, pair[1])
            self._pairs[key] = PairScore(self.search.columns, *families)
        return self._pairs[key]

    def arc_gain(self, parents: Ints, cause: int, effect: int) -> float:
        key = parents.tobytes(), cause, effect
        if key not in self._arcs:
            self._arcs[key] = ArcScore(self.search.columns, parents, cause, effect).gain
        return self._arcs[key]

    def causes(self, ordering: Ordering, v: int, pair: Pair, others: tuple[Pair, ...]) -> Ints:
        """The parents of v, and each partner with its parents: they tell of the cause shared."""
        causes = self.search.parents(ordering, v)
        for partner in (a + b - v for a, b in others if v in (a, b)):
            family = np.append(self.search.parents(ordering, partner), partner)
            if pair[0] not in family and pair[1] not in family:
                causes = np.union1d(causes, family)
        return causes

    def skeleton(self, model: Model) -> Flags:
        """Which variables an arc or a hidden cause joins."""
        joined = self.search.arcs(model.ordering)
        for pair in model.pairs:
            joined[pair] = True
        return joined | joined.T

    def keeping_apart(self, ordering: Ordering, pairs: tuple[Pair, ...]) -> Rules:
        """Rules that keep a pair's descendants from its parents, lest a detour count it twice."""
        search, banned = self.search, self.search.free.banned.copy()
        for pair in pairs:
            below = search.descendants(ordering, pair[0]) | search.descendants(ordering, pair[1])
            for v in pair:
                banned[v] |= search.menu.bit_of[below, v].sum() & ~search.menu.required[v]
        return search.free._replace(banned=banned)
