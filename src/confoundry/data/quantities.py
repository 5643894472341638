"""Reading the labels of one column as numbers or as dates."""

import math
import re
from collections.abc import Sequence
from enum import StrEnum

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from confoundry.data.text import plain

MAX_EXACT = 1e15  # past it, a float merges neighbouring whole numbers


class Notation(StrEnum):
    """How a column writes its values. It settles what 1,234 and 01/02/2024 mean."""

    POINT = "decimal point"
    COMMA = "decimal comma"
    DAY_FIRST = "day first"
    MONTH_FIRST = "month first"

    @property
    def is_date(self) -> bool:
        return self in (Notation.DAY_FIRST, Notation.MONTH_FIRST)


def _number_pattern(decimal: str, group: str) -> re.Pattern[str]:
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:[{group} ']\d{{2,3}})*[{group} ']\d{{3}})"
    digits = rf"(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:e[+-]?\d{{1,3}})?"
    return re.compile(rf"[+-]?(?:{digits}|inf|infinity)", re.IGNORECASE | re.ASCII)


_POINT = _number_pattern(".", ",")
_COMMA = _number_pattern(",", ".")
_UNIT = re.compile(r" ?[$€£¥₹%] ?")
_FROM_POINT = str.maketrans("", "", ", '")
_FROM_COMMA = str.maketrans(",", ".", ". '")

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DAY = r"\d\d?(?:st|nd|rd|th|\.)?"
_YEAR = r"(?:\d{4}|\d\d)"
_DATE = re.compile(
    rf"(?:[a-z]{{3,9}},? )??(?:\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]{_YEAR}"
    rf"|{_DAY}[- ]{_MONTH},?[- ]{_YEAR}|{_MONTH} {_DAY},? {_YEAR})"
    r"(?:(?:,? |T)\d\d?:\d\d.{0,24})?",
    re.IGNORECASE,
)
_YEAR_LAST = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d),?(.*)")


def number(label: str, notation: Notation = Notation.POINT) -> float:
    """The number that a label spells, or NaN. The notation decides only where both fit."""
    if notation is Notation.POINT and _POINT.fullmatch(label):
        return float(label.translate(_FROM_POINT))
    digits = _digits(label)
    if (notation is Notation.POINT or not _COMMA.fullmatch(digits)) and _POINT.fullmatch(digits):
        return float(digits.translate(_FROM_POINT))
    return float(digits.translate(_FROM_COMMA)) if _COMMA.fullmatch(digits) else np.nan


def _digits(label: str) -> str:
    """The label without a currency or percent sign, and with an accountant's minus made plain."""
    digits = _UNIT.sub("", plain(label))
    if digits.startswith("(") and digits.endswith(")"):
        return "-" + digits[1:-1]
    # Among whole numbers, 2- is a grade.
    return "-" + digits[:-1] if digits.endswith("-") and not digits[:-1].isdigit() else digits


def is_number(label: str) -> bool:
    return _POINT.fullmatch(label) is not None or not math.isnan(number(label))


def is_date(label: str) -> bool:
    return _DATE.fullmatch(label) is not None


def read_quantities(labels: Sequence[str], notation: Notation) -> NDArray[np.float64]:
    """Numbers, or seconds since 1970; NaN for a label that is neither."""
    if not notation.is_date:
        return np.array([number(label, notation) for label in labels], dtype=np.float64)
    ordered = [_year_first(label, notation) if is_date(label) else "" for label in labels]
    return seconds(pd.to_datetime(ordered, format="mixed", errors="coerce", utc=True))


def seconds(times: pd.DatetimeIndex) -> NDArray[np.float64]:
    naive = times if times.tz is None else times.tz_convert(None)
    return (naive.to_numpy("datetime64[us]") - np.datetime64(0, "us")) / np.timedelta64(1, "s")


def _year_first(label: str, notation: Notation) -> str:
    match = _YEAR_LAST.fullmatch(label)
    if match is None:
        return label
    first, second, year, time = match.groups()
    day, month = (first, second) if notation is Notation.DAY_FIRST else (second, first)
    if len(year) == 2:
        year = ("20" if year < "69" else "19") + year  # the POSIX rule
    return f"{year}-{month:0>2}-{day:0>2}{time}"


def date_notations(labels: Sequence[str]) -> list[Notation]:
    """The orders of day and month that these dates allow."""
    fields = [match.groups() for match in map(_YEAR_LAST.fullmatch, labels) if match]
    if not fields or any(int(first) > 12 for first, *_ in fields):
        return [Notation.DAY_FIRST]
    if any(int(second) > 12 for _, second, *_ in fields):
        return [Notation.MONTH_FIRST]
    return [Notation.DAY_FIRST, Notation.MONTH_FIRST]


def number_notations(labels: Sequence[str]) -> list[Notation]:
    """The decimal marks that these numbers allow, the likelier first."""
    marked = [label for label in labels if "." in label or "," in label]
    has_commas = any("," in label for label in marked)
    allowed = [
        notation
        for notation, other in ((Notation.POINT, _COMMA), (Notation.COMMA, _POINT))
        if (has_commas or notation is Notation.POINT)
        and any(not other.fullmatch(_digits(label)) for label in marked)
    ]
    if allowed:
        return allowed
    if any(label.count(".") > 1 for label in marked):
        return [Notation.COMMA]
    # Every mark stands before three digits. Among decimals, few numbers would have no mark.
    many_bare = len(marked) < 0.9 * len(labels)
    if marked and many_bare != has_commas:
        return [Notation.POINT, Notation.COMMA]
    return [Notation.POINT]


def spell(value: float, notation: Notation) -> str:
    """One spelling for each value."""
    if notation.is_date:
        return str(pd.Timestamp(round(value * 1000), unit="ms")).removesuffix(" 00:00:00")
    return repr(float(value) + 0.0).removesuffix(".0")
