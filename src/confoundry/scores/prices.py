"""What a cause's parameters cost in a table, in nats."""

import math

import numpy as np

from confoundry.kernels.arrays import Floats
from confoundry.kernels.jit import allocating, inlined, inner, kernel
from confoundry.kernels.logarithms import log, weighted_logs
from confoundry.kernels.vectors import LANES, Vector, add_to, load, padded, spread, total
from confoundry.models.families.tables import FULL, SHIFT, Shape, pooled_count, sizes_of
from confoundry.scores.family import PSEUDO_COUNTS

# Real effects are often all but deterministic, so the prior is wide.
_EFFECT_VARIANCE = 50.0
# A shift can make a rare state likely, so it gains more by chance than its information says.
SHIFT_COST = 1.5


@kernel
def price(form: int, shape: Shape, counts: Floats, reliability: float) -> float:
    """What the table costs beyond one without the cause.

    A cause that is hidden is seen only through its other children. Each row then tells only the
    share `reliability` of what it would otherwise, and the parameters cost less.
    """
    if form != FULL:
        return (
            laplace_price(shape, departures(shape, counts), reliability)
            + (form == SHIFT) * SHIFT_COST
        )
    bounds, n_causes = shape.bounds, shape.n_causes
    n_slots, n_others = bounds[-1] - bounds[0], len(bounds) - 1
    cells, sizes = np.zeros(padded(n_slots * n_causes)), np.zeros(padded(n_others * n_causes))
    pooled, pooled_sizes = np.zeros(padded(n_slots)), np.zeros(padded(n_others))
    for t in range(n_others):
        for slot in range(bounds[t] - bounds[0], bounds[t + 1] - bounds[0]):
            for c in range(n_causes):
                cells[slot * n_causes + c] = count = reliability * counts[bounds[0] + slot, c]
                sizes[t * n_causes + c] += count
                pooled[slot] += count
            pooled_sizes[t] += pooled[slot]
    apart = table_price(pooled, pooled_sizes, shape.width)
    return max(table_price(cells, sizes, shape.width) - apart, 0.0)


@inner
def table_price(cells: Floats, sizes: Floats, width: int) -> float:
    """A table's highest log-likelihood, less its `dirichlet` score.

    `cells` lists its counts, which need not be whole, and `sizes` the sums of its rows of `width`.
    """
    score = -np.inf
    for prior in PSEUDO_COUNTS:
        score = np.logaddexp(score, _log_rises(cells, prior) - _log_rises(sizes, prior * width))
    likelihood = weighted_logs(cells, cells) - weighted_logs(sizes, sizes)
    return likelihood - score + math.log(len(PSEUDO_COUNTS))


@inner
def _log_rises(counts: Floats, prior: float) -> float:
    """The sum of lgamma(prior + count) - lgamma(prior)."""
    sums, empty = spread(0.0), _log_gamma(spread(prior))
    for first in range(0, len(counts), LANES):
        sums += _log_gamma(load(counts, 0, first) + prior) - empty
    return float(total(sums))


@inlined
def _log_gamma(x: Vector) -> Vector:
    """Up to a constant, by Stirling's series four steps further on."""
    far = x + 4.0
    inverse, steps = 1.0 / far, x * (x + 1.0) * (x + 2.0) * (x + 3.0)
    square = inverse * inverse
    tail = inverse * (1 / 12 - square * (1 / 360 - square * (1 / 1260)))
    return (far - 0.5) * log(far) - far + tail - log(steps)


@allocating
def departures(shape: Shape, counts: Floats) -> Floats:
    """`[:, x, c]`, summed over the configurations: how many more rows the cause c has in state x
    than without an effect, the variance of that count, and the information on an effect."""
    bounds, sums = shape.bounds, np.zeros((3, shape.width, counts.shape[1]))
    excesses, variances, informations = sums[0], sums[1], sums[2]
    for t in range(len(bounds) - 1):
        size = 1e-300
        for slot in range(bounds[t], bounds[t + 1]):
            size += pooled_count(shape, counts, slot)
        for c in range(0, shape.n_causes, LANES):
            with_cause = sizes_of(shape, counts, t, c)
            balance = with_cause * (1.0 - with_cause / size)
            for slot in range(bounds[t], bounds[t + 1]):
                p, x = pooled_count(shape, counts, slot) / size, shape.states[slot]
                add_to(excesses, x, c, load(counts, slot, c) - with_cause * p)
                add_to(variances, x, c, with_cause * (p * (1 - p)))
                add_to(informations, x, c, balance * (p * (1 - p)))
    return sums


@inner
def laplace_price(shape: Shape, sums: Floats, reliability: float) -> float:
    """From the `departures`, for an effect of each cause on each state, under a normal prior."""
    excesses, informations, cost = sums[0], sums[2], spread(0.0)
    for first in range(0, informations.size, LANES):
        information = reliability * load(informations, 0, first) + 1e-9
        excess, odds = reliability * load(excesses, 0, first), 1.0 + _EFFECT_VARIANCE * information
        cost += log(odds) + excess * excess / (information * odds)
    return float(total(cost) / 2 * (1 - 1 / shape.n_causes) * (1 - 1 / shape.width))
