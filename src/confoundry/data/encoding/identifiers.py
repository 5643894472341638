"""Columns with too many different values to be a variable: identifiers and free text."""

import numpy as np
from numpy.typing import NDArray

from confoundry.data.encoding.columns import Column, Treatment
from confoundry.data.encoding.names import names_identifier, names_subject, words
from confoundry.data.encoding.values import Values
from confoundry.data.table import MAX_STATES

MAX_CATEGORIES = 100  # of whole numbers, and of labels however rare
MIN_ROWS_PER_LABEL = 10  # on average, in a column with more than MAX_CATEGORIES labels
MIN_ROWS_TO_JUDGE = 8  # in fewer rows, a variable may well never repeat a value
NEARLY_ALL = 0.95
TELLING_REPEATS = 12  # where chance would give so many, it gives none once in 160,000 columns


def not_labels(name: str, values: Values, n_distinct: int, n_rows: int) -> Column | None:
    """Why a column of text is no variable, if it is none."""
    n_filled = values.n_filled
    tally = _tally(n_distinct, n_filled)
    judged = n_filled >= MIN_ROWS_TO_JUDGE
    if n_distinct > n_filled / 2 and (judged or n_filled < n_rows / 2):
        n_spaces = sum(label.count(" ") for label in values.labels)
        if n_spaces >= 3 * len(values.labels):
            return Column.left_out(name, Treatment.TEXT, f"left out: free text ({tally})")
    unique = n_distinct >= NEARLY_ALL * n_filled
    if (unique and judged) or (_is_named(name) and (unique or n_distinct > MAX_CATEGORIES)):
        return _identifier(name, n_distinct, n_filled)
    if n_distinct > max(MAX_CATEGORIES, min(MAX_STATES, n_filled / MIN_ROWS_PER_LABEL)):
        note = f"left out: too many labels ({tally}); group them to use it"
        return Column.left_out(name, Treatment.TEXT, note)
    return None


def not_numbers(name: str, levels: NDArray[np.float64], n_filled: int) -> Column | None:
    """Whole numbers as an identifier, if they are one.

    Incomes never repeat either, so it takes a telling name or a counter's close spacing.
    """
    unique = len(levels) >= NEARLY_ALL * n_filled
    # A price index or a body mass index is a measurement.
    named = _is_named(name) and not words(name).endswith(" index")
    if (named and (unique or len(levels) > MAX_CATEGORIES)) or (
        unique and _is_counter(levels, n_filled)
    ):
        return _identifier(name, len(levels), n_filled)
    return None


def _is_named(name: str) -> bool:
    return names_identifier(name) or names_subject(name)


def _is_counter(levels: NDArray[np.float64], n_filled: int) -> bool:
    """A counter may have lost rows. Measurements in so narrow a range would often repeat."""
    n, span = len(levels), float(levels[-1]) - float(levels[0]) + 1
    if n < MIN_ROWS_TO_JUDGE:
        return n >= 5 and span == n
    if n == n_filled and n * (n - 1) / 2 >= TELLING_REPEATS * span:
        return True
    return span <= n * (1.5 if n <= MAX_CATEGORIES else 4)


def _identifier(name: str, n_distinct: int, n_filled: int) -> Column:
    note = f"left out: an identifier ({_tally(n_distinct, n_filled)})"
    return Column.left_out(name, Treatment.IDENTIFIER, note)


def _tally(n_distinct: int, n_filled: int) -> str:
    return f"{n_distinct:,} different values in {n_filled:,} rows"
