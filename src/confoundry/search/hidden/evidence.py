"""By how many nats a hidden variable, an arc or a direction beats its best rival."""

import math

import numpy as np

from confoundry.graphs.bitsets import as_set, reach, rows_as_sets
from confoundry.graphs.causal import Margins, Pair
from confoundry.scores.contraction import gain_over_merging
from confoundry.scores.mixtures import MixtureFit
from confoundry.search.hidden.equivalents import Equivalents
from confoundry.search.hidden.models import Model, Models

_RIVAL_KICKS = 4


def best_without(models: Models, model: Model, node: int) -> Model | None:
    """The best model found from dropping the hidden node, or merging it into a neighbour."""
    search, own, best = models.search, model.families[node], None
    for v in (*model.children[node], *own.observed_parents, None):
        changes = []
        for child in model.children[node]:
            causes = own.observed_parents if v in (child, None) else (v,)
            family = (
                model.families[child]
                .less(node)
                .plus(*(p for p in causes if p is not None and search.allowed[p, child]))
            )
            search.offer(child, family.observed_parents)
            changes.append(family)
        turns = [(parent, family.node) for family in changes for parent in family.observed_parents]
        needed = best.score if best else -math.inf
        best = models.changed(model, changes, needed, turns, n_kicks=_RIVAL_KICKS) or best
    return best


def gain_beyond_form(models: Models, model: Model, node: int) -> float:
    """The least that a hidden node with states gains over being merged into a neighbour.

    A continuous one spares no parameters by its form, so the score alone judges it.
    """
    fit, children, allowed = model.fit_of(node), model.children[node], models.search.allowed
    if not isinstance(fit, MixtureFit):
        return math.inf
    parents, inside = rows_as_sets(models.arcs(model).T), as_set(children)
    neighbours: list[int | None] = [
        v
        for v in children
        if all(allowed[v, child] for child in children if child != v)
        and reach(parents, 1 << v) & inside == 1 << v
    ]
    neighbours += [None] * bool(model.families[node].parents)
    return min((gain_over_merging(fit, node, v) for v in neighbours), default=math.inf)


def arc_margins(models: Models, model: Model) -> dict[Pair, Margins]:
    """For each arc, the margins over the best model without its edge, and with that turned."""
    search, margins, equivalents = models.search, {}, Equivalents(models, model)
    for a, b in np.argwhere(models.arcs(model)).tolist():
        if search.required[a, b]:
            margins[a, b] = Margins(None, None)
            continue
        without = [model.families[b].less(a)] if b in model.families else []
        absent = models.changed(model, without, banned=[(a, b), (b, a)])
        turned = None
        if search.allowed[b, a]:
            changes = without + ([model.families[a].plus(b)] if a in model.families else [])
            first = equivalents.turns_above(a) if equivalents.reversible[b] >> a & 1 else []
            turned = models.changed(model, changes, turns=[*first, (b, a)], banned=[(a, b)])
        if search.budget.cut_short:
            return {}
        # The turned arc may not pay, and the best model that bars this direction then lacks it.
        if turned and absent and absent.score > turned.score:
            turned = absent
        margins[a, b] = Margins(_margin(model, absent), _margin(model, turned))
    return margins


def _margin(model: Model, rival: Model | None) -> float | None:
    return None if rival is None else max(float(model.score - rival.score), 0.0)
