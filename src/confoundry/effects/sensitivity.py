"""What a confounder that the graph lacks could do, and whether the data leave room for one."""

import math

from confoundry.effects.diagram import Diagram
from confoundry.effects.question import Estimate
from confoundry.graphs.bitsets import members, reach, rows_as_sets, union
from confoundry.graphs.marks import ARROW, NO_EDGE, TAIL, Marks


def robustness_value(shift: float, fragility: float) -> float:
    """The share of what is left unexplained in cause and outcome alike that a confounder must
    explain to move the estimate by `shift` (Cinelli and Hazlett).

    With a share r of each, the bias is at most `fragility` times r / sqrt(1 - r).
    """
    if shift <= 0:
        return 0.0
    return 2 / (1 + math.sqrt(1 + 4 * (fragility / shift) ** 2))


def e_value(estimate: Estimate) -> float | None:
    """For two chances: the risk ratio that a confounder needs with both cause and outcome to
    explain their ratio (VanderWeele and Ding)."""
    if min(estimate.levels) <= 0:
        return None
    ratio = max(estimate.levels) / min(estimate.levels)
    return ratio + math.sqrt(ratio * (ratio - 1))


def is_vouched_for(pag: Marks, diagram: Diagram, cause: int, outcome: int) -> bool:
    """Whether every causal path starts with a visible edge, which has no confounder."""
    firsts = diagram.children[cause] & diagram.ancestors(1 << outcome)
    return bool(firsts) and all(is_visible(pag, cause, first) for first in members(firsts))


def is_visible(pag: Marks, a: int, b: int) -> bool:
    """Zhang's test: a node that is not adjacent to b points into a, or into colliders that do."""
    if not (pag[a, b] == ARROW and pag[b, a] == TAIL):
        return False
    into = rows_as_sets(pag.T == ARROW)
    spouses = rows_as_sets((pag == ARROW) & (pag.T == ARROW))
    parents, adjacent = (
        rows_as_sets(row[None])[0]
        for row in ((pag[:, b] == ARROW) & (pag[b] == TAIL), pag[b] != NO_EDGE)
    )
    return bool(union(into, reach(spouses, 1 << a, within=parents)) & ~adjacent & ~(1 << b))
