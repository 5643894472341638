"""Which pairs of variables an added confounder may join.

A placement takes each node's set of parents, and whether the confounders are restricted.
"""

from collections.abc import Callable
from itertools import combinations

from confoundry.graphs.bitsets import members, transpose
from confoundry.graphs.causal import Pair
from confoundry.graphs.dag import ancestor_sets
from confoundry.simulate.spec import APART


def apart(parents: list[int], restricted: bool) -> list[Pair]:
    """Pairs that are not adjacent; if restricted, only those that the PAG would show as <->."""
    adjacent = [up | down for up, down in zip(parents, transpose(parents), strict=True)]
    ancestors = ancestor_sets(parents)

    def shows_arrowhead(a: int, b: int) -> bool:
        return not ancestors[b] >> a & 1 and bool(parents[a] & ~adjacent[b])

    return [
        (a, b)
        for a, b in combinations(range(len(parents)), 2)
        if not adjacent[a] >> b & 1
        and (not restricted or (shows_arrowhead(a, b) and shows_arrowhead(b, a)))
    ]


def path(parents: list[int], restricted: bool) -> list[Pair]:
    """A variable that has a parent, and a descendant of it that is not its child."""
    return [
        (a, b)
        for b, ancestors in enumerate(ancestor_sets(parents))
        for a in members(ancestors & ~parents[b] & ~(1 << b))
        if parents[a]
    ]


def arc(parents: list[int], restricted: bool) -> list[Pair]:
    """The two ends of an arc."""
    return [(a, b) for b, nodes in enumerate(parents) for a in members(nodes)]


PLACEMENTS: dict[str, Callable[[list[int], bool], list[Pair]]] = {
    APART: apart,
    "path": path,
    "arc": arc,
}
