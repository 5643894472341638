"""Whether the data can determine a hidden variable's states."""

import math
from collections.abc import Sequence

from confoundry.graphs.causal import CausalGraph


def states_identifiable(graph: CausalGraph, index: int, n_states: Sequence[int]) -> bool:
    """Kruskal's condition, which suffices for all but exceptional tables, up to the states' order.

    The children must fall into three views that are independent given the hidden variable, and
    that between them tell its k states apart: the sum of min(k, a view's cells) is 2k + 2 or more.
    """
    states = graph.hidden[index].states
    if states is None:
        return False
    cells = [math.prod(n_states[child] for child in group) for group in _groups(graph, index)]
    views = [1, 1, 1]
    for size in sorted(cells, reverse=True):
        views[views.index(min(views))] *= size
    return sum(min(states, view) for view in views) >= 2 * states + 2


def _groups(graph: CausalGraph, index: int) -> list[set[int]]:
    """The observed children, merged where an arc or another hidden variable ties them."""
    groups = [{child} for child in graph.hidden[index].children if child < len(graph.variables)]
    others = [hidden.children for k, hidden in enumerate(graph.hidden) if k != index]
    for tie in [*(graph.arcs or ()), *others]:
        tied = [group for group in groups if not group.isdisjoint(tie)]
        if len(tied) > 1:
            groups = [group for group in groups if group not in tied] + [set().union(*tied)]
    return groups
