"""The maximal ancestral graph (MAG) that a DAG leaves on its observed nodes."""

from collections.abc import Sequence
from dataclasses import dataclass

from confoundry.graphs.bitsets import members, reach, transpose, union
from confoundry.graphs.dag import ancestor_sets


@dataclass(frozen=True)
class Mag:
    """The edge between a and b has a tail at a exactly when a is among the ancestors of b."""

    adjacent: list[int]
    ancestors: list[int]

    def arrows_into(self, node: int) -> int:
        """The neighbours whose edge has an arrowhead at this node."""
        neighbours = members(self.adjacent[node])
        return sum(1 << other for other in neighbours if not self.ancestors[other] >> node & 1)


def mag_of(parents: Sequence[int], n_observed: int) -> Mag:
    """Join the observed nodes that no set of observed nodes d-separates."""
    observed = (1 << n_observed) - 1
    ancestors = [nodes & observed for nodes in ancestor_sets(parents)[:n_observed]]
    causes, spouses = _project(parents, n_observed)
    adjacent = [cause | spouse for cause, spouse in zip(causes, spouses, strict=True)]
    # An inducing path is all colliders, so it ends with a bidirected edge at some node b, and
    # starts in b's district or at a parent of it. No other pair needs a test.
    for b in range(n_observed):
        if spouses[b]:
            district = reach(spouses, 1 << b)
            for a in members((district | union(causes, district)) & ~adjacent[b] & ~(1 << b)):
                colliders = reach(spouses, 1 << b, within=ancestors[a] | ancestors[b])
                adjacent[b] |= (colliders | union(causes, colliders)) & 1 << a
    both_ways = zip(adjacent, transpose(adjacent), strict=True)
    return Mag([one | other for one, other in both_ways], ancestors)


def _project(parents: Sequence[int], n_observed: int) -> tuple[list[int], list[int]]:
    """Each observed node's direct causes, and the nodes with which it shares a hidden cause."""
    observed = (1 << n_observed) - 1
    through_hidden = [0] * n_observed + list(parents[n_observed:])
    sources = [reach(through_hidden, nodes) for nodes in parents[:n_observed]]
    effects = transpose(sources + [0] * (len(parents) - n_observed))
    spouses = [union(effects, nodes & ~observed) & ~(1 << v) for v, nodes in enumerate(sources)]
    return [nodes & observed for nodes in sources], spouses
