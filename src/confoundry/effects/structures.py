"""The DAGs that a learnt graph leaves open, as far as they differ on one effect."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from confoundry.data.constraints import Constraints
from confoundry.effects.class_size import class_size
from confoundry.effects.diagram import one_dag
from confoundry.graphs.bitsets import as_set, members, reach, rows_as_sets, transpose, union
from confoundry.graphs.causal import CausalGraph, Pair
from confoundry.graphs.cpdag import cpdag_of
from confoundry.graphs.exports.edges import MODERATE_NATS, STRONG_NATS, close_calls
from confoundry.graphs.extension import nearest_dag, pattern_of
from confoundry.graphs.marks import ARROW, TAIL, Marks

NEAR = MODERATE_NATS  # a graph this far behind is a twentieth as likely as the best
# Members of a class differ in score only through the forms of their tables and curves, which may
# be a few nats off where the data favour neither.
DECISIVE = STRONG_NATS
MAX_STRUCTURES = 40
_CLOSE_CALL = NEAR / 2  # a graph does not say by how little such a confounder lost


@dataclass(frozen=True)
class Structure:
    """A DAG over the observed nodes and then the hidden ones.

    Of what the data leave open, it takes `arcs` to run that way, and `confounded` to share a hidden
    cause in place of an arc. `share` is the part of the class that it stands for, or None if that
    was not counted, and `behind` the nats by which it loses to the learnt graph. A `rival` is not
    of the class.
    """

    parents: tuple[int, ...]
    arcs: tuple[Pair, ...] = ()
    confounded: Pair | None = None
    share: float | None = 1.0
    behind: float = 0.0
    rival: bool = False

    @property
    def tied(self) -> bool:
        """Whether the data say nothing against it."""
        return not (self.rival or self.behind)


def structures(
    graph: CausalGraph, cause: int, outcome: int, knowledge: Constraints, intervened: int = 0
) -> list[Structure]:
    """The members of the class and then their rivals. The first agrees with the graph's own DAG.

    There are none if the class has more than `MAX_STRUCTURES` that differ.
    """
    dag = one_dag(graph)
    settled = [arc for arc in _arcs(dag) if _is_settled(graph, arc, knowledge, intervened)]
    listed = list(islice(_members(dag, settled, cause, outcome), MAX_STRUCTURES + 1))
    if len(listed) > MAX_STRUCTURES:
        return []
    shares = _shares(dag, cause, settled, [arcs for _, arcs in listed])
    found = [
        Structure(tuple(parents), arcs, share=share, behind=_behind(graph, arcs))
        for (parents, arcs), share in zip(listed, shares, strict=True)
    ]
    rivals = [*_turned(graph, dag, cause, knowledge), *_swapped(graph, dag, cause, knowledge)]
    undirected = _undirected(_pattern(dag, settled))[cause]
    return found + [r for r in rivals if not any(undirected & as_set(arc) for arc in r.arcs)]


def _behind(graph: CausalGraph, arcs: Sequence[Pair]) -> float:
    turned = [graph.margins[b, a].direction or 0.0 for a, b in arcs if (b, a) in graph.margins]
    return max((nats for nats in turned if nats >= DECISIVE), default=0.0)


def _shares(
    dag: list[int], cause: int, settled: list[Pair], choices: list[tuple[Pair, ...]]
) -> Sequence[float | None]:
    if len(choices) == 1:
        return [1.0]
    undirected = _undirected(_pattern(dag, []))
    component, sizes = reach(undirected, 1 << cause), []
    for arcs in choices:
        if (size := class_size(undirected, component, [*settled, *arcs])) is None:
            return [None] * len(choices)
        sizes.append(size)
    return [size / sum(sizes) for size in sizes]


def _pattern(dag: list[int], known: list[Pair]) -> Marks:
    """The CPDAG of all nodes, with the known arcs and what follows from them."""
    marks = pattern_of(len(dag), known)
    return cpdag_of(CausalGraph(("",) * len(dag), tuple(_arcs(dag)), (), marks))


def _undirected(marks: Marks) -> list[int]:
    return rows_as_sets((marks == TAIL) & (marks.T == TAIL))


def _arcs(parents: Sequence[int]) -> list[Pair]:
    return [(parent, child) for child, nodes in enumerate(parents) for parent in members(nodes)]


def _is_settled(graph: CausalGraph, arc: Pair, knowledge: Constraints, intervened: int) -> bool:
    """Whether something besides the colliders fixes an arc. A hidden variable counts as found."""
    a, b = arc
    if max(arc) >= len(graph.variables):
        return a >= len(graph.variables)
    shown = intervened & as_set(arc) and arc in graph.margins and _turning_cost(graph, arc) >= NEAR
    return bool(graph.pag[a, b] == ARROW or not _permitted(knowledge, b, a) or shown)


def _turning_cost(graph: CausalGraph, arc: Pair) -> float:
    """An arc that the graph could nearly do without may as well run the other way."""
    margins = graph.margins.get(arc)
    if margins is None or margins.direction is None:
        return math.inf
    return max(min(margins.direction, math.inf if margins.arc is None else margins.arc), 0.0)


def _permitted(knowledge: Constraints, a: int, b: int) -> bool:
    if max(a, b) >= len(knowledge.tiers):
        return True
    return not (knowledge.forbidden[a, b] or knowledge.required[b, a])


def _members(
    dag: list[int], settled: list[Pair], cause: int, outcome: int, chosen: tuple[Pair, ...] = ()
) -> Iterator[tuple[list[int], tuple[Pair, ...]]]:
    """Direct the cause's edges until no causal path may start with an undirected one.

    All the DAGs that are then left give one effect, so one stands for them (Guo and Perković).
    """
    marks = _pattern(dag, [*settled, *chosen])
    undirected = _undirected(marks)
    backwards = rows_as_sets(marks == TAIL)
    leading = reach(backwards, 1 << outcome, within=~(1 << cause)) & undirected[cause]
    if not leading:
        yield dag, chosen
        return
    other = _nearest(backwards, outcome, leading, cause)
    a, b = (other, cause) if dag[cause] >> other & 1 else (cause, other)
    yield from _members(dag, settled, cause, outcome, (*chosen, (a, b)))
    marks[b, a], marks[a, b] = ARROW, TAIL
    turned = _extended(dag, marks, reach(undirected, 1 << cause))
    yield from _members(turned, settled, cause, outcome, (*chosen, (b, a)))


def _nearest(steps: list[int], start: int, goals: int, barred: int) -> int:
    reached = 1 << start
    while not reached & goals:
        reached |= union(steps, reached) & ~(1 << barred)
    return next(members(reached & goals))


def _extended(dag: list[int], marks: Marks, component: int) -> list[int]:
    """The DAG with the edges of one undirected component directed anew, as the marks allow."""
    nodes = list(members(component))
    parents = [up & ~component if component >> v & 1 else up for v, up in enumerate(dag)]
    for a, b in nearest_dag(marks[np.ix_(nodes, nodes)]):
        parents[nodes[b]] |= 1 << nodes[a]
    return parents


def _turned(
    graph: CausalGraph, dag: list[int], cause: int, knowledge: Constraints
) -> Iterator[Structure]:
    """Each of the cause's arcs that won narrowly, turned, with those that would close a cycle."""
    children = transpose(dag)
    for a, b in graph.margins:
        if cause not in (a, b) or (behind := _turning_cost(graph, (a, b))) >= NEAR:
            continue
        between = reach(children, 1 << a) & reach(dag, 1 << b)
        arcs = [arc for arc in _arcs(dag) if cause in arc and not as_set(arc) & ~between]
        if all(_permitted(knowledge, head, tail) for tail, head in arcs):
            parents = list(dag)
            for tail, head in arcs:
                parents[head] &= ~(1 << tail)
                parents[tail] |= 1 << head
            yield Structure(tuple(parents), ((b, a),), behind=behind, rival=True)


