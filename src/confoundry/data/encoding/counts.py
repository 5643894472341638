"""A column that counts its rows, as in a table with one row for each combination."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from confoundry.data.declarations import Kind
from confoundry.data.encoding.columns import Column, Treatment
from confoundry.data.encoding.design import amounts, design_column
from confoundry.data.encoding.names import names_count
from confoundry.data.encoding.options import column_option
from confoundry.data.encoding.source import Source
from confoundry.data.hashing import group_sizes, hash_rows, hashes_without_each
from confoundry.errors import InputError

# Of the pairs of equal rows that chance would give, were the rows single observations.
MIN_PAIRS_IF_NAMED, MIN_PAIRS = 1, 8
MIN_LARGEST = 10  # an unnamed column of smaller numbers is taken for a rating


def find_count(columns: Mapping[str, Column], source: Source) -> dict[str, Column]:
    """Its sign is that no combination of the other columns repeats, though chance would have it.

    An experiment with one run for each combination looks the same, so the name must tell.
    """
    if Kind.COUNT in source.declared.kinds.values():
        return {}
    for name in _candidates(columns, source):
        try:
            counts = amounts(name, source.cells[name], Kind.COUNT)
        except InputError:
            continue
        rest = [column for column in columns.values() if column.record.kept and column.name != name]
        shares = [
            column for column in rest if _is_share(column, counts) and source.is_open(column.name)
        ]
        n_pairs = _absent_pairs([column for column in rest if column not in shares])
        if names_count(name) and n_pairs >= MIN_PAIRS_IF_NAMED and np.ptp(counts):
            note = f"left out: the share that {name!r} counts"
            return {c.name: Column.left_out(c.name, Treatment.DERIVED, note) for c in shares} | {
                name: design_column(name, Kind.COUNT, f"{counts.sum():,.0f} rows in all")
            }
        if n_pairs >= MIN_PAIRS and counts.max() >= MIN_LARGEST and columns[name].record.kept:
            raise InputError(
                f"Each combination of the other columns occurs once, so column {name!r} may count "
                f"the rows or be a measurement. Say which with {column_option(name, 'count')} or "
                f"{column_option(name, 'number')}."
            )
    return {}


def _candidates(columns: Mapping[str, Column], source: Source) -> list[str]:
    """Those with a telling name, or else the one that holds the largest numbers."""
    names = sorted(filter(source.is_open, columns))
    if named := list(filter(names_count, names)):
        return named
    numeric = [name for name in names if columns[name].numbers is not None]
    scales = {name: s for name in names if (s := columns[name].record.scale) is not None}
    if numeric or not scales:
        return numeric if len(numeric) == 1 else []
    widest = max(scales, key=lambda name: scales[name].max())
    return [widest] if scales[widest].max() >= MIN_LARGEST else []


def _is_share(column: Column, counts: NDArray[np.float64]) -> bool:
    numbers = column.quantities()
    if numbers is None or not np.ptp(counts) or not (numbers % 1).any():
        return False
    if not ((numbers >= 0) & (numbers <= 100)).all():
        return False
    return bool(np.corrcoef(numbers, counts)[0, 1] > 0.999)


def _absent_pairs(columns: list[Column]) -> float:
    """If no two rows are equal, at least how many pairs would be among single observations.

    Of the pairs that agree in all other columns, at least one in k agrees in one of k states too.
    """
    if len(columns) < 2 or any(column.numbers is not None for column in columns):
        return 0
    codes = [column.codes for column in columns]
    if group_sizes(hash_rows(codes)).max() > 1:
        return 0
    return max(
        (group_sizes(hashes) - 1).sum() / 2 / len(column.record.labels)
        for column, hashes in zip(columns, hashes_without_each(codes), strict=True)
    )
