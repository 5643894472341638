"""DAGs with confounded pairs, and their joint score."""

from dataclasses import dataclass

import numpy as np

from confoundry.graphs.causal import Pair
from confoundry.scores.arrays import Flags, Ints
from confoundry.scores.pair import ArcScore, PairScore
from confoundry.search.moves import Rules
from confoundry.search.orders import Ordering, OrderSearch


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
        self._pairs: dict[tuple[bytes, bytes], PairScore] = {}
        self._arcs: dict[tuple[bytes, int, int], float] = {}

    def on(self, search: OrderSearch) -> "ModelScorer":
        """A scorer for a search with one more column, which keeps the fits made so far."""
        scorer = ModelScorer(search)
        scorer._pairs, scorer._arcs = dict(self._pairs), dict(self._arcs)
        return scorer

    def model(self, ordering: Ordering, pairs: tuple[Pair, ...]) -> Model:
        gains = sum(self.pair(ordering, pair).gain for pair in pairs)
        return Model(
            ordering, pairs, ordering.total + gains - len(pairs) * self.search.score.arc_cost
        )

    def pair(self, ordering: Ordering, pair: Pair, others: tuple[Pair, ...] = ()) -> PairScore:
        """The pair's score, with its partners in the pairs `others` counted as parents."""
        first, second = (np.append(self.causes(ordering, v, others), v) for v in pair)
        key = first.tobytes(), second.tobytes()
        if key not in self._pairs:
            self._pairs[key] = PairScore(self.search.columns, first, second)
        return self._pairs[key]

    def arc_gain(self, parents: Ints, cause: int, effect: int) -> float:
        key = parents.tobytes(), cause, effect
        if key not in self._arcs:
            self._arcs[key] = ArcScore(self.search.columns, parents, cause, effect).gain
        return self._arcs[key]

    def causes(self, ordering: Ordering, v: int, pairs: tuple[Pair, ...]) -> Ints:
        """The parents of v, and its partners, who stand in for the hidden causes that they share."""
        parents = self.search.parents(ordering, v)
        partners = [a + b - v for a, b in pairs if v in (a, b)]
        return np.append(parents, partners) if partners else parents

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
