"""The partial ancestral graph (PAG): the marks that all Markov-equivalent MAGs share.

The rules are numbered as in Zhang (2008). R5 to R7 concern selection bias, which we assume away.
"""

from confoundry.graphs.bitsets import has_unjoined_pair, members, reach, union
from confoundry.graphs.mag import Mag
from confoundry.graphs.partial import PartialGraph


def pag_of(mag: Mag) -> PartialGraph:
    """Copy the MAG's unshielded colliders, and draw all that follows from them."""
    graph = PartialGraph(mag.adjacent)
    for node in range(len(mag.adjacent)):
        into = mag.arrows_into(node)
        for other in members(into):
            if into & ~mag.adjacent[other] & ~(1 << other):
                graph.set_arrowhead(other, node)
    propagate(graph, mag)
    return graph


def propagate(graph: PartialGraph, mag: Mag | None) -> None:
    """Apply the rules until none fires. R4 reads the MAG, and is skipped without one."""
    while True:
        before = graph.n_oriented
        for node, circles in enumerate(graph.circles):
            for other in members(circles):
                _apply_local_rules(graph, node, other)
                if mag is not None and graph.circles[node] >> other & 1:
                    _apply_discriminating_paths(graph, mag, node, other)
        # The rules for tails walk far, so they wait until the cheap ones are spent.
        if graph.n_oriented == before:
            for node in range(len(graph.adjacent)):
                _apply_tail_rules(graph, node)
        if graph.n_oriented == before:
            return


def _apply_local_rules(graph: PartialGraph, b: int, c: int) -> None:
    """R1, R2 and R3, for the circle at b on the edge b o-* c."""
    if graph.into[b] & ~graph.adjacent[c] & ~(1 << c):
        graph.set_arc(b, c)
    elif (
        graph.children[c] & graph.into[b]
        or graph.heads[c] & graph.parents[b]
        or has_unjoined_pair(graph.adjacent, graph.into[b] & graph.circles[c])
    ):
        graph.set_arrowhead(c, b)


def _apply_discriminating_paths(graph: PartialGraph, mag: Mag, b: int, c: int) -> None:
    """R4: a path d *-> ... <-> a <-* b o-* c, through parents of c, from a d not adjacent to c."""
    for a in members(graph.parents[c] & graph.heads[b]):
        spouses = {v: graph.into[v] & graph.heads[v] for v in members(graph.parents[c])}
        colliders = reach(spouses, 1 << a, within=graph.parents[c])
        if union(graph.into, colliders) & ~graph.adjacent[c] & ~(1 << c):
            if mag.ancestors[c] >> b & 1:
                graph.set_arc(b, c)
            else:
                for pair in ((a, b), (c, b), (b, c)):
                    graph.set_arrowhead(*pair)


def _apply_tail_rules(graph: PartialGraph, a: int) -> None:
    """R8, R9 and R10, for every edge a o-> c.

    Of two edges at a whose far ends are not adjacent, one leaves a. If both start an uncovered,
    possibly directed path to c or to a parent of c, then a is an ancestor of c.
    """
    open_ends = graph.circles[a] & graph.heads[a]
    if not open_ends:
        return
    exits = graph.adjacent[a] & ~graph.into[a]
    reached = {first: _uncovered_reach(graph, a, first) for first in members(exits)}
    for c in members(open_ends):
        goal = graph.parents[c] | 1 << c
        leading = sum(1 << first for first, nodes in reached.items() if nodes & goal)
        if graph.children[a] & graph.parents[c] or has_unjoined_pair(graph.adjacent, leading):
            graph.set_arc(a, c)


def _uncovered_reach(graph: PartialGraph, start: int, first: int) -> int:
    """The nodes on uncovered, possibly directed walks that begin with the edge start - first."""
    reached = 1 << first
    taken: dict[int, int] = {}
    edges = [(start, first)]
    while edges:
        previous, node = edges.pop()
        barred = graph.into[node] | graph.adjacent[previous] | 1 << previous | taken.get(node, 0)
        if onward := graph.adjacent[node] & ~barred:
            taken[node] = taken.get(node, 0) | onward
            reached |= onward
            edges.extend((node, following) for following in members(onward))
    return reached
