"""Greedy hill climbing over DAGs, with a tabu list to walk out of local optima."""

from collections import deque

import numpy as np

from confoundry.graphs.bitsets import reach, rows_as_sets
from confoundry.scores.arrays import Flags, Floats
from confoundry.scores.family import make_score, score_extensions, score_family
from confoundry.search.precedence import precedence
from confoundry.search.structure import Problem

_TABU_LENGTH = 10
_PATIENCE = 15
_TOLERANCE = 1e-6


class HillClimbing:
    """Each step adds, removes or reverses the one arc that gains most, or loses least."""

    def __init__(self, problem: Problem, score: str, penalty: float) -> None:
        self._problem, constraints = problem, problem.constraints
        self._score = make_score(problem.columns, score, penalty)
        self._arcs = constraints.required.copy()
        varies = problem.columns.n_states[:-1] > 1
        self._open = ~constraints.forbidden & ~constraints.required & varies & varies[:, None]
        np.fill_diagonal(self._open, False)
        # The variables that each must follow: its parents, and those that knowledge puts first.
        self._fixed = rows_as_sets(precedence(constraints).T)
        self._before = list(self._fixed)
        self._gains: Floats = np.full(self._arcs.shape, -np.inf)

    def run(self) -> Flags:
        """The best DAG met; `[a, b]` is a -> b."""
        effort, arcs, n = self._problem.effort, self._arcs, len(self._arcs)

        def rescore(children: range) -> None:
            for child in children:
                if not effort.spent():
                    self._rescore(child)

        effort.in_batches(rescore, range(n), self._problem.columns.codes.size)
        tabu: deque[tuple[int, int]] = deque(maxlen=min(_TABU_LENGTH, n - 1))
        best, behind, idle = arcs.copy(), 0.0, 0
        while idle < _PATIENCE and not effort.spent() and (move := self._best_move(tabu, behind)):
            effort.report("climbing", idle / _PATIENCE)
            gain, toggles = move
            for parent, child in toggles:
                arcs[parent, child] ^= True
                self._rescore(child)
            tabu.append(toggles[0])
            behind, idle = behind - gain, idle + 1
            if behind < -_TOLERANCE:
                best, behind, idle = arcs.copy(), 0.0, 0
        return best

    def _rescore(self, child: int) -> None:
        """Work out what toggling each arc into `child` would gain."""
        columns, present = self._problem.columns, self._arcs[:, child]
        parents = np.flatnonzero(present)
        self._before[child] = self._fixed[child] | sum(1 << parent for parent in parents.tolist())
        extras = np.flatnonzero(np.append(self._open[:, child] & ~present, True))
        scores = score_extensions(columns, self._score, child, parents, extras)
        self._gains[extras[:-1], child] = scores[:-1] - scores[-1]
        for parent in parents[self._open[parents, child]]:
            fewer = score_family(columns, self._score, child, parents[parents != parent])
            self._gains[parent, child] = fewer - scores[-1]

    def _best_move(
        self, tabu: deque[tuple[int, int]], behind: float
    ) -> tuple[float, list[tuple[int, int]]] | None:
        """The best legal move: its gain, and the arcs that it toggles."""
        arcs, before = self._arcs, self._before
        # A move on b -> a stands for the reversal of a -> b where that arc is present.
        gains = self._gains + np.where(arcs, self._gains, 0.0).T
        for a, b in tabu:
            for arc in (a, b), (b, a):
                # A tabu move is still made if it beats the best DAG so far.
                if gains[arc] <= behind + _TOLERANCE:
                    gains[arc] = -np.inf
        while True:
            a, b = divmod(int(gains.argmax()), len(arcs))
            if gains[a, b] == -np.inf:
                return None
            if arcs[b, a]:
                others = before[a] & ~(1 << b) | self._fixed[a]
                if not reach(before, others) >> b & 1:
                    return gains[a, b], [(a, b), (b, a)]
            elif arcs[a, b] or not reach(before, before[a]) >> b & 1:
                return gains[a, b], [(a, b)]
            gains[a, b] = -np.inf
