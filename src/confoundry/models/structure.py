"""The part of a model that hidden variables enter."""

from bisect import bisect_left
from collections.abc import Mapping
from typing import NamedTuple

from confoundry.models.families.tables import FULL


class Family(NamedTuple):
    """A node with its parents, in rising order. Hidden nodes are numbered -1, -2, and so on.

    `form` says how the hidden parents enter a table. `states` is that of a hidden node. Neither
    plays a part in a district that holds a number.
    """

    node: int
    parents: tuple[int, ...]
    form: int = FULL
    states: int = 0

    def plus(self, *nodes: int) -> Family:
        return Family(self.node, tuple(sorted({*self.parents, *nodes})), self.form, self.states)

    def less(self, *nodes: int) -> Family:
        parents = tuple([v for v in self.parents if v not in nodes])
        return Family(self.node, parents, self.form, self.states)

    @property
    def observed_parents(self) -> tuple[int, ...]:
        return self.parents[bisect_left(self.parents, 0) :]


# Hidden variables that are joined by arcs or shared children, and all their children. The
# likelihood is a product over districts and the remaining families.
type District = tuple[Family, ...]
type Families = Mapping[int, Family]


def children_in(district: District, node: int) -> list[int]:
    """The places in the district of this node's children."""
    return [place for place, family in enumerate(district) if node in family.parents]


def children_of(families: Families) -> dict[int, tuple[int, ...]]:
    """The observed children of each hidden node."""
    children: dict[int, tuple[int, ...]] = {node: () for node in families if node < 0}
    for node in sorted(families)[len(children) :]:
        for parent in families[node].parents:
            if parent < 0:
                children[parent] += (node,)
    return children


def districts_of(families: Families) -> list[District]:
    """Each has its families in the order of their nodes, so the hidden ones first."""
    groups: list[set[int]] = []
    for node, family in families.items():
        tied = {node, *(v for v in family.parents if v < 0)}
        for group in [group for group in groups if not tied.isdisjoint(group)]:
            groups.remove(group)
            tied |= group
        groups.append(tied)
    return [tuple(families[node] for node in sorted(group)) for group in groups]
