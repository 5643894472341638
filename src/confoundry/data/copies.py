"""Telling copies of a row from rows that are alike by chance.

Three things show copies. None rests on a fitted network, so deterministic and duplicate columns,
which make a simple model underrate chance, mislead none of them:

- All distinct rows occur a multiple of k times. By chance, at most half of them would.
- Too many rows occur exactly k times. If f(k) distinct rows do, k! f(k) is log-convex for any
  distribution, being a sequence of moments of the rows' expected counts.
- Rare rows repeat as often as common ones, while hardly any nearly repeats.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from confoundry.data.hashing import (
    Hashes,
    group_sizes,
    hash_rows,
    hashes_without_each,
    places_in_groups,
    scramble,
)
from confoundry.data.table import Table

type Counts = NDArray[np.intp]

MIN_DISTINCT = 15  # so many counts share a divisor by chance once in 30,000 tables
MIN_RARE_REPEATS = 3
MODEL_MARGIN = 100  # columns that depend on each other repeat more often than independent ones
MAX_UNEVENNESS = 3
_FEW, _MAX_TIES = 0.25, 4
_SLACK = 1.5  # three standard errors of a count's square root


def without_copies(table: Table) -> tuple[Table, tuple[str, ...]]:
    """The table less the repeats that chance does not explain, and a note if there were any.

    Rows that differ in their subject, weight or intervention are different rows.
    """
    hashes = _hashes(table)
    order = np.argsort(hashes)
    ordered = hashes[order]
    starts = np.flatnonzero(np.append(True, ordered[1:] != ordered[:-1]))
    if not MIN_DISTINCT <= len(starts) < table.n_rows:
        return table, ()
    counts = np.diff(starts, append=table.n_rows)
    originals = _originals(counts // np.gcd.reduce(counts), table, order[starts])
    n_copies = table.n_rows - int(originals.sum())
    if not n_copies:
        return table, ()
    allowed = np.empty(table.n_rows, np.intp)
    allowed[order] = np.repeat(originals, counts)
    note = (
        f"{n_copies:,} of {table.n_rows:,} rows repeat others beyond what chance would give, and "
        "were taken for copies. If each is an observation of its own, number the rows in a column "
        "and give it the kind subject."
    )
    return table.take(np.flatnonzero(places_in_groups(hashes) < allowed)), (note,)


def _hashes(table: Table) -> Hashes:
    bits = (
        scramble(np.where(np.isnan(values), np.nan, values + 0.0).astype(float).view(np.uint64))
        for values in _measurements(table)
    )
    hashes = hash_rows([*_packed(table), *_design(table)])
    for word in bits:
        hashes = hashes * np.uint64(3) + word
    return hashes


def _packed(table: Table) -> Iterator[NDArray[np.int16]]:
    """Several variables to a word of 16 bits, on which arithmetic is quickest."""
    word, capacity = np.zeros(table.n_rows, np.int16), 1
    for codes, labels in zip(table.codes, table.labels, strict=True):
        if capacity * (len(labels) + 1) > 2**16:
            yield word
            word, capacity = np.zeros(table.n_rows, np.int16), 1
        word *= len(labels) + 1
        word += codes
        capacity *= len(labels) + 1
    yield word


def _measurements(table: Table) -> list[NDArray[np.float64]]:
    return [*table.numbers.values(), *([] if table.weights is None else [table.weights])]


def _design(table: Table) -> list[NDArray[np.integer]]:
    marks = [marked.astype(np.int8) for marked in table.intervened.values()]
    return [*marks, *([] if table.subjects is None else [table.subjects])]


def _originals(counts: Counts, table: Table, rows: Counts) -> Counts:
    """How many of each distinct row's occurrences are observations. `rows` has one of each."""
    if counts.max() == 1 or _plainly_chance(counts, table, rows):
        return counts
    columns = _distinct_columns(table, rows)
    tallies = [np.bincount(column) for column in columns]
    log_chances = np.zeros(len(rows))
    for column, tally in zip(columns, tallies, strict=True):
        log_chances += np.log(np.maximum(tally - 0.5, 0.5) / len(rows)).take(column)
    log_chances = log_chances.round(6)  # sums in another order of columns must tie alike
    rare = log_chances <= np.partition(log_chances, len(rows) // 2)[len(rows) // 2]
    peak = max(_peak(counts), _peak(counts[rare]))
    peaked = peak > 0 and _beat_independence(counts, tallies)
    even = _rare_rows_repeat(counts, rare, log_chances)
    if not (peaked or even):
        return counts
    alone = ~_near_misses(columns)
    isolated = even and 2 * np.sum(rare & ~alone) <= np.sum(rare & (counts > 1))
    if not (peaked or isolated):
        return counts
    # A row with neighbours may repeat by chance as well, so its count shrinks in proportion.
    # The rate of copying shows best among the rare rows, short of the counts that chance raised.
    most = counts[rare].max() if isolated else peak
    copied = counts[rare & (counts <= max(most, counts[rare].min()))].mean()
    shrunk = np.maximum(1, (counts / copied + 0.25).astype(np.intp))
    return np.where((counts == peak) | (alone & (isolated | (counts <= most))), 1, shrunk)


def _plainly_chance(counts: Counts, table: Table, rows: Counts) -> bool:
    """A short cut for ordinary tables: few rows repeat, and the commonest have near misses."""
    if _measurements(table) or _design(table) or _peak(counts):
        return False
    commonest = rows[counts == counts.max()]
    if len(commonest) > _MAX_TIES or (counts > 1).mean() > _FEW:
        return False
    unlike = (table.codes != table.codes[:, [row]] for row in commonest)
    return all((cells.sum(axis=0, dtype=np.int16) == 1).any() for cells in unlike)


def _distinct_columns(table: Table, rows: Counts) -> list[Counts]:
    """Every column in these rows, as whole numbers from 0."""
    codes = table.codes.take(rows, axis=1) + 1
    others = (*_measurements(table), *_design(table))
    return [
        *(codes[v].astype(np.intp) for v in range(table.n_variables) if v not in table.numbers),
        *(np.unique(values[rows], return_inverse=True)[1] for values in others),
    ]


def _peak(counts: Counts) -> int:
    """The count that too many rows have, or 0. Those of twice as much are its echoes."""
    roots = np.sqrt(np.bincount(counts, minlength=counts.max() + 2))
    k = np.arange(2, len(roots) - 1)
    most = (roots[k - 1] + _SLACK) * (roots[k + 1] + _SLACK) * np.sqrt((k + 1) / k)
    peaks = k[np.maximum(roots[k] - _SLACK, 0) ** 2 > most]
    return int(peaks[peaks < 2 * peaks[0]].max()) if len(peaks) else 0


def _beat_independence(counts: Counts, tallies: list[Counts]) -> bool:
    """An experiment's replicates peak too, but are no more alike than independent draws."""
    n_distinct, n_rows = len(counts), float(counts.sum())
    agreements = [tally @ (tally - 1) / (n_distinct * (n_distinct - 1)) for tally in tallies]
    return bool(counts @ (counts - 1) > 2 * n_rows**2 * np.prod(agreements))


def _rare_rows_repeat(
    counts: Counts, rare: NDArray[np.bool_], log_chances: NDArray[np.float64]
) -> bool:
    n_repeated = np.count_nonzero(counts[rare] > 1)
    return bool(
        n_repeated >= max(MIN_RARE_REPEATS, np.count_nonzero(counts > 1) / (1 + MAX_UNEVENNESS))
        and counts.mean() <= MAX_UNEVENNESS * counts[rare].mean()
        and n_repeated >= MODEL_MARGIN * counts.sum() / 2 * np.exp(log_chances[rare]).sum()
    )


def _near_misses(columns: list[Counts]) -> NDArray[np.bool_]:
    """Whether another row differs from each in one column only. Duplicate columns count as one."""
    unlike = {}
    for column in columns:
        _, first, state = np.unique(column, return_index=True, return_inverse=True)
        unlike[hash(first[state].tobytes())] = column
    near = np.zeros(len(columns[0]), bool)
    for hashes in hashes_without_each(list(unlike.values())):
        near |= group_sizes(hashes) > 1
    return near
