"""Quantile bins, for the methods that need labels."""

import numpy as np
from numpy.typing import NDArray

from confoundry.data.table import MISSING

DEFAULT_BINS = 3


def quantile_cuts(
    levels: NDArray[np.float64], counts: NDArray[np.number], bins: int
) -> tuple[float, ...]:
    """Cuts at values of the column. After a heavy tie, the other bins share what is left."""
    below = np.cumsum(counts)[:-1]
    total, start, taken = counts.sum(), 0, 0.0
    cuts = []
    for remaining in range(bins, 1, -1):
        if start == len(below):
            break
        at = start + int(np.abs(below[start:] - taken - (total - taken) / remaining).argmin())
        cuts.append(max(float(levels[at]), -np.finfo(float).max.item()))  # JSON has no infinity
        start, taken = at + 1, below[at]
    return tuple(cuts)


def bin_of(numbers: NDArray[np.float64], cuts: tuple[float, ...]) -> NDArray[np.intp]:
    bins = np.zeros(len(numbers), np.int8)
    for cut in cuts:  # quicker than a binary search, whose branches cannot be foreseen
        bins += numbers > cut
    bins[np.isnan(numbers)] = MISSING
    return bins.astype(np.intp)
