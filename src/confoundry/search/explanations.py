"""Plainer explanations of what a larger hidden variable gains.

With enough states it can imitate almost anything, and may win only by sharing parameters. It is
therefore held against the two things that it imitates best.
"""

from collections.abc import Iterable
from itertools import product

import numpy as np

from confoundry.kernels.arrays import Ints
from confoundry.scores.family import score_family
from confoundry.scores.hidden import Blanket
from confoundry.scores.leftovers import leftover_association
from confoundry.scores.pair import PairScore
from confoundry.search.models import Model, ModelScorer

# In standard deviations.
_CLEAR, _ABSENT = 8.0, 2.5
_ROWS_PER_CELL = 3


def best_plainer_gain(scorer: ModelScorer, model: Model, blanket: Blanket) -> float:
    """The most that `model` gains around the blanket without the hidden variable."""
    members = [*blanket.children, *blanket.parents]
    gains = [_as_hub(scorer, model, blanket, v) for v in members]
    for other, child in product(members, blanket.children):
        if other != child and not scorer.search.budget.spent():
            gains.append(_as_pair(scorer, model, blanket, other, child))
    return max(gains)


def is_starved(scorer: ModelScorer, model: Model, variables: Iterable[int]) -> bool:
    """Whether a table of theirs is too large for the rows, so that any sparing model wins."""
    search = scorer.search
    families = (np.append(search.parents(model.ordering, v), v) for v in variables)
    largest = max(search.columns.n_states[family].prod(dtype=float) for family in families)
    return bool(largest * _ROWS_PER_CELL > search.columns.n_rows)


def has_a_stranger(scorer: ModelScorer, blanket: Blanket) -> bool:
    """Whether some child is clearly associated with one other member, and with no second.

    A common cause ties each child to all the rest. This one would be two causes in one.
    """
    for child, own in blanket.children.items():
        others = [v for v in (*blanket.children, *blanket.parents) if v != child]
        if len(others) > 1 and set(others).isdisjoint(own):
            parents = np.array(own, np.int64)
            ties = np.sort(
                leftover_association(scorer.search.columns, child, parents, np.array(others))
            )
            if ties[-1] > _CLEAR and ties[-2] < _ABSENT:
                return True
    return False


def _as_hub(scorer: ModelScorer, model: Model, blanket: Blanket, hub: int) -> float:
    """The hidden variable may be a coarsening of `hub`, whose arcs then need fewer parameters."""
    total = 0.0
    for child in blanket.children:
        parents = scorer.search.parents(model.ordering, child)
        if hub in parents:
            rest = parents[parents != hub]
            total += max(_change(scorer, model, child, rest) + scorer.arc_gain(rest, hub, child), 0)
    return total


def _as_pair(scorer: ModelScorer, model: Model, blanket: Blanket, other: int, child: int) -> float:
    """It may be a confounder of `child` and of an ancestor, which the pair search cannot hold."""
    search, own = scorer.search, np.array(blanket.children[child], np.int64)
    counted = any(child in pair for pair in model.pairs)
    if counted or other in own or search.descendants(model.ordering, child)[[other, *own]].any():
        return 0.0
    family = np.append(search.parents(model.ordering, other), other)
    gain = PairScore(search.columns, family, np.append(own, child)).gain
    return _change(scorer, model, child, own) + gain


def _change(scorer: ModelScorer, model: Model, child: int, parents: Ints) -> float:
    """What `child` gains with these parents in place of its own, and one more link to pay for."""
    search = scorer.search
    score = score_family(search.columns, search.score, child, parents)
    return float(score - model.ordering.scores[child] - search.score.arc_cost)
