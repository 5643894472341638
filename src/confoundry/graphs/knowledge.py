"""Background knowledge, shown in the marks of a PAG.

A mark speaks of ancestry: an arrowhead at a says that a is no cause of the other end, direct or
indirect. Forbidding the arc a -> b says less, so it gives an arrowhead at a only when no other
path could lead from a to b. It never gives a tail at b: the two may be confounded.
"""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from confoundry.graphs.bitsets import members, reach, rows_as_sets
from confoundry.graphs.mag import Mag
from confoundry.graphs.marks import ARROW, CIRCLE, TAIL, Marks
from confoundry.graphs.pag import propagate
from confoundry.graphs.partial import PartialGraph


class ArcKnowledge(Protocol):
    """`forbidden[a, b]` and `required[a, b]` speak of a -> b; `tiers[v]` is -1 where unknown."""

    @property
    def forbidden(self) -> NDArray[np.bool_]: ...
    @property
    def required(self) -> NDArray[np.bool_]: ...
    @property
    def tiers(self) -> NDArray[np.int64]: ...


def with_knowledge(marks: Marks, knowledge: ArcKnowledge, mag: Mag | None = None) -> Marks:
    """The marks with the knowledge added and propagated. Where the two clash, knowledge wins."""
    if not (knowledge.required.any() or knowledge.forbidden.any() or knowledge.tiers.max() > 0):
        return marks
    marks = marks.copy()
    marks[knowledge.required] = ARROW
    marks[knowledge.required.T] = TAIL
    graph = PartialGraph.from_marks(_without_denied_tails(marks, knowledge))
    forbidden = rows_as_sets(knowledge.forbidden)
    while True:
        before = graph.n_oriented
        too_late = rows_as_sets(_against_time(graph.children, knowledge.tiers))
        _deny_ancestry(graph, forbidden, too_late)
        propagate(graph, mag)
        if graph.n_oriented == before:
            return _without_denied_tails(graph.to_marks(), knowledge)


def _against_time(children: list[int], tiers: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Where an arc a -> b would complete a directed path from one tier to an earlier one."""
    latest_cause = np.full(len(tiers), -1)
    earliest_effect = np.full(len(tiers), np.inf)
    if tiers.max() > 0:
        known = np.where(tiers < 0, np.inf, tiers)
        for node in range(len(tiers)):
            effects = list(members(reach(children, 1 << node)))
            earliest_effect[node] = known[effects].min()
            latest_cause[effects] = np.maximum(latest_cause[effects], tiers[node])
    return np.greater.outer(latest_cause, earliest_effect)


def _deny_ancestry(graph: PartialGraph, forbidden: list[int], too_late: list[int]) -> None:
    """Put an arrowhead at a on each edge a o-* b where no permitted path leads from a to b."""
    steps = [
        neighbours & ~(graph.into[node] | forbidden[node] | too_late[node])
        for node, neighbours in enumerate(graph.adjacent)
    ]
    for a, circles in enumerate(graph.circles):
        if denied := circles & ~steps[a]:
            for b in members(denied & (too_late[a] | ~reach(steps, 1 << a))):
                graph.set_arrowhead(b, a)


def _without_denied_tails(marks: Marks, knowledge: ArcKnowledge) -> Marks:
    """Open the tail of each arc that the knowledge rules out."""
    arcs = (marks == ARROW) & (marks.T == TAIL)
    marks = np.where((arcs & knowledge.forbidden).T, np.int8(CIRCLE), marks)
    arcs &= ~knowledge.forbidden
    backwards = arcs & _against_time(rows_as_sets(arcs), knowledge.tiers) & ~knowledge.required
    marks[backwards.T] = CIRCLE
    return marks
