"""G-tests of conditional independence, from cached sums of n log n over sets of variables."""

import math

import numpy as np

from confoundry.kernels.columns import Columns
from confoundry.kernels.counting import count_extensions, group_rows

_MAX_DENSE_CELLS = 4096


class IndependenceTests:
    """The statistic is twice the difference of two BIC family scores, less their penalties."""

    def __init__(self, columns: Columns) -> None:
        self._columns = columns
        self._n_states = columns.n_states.tolist()
        n_rows = columns.n_rows
        self._sums: dict[frozenset[int], tuple[float, int]] = {
            frozenset(): (n_rows * math.log(n_rows), 1)
        }

    def dependence(self, a: int, b: int, given: frozenset[int]) -> float:
        """The statistic on the scale of a standard normal, which it follows under independence."""
        (both, _), (neither, n_strata) = self._sum(given | {a, b}), self._sum(given)
        (with_a, a_cells), (with_b, b_cells) = self._sum(given | {a}), self._sum(given | {b})
        # States that a stratum never shows add no degrees of freedom.
        freedom = (a_cells - n_strata) * (b_cells - n_strata) / n_strata
        return as_normal(max(2 * (both + neither - with_a - with_b), 0.0), freedom)

    def _sum(self, variables: frozenset[int]) -> tuple[float, int]:
        """The sum of n log n over the table's cells, and how many are not empty."""
        if variables not in self._sums:
            columns, listed = self._columns, np.array(sorted(variables))
            if math.prod(self._n_states[v] for v in variables) <= _MAX_DENSE_CELLS:
                counts = count_extensions(columns, listed[:-1], listed[-1:])
                counts = counts[counts > 0]
            else:
                counts = group_rows(columns.codes, columns.n_states, listed)[2]
            self._sums[variables] = float(counts @ np.log(counts)), len(counts)
        return self._sums[variables]


def as_normal(chi_square: float, freedom: float) -> float:
    """A chi-square on the scale of a standard normal, by Wilson and Hilferty's cube root."""
    freedom = max(freedom, 1.0)
    spread = 2 / (9 * freedom)
    return ((chi_square / freedom) ** (1 / 3) - 1 + spread) / math.sqrt(spread)
