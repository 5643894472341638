"""The CPDAG, hidden nodes included. An undirected edge has a tail at each end."""

from collections.abc import Sequence

import numpy as np

from confoundry.graphs.bitsets import has_unjoined_pair, members, transpose, union
from confoundry.graphs.causal import CausalGraph
from confoundry.graphs.dag import parent_sets
from confoundry.graphs.marks import ARROW, CIRCLE, NO_EDGE, TAIL, Marks
from confoundry.graphs.partial import PartialGraph


def cpdag_of(graph: CausalGraph) -> Marks:
    """Marks over the observed nodes and then the hidden ones.

    Without a DAG, the PAG is read: o-> as an arc, o-o as undirected and <-> as a hidden node.
    """
    n_observed = len(graph.variables)
    parents = parent_sets(n_observed, graph.arcs or (), graph.hidden)
    if graph.arcs is None:
        marks = np.zeros((len(parents),) * 2, np.int8)
        for child, nodes in enumerate(parents):
            for parent in members(nodes):
                marks[parent, child], marks[child, parent] = ARROW, TAIL
        bidirected = (graph.pag == ARROW) & (graph.pag.T == ARROW)
        marks[:n_observed, :n_observed] = np.where(bidirected, NO_EDGE, graph.pag)
    else:
        # The PAG's arrowheads add nothing to the colliders, except those that knowledge gave.
        known = [(a, b) for a, b in graph.arcs if graph.pag[a, b] == ARROW]
        marks = compelled(parents, parent_sets(len(parents), known)).to_marks()
    marks[marks == CIRCLE] = TAIL
    return marks


def compelled(parents: Sequence[int], known: Sequence[int]) -> PartialGraph:
    """Direct the known arcs and unshielded colliders, then apply Meek's rules."""
    adjacent = [up | down for up, down in zip(parents, transpose(parents), strict=True)]
    graph = PartialGraph(adjacent)
    for child, nodes in enumerate(parents):
        for parent in members(nodes):
            if known[child] >> parent & 1 or nodes & ~adjacent[parent] & ~(1 << parent):
                graph.set_arc(parent, child)
    before = -1
    while graph.n_oriented != before:
        before = graph.n_oriented
        for child, nodes in enumerate(parents):
            for parent in members(nodes & graph.circles[child]):
                if _is_forced(graph, parent, child):
                    graph.set_arc(parent, child)
    return graph


def _is_forced(graph: PartialGraph, a: int, b: int) -> bool:
    """Whether one of Meek's four rules turns a - b into a -> b."""
    beside = graph.adjacent[a] & graph.parents[b]
    return bool(
        graph.parents[a] & ~graph.adjacent[b]
        or graph.children[a] & graph.parents[b]
        or has_unjoined_pair(graph.adjacent, beside & graph.circles[a])
        or union(graph.parents, beside) & graph.adjacent[a] & ~graph.adjacent[b] & ~(1 << b)
    )
