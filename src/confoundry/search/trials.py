"""The trial of one pair: the best model in which it is confounded, against the best rivals."""

from dataclasses import dataclass

import numpy as np

from confoundry.graphs.causal import Pair
from confoundry.kernels.arrays import Ints
from confoundry.search.models import Model, ModelScorer
from confoundry.search.order.moves import Rules
from confoundry.search.order.search import Ordering, whole_ranks
from confoundry.search.ties import orient_around

# How many nats behind an orientation's rough value may be, and still earn the real fits.
_SHORTLIST_SLACK = 5.0
_RIVAL_KICKS = 8
# A rival that is not this many nats ahead of a confounder leaves the pair undecided.
UNDECIDED_WITHIN = 3.0


@dataclass(frozen=True, eq=False)
class Verdict:
    """`evidence` is how many nats `with_pair` is ahead of its closest rival."""

    with_pair: Model
    without: Model
    evidence: float


class Trials:
    """Trials that start from one model."""

    def __init__(self, scorer: ModelScorer, model: Model) -> None:
        self._scorer, self._search, self.model = scorer, scorer.search, model
        arcs = self._search.arcs(model.ordering)
        self._joined = arcs | arcs.T
        # Only the model's own edges may be used: any other would be a detour round the pair.
        self._banned = (
            ~(self._search.menu.bit_of * self._joined).sum(axis=0) | self._search.free.banned
        )
        self._ranks = whole_ranks(model.ordering.ranks)
        self._oriented: dict[Pair, Ordering | None] = {}
        self._verdicts: dict[Pair, Verdict | None] = {}

    def shortlist(self, pairs: list[Pair]) -> list[Pair]:
        """Those of `pairs` that deserve a verdict. They are oriented and fitted side by side."""
        search, waiting = self._search, [pair for pair in pairs if pair not in self._oriented]

        def orient(batch: range) -> None:
            for pair in waiting[batch.start : batch.stop]:
                if not search.budget.spent():
                    ordering = self._oriented[pair] = self._orient(pair)
                    if ordering is not None:  # the scorer keeps the fit for the verdict
                        self._scorer.model(ordering, (*self._others(pair), pair))

        if waiting:
            search.budget.in_batches(orient, range(len(waiting)), 40 * search.columns.n_rows)
            search.expand_wanted()
        return [pair for pair in pairs if self._oriented.get(pair) is not None]

    def verdict(self, pair: Pair) -> Verdict | None:
        """None if the pair is not shortlisted, or is beaten before any rival is searched."""
        if pair not in self._verdicts:
            self._verdicts[pair] = self._verdict(pair)
        return self._verdicts[pair]

    def _verdict(self, pair: Pair) -> Verdict | None:
        ordering = self._oriented[pair] if self.shortlist([pair]) else None
        if ordering is None:
            return None
        others = self._others(pair)
        with_pair = self._scorer.model(ordering, (*others, pair))
        if (
            with_pair.total - self._scorer.model(self.model.ordering, others).total
            < -UNDECIDED_WITHIN
        ):
            return None
        if self._collider(ordering, pair) is not None:
            return None
        against_arcs = self._against_arcs(ordering, pair)
        if against_arcs < -UNDECIDED_WITHIN:
            return None
        without = self.best_without(pair, ordering)
        return Verdict(with_pair, without, min(with_pair.total - without.total, against_arcs))

    def as_chain(self, pair: Pair) -> Model | None:
        """The model with a <-> v <-> b in place of the pair, if a collider v joins the two.

        Neither link need be found alone: each may be the other's only evidence.
        """
        search, ordering = self._search, self._oriented.get(pair)
        middle = None if ordering is None else self._collider(ordering, pair)
        if ordering is None or middle is None or pair in self.model.pairs:
            return None
        three, banned = np.array([*pair, middle]), ~ordering.masks
        banned[three] |= search.menu.bit_of[np.ix_(three, three)].sum(axis=0)
        banned &= ~search.menu.required
        ordering = search.settle(ordering.ranks, search.free._replace(banned=banned), three)
        links = {(min(v, middle), max(v, middle)) for v in pair}
        return self._scorer.model(ordering, tuple({*self.model.pairs, *links}))

    def best_without(self, pair: Pair, ordering: Ordering) -> Model:
        """The present model less the pair, or a better one searched from `ordering`."""
        scorer, search, others = self._scorer, self._search, self._others(pair)
        rules = scorer.keeping_apart(ordering, others)
        focus = np.concatenate([pair, *(search.neighbours(ordering, v) for v in pair)])
        rivals = [scorer.model(self.model.ordering, others)]
        for first in pair:
            ranks = ordering.ranks.copy()
            ranks[first] -= 1e-9
            rivals.append(scorer.model(search.settle(ranks, rules, focus, _RIVAL_KICKS), others))
        return max(rivals, key=lambda rival: rival.total)

    def _against_arcs(self, ordering: Ordering, pair: Pair) -> float:
        """The weaker of the cases against the two direct arcs, where knowledge allows them.

        Each case is the mean of two estimates of one log-likelihood ratio: from the margins alone,
        and from the best model of each kind. Their errors differ, so the mean is safer than either.
        """
        scorer, others, evidence = self._scorer, self._others(pair), np.inf
        score = scorer.pair(ordering, pair, others)
        for margins, (cause, effect) in sorted(
            zip(score.against_arcs, (pair, pair[::-1]), strict=True)
        ):
            if self._search.allowed[cause, effect] and evidence >= -UNDECIDED_WITHIN:
                arc = scorer.arc_gain(scorer.causes(ordering, effect, pair, others), cause, effect)
                evidence = min(evidence, (margins + score.gain - arc) / 2)
        return evidence

    def _collider(self, ordering: Ordering, pair: Pair) -> int | None:
        """A shared parent that is all that makes the two dependent, and so is no parent."""
        first, second = (self._search.parents(ordering, v) for v in pair)
        for v in sorted(set(first.tolist()) & set(second.tolist())):
            if self._scorer.pair_given(pair, first[first != v], second[second != v]).gain < 0:
                return v
        return None

    def _others(self, pair: Pair) -> tuple[Pair, ...]:
        return tuple(other for other in self.model.pairs if other != pair)

    def _orient(self, pair: Pair) -> Ordering | None:
        """The best orientation around the pair, if it is promising."""
        search, bit_of = self._search, self._search.menu.bit_of
        a, b = pair if self._ranks[pair[0]] < self._ranks[pair[1]] else pair[::-1]
        banned, tied = self._banned.copy(), search.variables.copy()
        banned[a] |= bit_of[b, a]
        banned[b] |= bit_of[a, b]
        precedes = search.free.precedes
        if not (len(precedes) and precedes[a, b]):
            tied[a], tied[b] = b, a
        around = [a, b]
        for v in (a, b):
            for other in self._joined[v].nonzero()[0].tolist():
                around += [v, other] if other not in pair else []
        rules = Rules(precedes, banned, tied)
        ranks, masks, scores, value, best_value = orient_around(
            search.columns, search.menu, rules, self._ranks, np.array(around), self._anchors(pair)
        )
        # The rough value leaves out what the model's pairs add, so it cannot judge their members.
        partnered = any(v in other for other in self.model.pairs for v in pair)
        bar = best_value if partnered else max(best_value, self.model.ordering.total)
        promising = value > bar - _SHORTLIST_SLACK
        return Ordering(ranks, masks, scores, scores.sum()) if promising else None

    def _anchors(self, pair: Pair) -> Ints:
        """A member needs no parent of its own if it has a partner, or may not cause the other."""
        partnered = {v for other in self._others(pair) for v in other}
        arcs = [arc for arc in (pair, pair[::-1]) if self._search.allowed[arc]]
        return np.array([cause for cause, _ in arcs if cause not in partnered], np.int64)
