"""A column reduced to its distinct values, so that no later step walks over the rows."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from confoundry.data.quantities import Notation, read_quantities, seconds
from confoundry.data.table import MAX_STATES, MISSING
from confoundry.data.text import DECLARABLE_MARKS, MISSING_MARKS, tidy


@dataclass(frozen=True, eq=False)
class Values:
    """The distinct values that are not missing, and how often each occurs.

    They are tidied text (`labels`) or, if the column's type is numeric or a time, `quantities`.
    Row r holds value `places[rows[r]]`, which is -1 where it is missing.
    """

    rows: NDArray[np.integer]
    places: NDArray[np.intp]
    counts: NDArray[np.intp]
    labels: list[str]
    quantities: NDArray[np.float64] | None = None
    notation: Notation = Notation.POINT

    @classmethod
    def of(cls, column: pd.Series, declared: Collection[str]) -> "Values":
        """`declared` holds labels that stand even if they look like a missing value."""
        rows, distinct = _factorise(column)
        counts = np.bincount(np.add(rows, 1, dtype=np.intp), minlength=len(distinct) + 1)[1:]
        present = counts > 0
        labels: list[str] = []
        quantities, notation = None, Notation.POINT
        if distinct.dtype.kind == "M":
            quantities, notation = seconds(pd.DatetimeIndex(distinct))[present], Notation.DAY_FIRST
        elif distinct.dtype.kind == "m":
            quantities = pd.TimedeltaIndex(distinct).total_seconds().to_numpy()[present]
        elif distinct.dtype.kind in "iuf" and (numbers := _exact_floats(distinct)) is not None:
            quantities = numbers[present]
        else:
            labels = [tidy(str(item)) for item in distinct.tolist()]
            present &= np.array(
                [label.lower() not in MISSING_MARKS or label in declared for label in labels], bool
            )
            labels = [label for label, keep in zip(labels, present, strict=True) if keep]
        places = np.full(len(distinct) + 1, MISSING)
        places[:-1][present] = np.arange(np.count_nonzero(present))
        return cls(rows, places, counts[present], labels, quantities, notation)

    def read(self, notation: Notation) -> NDArray[np.float64]:
        if self.quantities is not None:
            return self.quantities
        return read_quantities(self.labels, notation)

    def spread(self, states: NDArray[np.integer]) -> NDArray[np.int16]:
        """The state of every row, given the state of every value."""
        return np.append(states, MISSING).astype(np.int16)[self.places].take(self.rows)


def declared_marks(column: pd.Series) -> list[str]:
    """The categories of a categorical that would otherwise be taken for missing values."""
    if not isinstance(column.dtype, pd.CategoricalDtype):
        return []
    categories = column.dtype.categories
    return categories[categories.isin(DECLARABLE_MARKS)].tolist()


def _exact_floats(distinct: Any) -> NDArray[np.float64] | None:
    """None for whole numbers so large that floats would merge neighbours."""
    numbers = np.asarray(distinct)
    if numbers.dtype.kind == "f" and numbers.itemsize < 8 and len(numbers) <= MAX_STATES:
        numbers = numbers.astype(str)  # widened directly, 0.1 would grow digits
    floats = numbers.astype(np.float64)
    return None if numbers.dtype.kind in "iu" and np.abs(floats).max(initial=0) >= 1e15 else floats


def _factorise(column: pd.Series) -> tuple[NDArray[np.integer], Any]:
    array = column.array
    if isinstance(array, pd.Categorical):
        return array.codes, array.categories
    if column.dtype.kind == "O" and pd.api.types.infer_dtype(column) != "string":
        # Lists cannot be hashed, and True would stand for 1 or 1 for True, whichever came first.
        array = column.astype(object).map(str, na_action="ignore").array
    return array.factorize()
