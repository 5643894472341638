"""How much one more variable tells of a child, in nats, beyond what chance would give."""

import math

import numpy as np

from confoundry.kernels.arrays import Floats, Ints
from confoundry.kernels.columns import Columns
from confoundry.kernels.counting import MAX_DENSE_COUNTS, count_extensions
from confoundry.kernels.jit import inner, kernel
from confoundry.scores.requests import Requests

# Half a nat for each degree of freedom, and a little more because tables are sparse.
CHANCE_GAIN = 0.55
_CELLS_A_ROW = 32
N_LOG_N = np.log(np.maximum(np.arange(2048.0), 1)) * np.arange(2048.0)


@kernel
def label_dependence(columns: Columns, requests: Requests, n_log_n: Floats, gains: Floats) -> None:
    """Write the gain of each extra in `gains[i, 1:]`. A table that is far too sparse gets 0."""
    for i in range(len(gains)):
        row, n_parents = requests.variables[i], requests.n_parents[i]
        if requests.n_extras[i] == 0:
            continue
        family = row[1 : n_parents + 2].copy()
        family[-1] = row[0]
        extras = row[1 + n_parents : 1 + n_parents + requests.n_extras[i]]
        size, n_lanes = 1.0, 0
        for v in family:
            size *= columns.n_states[v]
        for v in extras:
            n_lanes += columns.n_states[v]
        if size * n_lanes <= min(
            _CELLS_A_ROW * columns.codes.shape[1] * len(extras), MAX_DENSE_COUNTS
        ):
            counts, height = count_extensions(columns, family, extras), columns.n_states[row[0]]
            for first in range(0, len(counts), height):
                _add_stratum(
                    counts[first : first + height], columns.n_states, extras, n_log_n, gains[i]
                )


@inner
def _add_stratum(
    counts: Ints, n_states: Ints, extras: Ints, n_log_n: Floats, gains: Floats
) -> None:
    size, n_rows, apart = 0, 0, 0.0
    for row in counts:
        total = 0
        for count in row[: n_states[extras[0]]]:
            total += count
        size, n_rows, apart = size + total, n_rows + (total > 0), apart + _term(n_log_n, total)
    if n_rows < 2:
        return
    apart, lane = apart - _term(n_log_n, size), 0
    for j in range(len(extras)):
        gain, n_columns = -apart, 0
        for _ in range(n_states[extras[j]]):
            total = 0
            for count in counts[:, lane]:
                total, gain = total + count, gain + _term(n_log_n, count)
            gain, n_columns, lane = gain - _term(n_log_n, total), n_columns + (total > 0), lane + 1
        gains[1 + j] += gain - CHANCE_GAIN * (n_rows - 1) * (n_columns - 1)


@inner
def _term(n_log_n: Floats, count: int) -> float:
    return n_log_n[np.uint64(count)] if count < len(n_log_n) else count * math.log(count)
