"""How many DAGs of an equivalence class hold some given arcs."""

import math
from collections.abc import Iterable, Iterator, Sequence

from confoundry.graphs.bitsets import members, reach
from confoundry.graphs.causal import Pair

# The count takes time exponential in the largest clique, so it is given up past this many steps.
MAX_STEPS = 30_000


class _TooLarge(Exception):
    pass


def class_size(undirected: Sequence[int], component: int, arcs: Iterable[Pair]) -> int | None:
    """The ways to direct a CPDAG's connected undirected component that agree with `arcs`.

    Each has one source, which directs some edges and leaves smaller components (He, Jia and Yu).
    """
    known, steps = set(arcs), 0
    counts: dict[int, int] = {}

    def count(nodes: int) -> int:
        nonlocal steps
        if nodes not in counts:
            if (steps := steps + nodes.bit_count() ** 2) > MAX_STEPS:
                raise _TooLarge
            lefts = (_left_by(source, nodes, undirected, known) for source in members(nodes))
            counts[nodes] = sum(
                math.prod(map(count, _components(left))) for left in lefts if left is not None
            )
        return counts[nodes]

    try:
        return count(component)
    except _TooLarge:
        return None


def _left_by(
    source: int, nodes: int, adjacent: Sequence[int], known: set[Pair]
) -> dict[int, int] | None:
    """The edges that stay undirected with this source. None if a known arc would be turned."""
    left = {node: adjacent[node] & nodes for node in members(nodes)}
    pending = [(source, left[source])]
    while pending:
        tail, heads = pending.pop()
        for head in members(heads & left[tail]):
            if (head, tail) in known:
                return None
            left[tail] ^= 1 << head
            left[head] ^= 1 << tail
            pending.append((head, ~adjacent[tail]))
    return left


def _components(edges: dict[int, int]) -> Iterator[int]:
    nodes = sum(1 << node for node, others in edges.items() if others)
    while nodes:
        yield (component := reach(edges, nodes & -nodes))
        nodes &= ~component
