"""The search over variable orders: score parent sets, improve the order, and repeat."""

import copy
from dataclasses import dataclass
from graphlib import TopologicalSorter

import numpy as np

from confoundry.data.constraints import Constraints
from confoundry.kernels.arrays import Bits, Codes, Flags, Floats, Ints
from confoundry.kernels.columns import Columns, with_column
from confoundry.scores.family import make_score, score_extensions, with_last_variable
from confoundry.search.budget import Budget
from confoundry.search.order import parent_sets as menus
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


class OrderSearch:
    """The menus of one complete table, and the searches that run on them."""

    def __init__(
        self,
        columns: Columns,
        constraints: Constraints,
        budget: Budget,
        seed: int,
        score: str = "dirichlet",
        penalty: float = 1.0,
    ) -> None:
        self.budget = budget
        self.score = make_score(columns, score, penalty)
        self.menu = menus.empty_menu(columns.n_variables)
        self._seed = seed % 2**32 << 24
        self._scanned = np.full(columns.n_variables, -1)
        varies = columns.n_states[:-1] > 1
        allowed = ~constraints.forbidden & varies & varies[:, None]
        np.fill_diagonal(allowed, False)
        precedes = precedence(constraints)
        self._adopt(columns, allowed, precedes if precedes.any() else np.zeros((0, 0), bool))
        menus.add_candidates(self.menu, *np.argwhere(constraints.required).T.copy())
        self.menu.required[:] = (1 << self.menu.n_candidates) - 1

    def _adopt(self, columns: Columns, allowed: Flags, precedes: Flags) -> None:
        self.columns, self.allowed = columns, allowed
        self.variables = np.arange(columns.n_variables)
        self.free = Rules(precedes, np.zeros(columns.n_variables, np.int64), self.variables)

    def with_variable(
        self, codes: Codes, n_states: int, parents: Flags, children: Flags
    ) -> "OrderSearch":
        """A copy that has one more column, with these as its possible parents and children."""
        larger, n = copy.copy(self), len(self.variables)
        columns = with_column(self.columns, codes, n_states)
        allowed = np.zeros((n + 1, n + 1), bool)
        allowed[:n, :n], allowed[:n, n], allowed[n, :n] = self.allowed, parents, children
        precedes = self.free.precedes
        larger._adopt(columns, allowed, np.pad(precedes, (0, 1)) if len(precedes) else precedes)
        larger.free.banned[:n] = self.free.banned
        larger.score = with_last_variable(self.score, columns)
        larger.menu = menus.with_spare_variable(self.menu)
        larger._scanned = np.append(self._scanned, -1)
        return larger

    def run(self, max_rounds: int = _MAX_ROUNDS) -> Ordering:
        """The best ordering found from scratch."""
        self.widen(self.menu.required, _FIRST_CANDIDATES)
        for _ in range(_FIRST_DEPTH):
            self.menu.status[:, 0] = np.maximum(self.menu.status[:, 0], menus.WANTED)
            self.expand_wanted()
        best, idle = self.settle(self._first_ranks(), self.free), 0
        for done in range(max_rounds):
            if idle >= _PATIENCE or self.budget.spent():
                break
            self.budget.report("ordering the variables", done / (done + _PATIENCE))
            self.expand_wanted()
            if idle or done < _PATIENCE:
                self.widen(best.masks)
            found = self.shake(best)
            idle = idle + 1 if found.total < best.total + 0.5 else 0
            best = found
        return best

    def shake(self, ordering: Ordering) -> Ordering:
        """One round of kicks all over the graph, in portions short enough to interrupt."""
        n = len(self.variables)
        portion = max(1, 1_000_000 // n)
        for done in range(0, _KICKS_PER_VARIABLE * n, portion):
            n_kicks = 0 if self.budget.spent() else min(portion, _KICKS_PER_VARIABLE * n - done)
            ordering = self.settle(ordering.ranks, self.free, n_kicks=n_kicks)
        return ordering

    def settle(
        self, ranks: Floats, rules: Rules, focus: Ints | None = None, n_kicks: int = 0
    ) -> Ordering:
        """Improve an order until the menus hold every neighbour of the chosen parent sets."""
        focus = self.variables if focus is None else focus
        ranks = whole_ranks(ranks)
        # Bounded, because a full menu can keep dropping the entries that it has just expanded.
        for _ in range(_MAX_ROUNDS):
            self._seed += 1
            masks, scores, incomplete = improve(
                self.menu, rules, ranks, _NO_PULLS, focus, n_kicks, self._seed
            )
            if not (incomplete and self.expand_wanted()):
                break
            n_kicks = 0
        return Ordering(ranks, masks, scores, float(scores.sum()))

    def parents(self, ordering: Ordering, child: int) -> Ints:
        return menus.members(self.menu, child, ordering.masks[child])

    def neighbours(self, ordering: Ordering, v: int) -> Ints:
        bit_of, masks = self.menu.bit_of, ordering.masks
        return ((bit_of[v] & masks) | (bit_of[:, v] & masks[v])).nonzero()[0]

    def descendants(self, ordering: Ordering, v: int) -> Flags:
        return menus.descendants(self.menu, ordering.masks, v)

    def arcs(self, ordering: Ordering) -> Flags:
        """`arcs[a, b]` is a -> b."""
        return (self.menu.bit_of & ordering.masks) != 0

    def widen(self, masks: Bits, n_new: int = _MORE_CANDIDATES) -> None:
        """Try every variable as one more parent, and make candidates of the most promising."""
        stale = np.flatnonzero(masks != self._scanned)
        gains = np.full((len(stale), len(masks) + 1), -np.inf)
        untried = np.ones(gains.shape, bool)
        untried[:, :-1] = (self.allowed & (self.menu.bit_of == 0)).T[stale]

        def scan(batch: range) -> None:
            for i in batch:
                extras = untried[i].nonzero()[0]
                if len(extras) > 1 and not self.budget.spent():
                    parents = menus.members(self.menu, stale[i], masks[stale[i]])
                    scores = score_extensions(self.columns, self.score, stale[i], parents, extras)
                    gains[i, extras[:-1]] = scores[:-1] - scores[-1]

        self.budget.in_batches(scan, range(len(stale)), self.columns.codes.size)
        self._scanned[stale] = masks[stale]
        best = np.argsort(-gains, axis=1, kind="stable")[:, :n_new]
        promising = np.take_along_axis(gains, best, axis=1) > -_CANDIDATE_SLACK
        children, parents = np.repeat(stale, promising.sum(axis=1)), best[promising]
        # An arc that helps one way may have to turn, so each becomes the other's candidate.
        self.propose(np.append(parents, children), np.append(children, parents), masks)

    def propose(self, parents: Ints, children: Ints, masks: Bits) -> None:
        """Make each parent a candidate of its child, and try it beside the set in `masks`."""
        menu, allowed = self.menu, self.allowed[parents, children]
        before = menu.n_candidates.copy()
        menus.add_candidates(menu, parents[allowed], children[allowed])

        def renew(batch: Ints) -> None:
            for child in batch:
                if menu.size[child] == 0 or not self.budget.spent():
                    for mask in sorted({menu.required[child], masks[child]}):
                        self.expand(child, mask)

        changed = np.flatnonzero((menu.n_candidates > before) | (menu.size == 0))
        self.budget.in_batches(renew, changed, 2 * _FIRST_CANDIDATES * self.columns.n_rows)

    def expand(self, child: int, mask: int) -> None:
        menus.expand(self.columns, self.score, self.menu, child, mask)

    def expand_wanted(self) -> bool:
        """Score the neighbours of the entries that searches asked for. Say if there were any."""
        menu = self.menu
        waiting = np.flatnonzero((menu.status == menus.WANTED).any(axis=1))

        def work(children: Ints) -> None:
            if not self.budget.spent():
                menus.expand_wanted(self.columns, self.score, menu, children)

        self.budget.in_batches(work, waiting, 4 * _FIRST_CANDIDATES * self.columns.n_rows)
        return len(waiting) > 0 and not self.budget.cut_short

    def _first_ranks(self) -> Floats:
        if len(self.free.precedes) == 0:
            return self.variables.astype(float)
        before = {v: column.nonzero()[0].tolist() for v, column in enumerate(self.free.precedes.T)}
        return np.argsort(list(TopologicalSorter(before).static_order())).astype(float)


def whole_ranks(ranks: Floats) -> Floats:
    """The same order on distinct whole numbers, since moves halve the gaps between ranks."""
    return ranks.argsort(kind="stable").argsort().astype(float)
