"""The cells of a file as text, before anything is known of its header."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from confoundry.data.table import MAX_STATES
from confoundry.data.text import tidy


@dataclass(frozen=True, eq=False)
class Cells:
    """One column: row r holds `texts[codes[r]]`.

    A Categorical would do, but keeps a hash table of some 200 bytes for each distinct text.
    """

    codes: NDArray[np.integer]
    texts: pd.Index

    @classmethod
    def of(cls, column: pd.Series) -> "Cells":
        codes, texts = column.factorize()
        return cls(codes.astype(np.min_scalar_type(len(texts))), pd.Index(texts))

    @classmethod
    def join(cls, parts: Sequence["Cells"]) -> "Cells":
        merged = cls.of(pd.concat([pd.Series(part.texts) for part in parts], ignore_index=True))
        recodings = np.split(merged.codes, np.cumsum([len(part.texts) for part in parts])[:-1])
        codes = [recoding[part.codes] for recoding, part in zip(recodings, parts, strict=True)]
        return cls(np.concatenate(codes), merged.texts)

    def take(self, rows: NDArray[np.intp]) -> pd.Series:
        """These rows, as categories unless they hold many different texts."""
        codes = self.codes[rows]
        if len(self.texts) > MAX_STATES:
            return pd.Series(self.texts.take(codes.astype(np.intp)))
        used = np.bincount(codes, minlength=len(self.texts)) > 0
        renumbered = (np.cumsum(used) - 1)[codes]
        return pd.Series(pd.Categorical.from_codes(renumbered, self.texts[used], validate=False))


@dataclass(frozen=True, eq=False)
class Grid:
    """Cells by column. `lengths` tells, for text, how many cells each of the first rows had."""

    columns: list[Cells]
    filled: NDArray[np.bool_]  # (columns, rows)
    lengths: Sequence[int]

    @classmethod
    def of(cls, columns: list[Cells], lengths: Sequence[int] = ()) -> "Grid":
        filled = np.zeros((len(columns), len(columns[0].codes) if columns else 0), bool)
        for column, out in zip(columns, filled, strict=True):
            text = column.texts.str.strip(" \t\r\n\xa0\ufeff\u200b\x1a")
            out[:] = np.asarray(text != "")[column.codes]
        return cls(columns, filled, lengths)

    def cell(self, row: int, column: int) -> str:
        cells = self.columns[column]
        return tidy(cells.texts[cells.codes[row]])

    def cells(self, row: int) -> dict[int, str]:
        """The filled cells of a row, by column."""
        return {c: self.cell(row, c) for c in np.flatnonzero(self.filled[:, row]).tolist()}

    def count(self, row: int, column: int) -> int:
        """How many cells of the column are like this one."""
        codes = self.columns[column].codes
        return int(np.count_nonzero(codes == codes[row]))

    def is_unique(self, column: int, rows: NDArray[np.intp]) -> bool:
        return len(np.unique(self.columns[column].codes[rows])) == len(rows)
