"""Arcs that cannot pay for a full table, but can for one shared table of association."""

import numpy as np

from confoundry.search.menu import offer_entry
from confoundry.search.models import ModelScorer
from confoundry.search.nominations import Nominations
from confoundry.search.orders import Ordering

_ROUNDS = 2


def add_weak_arcs(scorer: ModelScorer, nominations: Nominations, ordering: Ordering) -> Ordering:
    """Put such arcs on the menus, both ways round, and let the order search choose."""
    search, menu = scorer.search, scorer.search.menu
    for _ in range(_ROUNDS):
        gains = {}
        for cause, effect in np.argwhere(nominations.pairs(ordering) & search.allowed).tolist():
            if search.effort.spent():
                return ordering
            gain = scorer.arc_gain(search.parents(ordering, effect), cause, effect)
            if gain > search.score.arc_cost:
                gains[cause, effect] = gain - search.score.arc_cost
        if not gains:
            break
        causes, effects = np.array(list(gains)).T
        search.propose(causes, effects, ordering.masks)
        for (cause, effect), gain in gains.items():
            if bit := menu.bit_of[cause, effect]:
                offer_entry(
                    menu, effect, ordering.masks[effect] | bit, ordering.scores[effect] + gain
                )
        ordering = search.shake(ordering)
    return ordering
