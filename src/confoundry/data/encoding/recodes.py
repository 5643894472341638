"""Columns that are a function of one other column, such as an age group or a logarithm."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import permutations

import numpy as np
from numpy.typing import NDArray

from confoundry.data.encoding.columns import Column, Treatment
from confoundry.data.encoding.names import mentions_code, stem, words
from confoundry.data.encoding.source import Source
from confoundry.data.table import MISSING

# A network's nodes can be functions of each other too, but they have few states or other names.
MIN_LEVELS = 25
MIN_NATS = 25  # by which the fit must beat chance, which has many pairs of columns to try
# In standard deviations. Groups further apart cause the values, and are not cut from them.
MAX_GAP = 0.25
_SCREENS = (16, 64, 512, 8192)  # rows


def find_recodes(columns: Mapping[str, Column], source: Source) -> dict[str, Column]:
    """Of two columns that fix each other, the one with the plainer name and numbers stays."""
    kept = [columns[name] for name in sorted(columns) if columns[name].record.kept]
    kept.sort(key=lambda column: (source.is_open(column.name), *_plainness(column)))
    found: dict[str, Column] = {}
    place = {column.name: index for index, column in enumerate(kept)}
    pairs = {*_named_pairs(kept), *_monotone_pairs(kept, source)}
    for origin, recode in sorted(pairs, key=lambda pair: [place[c.name] for c in pair]):
        if origin.name in found or recode.name in found or not source.is_open(recode.name):
            continue
        if _is_recode(origin, recode):
            note = f"left out: a recode of {origin.name!r}"
            found[recode.name] = Column.left_out(recode.name, Treatment.DERIVED, note)
    return found


def _plainness(column: Column) -> tuple[bool, bool, int]:
    fractions = column.numbers is not None and bool((column.numbers[:100] % 1 > 0).any())
    return stem(column.name) != words(column.name), fractions, len(column.name)


def _related(one: Column, other: Column) -> bool:
    return stem(one.name) == stem(other.name) != "" and words(one.name) != words(other.name)


def _named_pairs(columns: list[Column]) -> Iterator[tuple[Column, Column]]:
    by_stem = defaultdict(list)
    for column in columns:
        by_stem[stem(column.name)].append(column)
    for group in by_stem.values():
        yield from (pair for pair in permutations(group[:20], 2) if _related(*pair))


def _is_measured(column: Column) -> bool:
    """Not a code, whose ranges stand for real groups as a postcode's do for states."""
    many = column.numbers is not None or len(column.record.labels) >= MIN_LEVELS
    return many and column.record.notation is not None and not mentions_code(column.name)


def _monotone_pairs(columns: list[Column], source: Source) -> Iterator[tuple[Column, Column]]:
    """The pairs that may be recodes, by their look in ever more rows."""
    # Any trend follows a date.
    columns = [column for column in columns if not column.record.is_date]
    origins = [index for index, column in enumerate(columns) if _is_measured(column)]
    if not origins:
        return
    rows = source.shuffled_rows[: _SCREENS[-1]]
    values = np.stack([_values(column, rows) for column in columns], axis=1)
    # The labels of ranges may sort in any order, but change only once a range.
    most = np.array([0 if _is_measured(c) else len(c.record.labels) - 1 for c in columns])
    for origin in origins:
        others = np.delete(np.arange(len(columns)), origin)
        filled = np.flatnonzero(~np.isnan(values[:, origin]))
        for size in _SCREENS:
            order = filled[:size][np.argsort(values[filled[:size], origin])]
            steps = np.diff(values[np.ix_(order, others)], axis=0)
            ups, downs = (steps > 0).sum(axis=0), (steps < 0).sum(axis=0)
            others = others[(np.minimum(ups, downs) == 0) | (ups + downs <= most[others])]
        yield from ((columns[origin], columns[other]) for other in others)


def _values(column: Column, rows: NDArray[np.intp] | slice = slice(None)) -> NDArray[np.float64]:
    if column.numbers is not None:
        return column.numbers[rows]
    return np.where(column.codes[rows] == MISSING, np.nan, column.codes[rows])


def _is_recode(origin: Column, recode: Column) -> bool:
    x, y = origin.quantities(), _values(recode)
    x = _values(origin) if x is None else x
    known = ~np.isnan(x) & ~np.isnan(y)
    # A column that is filled where the other is blank holds more than a recode would.
    if 2 * known.sum() <= np.count_nonzero(~np.isnan(y)):
        return False
    order = np.argsort(x[known])
    x, y = x[known][order], y[known][order]
    gaps, steps = np.diff(x), np.diff(y)
    counts = np.unique(y, return_counts=True)[1]
    nats = -counts @ np.log(counts / len(y))
    if steps[gaps == 0].any() or nats < MIN_NATS:
        return False
    related = _related(origin, recode)
    if related and nats * np.mean(gaps == 0) >= MIN_NATS:
        return True
    if recode.numbers is not None:
        return bool((steps >= 0).all() or (steps <= 0).all())
    if np.count_nonzero(steps) >= len(counts) or 2 * len(counts) > len(y):
        return False
    return related or np.median(gaps[steps != 0]) <= max(
        MAX_GAP * x.std(), np.median(gaps[gaps > 0])
    )
