"""Arcs that cannot pay for a full table, but can for one shared table of association."""

import numpy as np

from confoundry.kernels.arrays import Floats, Ints
from confoundry.search.models import ModelScorer
from confoundry.search.nominations import Nominations
from confoundry.search.order.parent_sets import offer_entry
from confoundry.search.order.search import Ordering

_ROUNDS = 2


def add_weak_arcs(scorer: ModelScorer, nominations: Nominations, ordering: Ordering) -> Ordering:
    """Put such arcs on the menus, both ways round, and let the order search choose."""
    search, menu = scorer.search, scorer.search.menu
    for _ in range(_ROUNDS):
        arcs = np.argwhere(nominations.pairs(ordering) & search.allowed)
        gains = _gains(scorer, ordering, arcs) - search.score.arc_cost
        if not (gains > 0).any() or search.budget.cut_short:
            break
        causes, effects = arcs[gains > 0].T
        search.propose(causes, effects, ordering.masks)
        for cause, effect, gain in zip(causes, effects, gains[gains > 0], strict=True):
            if bit := menu.bit_of[cause, effect]:
                offer_entry(
                    menu, effect, ordering.masks[effect] | bit, ordering.scores[effect] + gain
                )
        ordering = search.shake(ordering)
    return ordering


def _gains(scorer: ModelScorer, ordering: Ordering, arcs: Ints) -> Floats:
    search, gains = scorer.search, np.zeros(len(arcs))

    def fit(batch: range) -> None:
        for i in batch:
            cause, effect = arcs[i].tolist()
            if not search.budget.spent():
                gains[i] = scorer.arc_gain(search.parents(ordering, effect), cause, effect)

    search.budget.in_batches(fit, range(len(arcs)), 10 * search.columns.n_rows)
    return gains
