"""The arcs that carry an effect, and those that bias a plain comparison."""

from collections.abc import Sequence

import networkx

from confoundry.graphs.bitsets import members, reach, transpose
from confoundry.graphs.causal import Pair


def causal_arcs(parents: Sequence[int], cause: int, outcome: int) -> set[Pair]:
    between = reach(transpose(parents), 1 << cause) & reach(parents, 1 << outcome)
    return {(a, b) for b in members(between) for a in members(parents[b] & between)}


def biasing_arcs(parents: Sequence[int], cause: int, outcome: int) -> set[Pair]:
    """Those on the paths from a common cause down to the two, or from the outcome to the cause."""
    above_cause = reach(parents, 1 << cause)
    above_outcome = reach(parents, 1 << outcome, within=~(1 << cause))
    below = reach(transpose(parents), above_cause & above_outcome, within=~(1 << cause))
    nodes = (above_cause | above_outcome) & below
    arcs = {(a, b) for b in members(nodes | 1 << cause) for a in members(parents[b] & nodes)}
    # An arc is on a path between two nodes if it is on a cycle with an edge that joins them.
    closed = networkx.Graph([*arcs, (cause, outcome)])
    block = next(b for b in networkx.biconnected_components(closed) if {cause, outcome} <= b)
    return {arc for arc in arcs if set(arc) <= block}
