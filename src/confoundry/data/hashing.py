"""Hashes of rows, which find the rows that are alike without comparing them in pairs."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

type Hashes = NDArray[np.uint64]

_ODD = 0x9E3779B97F4A7C15


def scramble(words: NDArray[np.integer]) -> Hashes:
    """SplitMix64's mix: words that differ in any bit come out unrelated."""
    mixed = words.astype(np.uint64) + np.uint64(_ODD)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed ^= mixed >> np.uint64(shift)
        mixed *= np.uint64(factor)
    return mixed ^ (mixed >> np.uint64(31))


def factors(count: int) -> Hashes:
    return scramble(np.arange(count)) | np.uint64(1)


def hash_rows(columns: Sequence[NDArray[np.integer]]) -> Hashes:
    """Equal for rows that agree in every column."""
    hashes = np.zeros(len(columns[0]), np.uint64)
    for column, factor in zip(columns, factors(len(columns)), strict=True):
        hashes += column.astype(np.uint64) * factor
    return hashes


def hashes_without_each(columns: Sequence[NDArray[np.integer]]) -> Iterator[Hashes]:
    """For each column in turn, hashes that are equal for rows that agree in all the others."""
    hashes = hash_rows(columns)
    for column, factor in zip(columns, factors(len(columns)), strict=True):
        yield hashes - column.astype(np.uint64) * factor


def group_sizes(keys: NDArray[np.number]) -> NDArray[np.intp]:
    """For each row, the number of rows with its key."""
    _, group, sizes = np.unique(keys, return_inverse=True, return_counts=True)
    return sizes[group]


def places_in_groups(groups: NDArray[np.integer], by: Hashes | None = None) -> NDArray[np.intp]:
    """Number each group's rows from 0, in the order of `by` or else in their own."""
    order = np.argsort(groups, kind="stable") if by is None else np.lexsort((by, groups))
    ordered = groups[order]
    places = np.empty(len(groups), np.intp)
    places[order] = np.arange(len(groups)) - np.searchsorted(ordered, ordered)
    return places
