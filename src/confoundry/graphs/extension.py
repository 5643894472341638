"""Turn a partly directed graph into one DAG."""

from collections.abc import Iterable, Iterator

import numpy as np

from confoundry.graphs.bitsets import members, reach, transpose
from confoundry.graphs.causal import Pair
from confoundry.graphs.dag import parent_sets
from confoundry.graphs.knowledge import ArcKnowledge


def orient_edges(n_nodes: int, arcs: Iterable[Pair], edges: Iterable[Pair]) -> Iterator[Pair]:
    """Direct the edges with no cycle and no new collider, by Dor and Tarsi's removal of sinks.

    Where no such orientation exists, each step takes the sink that makes the fewest colliders.
    """
    parents, one_way = parent_sets(n_nodes, arcs), parent_sets(n_nodes, edges)
    children = transpose(parents)
    neighbours = [a | b for a, b in zip(one_way, transpose(one_way), strict=True)]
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
        yield from ((other, sink) for other in members(neighbours[sink] & left))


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
