"""What one more parent adds to a family's score, on the rows that are complete in all of it."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln

from confoundry.data.table import MISSING, Table
from confoundry.methods.baselines.gaussian import LinearModel

# Of a child, the new parent and the other parents; in nats.
type Gain = Callable[[int, int, tuple[int, ...]], float]


def bic_gain(table: Table, penalty: float, normal_scores: bool) -> Gain:
    """The linear Gaussian BIC. Labels enter as indicators."""
    model = LinearModel(table, normal_scores)

    def gain(child: int, parent: int, others: tuple[int, ...]) -> float:
        found = model.dependence(child, parent, others)
        # With no row to spare, the fit is perfect whatever the data.
        if found.rows <= found.given_rank + sum(found.ranks) + 1:
            return 0.0
        return found.rows * found.information - penalty * found.degrees * math.log(found.rows) / 2

    return gain


def bdeu_gain(table: Table, prior_rows: float) -> Gain:
    """BDeu, with the library's prior on graphs: each variable expects one parent."""
    present = table.codes != MISSING
    states = [max(len(np.unique(codes[codes != MISSING])), 1) for codes in table.codes]
    # The library's odds are infinite for two variables.
    arc_prior = -math.log(max(table.n_variables - 2, 1))

    def gain(child: int, parent: int, others: tuple[int, ...]) -> float:
        family = [child, parent, *others]
        codes = table.codes[family].compress(present[family].all(axis=0), axis=1)
        cells, weight = np.zeros(codes.shape[1], np.int64), float(prior_rows)
        for variable, column in zip(others, codes[2:], strict=True):
            cells, weight = _split(cells, column), weight / states[variable]

        def score(cells: NDArray[np.int64], weight: float) -> float:
            joint = _log_rising(_split(cells, codes[0]), weight / states[child])
            return joint - _log_rising(cells, weight)

        wider = score(_split(cells, codes[1]), weight / states[parent])
        return wider - score(cells, weight) + arc_prior

    return gain


def _split(cells: NDArray[np.int64], codes: NDArray[np.int16]) -> NDArray[np.int64]:
    """Each row's cell once one more column divides them, numbered anew if most would be empty."""
    cells = cells * (int(codes.max(initial=0)) + 1) + codes
    return np.unique_inverse(cells).inverse_indices if cells.max(initial=0) > len(cells) else cells


def _log_rising(cells: NDArray[np.int64], weight: float) -> float:
    counts = np.bincount(cells)
    return float((gammaln(counts[counts > 0] + weight) - gammaln(weight)).sum())
