"""Fill the blanks of a table, for a library that cannot take them."""

import numpy as np
from numpy.typing import NDArray

from confoundry.data.table import MISSING, Table


def fill_blanks(table: Table, seed: int) -> NDArray[np.int16]:
    """Copy into each blank the value of a random row that agrees on the most telling column."""
    rng = np.random.default_rng(seed)
    filled = table.codes.copy()
    for column, codes in enumerate(table.codes):
        blank = codes == MISSING
        if blank.all():
            filled[column] = 0
        elif blank.any():
            others = (other for other in range(table.n_variables) if other != column)
            best = max(others, key=lambda other: _gain(table, column, other), default=column)
            guide = table.codes[best]
            for state in np.unique(guide[blank]):
                donors = codes[~blank & (guide == state)]
                wanting = blank & (guide == state)
                pool = donors if len(donors) else codes[~blank]
                filled[column, wanting] = rng.choice(pool, wanting.sum())
    return filled


def _gain(table: Table, a: int, b: int) -> float:
    """The BIC gain of joining two columns, on the rows that have both."""
    both = (table.codes[a] != MISSING) & (table.codes[b] != MISSING)
    if not both.any():
        return -np.inf
    height, width = len(table.labels[a]), len(table.labels[b])
    cells = table.codes[a, both].astype(np.intp) * width + table.codes[b, both]
    counts = np.bincount(cells, minlength=height * width).reshape(height, width)
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / len(cells)
    seen = counts > 0
    penalty = (height - 1) * (width - 1) * np.log(len(cells)) / 2
    return float(counts[seen] @ np.log(counts[seen] / expected[seen]) - penalty)