def _swapped(
    graph: CausalGraph, dag: list[int], cause: int, knowledge: Constraints
) -> Iterator[Structure]:
    """Where a confounder of the cause won or lost narrowly, the graph with the other verdict."""
    pairs = {
        (min(hidden.children), max(hidden.children)): (node, hidden.evidence)
        for node, hidden in enumerate(graph.hidden, len(graph.variables))
        if len(hidden.children) == 2 and cause in hidden.children
    }
    close = {pair for pair in close_calls(graph) if cause in pair}
    close |= {pair for pair, (_, nats) in pairs.items() if nats is not None and nats < NEAR}
    for a, b in sorted(close):
        if (a, b) in pairs:
            node, behind = pairs[a, b][0], max(pairs[a, b][1] or 0.0, 0.0)
            parents = [nodes & ~(1 << node) for nodes in dag]
            for tail, head in ((a, b), (b, a)):
                if _permitted(knowledge, tail, head) and not reach(parents, 1 << tail) >> head & 1:
                    joined = (up | (v == head) << tail for v, up in enumerate(parents))
                    yield Structure(tuple(joined), ((tail, head),), behind=behind, rival=True)
        elif not (knowledge.required[a, b] or knowledge.required[b, a]):
            parents = [*dag, 0]
            for one, other in ((a, b), (b, a)):
                parents[one] = parents[one] & ~(1 << other) | 1 << len(dag)
            yield Structure(tuple(parents), confounded=(a, b), behind=_CLOSE_CALL, rival=True)
