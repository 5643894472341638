"""Turn a partly directed graph into one DAG."""

from collections.abc import Iterable, Iterator

import numpy as np

from confoundry.graphs.bitsets import members, reach, rows_as_sets, transpose
from confoundry.graphs.causal import Pair
from confoundry.graphs.dag import parent_sets
from confoundry.graphs.knowledge import ArcKnowledge
from confoundry.graphs.marks import ARROW, TAIL, Marks


def pattern_of(n_nodes: int, arcs: Iterable[Pair], edges: Iterable[Pair] = ()) -> Marks:
    """The marks of a partly directed graph. An undirected edge has a tail at each end."""
    marks = np.zeros((n_nodes, n_nodes), np.int8)
    for a, b in edges:
        marks[a, b] = marks[b, a] = TAIL
    for a, b in arcs:
        marks[a, b], marks[b, a] = ARROW, TAIL
    return marks


def nearest_dag(marks: Marks) -> Iterator[Pair]:
    """The arcs of one DAG of a CPDAG's class, by Dor and Tarsi's removal of sinks.

    Finite samples give patterns that stand for no class. Each step then takes the sink that turns
    the fewest arcs and, of those, makes the fewest new colliders.
    """
    n_nodes = len(marks)
    children = rows_as_sets(marks == ARROW)
    parents = transpose(children)
    neighbours = rows_as_sets((marks == TAIL) & (marks.T == TAIL))
    adjacent = [parents[v] | children[v] | neighbours[v] | 1 << v for v in range(n_nodes)]
    left = (1 << n_nodes) - 1

    def faults(node: int) -> tuple[int, int]:
        around = adjacent[node] & left
        unshielded = (around & ~adjacent[other] for other in members(neighbours[node] & left))
        return (children[node] & left).bit_count(), sum(map(int.bit_count, unshielded))

    while left:
        sink = next((node for node in members(left) if faults(node) == (0, 0)), None)
        sink = min(members(left), key=faults) if sink is None else sink
        left ^= 1 << sink
        yield from ((other, sink) for other in members(adjacent[sink] & left))


def permitted_dag(arcs: Iterable[Pair], knowledge: ArcKnowledge) -> tuple[list[Pair], list[Pair]]:
    """Add the arcs to the required ones, turning any that would close a cycle or break knowledge.

    Returns the DAG's arcs, and the pairs that could be joined in neither direction.
    """
    tiers = knowledge.tiers
    kept: list[Pair] = [(a, b) for a, b in np.argwhere(knowledge.required).tolist()]
    parents = parent_sets(len(tiers), kept)
    children = transpose(parents)

    def permitted(a: int, b: int) -> bool:
        causes, effects = reach(parents, 1 << a), reach(children, 1 << b)
        latest = max(tiers[node] for node in members(causes))
        backwards = latest > 0 and any(0 <= tiers[node] < latest for node in members(effects))
        return not (knowledge.forbidden[a, b] or causes & effects or backwards)

    refused = []
    for a, b in arcs:
        if knowledge.required[a, b] or knowledge.required[b, a]:
            continue
        for parent, child in ((a, b), (b, a)):
            if permitted(parent, child):
                kept.append((parent, child))
                parents[child] |= 1 << parent
                children[parent] |= 1 << child
                break
        else:
            refused.append((a, b))
    return kept, refused
