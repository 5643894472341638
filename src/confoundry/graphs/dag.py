"""Directed acyclic graphs, held as one set of parents for each node."""

from collections.abc import Iterable, Sequence
from graphlib import TopologicalSorter

from confoundry.graphs.bitsets import members, reach, transpose, union
from confoundry.graphs.causal import Hidden, Pair


def parent_sets(n_observed: int, arcs: Iterable[Pair], hidden: Sequence[Hidden] = ()) -> list[int]:
    """The parents of every node: the observed ones, then the hidden ones."""
    parents = [0] * (n_observed + len(hidden))
    for parent, child in arcs:
        parents[child] |= 1 << int(parent)
    for node, variable in enumerate(hidden, n_observed):
        for child in variable.children:
            parents[child] |= 1 << node
        for parent in variable.parents:
            parents[node] |= 1 << int(parent)
    return parents


def topological_order(parents: Sequence[int]) -> list[int]:
    """The nodes, each after its parents. A cycle raises `graphlib.CycleError`."""
    return list(TopologicalSorter(dict(enumerate(map(members, parents)))).static_order())


def ancestor_sets(parents: Sequence[int]) -> list[int]:
    """The ancestors of every node, itself included."""
    ancestors = [0] * len(parents)
    for node in topological_order(parents):
        ancestors[node] = 1 << node | union(ancestors, parents[node])
    return ancestors


def observed_children(n_observed: int, hidden: Sequence[Hidden]) -> list[int]:
    """For each hidden variable, the observed ones that it reaches directly or through others."""
    children = transpose(parent_sets(n_observed, (), hidden))
    steps = [0] * n_observed + children[n_observed:]
    observed = (1 << n_observed) - 1
    return [reach(steps, 1 << node) & observed for node in range(n_observed, len(steps))]
