"""The type in which a column of text is handed on. None of them settles what its cells mean."""

from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from confoundry.data.quantities import MAX_EXACT, Notation, number
from confoundry.data.table import MAX_STATES
from confoundry.data.text import DECLARABLE_MARKS, MISSING_MARKS

SAMPLE_ROWS = 5 * MAX_STATES
_GAPS = sorted(MISSING_MARKS | {"-", "."})


def typed_column(texts: pa.ChunkedArray) -> pd.Series:
    """Numbers if there are too many values for codes and no doubt about them, else the text."""
    sample = texts[:SAMPLE_ROWS].unique()
    if len(sample) > MAX_STATES:
        numbers = _plain_numbers(texts, sample)
        return pd.Series(texts, dtype="str") if numbers is None else pd.Series(numbers, copy=False)
    return label_column(texts.dictionary_encode().to_pandas())


def label_column(labels: pd.Series) -> pd.Series:
    """Categories save memory, but must not declare `NA` a label when the file does not."""
    categories = labels.cat.categories
    if len(categories) > MAX_STATES or categories.isin(DECLARABLE_MARKS).any():
        return pd.Series(categories.array.take(labels.cat.codes.to_numpy(), allow_fill=True))
    return labels


def _plain_numbers(texts: pa.ChunkedArray, sample: pa.Array) -> NDArray[np.number] | None:
    # The sample comes first because a cast that fails is slow.
    if _floats(sample) is None or (numbers := _floats(texts)) is None:
        return None
    if (np.abs(numbers) >= MAX_EXACT).any():
        return None
    if _shows_decimal_point(sample):
        return numbers
    # 1.250 may be a thousand and a quarter, and 01250 is a code.
    if pc.any(pc.match_substring_regex(texts, r"\d\.|\.\d|^ *0\d")).as_py():
        return None
    return numbers if (numbers % 1 != 0).any() else numbers.astype(np.int64)


def _floats(texts: pa.Array | pa.ChunkedArray) -> NDArray[np.float64] | None:
    """NaN for a missing value; None if some other cell is no number."""
    with suppress(pa.ArrowInvalid):
        return np.array(texts.cast(pa.float64()))
    trimmed = pc.ascii_trim_whitespace(texts)
    gaps = pc.is_in(pc.ascii_lower(trimmed), pa.array(_GAPS))
    with suppress(pa.ArrowInvalid):
        return np.array(pc.if_else(gaps, None, trimmed).cast(pa.float64()))
    return None


def _shows_decimal_point(sample: pa.Array) -> bool:
    """Whether a point stands where it cannot separate thousands."""
    pointed = (cell.as_py().strip() for cell in sample.filter(pc.match_substring(sample, ".")))
    return any(number(cell, Notation.COMMA) == number(cell, Notation.POINT) for cell in pointed)
