"""The cells of a file as text, before anything is known of its header."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from confoundry.data.text import tidy

_BLANK = " \t\r\n\xa0\ufeff\u200b\0\x1a"


class Grid:
    """Cells by column. `lengths` tells, for text, how many cells each of the first rows had."""

    def __init__(self, columns: Sequence[pa.ChunkedArray], lengths: Sequence[int] = ()) -> None:
        self.columns = dict(enumerate(columns))
        self.lengths = lengths
        self.filled = np.zeros((len(columns), len(columns[0]) if columns else 0), bool)
        for column, out in zip(columns, self.filled, strict=True):
            out[:] = pc.binary_length(pc.utf8_ltrim(column, _BLANK)).to_numpy()

    def cell(self, row: int, column: int) -> str:
        return tidy(self.columns[column][row].as_py())

    def cells(self, row: int) -> dict[int, str]:
        """The filled cells of a row, by column."""
        return {c: self.cell(row, c) for c in np.flatnonzero(self.filled[:, row]).tolist()}

    def alike(self, row: int, column: int) -> NDArray[np.bool_]:
        """Which cells of the column are like this one."""
        return np.asarray(pc.equal(self.columns[column], self.columns[column][row]))

    def count(self, row: int, column: int) -> int:
        return int(np.count_nonzero(self.alike(row, column)))

    def starts_with(self, prefix: str, column: int) -> NDArray[np.bool_]:
        return np.asarray(pc.starts_with(self.columns[column], prefix))

    def n_distinct(self, column: int) -> int:
        return len(self.columns[column].unique())

    def is_unique(self, column: int, rows: NDArray[np.intp]) -> bool:
        return len(self.columns[column].take(rows).unique()) == len(rows)

    def pop(self, column: int, rows: NDArray[np.intp]) -> pa.ChunkedArray:
        """These rows of a column, which the grid lets go so that the table is not held twice."""
        cells = self.columns.pop(column)
        is_run = rows[-1] - rows[0] == len(rows) - 1
        return cells.slice(rows[0], len(rows)) if is_run else cells.take(rows)
