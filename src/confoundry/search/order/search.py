"""The search over variable orders: score parent sets, improve the order, and repeat."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from graphlib import TopologicalSorter

import numpy as np

from confoundry.data.constraints import Constraints
from confoundry.graphs.bitsets import members
from confoundry.graphs.causal import Pair
from confoundry.kernels.arrays import Bits, Flags, Floats, Ints
from confoundry.scores.requests import Requests
from confoundry.scores.scorer import Scorer
from confoundry.search.budget import Budget
from confoundry.search.order import parent_sets
from confoundry.search.order.moves import Rules, improve
from confoundry.search.precedence import precedence

_FIRST_CANDIDATES = 20
_MORE_CANDIDATES = 3
# A variable that would cost a family less than this many nats is still worth keeping in view.
_CANDIDATE_SLACK = 3.0
_FIRST_DEPTH = 3
_KICKS_PER_VARIABLE = 3
_PATIENCE = 2
_MAX_ROUNDS = 30
_NO_PULLS = np.zeros(0, np.int64)


@dataclass(frozen=True, eq=False)
class Ordering:
    """An order, with the parents that each variable picks under it and their score."""

    ranks: Floats
    masks: Bits
    scores: Floats
    total: float

    @cached_property
    def whole_ranks(self) -> Floats:
        return _whole(self.ranks)


class OrderSearch:
    """The parent sets of one complete sample, and the searches that run on them."""

    def __init__(self, scorer: Scorer, constraints: Constraints, budget: Budget, seed: int) -> None:
        n, precedes = scorer.sample.n_variables, precedence(constraints)
        varies = scorer.sample.n_levels > 1
        self.scorer, self.budget, self.variables = scorer, budget, np.arange(n)
        self.constraints = constraints
        self.allowed, self.required = (
            ~constraints.forbidden & varies & varies[:, None],
            constraints.required,
        )
        np.fill_diagonal(self.allowed, False)
        self.free = Rules(precedes if precedes.any() else np.zeros((0, 0), bool), np.zeros(n, int))
        self._precedes = precedes.copy()
        self.sets = sets = parent_sets.empty_sets(n)
        self._seed = seed % 2**32 << 24
        self._scanned = np.full(n, -1)
        self._decoded = cache(partial(_decode, sets.candidates))
        self._spared: set[tuple[int, int]] = set()
        # Among numbers no table limits how many arcs can stand in for a wrong order, so there
        # are many more local optima.
        self._kicks = _KICKS_PER_VARIABLE * n * (3 if scorer.sample.quantities else 1)
        parent_sets.add_candidates(sets, *np.argwhere(self.required).T.copy())
        sets.required[:] = (1 << sets.n_candidates) - 1
        # However short the time, each variable needs one parent set.
        least = parent_sets.as_requests(sets, self.variables, sets.required)
        parent_sets.offer_answers(sets, sets.required, least, scorer.score(least))

    def run(self, max_rounds: int = _MAX_ROUNDS) -> Ordering:
        """The best ordering found from scratch."""
        self.widen(self.sets.required, _FIRST_CANDIDATES)
        for _ in range(_FIRST_DEPTH):
            self.sets.status[:, 0] = np.maximum(self.sets.status[:, 0], parent_sets.WANTED)
            self.expand_wanted()
        best, idle = self.settle(self._first_ranks(), self.free), 0
        for done in range(max_rounds):
            if idle >= _PATIENCE or self.budget.spent():
                break
            self.budget.report("ordering the variables", done / (done + _PATIENCE))
            self.expand_wanted()
            if idle or done < _PATIENCE:
                self.widen(best.masks)
            found = self.shake(best, self.free)
            idle = idle + 1 if found.total < best.total + 0.5 else 0
            best = found
        return best

    def score_turns(self, ordering: Ordering, arcs: list[Pair]) -> None:
        """Score what turning these arcs would need: the child and its other parents as parents."""
        parents = [self.parents(v, mask) for v, mask in enumerate(ordering.masks.tolist())]
        others = np.array([(v, a) for a, b in arcs for v in parents[b]], np.int64).reshape(-1, 2)
        self.propose(others[:, 0], others[:, 1], ordering.masks)
        self.expand((a, [*parents[a], b]) for a, b in arcs)

    def with_sparing_forms(self, ordering: Ordering) -> Ordering:
        """Offer sparing forms of the chosen parent sets and of their neighbours, and search on."""
        for _ in range(_FIRST_DEPTH):
            if not self._spare(list(enumerate(ordering.masks.tolist()))):
                break
            ordering = self.shake(ordering, self.free)
        return ordering

    def shake(self, ordering: Ordering, rules: Rules) -> Ordering:
        """One round of kicks all over the graph, in portions short enough to interrupt."""
        portion = max(1, 1_000_000 // len(self.variables))
        for done in range(0, self._kicks, portion):
            n_kicks = 0 if self.budget.spent() else min(portion, self._kicks - done)
            ordering = self.settle(ordering.ranks, rules, n_kicks=n_kicks)
        return ordering

    def settle(
        self,
        ranks: Floats,
        rules: Rules,
        focus: Ints | None = None,
        n_kicks: int = 0,
        pulls: Ints = _NO_PULLS,
    ) -> Ordering:
        """Improve an order until every neighbour of the chosen parent sets has been scored."""
        # Bounded, because a full list can keep dropping the entries that it has just expanded.
        ranks = _whole(ranks)
        for _ in range(_MAX_ROUNDS):
            ordering, incomplete = self._descend(ranks, rules, focus, n_kicks, pulls)
            if not (incomplete and self.expand_wanted()):
                break
            n_kicks, pulls = 0, _NO_PULLS
        return ordering

    def rearranged(
        self,
        ordering: Ordering,
        focus: list[int] | None,
        bound: list[int],
        fixed: Sequence[Pair],
        turns: Sequence[Pair],
        banned: Sequence[Pair],
        n_kicks: int,
    ) -> Ordering:
        """Improve an ordering around `focus`, after bringing each of `turns` into order.

        The variables in `bound` pick no parents, no variable uses a `banned` arc, and the `fixed`
        arcs bind the order. Without kicks, no parent set is scored.
        """
        sets, rules = self.sets, Rules(self._precedes, self.free.banned.copy())
        for child in bound:
            rules.banned[child] = ~sets.required.item(child)
        for parent, child in banned:
            rules.banned[child] |= sets.bit_of[parent, child]
        pulls = np.array([v for first, then in (*turns, *fixed) for v in (then, first)], np.int64)
        cells = pulls[2 * len(turns) + 1 :: 2], pulls[2 * len(turns) :: 2]
        known, self._precedes[cells] = self._precedes[cells], True
        listed = None if focus is None else np.array(focus)
        if n_kicks:
            ordering = self.settle(ordering.ranks, rules, listed, n_kicks, pulls)
        else:
            ordering = self._descend(ordering.whole_ranks.copy(), rules, listed, 0, pulls, False)[0]
        self._precedes[cells] = known
        return ordering

    def _descend(
        self,
        ranks: Floats,
        rules: Rules,
        focus: Ints | None,
        n_kicks: int,
        pulls: Ints,
        wanting: bool = True,
    ) -> tuple[Ordering, bool]:
        """Improve `ranks` in place on the parent sets scored so far. Say if more are wanted."""
        self._seed += 1
        focus = self.variables if focus is None else focus
        masks, scores, incomplete = improve(
            self.sets, rules, ranks, pulls, focus, n_kicks, self._seed, wanting
        )
        return Ordering(ranks, masks, scores, float(scores.sum())), incomplete

    def parents(self, child: int, mask: int) -> tuple[int, ...]:
        return self._decoded(child, int(mask))

    def best_parents(self, child: int, among: int) -> tuple[tuple[int, ...], float]:
        """The best parent set scored so far that takes only from the set `among`, and its score."""
        listed = among.to_bytes(len(self.variables) // 8 + 1, "little", signed=True)
        mask, score = parent_sets.best_among(self.sets, child, listed)
        return self._decoded(child, mask), score

    def arcs(self, ordering: Ordering) -> Flags:
        """`arcs[a, b]` is a -> b."""
        return (self.sets.bit_of & ordering.masks) != 0

    def widen(self, masks: Bits, n_new: int = _MORE_CANDIDATES) -> None:
        """Try every variable as one more parent, and make candidates of the most promising."""
        stale = np.flatnonzero(masks != self._scanned)
        untried = (self.allowed & (self.sets.bit_of == 0)).T[stale]
        parents = ((self.sets.bit_of[:, stale] & masks[stale]) != 0).T
        gains = self.gains(stale, parents, untried, self.scorer.score)
        self._scanned[stale] = masks[stale]
        best = np.argsort(-gains, axis=1, kind="stable")[:, :n_new]
        promising = np.take_along_axis(gains, best, axis=1) > -_CANDIDATE_SLACK
        children, causes = np.repeat(stale, promising.sum(axis=1)), best[promising]
        # An arc that helps one way may have to turn, so each becomes the other's candidate.
        self.propose(np.append(causes, children), np.append(children, causes), masks)

    def gains(
        self, children: Ints, parents: Flags, extras: Flags, score: Callable[[Requests], Floats]
    ) -> Floats:
        """`[i, v]`: what v adds to family i, where `extras[i, v]`. Elsewhere it is -inf."""
        listed = np.argsort(np.where(parents, 0, 2 - extras).astype(np.int8), axis=1, kind="stable")
        n_parents, n_extras = parents.sum(axis=1), extras.sum(axis=1)
        values = self.answer(
            Requests(np.column_stack([children, listed]), n_parents, n_extras), score
        )
        gains = np.full(extras.shape, -np.inf)
        with np.errstate(invalid="ignore"):
            gains[extras] = (values[:, 1:] - values[:, :1])[
                np.arange(extras.shape[1]) < n_extras[:, None]
            ]
        return np.where(np.isnan(gains), -np.inf, gains)

    def propose(self, parents: Ints, children: Ints, masks: Bits) -> None:
        """Make each parent a candidate of its child, and try it beside the set in `masks`."""
        sets, allowed = self.sets, self.allowed[parents, children]
        before = sets.n_candidates.copy()
        parent_sets.add_candidates(sets, parents[allowed], children[allowed])
        changed = np.flatnonzero(sets.n_candidates > before)
        both = np.stack([sets.required[changed], masks[changed]], axis=1)
        distinct = np.stack([both[:, 0] != both[:, 1], np.ones(len(changed), bool)], axis=1)
        self._expand(np.repeat(changed, distinct.sum(axis=1)), both[distinct], self.scorer.score)

    def offer(self, child: int, parents: Sequence[int]) -> None:
        """Let the child pick these parents in their best form, if its candidates have room."""
        sets, listed = self.sets, np.array([v for v in parents if self.allowed[v, child]], np.int64)
        parent_sets.add_candidates(sets, listed, np.full(len(listed), child))
        mask = int(sets.bit_of[listed, child].sum() | sets.required[child])
        parent_sets.offer(sets, child, mask, self.scorer.family(child, self.parents(child, mask)))
        self._spare([(child, mask)])

    def expand(self, families: Iterable[tuple[int, Iterable[int]]]) -> None:
        """Score these parent sets, drawn from the candidates, and each with one more parent."""
        sets = self.sets
        entries = {
            (v, int(sets.bit_of[list(parents), v].sum() | sets.required[v]))
            for v, parents in families
        }
        children, masks = np.array(sorted(entries), np.int64).reshape(-1, 2).T.copy()
        self._expand(children, masks, self.scorer.score)

    def expand_wanted(self) -> bool:
        """Score the neighbours of the entries that searches asked for. Say if there were any."""
        children, masks = parent_sets.list_wanted(self.sets)
        self._expand(children, masks, self.scorer.score)
        return len(children) > 0 and not self.budget.cut_short

    def answer(self, requests: Requests, score: Callable[[Requests], Floats]) -> Floats:
        """The scores, on all cores. Those that there was no time for are -inf."""
        values = np.full(requests.variables.shape, -np.inf)

        def work(batch: range) -> None:
            if not self.budget.spent():
                rows = slice(batch.start, batch.stop)
                values[rows] = score(requests.take(rows))

        cells = self.scorer.sample.n_rows * (1 + int(requests.n_extras.max(initial=0)))
        self.budget.in_batches(work, range(len(values)), cells)
        return values

    def _spare(self, entries: list[tuple[int, int]]) -> bool:
        """Expand the entries and their subsets that lack one parent, with sparing forms."""
        required = self.sets.required.tolist()
        subsets = {
            (v, mask & ~lacking | required[v])
            for v, mask in entries
            for lacking in (0, *(1 << bit for bit in members(mask)))
        }
        if new := sorted(subsets - self._spared):
            self._spared.update(new)
            children, masks = np.array(new).T.copy()
            self._expand(children, masks, self.scorer.score_sparingly)
        return bool(new)

    def _expand(self, children: Ints, masks: Bits, score: Callable[[Requests], Floats]) -> None:
        if len(children):
            requests = parent_sets.as_requests(self.sets, children, masks)
            parent_sets.offer_answers(self.sets, masks, requests, self.answer(requests, score))

    def _first_ranks(self) -> Floats:
        if len(self.free.precedes) == 0:
            return self.variables.astype(float)
        before = {v: column.nonzero()[0].tolist() for v, column in enumerate(self.free.precedes.T)}
        return np.argsort(list(TopologicalSorter(before).static_order())).astype(float)


def _decode(candidates: Ints, child: int, mask: int) -> tuple[int, ...]:
    return tuple(sorted(candidates[child, list(members(mask))].tolist()))


def _whole(ranks: Floats) -> Floats:
    """The same order on distinct whole numbers, since moves halve the gaps between ranks."""
    return ranks.argsort(kind="stable").argsort().astype(float)
