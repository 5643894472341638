"""Sets of nodes as Python integers, so that set algebra is one operation at any graph size."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray


def as_set(nodes: Iterable[int]) -> int:
    result = 0
    for node in nodes:
        result |= 1 << node
    return result


def members(nodes: int) -> Iterator[int]:
    """The nodes of a set, in rising order."""
    while nodes:
        lowest = nodes & -nodes
        yield lowest.bit_length() - 1
        nodes ^= lowest


def union(sets: Sequence[int] | Mapping[int, int], nodes: int) -> int:
    """The union of `sets[v]` over the nodes v."""
    result = 0
    for node in members(nodes):
        result |= sets[node]
    return result


def reach(steps: Sequence[int] | Mapping[int, int], start: int, within: int = -1) -> int:
    """`start`, and all that it leads to by `steps` without leaving `within`."""
    reached = frontier = start
    while frontier:
        frontier = union(steps, frontier) & within & ~reached
        reached |= frontier
    return reached


def transpose(sets: Sequence[int]) -> list[int]:
    """Turn a relation round: children from parents, say."""
    result = [0] * len(sets)
    for node, others in enumerate(sets):
        for other in members(others):
            result[other] |= 1 << node
    return result


def has_unjoined_pair(adjacent: Sequence[int], nodes: int) -> bool:
    """Whether two of the nodes are not adjacent."""
    return any(nodes & ~adjacent[node] & ~(1 << node) for node in members(nodes))


def rows_as_sets(matrix: NDArray[np.bool_]) -> list[int]:
    """For each row, the set of columns that are true."""
    packed = np.packbits(matrix, axis=1, bitorder="little")
    return [int.from_bytes(row.tobytes(), "little") for row in packed]
