"""A column reduced to its distinct values, so that no later step walks over rows of text."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from confoundry.data.encoding.spellings import fold
from confoundry.data.quantities import (
    MAX_EXACT,
    Notation,
    is_number,
    number,
    read_quantities,
    seconds,
    spell,
)
from confoundry.data.table import MAX_STATES, MISSING
from confoundry.data.text import DECLARABLE_MARKS, MISSING_MARKS, tidy

_PROBE_ROWS = 4 * MAX_STATES


@dataclass(frozen=True, eq=False)
class Values:
    """Tidied text (`labels`) or, if the column's type says so, `quantities`, with their counts.

    Row r holds value `rows[r]`, which is -1 where it is missing. A column of many different
    quantities has no `rows`: each row is a value of its own, NaN where it is missing.
    """

    rows: NDArray[np.integer] | None
    counts: NDArray[np.intp]
    labels: list[str]
    quantities: NDArray[np.float64] | None = None
    notation: Notation = Notation.POINT

    @classmethod
    def of(cls, column: pd.Series) -> Values:
        """`NA` is still a label here."""
        # Hashing a column of many different quantities would cost more than it saves.
        stride = len(column) // _PROBE_ROWS if column.dtype.kind in "iufmM" else 1
        rows, distinct = _factorise(column.iloc[::stride] if stride > 1 else column)
        if len(distinct) > MAX_STATES and (typed := _typed_quantities(column.array)) is not None:
            return cls(None, np.empty(0, np.intp), [], *typed)
        if stride > 1:
            rows, distinct = _factorise(column)
        counts = np.bincount(np.add(rows, 1, dtype=np.intp), minlength=len(distinct) + 1)[1:]
        if (typed := _typed_quantities(distinct)) is not None:
            return cls(rows, counts, [], *typed)._only((counts > 0) & ~np.isnan(typed[0]))
        labels = [tidy(str(item)) for item in distinct.tolist()]
        real = [label.lower() not in MISSING_MARKS or label in DECLARABLE_MARKS for label in labels]
        return cls(rows, counts, labels)._only((counts > 0) & np.array(real, bool))

    def without(self, codes: Collection[str]) -> Values:
        """With blanks in place of these codes, however the column spells them."""
        if not codes:
            return self
        if self.quantities is None:
            folded, numbers = set(map(fold, codes)), set(map(number, filter(is_number, codes)))
            found = [fold(label) in folded or number(label) in numbers for label in self.labels]
            return self._only(~np.array(found, bool))
        coded = np.isin(self.quantities, read_quantities(list(codes), self.notation))
        if self.rows is None:
            return replace(self, quantities=np.where(coded, np.nan, self.quantities))
        return self._only(~coded)

    def without_labels(self, labels: Collection[str]) -> Values:
        if self.quantities is not None:
            return self
        return self._only(np.array([label not in labels for label in self.labels], bool))

    def as_labels(self) -> Values:
        if self.quantities is None:
            return self
        rows, counts, distinct = self.rows, self.counts, self.quantities
        if rows is None:
            rows, distinct = pd.factorize(distinct)
            counts = np.bincount(rows + 1, minlength=len(distinct) + 1)[1:]
        return Values(rows, counts, [spell(value, self.notation) for value in distinct.tolist()])

    @property
    def n_filled(self) -> int:
        if self.rows is None:
            return int(np.count_nonzero(~np.isnan(self.read(self.notation))))
        return int(self.counts.sum())

    def read(self, notation: Notation) -> NDArray[np.float64]:
        if self.quantities is not None:
            return self.quantities
        return read_quantities(self.labels, notation)

    def tally(self, numbers: NDArray[np.float64]) -> tuple[NDArray[np.float64], NDArray[np.number]]:
        """The distinct numbers in order and the rows with each, given the number of every value."""
        valid = ~np.isnan(numbers)
        if self.rows is None:
            return np.unique(numbers if valid.all() else numbers[valid], return_counts=True)
        levels, level_of = np.unique(numbers[valid], return_inverse=True)
        return levels, np.bincount(level_of, self.counts[valid])

    def spread(self, states: NDArray[np.integer]) -> NDArray[np.int16]:
        """The state of every row, given the state of every value."""
        narrow = states.astype(np.int16)
        return narrow if self.rows is None else np.append(narrow, np.int16(MISSING))[self.rows]

    def spread_numbers(self, numbers: NDArray[np.float64]) -> NDArray[np.float64]:
        return numbers if self.rows is None else np.append(numbers, np.nan)[self.rows]

    def _only(self, kept: NDArray[np.bool_]) -> Values:
        if kept.all() or self.rows is None:
            return self
        places = np.append(np.where(kept, np.cumsum(kept) - 1, MISSING), MISSING)
        labels = [label for label, keep in zip(self.labels, kept, strict=False) if keep]
        quantities = None if self.quantities is None else self.quantities[kept]
        return Values(places[self.rows], self.counts[kept], labels, quantities, self.notation)


def _typed_quantities(array: Any) -> tuple[NDArray[np.float64], Notation] | None:
    kind = array.dtype.kind
    if kind == "M":
        return seconds(pd.DatetimeIndex(array)), Notation.DAY_FIRST
    if kind == "m":
        return pd.TimedeltaIndex(array).total_seconds().to_numpy(), Notation.POINT
    if kind not in "iuf":
        return None
    if kind == "f" and array.dtype.itemsize < 8 and len(array) <= MAX_STATES:
        # Widened directly, 0.1 would grow digits.
        return np.asarray(array).astype(str).astype(np.float64), Notation.POINT
    # Where it can be, this is a view of the user's frame, which must not be written to.
    numbers = np.ascontiguousarray(array, np.float64)
    exact = kind == "f" or not (np.abs(numbers) >= MAX_EXACT).any()
    return (numbers, Notation.POINT) if exact else None


def _factorise(column: pd.Series) -> tuple[NDArray[np.integer], Any]:
    array = column.array
    if isinstance(array, pd.Categorical):
        return array.codes, array.categories
    if column.dtype.kind == "O" and pd.api.types.infer_dtype(column) != "string":
        # Lists cannot be hashed, and True would stand for 1 or 1 for True, whichever came first.
        array = column.astype(object).map(_cell_text, na_action="ignore").array
    return array.factorize()


def _cell_text(cell: object) -> str:
    """A number that was not typed as text has one spelling."""
    return spell(cell, Notation.POINT) if isinstance(cell, float) else str(cell)
