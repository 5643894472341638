"""Stata, SPSS and SAS files, whose columns of codes come with labels."""

import math
import re
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from confoundry.data.limits import check_size, most_rows
from confoundry.data.nonresponse import LONG_CODE, NO_ANSWER_WORDS
from confoundry.data.quantities import Notation, spell
from confoundry.data.text import plain, tidy
from confoundry.errors import InputError

# The program that writes each suffix, and pyreadstat's reader for it.
LABELLED_FORMATS = {
    ".dta": ("Stata", "read_dta"),
    ".sav": ("SPSS", "read_sav"),
    ".zsav": ("SPSS", "read_sav"),
    ".por": ("SPSS", "read_por"),
    ".sas7bdat": ("SAS", "read_sas7bdat"),
    ".xpt": ("SAS", "read_xport"),
}
MAX_UNLABELLED = 0.05  # the share of rows with a stray code that a column of labels may have

# Beside a quantity these too mean that it is not known. Among labels they may be a state.
_NO_ANSWER = re.compile(
    rf"[\W\d]*(({NO_ANSWER_WORDS.pattern}|unknown|inap(plicable)?|dk|n/?a"
    r"|not (applicable|asked|ascertained|available|known|stated|sure))\b\W*(or )?)+",
    re.IGNORECASE,
)

type Labels = Mapping[Any, str]


def read_labelled(path: Path) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """The table with labels for codes. pyreadstat blanks the codes that are declared missing."""
    import pyreadstat

    program, reader = LABELLED_FORMATS[path.suffix.lower()]
    read = getattr(pyreadstat, reader)
    try:
        _, about = read(path, metadataonly=True)
        check_size(about.number_rows or 0, about.number_columns)  # some formats count no rows
        row_limit = most_rows(about.number_columns) + 1
        frame, about = read(path, dates_as_pandas_datetime=True, row_limit=row_limit)
    except InputError:
        raise
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError) as e:
        raise InputError(
            f"{path} is not a readable {program} file ({e}). "
            "Save it again, or rename it to .csv if it is text."
        ) from e
    check_size(*frame.shape)
    labels = about.variable_value_labels
    notes: list[str] = []
    if program == "SAS" and about.variable_to_label:
        labels, notes = _from_catalogue(path, about.variable_to_label)
    for name in frame.columns:
        column = _as_stored(frame[name], about.readstat_variable_types[name])
        if labels.get(name) and column.dtype.kind != "M":
            ordered = about.variable_measure.get(name) == "ordinal"
            column, remarks = _with_labels(column, labels[name], ordered)
            notes += remarks
        frame[name] = column
    if reader == "read_sav" and (weight := _weight_of(path, about.variable_storage_width)):
        frame.attrs["weight"] = weight
    return frame, tuple(notes)


def _weight_of(path: Path, widths: Mapping[str, int]) -> str | None:
    """The column that SPSS weights by, which pyreadstat does not tell.

    The header gives its place in a row, in slots of 8 bytes from 1. A string of over 255 bytes
    takes 256 for every 252.
    """
    with path.open("rb") as file:
        header = file.read(80)
    wanted, place = int.from_bytes(header[76:], "little" if header[64] else "big"), 1
    for name, width in widths.items():
        if place == wanted:
            return name
        place += math.ceil((width + 4 * ((width - 1) // 252) * (width > 255)) / 8)
    return None


def _from_catalogue(path: Path, formats: Mapping[str, str]) -> tuple[dict[str, Labels], list[str]]:
    """SAS keeps the labels of its formats in a file of their own."""
    import pyreadstat

    places = (path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat"))
    catalogue = next((place for place in places if place.is_file()), None)
    if catalogue is None:
        return {}, []
    try:
        known = pyreadstat.read_sas7bcat(catalogue)[1].value_labels
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError) as error:
        return {}, [f"Kept the codes: the labels in {catalogue.name} cannot be read ({error})."]
    labels: dict[str, Labels] = {name: known[key] for name, key in formats.items() if key in known}
    return labels, [f"Took value labels from {catalogue.name}."] if labels else []


def _as_stored(column: pd.Series, stored_type: str) -> pd.Series:
    if stored_type == "string":
        return column.mask(column == "")
    if stored_type == "float" and column.dtype.kind == "f":
        return column.astype(np.float32)  # widened, 0.1 has grown digits
    return column.infer_objects()  # whole numbers with blanks come as objects


def _with_labels(column: pd.Series, labels: Labels, ordered: bool) -> tuple[pd.Series, list[str]]:
    """Categories in the order of their codes, unless only a few points of a quantity have names."""
    rows, distinct = column.factorize(sort=True)
    codes = distinct.tolist()
    has_label = np.array([code in labels for code in codes], bool)
    n_rows = np.bincount(rows[rows >= 0], minlength=len(codes))
    are_labels = has_label.sum() >= len(codes) / 2
    are_labels &= n_rows[~has_label].sum() <= MAX_UNLABELLED * n_rows.sum()
    if column.dtype.kind in "iuf" and not are_labels:
        return _as_quantity(column, {code: labels[code] for code in codes if code in labels})
    names = [tidy(labels.get(code, "")) or _spelt(code) for code in codes]
    uses = Counter(name.casefold() for name in names)
    names = [
        f"{name} ({_spelt(code)})" if uses[name.casefold()] > 1 else name
        for name, code in zip(names, codes, strict=True)
    ]
    return pd.Series(pd.Categorical.from_codes(rows, pd.Index(names), ordered)), []


def _as_quantity(column: pd.Series, labels: Labels) -> tuple[pd.Series, list[str]]:
    """An age of 99 that is labelled "Refused" is no age, though the file does not declare it."""
    plain_numbers = column[~column.isin(labels)]
    low, high = plain_numbers.min() - 1, plain_numbers.max() + 1
    gaps = {
        code: label
        for code, label in labels.items()
        if _NO_ANSWER.fullmatch(plain(label))
        or (not low <= code <= high and _marks_a_gap(code, labels))
    }
    kept = {code: label for code, label in labels.items() if code not in gaps}
    notes = []
    if gaps:
        notes.append(f"In {column.name!r}, took as missing: {_listed(gaps)}.")
    if kept:
        notes.append(
            f"Kept the numbers of {column.name!r}: only some have labels ({_listed(kept)})."
        )
    return column.mask(column.isin(gaps)), notes


def _marks_a_gap(code: float, labels: Labels) -> bool:
    """In any language, unless it is a ceiling ("99 and over") or the pole of a scale."""
    names_itself = _spelt(abs(code)) in labels[code]
    return bool(LONG_CODE.fullmatch(_spelt(code))) and not names_itself and -code not in labels


def _spelt(code: Any) -> str:
    return code if isinstance(code, str) else spell(code, Notation.POINT)


def _listed(labels: Labels) -> str:
    pairs = [f"{_spelt(code)} = {tidy(label)[:40]!r}" for code, label in labels.items()]
    return ", ".join(pairs[:5]) + ", ..." * (len(pairs) > 5)
