"""Children on which a hidden variable acts too weakly to pay for a full table."""

import numpy as np

from confoundry.graphs.bitsets import reach, rows_as_sets
from confoundry.kernels.arrays import Codes, Flags
from confoundry.kernels.columns import with_column
from confoundry.scores.family import score_family
from confoundry.scores.leftovers import leftover_association
from confoundry.scores.pair import ArcScore
from confoundry.search.models import Model, ModelScorer
from confoundry.search.order.search import OrderSearch

_STANDARD_DEVIATIONS = 2.5


def add_faint_children(
    scorer: ModelScorer, model: Model, arcs: Flags, hidden: int, likeliest: Codes
) -> None:
    """Add to `arcs` the children that the hidden variable's likeliest values predict best.

    Those values come from its blanket, so an arc from each member of the blanket is a rival.
    """
    search, ordering = scorer.search, model.ordering
    n_states = int(search.columns.n_states[hidden])
    columns, guess = with_column(search.columns, likeliest, n_states), len(arcs)
    children, blanket = arcs[hidden].copy(), arcs[hidden] | arcs[:, hidden]
    open_to = search.allowed[hidden] & ~children & search.allowed[arcs[:, hidden]].all(axis=0)
    open_to[[v for pair in model.pairs for v in pair]] = False
    for v in np.flatnonzero(open_to).tolist():
        kept = arcs[:, v] & (~children | (search.menu.bit_of[:, v] & search.menu.required[v] != 0))
        parents = np.flatnonzero(kept)
        if search.budget.spent():
            return
        if leftover_association(columns, v, parents, np.array([guess]))[0] < _STANDARD_DEVIATIONS:
            continue
        gain = ArcScore(columns, parents, guess, v).gain
        without = score_family(search.columns, search.score, v, parents)
        if without + gain - search.score.arc_cost <= max(ordering.scores[v], without):
            continue
        rivals = np.flatnonzero(blanket & ~kept & search.allowed[:, v]).tolist()
        if all(gain > scorer.arc_gain(parents, rival, v) for rival in rivals) and not _leads_to(
            search, arcs, v, hidden
        ):
            arcs[:, v], arcs[hidden, v] = kept, True


def _leads_to(search: OrderSearch, arcs: Flags, source: int, target: int) -> bool:
    steps = arcs | search.free.precedes if len(search.free.precedes) else arcs
    return bool(reach(rows_as_sets(steps), 1 << source) >> target & 1)
