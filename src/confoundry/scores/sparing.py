"""What a family gains if one of its parents enters the table in a sparing form."""

import numpy as np

from confoundry.kernels.arrays import Floats, Ints
from confoundry.kernels.columns import Columns
from confoundry.kernels.counting import MAX_DENSE_COUNTS, count_extensions
from confoundry.kernels.jit import allocating, inner, kernel
from confoundry.kernels.logarithms import weighted_logs
from confoundry.kernels.vectors import LANES, load, padded, spread, store, total
from confoundry.models.families.tables import (
    BLEND,
    SHIFT,
    SMOOTHING,
    Shape,
    pooled_count,
    refit,
    tabulate,
)
from confoundry.scores.prices import SHIFT_COST, departures, laplace_price
from confoundry.scores.requests import Requests

_TOLERANCE = 0.05
_MAX_STEPS = 40
_OUTLOOK = 3.0  # all later steps of a shift gain at most about so many times the last


@kernel
def sparing_gains(
    columns: Columns, family: Ints, causes: Ints, needed: Floats, enough: float, last_form: int
) -> Floats:
    """The gain of adding each cause to a family, which lists the parents and then the child.

    A cause that has no prospect of gaining what is `needed` may get less, or -inf. Its score test,
    which understates large effects, need show no more than `enough`.
    """
    gains, width = np.full(len(causes), -np.inf), columns.n_states[family[-1]]
    size, n_lanes = 1.0, 0
    for v in family:
        size *= columns.n_states[v]
    for v in causes:
        n_lanes += columns.n_states[v]
    if size * n_lanes > MAX_DENSE_COUNTS:
        return gains
    wide, lane = count_extensions(columns, family, causes), 0
    bounds, cells = np.zeros(len(wide) // width + 1, np.int64), np.empty(len(wide), np.int64)
    states, n_others, n_slots = np.empty(len(wide), np.int64), 0, 0
    for first in range(0, len(wide), width):
        for x in range(width):
            rows = 0
            for c in range(columns.n_states[causes[0]]):
                rows += wide[first + x, c]
            cells[n_slots], states[n_slots], n_slots = first + x, x, n_slots + (rows > 0)
        n_others += n_slots > bounds[n_others]
        bounds[n_others] = n_slots
    for i in range(len(causes)):
        shape = Shape(bounds[: n_others + 1], states, columns.n_states[causes[i]], width, n_slots)
        counts = np.zeros((n_slots, padded(shape.n_causes)))
        for slot in range(n_slots):
            for c in range(shape.n_causes):
                counts[slot, c] = wide[np.uint64(cells[slot]), np.uint64(lane + c)]
        lane += shape.n_causes
        least = min(needed[i], enough) + (shape.n_causes - 1) * (width - 1)
        sums = departures(shape, counts)
        if _score_test(sums) >= least:
            cost = laplace_price(shape, sums, 1.0)
            gains[i] = _best_form(shape, counts, cost, needed[i], last_form)
    return gains


@allocating
def _best_form(shape: Shape, counts: Floats, cost: float, needed: float, last_form: int) -> float:
    parameters = np.empty((len(counts) + shape.width, counts.shape[1]))
    table, sums = np.empty(counts.shape), np.empty(parameters.shape)
    apart, best = 0.0, -np.inf
    for form in range(SHIFT, last_form + 1):
        for place in range(0, parameters.size, LANES):
            store(parameters, 0, place, 1.0)
        for slot in range(len(counts)):
            parameters[slot, 0] = pooled_count(shape, counts, slot)
        likelihood, price = -np.inf, cost + (form == SHIFT) * SHIFT_COST
        for step in range(_MAX_STEPS):
            tabulate(form, shape, parameters, table)
            previous, likelihood = likelihood, weighted_logs(counts, table)
            apart = likelihood if form == SHIFT and step == 0 else apart
            rise = likelihood - previous
            is_hopeless = form == SHIFT and likelihood + _OUTLOOK * rise - price - apart < needed
            if step > (form == BLEND) and (rise < _TOLERANCE or is_hopeless):
                break
            for _ in range(1 if form == SHIFT else 4):
                refit(form, shape, counts, parameters, table, sums)
        best = max(best, likelihood - price)
    return best - apart


@inner
def _score_test(sums: Floats) -> float:
    """Mantel and Haenszel's chi-square, with the covariances between cells left out."""
    excesses, variances, statistic = sums[0], sums[1], spread(0.0)
    for first in range(0, excesses.size, LANES):
        excess = load(excesses, 0, first)
        statistic += excess * excess / (load(variances, 0, first) + SMOOTHING)
    return float(total(statistic)) * (1 - 1 / len(excesses))


@kernel
def raise_by_sparing(
    columns: Columns,
    requests: Requests,
    arc_cost: float,
    last_form: int,
    values: Floats,
) -> None:
    """Raise the extras' scores in full tables to those of sparing ones, where these are better."""
    for i in range(len(values)):
        row, n_parents, n_extras = (
            requests.variables[i],
            requests.n_parents[i],
            requests.n_extras[i],
        )
        if n_extras == 0 or n_parents == 0:
            continue
        family, needed = row[1 : n_parents + 2].copy(), np.zeros(n_extras)
        family[-1] = row[0]
        for j in range(n_extras):
            needed[j] = max(values[i, 1 + j] - values[i, 0], 0.0) + arc_cost
        extras = row[1 + n_parents : 1 + n_parents + n_extras]
        gains = sparing_gains(columns, family, extras, needed, 2 * arc_cost, last_form)
        for j in range(n_extras):
            values[i, 1 + j] = max(values[i, 1 + j], values[i, 0] + gains[j] - arc_cost)
