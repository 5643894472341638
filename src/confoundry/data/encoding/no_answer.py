"""Codes for "no answer", such as -99 or 999, which a column holds among its real values."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np
from numpy.typing import NDArray

from confoundry.data.encoding.columns import Column, some
from confoundry.data.encoding.options import missing_option
from confoundry.data.encoding.source import Source
from confoundry.data.nonresponse import LONG_CODE, NO_ANSWER_WORDS
from confoundry.data.quantities import Notation, is_number, read_quantities, spell
from confoundry.data.text import plain
from confoundry.errors import InputError

MIN_SPIKE = 5  # rows

_SHORT_CODE = re.compile(r"-[1-9]|[7-9]")


class _Case(Enum):
    """How much it takes to believe a code."""

    PLAIN = auto()  # the column shows it by itself
    LIKELY = auto()  # a second column like it
    POSSIBLE = auto()  # another column in which it is believed


@dataclass(frozen=True)
class _Suspect:
    column: str
    code: str
    case: _Case


def find_codes(columns: Mapping[str, Column], source: Source) -> dict[str, Column]:
    """The columns that hold such codes, coded again with blanks in their place."""
    examined = [
        column
        for column in columns.values()
        if column.record.kept
        and not source.declared.settles_codes(column.name)
        and not column.record.is_date
    ]
    suspects = [suspect for column in examined for suspect in _suspects(column)]
    believed = _believed(suspects, examined)
    found: dict[str, list[str]] = {column.name: [] for column in examined}
    for suspect in suspects:
        if suspect.code in believed:
            found[suspect.column].append(suspect.code)
    for column in examined:
        found[column.name] += _spikes(column, believed - {*found[column.name]})
    if "-1" not in believed:
        _check_minus_one(examined)
    return {name: source.code(name, tuple(codes)) for name, codes in found.items() if codes}


def _believed(suspects: list[_Suspect], columns: list[Column]) -> set[str]:
    likely = Counter(suspect.code for suspect in suspects if suspect.case is _Case.LIKELY)
    # A 9 after a gap proves little in a table whose other scales hold it as a real value.
    apart = {(suspect.column, suspect.code) for suspect in suspects}
    real = Counter(
        label
        for column in columns
        for label in likely.keys() & column.record.labels
        if (column.name, label) not in apart
    )
    shared = {code for code, count in likely.items() if count >= 2 + real[code] // 2}
    return shared | {suspect.code for suspect in suspects if suspect.case is _Case.PLAIN}


def _suspects(column: Column) -> Iterator[_Suspect]:
    if column.numbers is not None:
        ends = np.nanmin(column.numbers), np.nanmax(column.numbers)
        if not any(_is_code(end) for end in ends):
            return
        levels, counts = np.unique(column.numbers[~np.isnan(column.numbers)], return_counts=True)
    else:
        labels = column.record.labels
        yield from _among_labels(column.name, labels)
        numbers = read_quantities(labels, Notation.POINT)
        if not any(map(_is_code, numbers)):
            return
        order = np.argsort(numbers)[: np.count_nonzero(~np.isnan(numbers))]
        levels, counts = numbers[order], np.bincount(column.codes + 1)[1:][order]
    low = list(_at_end(-levels[::-1], counts[::-1], -1))
    high = list(_at_end(levels[len(low) :], counts[len(low) :], 1))
    yield from (_Suspect(column.name, code, case) for code, case in low + high)


def _among_labels(name: str, labels: tuple[str, ...]) -> Iterator[_Suspect]:
    # With its minus last, as some exports write it, -99 is read as a word.
    words = [
        label
        for label in labels
        if NO_ANSWER_WORDS.fullmatch(plain(label)) or re.fullmatch("99+-", label)
    ]
    codes = [
        label for label in labels if LONG_CODE.fullmatch(label) or re.fullmatch("-[1-9]", label)
    ]
    rest = [is_number(label) for label in labels if label not in words and label not in codes]
    if len(rest) >= 2:
        yield from (_Suspect(name, w, _Case.PLAIN if all(rest) else _Case.LIKELY) for w in words)
        yield from (_Suspect(name, code, _Case.PLAIN) for code in codes if not any(rest))


def _is_code(value: float) -> bool:
    text = spell(value, Notation.POINT)
    return bool(LONG_CODE.fullmatch(text) or _SHORT_CODE.fullmatch(text))


def _at_end(
    levels: NDArray[np.float64], counts: NDArray[np.intp], sign: int
) -> Iterator[tuple[str, _Case]]:
    """The codes at the top of the levels, after the widest gap. With `sign` -1 they are negated."""
    first = len(levels)
    while first > 1 and levels[first - 1] > 0 and _is_code(sign * levels[first - 1]):
        first -= 1
    if first == len(levels):
        return
    # -9, -8 and -1 beside 1 to 5 are all codes, but 7 is none beside 99.
    if not (sign < 0 and levels[first - 1] < 0):
        first += int(np.argmax(np.diff(levels[first - 1 :]) > _step(levels[:first], levels[-1])))
    case = _case(levels[:first], levels[first:], counts[first - 1 :], sign)
    if case is None:
        return
    # Beside -9 and -8, a -1 before 0, 1, 2 is one more code.
    if sign < 0 and levels[-1] < 10 and levels[first - 1] == 1 and levels[0] <= -2:
        first -= 1
    yield from ((spell(sign * level, Notation.POINT), case) for level in levels[first:])


def _step(rest: NDArray[np.float64], top: float) -> float:
    """A gap that sets a code apart: short codes stand close to their scale."""
    return 1 if top < 10 else min(top / 2, max(10, rest[-1] - rest[0]))


def _case(
    rest: NDArray[np.float64], codes: NDArray[np.float64], counts: NDArray[np.intp], sign: int
) -> _Case | None:
    """`counts` are those of the last real value and of the codes."""
    gap, span, n_rows = codes[0] - rest[-1], rest[-1] - rest[0], counts[1:].sum()
    only_negatives = sign < 0 and rest[-1] <= 0
    if gap <= 1 and not (only_negatives and (codes[0] == 1 or rest[-1] < 0)):
        return None
    if np.array_equal(codes, -rest[::-1]):  # a scale such as -2, -1, 1, 2
        return None
    if len(rest) < 2:
        return _Case.POSSIBLE if codes[0] > 10 else None
    if codes[0] > 10 and gap >= span * (2 if n_rows > 1 else 5):
        return _Case.PLAIN
    if only_negatives and n_rows >= MIN_SPIKE and gap >= 5:
        return _Case.PLAIN
    unbroken = len(rest) == span + 1 and abs(sign * rest).min() <= 1
    if codes[0] > 10 or len(rest) > 10:
        # A long tail has gaps of its own, and may be capped at 99.
        clear = gap > max(1, 3 * np.ptp(rest[-3:])) or (only_negatives and rest[-1] % 1 != 0)
        likely = clear and n_rows >= MIN_SPIKE * counts[0]
    else:
        likely = unbroken and gap > 1 and n_rows >= MIN_SPIKE and (only_negatives or gap > 2)
    return _Case.LIKELY if likely else _Case.POSSIBLE


def _spikes(column: Column, codes: set[str]) -> list[str]:
    """The table's codes that lie within a numeric column's range, and occur far too often."""
    if column.numbers is None:
        return []
    counts = {
        code: np.count_nonzero(column.numbers == float(code))
        for code in sorted(codes)
        if LONG_CODE.fullmatch(code)
    }
    if max(counts.values(), default=0) < MIN_SPIKE:
        return []
    sizes = np.unique(column.numbers[~np.isnan(column.numbers)], return_counts=True)[1]
    return [code for code, count in counts.items() if count >= MIN_SPIKE * np.quantile(sizes, 0.9)]


def _check_minus_one(columns: list[Column]) -> None:
    """Before 0, 1, 2 and so on, -1 may be the first step of a scale as well."""
    coded = [column for column in columns if column.record.labels[0].startswith("-")]
    lopsided = [column for column in coded if column.record.labels[:4] == ("-1", "0", "1", "2")]
    often = [c.name for c in lopsided if np.count_nonzero(c.codes == 0) >= 2 * MIN_SPIKE]
    if len(often) >= 3 and len(lopsided) == len(coded):
        raise InputError(
            f"Columns {some(sorted(map(repr, often)))} hold -1 beside 0, 1, 2. If it means "
            f'"no answer", give {missing_option(None, ["-1"])}; if it is a real value, '
            f"{missing_option(None, [])}."
        )
