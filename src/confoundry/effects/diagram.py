"""A causal diagram: arcs between observed variables, and links for their hidden common causes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from confoundry.graphs.bitsets import members, reach, transpose, union
from confoundry.graphs.causal import CausalGraph
from confoundry.graphs.cpdag import cpdag_of
from confoundry.graphs.dag import parent_sets, topological_order
from confoundry.graphs.extension import nearest_dag


def one_dag(graph: CausalGraph) -> list[int]:
    """The parents of every node in the graph's own DAG or, for a bare PAG, in one of its class."""
    n_observed = len(graph.variables)
    if graph.arcs is not None:
        return parent_sets(n_observed, graph.arcs, graph.hidden)
    arcs = nearest_dag(cpdag_of(graph)[:n_observed, :n_observed])
    return parent_sets(n_observed, arcs, graph.hidden)


@dataclass(frozen=True)
class Diagram:
    """An acyclic directed mixed graph on the set `nodes`. Spouses share a hidden cause."""

    nodes: int
    parents: tuple[int, ...]
    spouses: tuple[int, ...]

    @classmethod
    def of(cls, parents: Sequence[int], n_observed: int) -> Diagram:
        """What a DAG leaves on its first `n_observed` nodes."""
        whole = cls((1 << len(parents)) - 1, tuple(parents), (0,) * len(parents))
        return whole.hiding(whole.nodes >> n_observed << n_observed)

    @cached_property
    def children(self) -> list[int]:
        return transpose(self.parents)

    @cached_property
    def order(self) -> list[int]:
        """The nodes, each after its parents."""
        return [node for node in topological_order(self.parents) if self.nodes >> node & 1]

    def ancestors(self, nodes: int, within: int = -1) -> int:
        """With the nodes themselves, as for `descendants` and `district`."""
        return reach(self.parents, nodes, within)

    def descendants(self, nodes: int) -> int:
        return reach(self.children, nodes)

    def district(self, nodes: int, within: int = -1) -> int:
        """All that hidden causes join to the nodes."""
        return reach(self.spouses, nodes, within)

    def blanket(self, node: int, within: int) -> int:
        """What shields a node from the rest of an ancestral set in which it has no child."""
        district = self.district(1 << node, within)
        return (district | union(self.parents, district)) & ~(1 << node)

    def mediators(self, cause: int, outcome: int) -> int:
        """The nodes between the two on the directed paths from the cause to the outcome."""
        ends = 1 << cause | 1 << outcome
        return self.descendants(1 << cause) & self.ancestors(1 << outcome) & ~ends

    def separated(self, these: int, those: int, given: int) -> bool:
        """Whether `given` blocks every path between the two sets (m-separation)."""
        # The nodes that an open walk enters by a tail, and by an arrowhead.
        by_tail, by_head = new_tail, new_head = these, 0
        while new_tail or new_head:
            upwards = new_tail & ~given | new_head & given
            downwards = (new_tail | new_head) & ~given
            new_tail = union(self.parents, upwards) & ~by_tail
            new_head = (union(self.children, downwards) | union(self.spouses, upwards)) & ~by_head
            by_tail, by_head = by_tail | new_tail, by_head | new_head
        return not (by_tail | by_head) & those

    def without_arcs(self, tails: int, heads: int = -1) -> Diagram:
        """The diagram less the arcs from the one set to the other."""
        parents = (
            nodes & ~tails if heads >> v & 1 else nodes for v, nodes in enumerate(self.parents)
        )
        return Diagram(self.nodes, tuple(parents), self.spouses)

    def hiding(self, hidden: int) -> Diagram:
        """The latent projection: the diagram if these nodes had not been measured."""
        parents, spouses, children = list(self.parents), list(self.spouses), list(self.children)
        for node in members(hidden):
            others = ~(1 << node)
            for child in members(children[node]):
                parents[child] = parents[child] & others | parents[node]
                spouses[child] |= (children[node] | spouses[node]) & ~(1 << child)
            for parent in members(parents[node]):
                children[parent] = children[parent] & others | children[node]
            for spouse in members(spouses[node]):
                spouses[spouse] = (spouses[spouse] | children[node]) & others & ~(1 << spouse)
            parents[node] = spouses[node] = children[node] = 0
        return Diagram(self.nodes & ~hidden, tuple(parents), tuple(spouses))
