"""The statistics behind intervals and tests, on plain arrays."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

N_RESAMPLES = 1000
LEVEL = 0.95
MAX_EXACT = 100
_WEIGHTS_AT_ONCE = 2_000_000


def resampled_sums(values: Floats) -> Floats:
    """Column sums of bootstrap samples of the rows: (units, columns) -> (resamples, columns)."""
    return np.concatenate([weights @ values for weights in _resample_weights(len(values))])


def _resample_weights(n_units: int) -> Iterator[Floats]:
    """How often each unit is drawn in each resample, a bounded block at a time."""
    random = np.random.default_rng(0)
    block = max(1, _WEIGHTS_AT_ONCE // n_units)
    for start in range(0, N_RESAMPLES, block):
        size = min(block, N_RESAMPLES - start)
        draws = random.integers(n_units, size=(size, n_units)) + n_units * np.arange(size)[:, None]
        yield np.bincount(draws.ravel(), minlength=draws.size).reshape(draws.shape).astype(float)


def percentile_interval(resampled: Floats) -> Floats:
    """The lower and upper limits along the last axis, stacked. NaN is left out.

    This is `np.nanquantile`, which loops in Python and is too slow for thousands of cells.
    """
    ordered = np.sort(resampled)
    last = np.maximum((~np.isnan(ordered)).sum(axis=-1, keepdims=True) - 1, 0)
    place = last * np.array([1 - LEVEL, 1 + LEVEL]) / 2
    below = np.take_along_axis(ordered, np.floor(place).astype(int), axis=-1)
    above = np.take_along_axis(ordered, np.ceil(place).astype(int), axis=-1)
    return np.moveaxis(below + (above - below) * (place % 1), -1, 0)


def signed_rank_p(differences: Floats) -> float:
    """The two-sided p-value of Wilcoxon's signed-rank test.

    Zeros are dropped and ties share their mean rank. It is exact, ties included, up to `MAX_EXACT`
    differences, and the normal approximation beyond.
    """
    differences = differences[differences != 0]
    _, group, sizes = np.unique(np.abs(differences), return_inverse=True, return_counts=True)
    doubled_ranks = (2 * np.cumsum(sizes) - sizes + 1)[group]
    total = int(doubled_ranks.sum())
    positive = int(doubled_ranks[differences > 0].sum())
    if len(differences) > MAX_EXACT:
        deviation = math.sqrt((doubled_ranks.astype(float) ** 2).sum()) / 2
        return math.erfc(abs(positive - total / 2) / deviation / math.sqrt(2))
    chance = np.zeros(total + 1)
    chance[0] = 1
    for rank in doubled_ranks:
        chance[rank:] += chance[:-rank].copy()
        chance /= 2
    return min(1.0, 2 * float(chance[: min(positive, total - positive) + 1].sum()))


def holm(p_values: Floats) -> Floats:
    """Holm's step-down adjustment. NaN stands for a test that was not made, and is not counted."""
    made = np.argsort(p_values)[: np.count_nonzero(~np.isnan(p_values))]
    adjusted = np.full(len(p_values), np.nan)
    adjusted[made] = np.maximum.accumulate(p_values[made] * np.arange(len(made), 0, -1))
    return np.minimum(adjusted, 1)
