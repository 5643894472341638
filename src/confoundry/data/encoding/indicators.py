"""Indicator columns that exclude one another, and so are the states of one variable."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import takewhile

import numpy as np
from numpy.typing import NDArray

from confoundry.data.declarations import Kind
from confoundry.data.encoding.columns import Column, ColumnRecord, Treatment, kept_note, some
from confoundry.data.encoding.source import Source
from confoundry.data.encoding.values import Values
from confoundry.data.table import MAX_STATES, MISSING
from confoundry.data.text import tidy
from confoundry.errors import InputError

type Flags = Mapping[str, NDArray[np.int16]]  # by column: 1 for on, 0 for off, or MISSING

MIN_OVERLAP = 10  # the rows in which independent columns would have been on together
MIN_NAMELESS = 4  # columns, if neither their names nor a full set of levels binds them
OTHER = "(other)"

_OFF, _ON = ("0", "false", "no", "n", "f"), ("1", "true", "yes", "y", "t")
_SEPARATORS = "_-.:=/[( "
# Where a level's name starts: after a separator, at a capital or a digit, or (in R) anywhere.
_BOUNDARY = re.compile(r"[_\-.:=/\[( ]+|(?<=[a-z])(?=[A-Z])|(?<=[^\W\d_]{3})(?=\d)|^[a-z]{4}")
_NO_STEM = ("", "is", "has", "in", "d", "dummy")


def find_indicators(columns: Mapping[str, Column], source: Source) -> dict[str, Column]:
    """The indicator columns, left out, and a variable for each set of them."""
    flags = {
        name: flag
        for name in sorted(filter(source.is_open, columns))
        if (flag := _flag(columns[name])) is not None
    }
    changed: dict[str, Column] = {}
    for group in _groups(flags):
        changed |= _merged(group, flags, {**columns, **changed}, source)
    return changed


def merge(flags: Sequence[NDArray[np.int16]], n_states: int) -> NDArray[np.int16]:
    """The state of each row. All off is the last state, if the states outnumber the flags."""
    stacked = np.stack(flags)
    n_on = (stacked == 1).sum(axis=0)
    none = np.where((stacked == 0).all(axis=0) & (n_states > len(flags)), len(flags), MISSING)
    return np.where(n_on == 1, stacked.argmax(axis=0), none).astype(np.int16)


def read_flag(values: Values) -> NDArray[np.int16]:
    values = values.as_labels()
    return values.spread(_states([re.sub(r"\.0+$", "", label) for label in values.labels]))


def _states(labels: Sequence[str]) -> NDArray[np.int16]:
    words = [label.casefold() for label in labels]
    return np.array([1 if w in _ON else 0 if w in _OFF else MISSING for w in words], np.int16)


def _flag(column: Column) -> NDArray[np.int16] | None:
    # Each of these words for off sorts before its word for on.
    return column.codes if _states(column.record.labels).tolist() == [0, 1] else None


def _groups(flags: Flags) -> Iterator[list[str]]:
    """First those that share the start of their names, the broadest first. Then any others."""
    on = {name: np.packbits(flag == 1) for name, flag in flags.items()}
    by_stem = defaultdict(list)
    for name in flags:
        for boundary in _BOUNDARY.finditer(name):
            by_stem[name[: boundary.end()]].append(name)
    for stem in sorted(by_stem, key=len):
        group = [name for name in by_stem[stem] if name in on]
        if _exclusive([on[name] for name in group]) and _is_variable(group, flags, _stem(group)):
            yield group
            on = {name: bits for name, bits in on.items() if name not in group}
    yield from _cliques(on, flags)


def _exclusive(bits: list[NDArray[np.uint8]]) -> bool:
    if not 2 <= len(bits) < MAX_STATES:
        return False
    return bool(np.bitwise_count(np.bitwise_or.reduce(bits)).sum() == np.bitwise_count(bits).sum())


def _cliques(on: Mapping[str, NDArray[np.uint8]], flags: Flags) -> Iterator[list[str]]:
    """Greedily from the commonest: each next column is off wherever one of the others is on."""
    names = sorted(on, key=lambda name: -int(np.bitwise_count(on[name]).sum()))
    bits, free = np.array([on[name] for name in names]), np.ones(len(names), bool)
    for first in range(len(names)):
        if not free[first]:
            continue
        members, free[first] = [first], False
        others = np.flatnonzero(free)
        while True:
            # The first rows rule out most columns at little cost.
            for part in (slice(64), slice(None)):
                others = others[~(bits[others, part] & bits[members[-1], part]).any(axis=1)]
            if not len(others):
                break
            members.append(int(others[0]))
        group = sorted(names[member] for member in members)
        if 2 <= len(group) < MAX_STATES and _is_variable(group, flags):
            free[members] = False
            yield group


def _is_variable(group: list[str], flags: Flags, stem: str = "") -> bool:
    """Rare events exclude each other by chance, and a few nodes of a network may do so by rule."""
    codes = merge([flags[name] for name in group], len(group) + 1)
    *on, n_off = np.bincount(codes + 1, minlength=len(group) + 2)[1:].tolist()
    overlaps = np.array(on) * (sum(on) - np.array(on)) / max(1, sum(on) + n_off)
    numbered = stem[-1:].isalpha() and group[0][len(stem) :].isdigit()
    named = bool(stem) and stem not in group and (len(group) > 2 or not numbered)
    if not n_off:
        return (named or len(group) > 2) and overlaps.sum() >= MIN_OVERLAP / 2
    if named:
        return overlaps.sum() >= 2 * MIN_OVERLAP
    # The level that was dropped is one like the others, and no background of rare events.
    return len(group) >= MIN_NAMELESS and overlaps.min() >= MIN_OVERLAP and n_off <= 2 * max(on)


def _stem(group: list[str]) -> str:
    """What the names start with, up to a separator if there is one."""
    shared = takewhile(lambda letters: len(set(letters)) == 1, zip(*group, strict=False))
    start = "".join(letters[0] for letters in shared)
    ends = [
        m.end()
        for m in _BOUNDARY.finditer(group[0])
        if m.end() <= len(start) and not m[0].isalpha()
    ]
    return start[: max(ends)] if ends else start if len(start) >= 3 else ""


def _merged(
    group: list[str], flags: Flags, columns: Mapping[str, Column], source: Source
) -> dict[str, Column]:
    stem = _stem(group)
    name = stem.strip(_SEPARATORS)
    labels = [member[len(stem) :].strip(_SEPARATORS + ")]") or member for member in group]
    labels = labels if len(set(labels)) == len(group) else list(group)
    codes = merge([flags[member] for member in group], len(group) + 1)
    if name in columns and _fixes(columns[name], codes):
        note = f"left out: it marks a state of {name!r}"
        return {member: Column.left_out(member, Treatment.DERIVED, note) for member in group}
    if name.casefold() in _NO_STEM:
        name = "/".join(labels[:3]) + "/..." * (len(labels) > 3)
    while tidy(name) in map(tidy, columns):
        name += "*"
    labels += [OTHER] * bool((codes == len(group)).any())
    part = f"left out: it is a state of the variable {name!r}"
    parts = {member: Column.left_out(member, Treatment.INDICATOR, part) for member in group}
    kind = source.declared.kinds.get(tidy(name), Kind.CATEGORY)
    if kind is Kind.IGNORE:
        return parts | {name: Column.left_out(name, Treatment.IGNORED, "left out, as asked")}
    if kind not in (Kind.CATEGORY, Kind.CONDITION):
        raise InputError(
            f"{name!r} is made of indicator columns, so its kind is category, condition or ignore."
        )
    note = f"{kept_note(len(labels))}; made of the indicator columns {some(group)}"
    record = ColumnRecord(name, Treatment.CATEGORIES, note, kind, tuple(labels))
    return parts | {name: Column(replace(record, sources=tuple(group)), codes)}


def _fixes(column: Column, codes: NDArray[np.int16]) -> bool:
    if column.record.treatment is not Treatment.CATEGORIES:
        return False
    known = (column.codes != MISSING) & (codes != MISSING)
    pairs = np.unique(column.codes[known].astype(np.intp) * MAX_STATES + codes[known])
    return len(pairs) == len(np.unique(pairs // MAX_STATES))
