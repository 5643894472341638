"""Gonzales and Valizadeh's step: the triangles of a DAG that a hidden confounder would leave.

Under C -> A <- L -> B <- D, a search joins A and B, and must then join C and B too, although some
set of variables separates them. That set must leave A out: given A they are dependent.
"""

from dataclasses import dataclass
from graphlib import CycleError
from itertools import permutations
from statistics import NormalDist

import numpy as np

from confoundry.graphs.bitsets import members, rows_as_sets
from confoundry.graphs.causal import Hidden
from confoundry.graphs.dag import topological_order
from confoundry.kernels.arrays import Flags
from confoundry.scores.independence import IndependenceTests
from confoundry.search.precedence import precedence
from confoundry.search.structure import Problem, Structure


@dataclass(frozen=True)
class _Pattern:
    """C -> A <- L -> B <- D, with D None if only one side was checked."""

    c: int
    a: int
    b: int
    d: int | None
    strength: float

    def priority(self, arcs: Flags) -> tuple[float, int]:
        """One side's tests cannot tell C from B. As the authors have it, the arcs point at B."""
        return round(self.strength, 6), int(arcs[[self.a, self.c], self.b].sum())


class TriangleSearch:
    """The settings are those of the method."""

    def __init__(
        self,
        problem: Problem,
        alpha: float,
        collider_alpha: float,
        max_separator: int,
        both_sides: bool,
        restore_arcs: bool,
    ) -> None:
        self._problem, self._tests = problem, IndependenceTests(problem.sample.columns)
        self._independent_below = -NormalDist().inv_cdf(alpha)
        self._dependent_above = -NormalDist().inv_cdf(collider_alpha)
        self._max_separator = max_separator
        self._both_sides, self._restore_arcs = both_sides, restore_arcs

    def run(self, arcs: Flags) -> Structure:
        """Replace the clearest such triangle by a hidden variable, until none is left."""
        arcs, hidden = arcs.copy(), []
        while patterns := self._patterns(arcs):
            pattern = max(patterns, key=lambda pattern: pattern.priority(arcs))
            self._rewrite(arcs, pattern)
            hidden.append(Hidden((pattern.a, pattern.b)))
        return Structure(arcs, tuple(hidden))

    def _patterns(self, arcs: Flags) -> list[_Pattern]:
        """The search may orient a triangle in any way, so every choice of roles is tried."""
        near, required = rows_as_sets(arcs | arcs.T), self._problem.constraints.required
        patterns = []
        for first, second in np.argwhere(np.triu(arcs | arcs.T)).tolist():
            for third in members((near[first] & near[second]) >> second << second):
                if self._problem.budget.spent():
                    return []
                for c, a, b in permutations((first, second, third)):
                    if required[[a, b, c, b], [b, a, b, c]].any():
                        continue
                    if (pattern := self._pattern(near, c, a, b)) is not None:
                        patterns.append(pattern)
        return patterns

    def _pattern(self, near: list[int], c: int, a: int, b: int) -> _Pattern | None:
        strength = self._collider_strength(near, c, a, b)
        if strength is None:
            return None
        if not self._both_sides:
            return _Pattern(c, a, b, None, strength)
        others = members(near[b] & ~(1 << a | 1 << c))
        sides = [(self._collider_strength(near, d, b, a), d) for d in others]
        found = [(other, d) for other, d in sides if other is not None]
        return _Pattern(c, a, b, max(found)[1], strength + max(found)[0]) if found else None

    def _collider_strength(self, near: list[int], c: int, a: int, b: int) -> float | None:
        """How dependent C and B become given A, if a set without A makes them independent."""
        dependence, given = self._tests.dependence, frozenset[int]()
        options = list(members((near[c] | near[b]) & ~(1 << a | 1 << b | 1 << c)))
        current = dependence(c, b, given)
        while current > self._independent_below:
            if len(given) == self._max_separator or len(given) == len(options):
                return None
            lowest, best = min(
                (dependence(c, b, given | {v}), v) for v in options if v not in given
            )
            if lowest >= current:
                return None
            current, given = lowest, given | {best}
        strength = dependence(c, b, given | {a})
        return strength if strength > self._dependent_above else None

    def _rewrite(self, arcs: Flags, pattern: _Pattern) -> None:
        c, a, b, d = pattern.c, pattern.a, pattern.b, pattern.d
        arcs[[a, b, c, b], [b, a, b, c]] = False
        constraints = self._problem.constraints
        if d is not None:
            arcs[[a, d], [d, a]] &= constraints.required[[a, d], [d, a]]
        if self._restore_arcs:
            self._turn(arcs, c, a)
            if d is not None:
                self._turn(arcs, d, b)

    def _turn(self, arcs: Flags, parent: int, child: int) -> None:
        """Point the edge from `parent` to `child`, unless a cycle or knowledge bars that."""
        constraints = self._problem.constraints
        if arcs[child, parent] and not constraints.forbidden[parent, child]:
            arcs[child, parent], arcs[parent, child] = False, True
            try:
                topological_order(rows_as_sets((arcs | precedence(constraints)).T))
            except CycleError:
                arcs[child, parent], arcs[parent, child] = True, False
