"""Greedy hill climbing over DAGs, with a tabu list to walk out of local optima."""

import numpy as np

from confoundry.kernels.arrays import Flags, Floats, Ints
from confoundry.kernels.columns import Columns
from confoundry.kernels.jit import inner, kernel
from confoundry.scores.family import Score, make_score, score_extensions
from confoundry.search.precedence import precedence
from confoundry.search.structure import Problem

_TABU_LENGTH = 10
_PATIENCE = 15
_TOLERANCE = 1e-6


class HillClimbing:
    """Each step adds, removes or reverses the one arc that gains most, or loses least."""

    def __init__(self, problem: Problem, score: str, penalty: float) -> None:
        self._problem, constraints = problem, problem.constraints
        self._score = make_score(problem.sample.columns, score, penalty)
        self._arcs = constraints.required.copy()
        varies = problem.sample.columns.n_states[:-1] > 1
        self._open = ~constraints.forbidden & ~constraints.required & varies & varies[:, None]
        np.fill_diagonal(self._open, False)
        self._precedes = precedence(constraints)
        self._gains: Floats = np.full(self._arcs.shape, -np.inf)

    def run(self) -> Flags:
        """The best DAG met; `[a, b]` is a -> b."""
        budget, arcs, n = self._problem.budget, self._arcs, len(self._arcs)

        def rescore(children: range) -> None:
            for child in children:
                if not budget.spent():
                    self._rescore(child)

        budget.in_batches(rescore, range(n), self._problem.sample.columns.codes.size)
        tabu = np.zeros(arcs.shape, np.int64)  # the last step at which each pair is tabu
        best, behind, idle, step = arcs.copy(), 0.0, 0, 0
        while idle < _PATIENCE and not budget.spent():
            step += 1
            gain, a, b = _best_move(self._gains, arcs, self._precedes, tabu >= step, behind)
            if gain == -np.inf:
                break
            budget.report("climbing", idle / _PATIENCE)
            for parent, child in [(a, b), (b, a)] if arcs[b, a] else [(a, b)]:
                arcs[parent, child] ^= True
                self._rescore(child)
            tabu[a, b] = tabu[b, a] = step + min(_TABU_LENGTH, n - 1)
            behind, idle = behind - gain, idle + 1
            if behind < -_TOLERANCE:
                best, behind, idle = arcs.copy(), 0.0, 0
        return best

    def _rescore(self, child: int) -> None:
        _score_toggles(
            self._problem.sample.columns, self._score, child, self._arcs, self._open, self._gains
        )


@kernel
def _score_toggles(
    columns: Columns, score: Score, child: int, arcs: Flags, is_open: Flags, gains: Floats
) -> None:
    """Work out what toggling each arc into `child` would gain."""
    n, n_parents, n_extras = len(arcs), 0, 0
    parents, extras = np.zeros(n, np.int64), np.zeros(n + 1, np.int64)
    for v in range(n):
        if arcs[v, child]:
            parents[n_parents], n_parents = v, n_parents + 1
        elif is_open[v, child]:
            extras[n_extras], n_extras = v, n_extras + 1
    extras[n_extras] = n  # the constant, which stands for the family as it is
    parents, extras = parents[:n_parents], extras[: n_extras + 1]
    scores = score_extensions(columns, score, child, parents, extras)
    for i in range(n_extras):
        gains[extras[i], child] = scores[i] - scores[-1]
    for i in range(n_parents):
        parents[0], parents[i] = parents[i], parents[0]
        if is_open[parents[0], child]:
            fewer = score_extensions(columns, score, child, parents[1:], extras[n_extras:])
            gains[parents[0], child] = fewer[0] - scores[-1]


@kernel
def _best_move(
    gains: Floats, arcs: Flags, precedes: Flags, tabu: Flags, behind: float
) -> tuple[float, int, int]:
    """The best legal move: its gain, and the arc a -> b that it adds, removes or reverses into."""
    n = len(arcs)
    best, earlier, stack = (-np.inf, 0, 0), np.zeros(n, np.bool_), np.zeros(n + 1, np.int64)
    for a in range(n):
        searched = False
        for b in range(n):
            gain = gains[a, b] + (gains[b, a] if arcs[b, a] else 0.0)
            # A tabu move is still made if it beats the best DAG so far.
            if gain <= best[0] or (tabu[a, b] and gain <= behind + _TOLERANCE):
                continue
            if not searched:
                _mark_earlier(arcs, precedes, a, earlier, stack)
                searched = True
            if not earlier[b]:
                best = gain, a, b
    return best


@inner
def _mark_earlier(arcs: Flags, precedes: Flags, a: int, earlier: Flags, stack: Ints) -> None:
    """Mark the variables that would come before `a` even without an arc of their own into it."""
    for v in range(len(arcs)):
        earlier[v] = False
    stack[0], height = a, 1
    while height:
        height -= 1
        later = stack[height]
        for v in range(len(arcs)):
            if (arcs[v, later] or precedes[v, later]) and not earlier[v]:
                # Each variable is stacked once: those next to `a` in the first round.
                if later == a or not (arcs[v, a] or precedes[v, a]):
                    stack[height], height = v, height + 1
                earlier[v] = later != a or precedes[v, a]
