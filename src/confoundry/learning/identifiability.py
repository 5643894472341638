"""Whether the data can determine a hidden variable's states, or its loadings."""

import math
from collections.abc import Iterable, Sequence

from confoundry.graphs.causal import CausalGraph


def states_identifiable(graph: CausalGraph, index: int, n_states: Sequence[int]) -> bool:
    """Kruskal's condition, which suffices for all but exceptional tables, up to the states' order.

    The children must fall into three views that are independent given the hidden variable, and
    that between them tell its k states apart: the sum of min(k, a view's cells) is 2k + 2 or more.
    For a continuous variable, any three such views determine the loadings, up to their sign.
    """
    hidden, groups = graph.hidden[index], _groups(graph, index)
    if hidden.continuous:
        return len(groups) >= 3
    if hidden.states is None:
        return False
    cells = (math.prod(n_states[child] for child in group) for group in groups)
    return _can_be_split(cells, hidden.states)


def _can_be_split(cells: Iterable[int], states: int) -> bool:
    """Try every split. Cells past `states` add nothing, so few splits differ."""
    splits: set[tuple[int, ...]] = {(1, 1, 1)}
    for size in cells:
        splits = {
            tuple(sorted((min(views[k] * size, states), *views[:k], *views[k + 1 :])))
            for views in splits
            for k in range(3)
        }
        if max(map(sum, splits)) >= 2 * states + 2:
            return True
    return False


def _groups(graph: CausalGraph, index: int) -> list[set[int]]:
    """The observed children, merged where an arc or another hidden variable ties them."""
    groups = [{child} for child in graph.hidden[index].children if child < len(graph.variables)]
    others = [hidden.children for k, hidden in enumerate(graph.hidden) if k != index]
    children = set(graph.hidden[index].children)
    for tie in [tie for tie in (*(graph.arcs or ()), *others) if not children.isdisjoint(tie)]:
        tied = [group for group in groups if not group.isdisjoint(tie)]
        if len(tied) > 1:
            groups = [group for group in groups if group not in tied] + [set().union(*tied)]
    return groups
