"""What a family gains if one of its parents enters the table in a sparing form."""

import math

import numpy as np

from confoundry.kernels.arrays import Floats, Ints
from confoundry.kernels.columns import Columns
from confoundry.kernels.counting import MAX_DENSE_COUNTS, count_extensions
from confoundry.kernels.jit import inner, kernel
from confoundry.models.families.tables import BLEND, SHIFT, SMOOTHING, Shape, refit, tabulate
from confoundry.scores.prices import price
from confoundry.scores.requests import Requests

_TOLERANCE = 0.05
_MAX_STEPS = 40
_MOST_CELLS = 20_000  # larger tables are slow to fit, and seldom gain


@kernel
def sparing_gains(
    columns: Columns, family: Ints, causes: Ints, needed: Floats, last_form: int
) -> Floats:
    """The gain of adding each cause to a family, which lists the parents and then the child.

    A cause whose score test falls well short of `needed` is not fitted, and gains -inf.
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
    seen, n_seen = np.zeros(len(wide) // width, np.int64), 0
    for first in range(0, len(wide), width):
        rows = 0
        for x in range(width):
            for c in range(columns.n_states[causes[0]]):
                rows += wide[first + x, c]
        seen[n_seen], n_seen = first, n_seen + (rows > 0)
    for i in range(len(causes)):
        shape = (len(seen[:n_seen]), columns.n_states[causes[i]], width)
        if n_seen * shape[1] * width > _MOST_CELLS:
            lane += shape[1]
            continue
        counts = np.zeros(n_seen * shape[1] * width)
        for t in range(n_seen):
            for c in range(shape[1]):
                for x in range(width):
                    counts[(t * shape[1] + c) * width + x] = wide[seen[t] + x, lane + c]
        lane += shape[1]
        gains[i] = _best_form(shape, counts, needed[i], last_form)
    return gains


@kernel
def _best_form(shape: Shape, counts: Floats, needed: float, last_form: int) -> float:
    n_others, n_causes, width = shape
    start, table = np.ones((n_others + n_causes) * width), np.zeros(len(counts))
    sums = np.zeros(2 * len(start))
    for t in range(n_others):
        for x in range(width):
            start[t * width + x] = SMOOTHING
            for c in range(n_causes):
                start[t * width + x] += counts[(t * n_causes + c) * width + x]
    tabulate(min(SHIFT, last_form), shape, start, table)
    if _score_test(shape, counts, table) < needed + (n_causes - 1) * (width - 1):
        return -np.inf
    apart, best = _likelihood(counts, table), -np.inf
    for form in range(SHIFT, last_form + 1):
        parameters, likelihood = start.copy(), -np.inf
        if form == BLEND:
            refit(form, shape, counts, parameters, table, sums)
        tabulate(form, shape, parameters, table)
        for _ in range(_MAX_STEPS):
            for _ in range(1 if form == SHIFT else 4):
                refit(form, shape, counts, parameters, table, sums)
            tabulate(form, shape, parameters, table)
            previous, likelihood = likelihood, _likelihood(counts, table)
            if likelihood < previous + _TOLERANCE:
                break
        best = max(best, likelihood - price(form, shape, counts, 1.0))
    return best - apart


@inner
def _score_test(shape: Shape, counts: Floats, table: Floats) -> float:
    """Mantel and Haenszel's chi-square, with the covariances between cells left out."""
    n_others, n_causes, width = shape
    statistic = 0.0
    for c in range(n_causes):
        for x in range(width):
            excess, variance = 0.0, SMOOTHING
            for t in range(n_others):
                row, size = (t * n_causes + c) * width, 0.0
                for state in range(width):
                    size += counts[row + state]
                excess += counts[row + x] - size * table[row + x]
                variance += size * table[row + x] * (1 - table[row + x])
            statistic += excess**2 / variance
    return statistic * (1 - 1 / width)


@inner
def _likelihood(counts: Floats, table: Floats) -> float:
    likelihood = 0.0
    for cell in range(len(counts)):
        if counts[cell]:
            likelihood += counts[cell] * math.log(table[cell])
    return likelihood


@kernel
def raise_by_sparing(
    columns: Columns,
    requests: Requests,
    arc_cost: float,
    last_form: int,
    bases: Floats,
    values: Floats,
) -> None:
    """Raise the scores of full tables to those of sparing ones, where these are better."""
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
            needed[j] = max(values[i, 1 + j] - bases[i], 0.0) + arc_cost
            needed[j] = min(needed[j], 2 * arc_cost)
        extras = row[1 + n_parents : 1 + n_parents + n_extras]
        gains = sparing_gains(columns, family, extras, needed, last_form)
        for j in range(n_extras):
            values[i, 1 + j] = max(values[i, 1 + j], bases[i] + gains[j] - arc_cost)
