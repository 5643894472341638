"""The correlations between the terms of all variables, from which any regression follows."""

import math
from typing import NamedTuple

import numpy as np

from confoundry.kernels.arrays import Floats, Ints
from confoundry.models.sample import Sample
from confoundry.models.terms import MAX_TERMS

# Wide tables get plainer curves, so that the matrix stays under a gigabyte or so.
_MOST_TERMS_IN_ALL = 10_000
MOST_DISCOUNT = 0.7
_CELLS_AT_ONCE = 1_000_000


class Gram(NamedTuple):
    """The terms of v are `starts[v]` to `starts[v + 1]`. Its first `n_lines[v]` are lines, and a
    label has none. `skews` are those of `Quantity`. `means` and `spreads` standardise the terms.

    Each of a label's k terms rests on a k-th of the rows. So its price, which is half their
    logarithm, is lower by the share `discounts[term]`.
    """

    matrix: Floats
    starts: Ints
    n_lines: Ints
    skews: Floats
    means: Floats
    spreads: Floats
    discounts: Floats
    n_rows: int


def gram_of(sample: Sample) -> Gram:
    variables, quantities = range(sample.n_variables), sample.quantities
    most = min(max(_MOST_TERMS_IN_ALL // len(quantities), 2), MAX_TERMS)
    sizes = [
        min(quantities[v].n_terms, most) if v in quantities else sample.n_levels[v] - 1
        for v in variables
    ]
    starts = np.append(0, np.cumsum(sizes))
    step = max(_CELLS_AT_ONCE // (starts[-1] + 1), 2_000)
    moments = np.zeros((starts[-1] + 1,) * 2)
    buffer = np.ones((len(moments), min(step, sample.n_rows)))
    for first in range(0, sample.n_rows, step):
        levels = sample.levels[:, first : first + step]
        terms = buffer[:, : levels.shape[1]]
        for v in np.flatnonzero(sizes).tolist():
            terms[starts[v] : starts[v + 1]] = sample.terms(v, levels[v], most)
        moments += terms @ terms.T
    moments /= sample.n_rows
    means = moments[-1, :-1].copy()
    matrix = moments[:-1, :-1] - np.outer(means, means)
    spreads = np.sqrt(np.where(matrix.diagonal() > 1e-12, matrix.diagonal(), np.inf))
    matrix /= np.outer(spreads, spreads)
    n_lines = np.array(
        [min(quantities[v].n_lines, sizes[v]) if v in quantities else 0 for v in variables]
    )
    skews = np.array([quantities[v].skew if v in quantities else 0.0 for v in variables])
    shares = np.log(np.maximum(sizes, 1)) / math.log(max(sample.n_rows, 2))
    discounts = np.repeat(np.where(n_lines, 0, np.minimum(shares, MOST_DISCOUNT)), sizes)
    return Gram(matrix, starts, n_lines, skews, means, spreads, discounts, sample.n_rows)
