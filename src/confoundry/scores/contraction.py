"""Whether a hidden variable does more than one of its neighbours could do in its place.

With few states, a hidden variable can beat plain arcs by having fewer parameters. So its fit is
set against the same fit with the variable merged into a neighbour, which has the same form.
"""

import numpy as np

from confoundry.kernels.arrays import Floats, Ints
from confoundry.models.layout import Layout, shape_of
from confoundry.scores.mixtures import MixtureFit
from confoundry.scores.prices import price


def gain_over_merging(fit: MixtureFit, node: int, neighbour: int | None) -> float:
    """The log-likelihood ratio, less the price of what merging would spare.

    `neighbour` is a child of the hidden `node`, or None for all its parents.
    """
    district, layout, mixture = fit.district, fit.layout, fit.mixture
    places = {family.node: place for place, family in enumerate(district)}
    hidden, into = places[node], None if neighbour is None else places[neighbour]
    weights = layout.weights
    others = [f for f, family in enumerate(district) if node in family.parents and f != into]
    factors = mixture.by_slot[:, : layout.n_lanes][layout.slots.T]
    given = np.delete(factors, others, axis=0).prod(axis=0)
    given /= given.sum(axis=1, keepdims=True)
    ratio = weights @ np.log((given * factors[others].prod(axis=0)).sum(axis=1))
    states = layout.causes[hidden]
    own = given @ np.eye(states[-1] + 1)[states]
    for child in others:
        merged = own
        if into is not None:
            (context, _), (_, state) = _cells(layout, child), _cells(layout, into)
            merged = _means(own, context * layout.shapes[into, 2] + state, weights)
        ratio -= weights @ np.log((given * (merged / own)[:, states] * factors[child]).sum(axis=1))
    if into is None:
        return float(ratio)
    shape, form = shape_of(layout, into), layout.forms[into]
    counts = mixture.counts[layout.starts[into, 1] : layout.starts[into + 1, 1]]
    pooled = counts.reshape(shape[0], -1).sum(axis=0)
    own_price = price(form, shape, counts, fit.reliabilities[into])
    spared = own_price - price(form, (1, *shape[1:]), pooled, fit.reliabilities[into])
    return float(ratio - max(spared, 0))


def _cells(layout: Layout, table: int) -> tuple[Ints, Ints]:
    """Each row's configuration of the table's observed parents, and its state."""
    return np.divmod(layout.slots[:, table] - layout.starts[table, 0], layout.shapes[table, 2])


def _means(values: Floats, groups: Ints, weights: Floats) -> Floats:
    sums = np.stack([np.bincount(groups, weights * column) for column in values.T], axis=1)[groups]
    return sums / sums.sum(axis=1, keepdims=True)
