"""Whether a hidden variable does more than one of its neighbours could do in its place.

With few states, a hidden variable can beat plain arcs by having fewer parameters. So its fit is
set against the same fit with the variable merged into a neighbour, which has the same form.
"""

import numpy as np

from confoundry.kernels.arrays import Floats, Ints
from confoundry.models.families.tables import Shape
from confoundry.models.mixture import COUNTS, TABLES, by_lane, shape_of
from confoundry.models.patterns import Patterns
from confoundry.scores.mixtures import MixtureFit
from confoundry.scores.prices import price


def gain_over_merging(fit: MixtureFit, node: int, neighbour: int | None) -> float:
    """The log-likelihood ratio, less the price of what merging would spare.

    `neighbour` is a child of the hidden `node`, or None for all its parents.
    """
    district, patterns, mixture = fit.district, fit.patterns, fit.mixture
    places = {family.node: place for place, family in enumerate(district)}
    hidden, into = places[node], None if neighbour is None else places[neighbour]
    weights = patterns.weights[: len(patterns.slots)]
    others = [f for f, family in enumerate(district) if node in family.parents and f != into]
    factors = by_lane(mixture, TABLES)[:, : mixture.causes.shape[1]][patterns.slots.T]
    given = np.delete(factors, others, axis=0).prod(axis=0)
    given /= given.sum(axis=1, keepdims=True)
    ratio = weights @ np.log((given * factors[others].prod(axis=0)).sum(axis=1))
    states = mixture.causes[hidden]
    own = given @ np.eye(states[-1] + 1)[states]
    for child in others:
        merged = own
        if into is not None:
            state = patterns.states[patterns.slots[:, into]]
            cells = _context(patterns, child) * shape_of(patterns, mixture, into).width + state
            merged = _means(own, cells, weights)
        ratio -= weights @ np.log((given * (merged / own)[:, states] * factors[child]).sum(axis=1))
    if into is None:
        return float(ratio)
    shape, form = shape_of(patterns, mixture, into), mixture.forms[into]
    counts, slots = mixture.values[COUNTS], slice(shape.bounds[0], shape.bounds[-1])
    pooled = np.eye(shape.width)[:, shape.states[slots]] @ counts[slots]
    alone = Shape(np.array([0, shape.width]), np.arange(shape.width), *shape[2:])
    own_price = price(form, shape, counts, fit.reliabilities[into])
    return float(ratio - max(own_price - price(form, alone, pooled, fit.reliabilities[into]), 0))


def _context(patterns: Patterns, table: int) -> Ints:
    """Each pattern's configuration of the table's observed parents."""
    places = np.searchsorted(patterns.bounds, patterns.slots[:, table], "right") - 1
    return places - patterns.firsts[table]


def _means(values: Floats, groups: Ints, weights: Floats) -> Floats:
    sums = np.stack([np.bincount(groups, weights * column) for column in values.T], axis=1)[groups]
    return sums / sums.sum(axis=1, keepdims=True)
