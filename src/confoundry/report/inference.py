"""The statistics behind the tests, on plain arrays."""

import math

import numpy as np
from scipy.optimize import brentq
from scipy.special import ndtr

from confoundry.kernels.arrays import Floats

SIGNIFICANCE = 0.05
MAX_EXACT = 100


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


def mean_ranks(losses: Floats) -> Floats:
    """Each column's mean rank within the rows. The lowest is 1, and ties share their mean rank."""
    below = np.sign(losses[:, :, None] - losses[:, None, :]).sum(axis=2)
    return (below.mean(axis=0) + losses.shape[1] + 1) / 2


def critical_difference(n_methods: int, n_units: int) -> float:
    """The gap between two mean ranks beyond which Nemenyi's test tells them apart."""
    # The quantile of the range of normal values. Importing scipy.stats for it takes half a second.
    lowest, step = np.linspace(-9, 9, 721, retstep=True)
    density = n_methods * np.exp(-(lowest**2) / 2) / math.sqrt(2 * math.pi)

    def beyond(width: float) -> float:
        return 1 - step * density @ (ndtr(lowest + width) - ndtr(lowest)) ** (n_methods - 1)

    quantile = brentq(lambda width: beyond(width) - SIGNIFICANCE, 0, 20)
    return quantile * math.sqrt(n_methods * (n_methods + 1) / (12 * n_units))
