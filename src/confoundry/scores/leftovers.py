"""Which variables are still associated with a child once its parents are known."""

import math

import numpy as np

from confoundry.kernels.arrays import Floats, Ints
from confoundry.kernels.columns import Columns
from confoundry.kernels.counting import count_extensions
from confoundry.kernels.jit import inner, kernel

_MAX_COUNTS = 1 << 21
# Added to each variance, so that one chance meeting of two rare states is no signal.
_DAMPING = 0.5


def leftover_association(columns: Columns, child: int, parents: Ints, others: Ints) -> Floats:
    """For each of `others`, a statistic that is at most about standard normal if it adds nothing.

    It only nominates pairs, and is 0 for a family whose table is too large to count densely.
    """
    family = np.append(parents, child)
    if columns.n_states[family].prod(dtype=float) * columns.n_states[others].sum() > _MAX_COUNTS:
        return np.zeros(len(others))
    counts = count_extensions(columns, family, others)
    return _statistics(counts, columns.n_states[child], columns.n_states[others])


@kernel
def _statistics(counts: Ints, n_states: int, widths: Ints) -> Floats:
    """The larger of two tests: of association pooled over the parents, and within their states."""
    n_lanes = counts.shape[1]
    excess, variance = np.zeros((n_states, n_lanes)), np.zeros((n_states, n_lanes))
    within, within_mean, totals = np.zeros(n_lanes), np.zeros(n_lanes), np.zeros(n_lanes)
    for start in range(0, len(counts), n_states):
        for lane in range(n_lanes):
            totals[lane] = 0.0
        for state in range(n_states):
            for lane in range(n_lanes):
                totals[lane] += counts[start + state, lane]
        size = 0.0
        for lane in range(widths[0]):
            size += totals[lane]
        if size < 2:
            continue
        for state in range(n_states):
            share = 0.0
            for lane in range(widths[0]):
                share += counts[start + state, lane] / size
            for lane in range(n_lanes):
                expected = share * totals[lane]
                gap = counts[start + state, lane] - expected
                spread = expected * (1 - share) * (size - totals[lane]) / (size - 1)
                excess[state, lane] += gap
                variance[state, lane] += spread
                within[lane] += gap * gap / (expected + _DAMPING)
                within_mean[lane] += spread / (expected + _DAMPING)
    result, start = np.zeros(len(widths)), 0
    for i in range(len(widths)):
        pooled = strata = strata_mean = 0.0
        for lane in range(start, start + widths[i]):
            strata += within[lane]
            strata_mean += within_mean[lane]
            for state in range(n_states):
                pooled += excess[state, lane] ** 2 / (variance[state, lane] + _DAMPING)
        freedom = (n_states - 1) * (widths[i] - 1)
        pooled *= freedom / (n_states * widths[i])
        result[i] = max(as_normal(pooled, freedom), as_normal(strata, strata_mean))
        start += widths[i]
    return result


@inner
def as_normal(chi_square: float, freedom: float) -> float:
    """A chi-square on the scale of a standard normal, by Wilson and Hilferty's cube root."""
    freedom = max(freedom, 1.0)
    spread = 2 / (9 * freedom)
    return ((chi_square / freedom) ** (1 / 3) - 1 + spread) / math.sqrt(spread)
