"""Rows that a score may treat as independent draws."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from confoundry.data.copies import without_copies
from confoundry.data.hashing import Hashes, group_sizes, places_in_groups, scramble
from confoundry.data.table import MISSING, Table

# The factor by which chance associations may be inflated. A score's penalty is several times
# their usual size, so it bears this much, and the last step down to 1 would cost many rows.
MAX_DESIGN_EFFECT = 1.2


def independent_rows(table: Table, seed: int = 0) -> tuple[Table, tuple[str, ...]]:
    """The table without copies, and thinned to what its subjects and weights are worth.

    The rows chosen do not depend on the order of rows, columns or states. A table that needs no
    change is returned itself; in any other each row is its own subject, so a second call is idle.

    Examples
    --------
    >>> codes = np.random.default_rng(0).integers(3, size=(20, 500), dtype=np.int16)
    >>> table = Table(tuple("abcdefghijklmnopqrst"), (("0", "1", "2"),) * 20, np.tile(codes, 2))
    >>> independent_rows(table)[0].n_rows
    500
    """
    if table.weights is None and table.subjects is not None and _rise(table.subjects):
        return table, ()
    thinned, notes = without_copies(table)
    for step in (_few_per_subject, _drawn_by_weight):
        thinned, said = step(thinned, seed)
        notes += said
    if thinned is table:
        return table, notes
    return replace(thinned, subjects=np.arange(thinned.n_rows), weights=None), notes


def _rise(subjects: NDArray[np.int64]) -> bool:
    return bool((subjects[1:] > subjects[:-1]).all())


def _few_per_subject(table: Table, seed: int) -> tuple[Table, tuple[str, ...]]:
    """With k rows a subject, a chance association of two variables grows by 1 + (k - 1) r1 r2,
    where r1 and r2 are their correlations within subjects. The worst pair sets k.
    """
    if table.subjects is None:
        return table, ()
    _, subjects, sizes = np.unique(table.subjects, return_inverse=True, return_counts=True)
    if sizes.max() == 1:
        return table, ()
    likeness = sorted(_likeness(table, v, subjects) for v in range(table.n_variables))
    most = _most_rows(sizes, float(np.prod(likeness[-2:])))
    start = f"The {table.n_rows:,} rows come from {len(sizes):,} subjects"
    if most == sizes.max():
        return table, (f"{start}, whose rows are so little alike that all were used.",)
    rows = np.flatnonzero(places_in_groups(subjects, _lots(table, seed)) < most)
    note = (
        f"{start}, whose rows are alike. At most {most:,} of each subject's rows were drawn, "
        f"{len(rows):,} in all, which may count as independent."
    )
    return table.take(rows), (note,)


def _most_rows(sizes: NDArray[np.intp], likeness: float) -> int:
    low, high = 1, int(sizes.max())
    while low < high:
        middle = (low + high + 1) // 2
        kept = np.minimum(sizes, middle)
        calibrated = 1 + (kept @ kept / kept.sum() - 1) * likeness <= MAX_DESIGN_EFFECT
        low, high = (middle, high) if calibrated else (low, middle - 1)
    return low


def _likeness(table: Table, variable: int, subjects: NDArray[np.intp]) -> float:
    """A variable's correlation between two rows of one subject."""
    filled = table.codes[variable] != MISSING
    codes, subjects = table.codes[variable][filled], subjects[filled]
    likeness = _agreement_within(codes, subjects)
    if variable in table.numbers:
        numbers = table.numbers[variable][filled]
    elif variable in table.scales:
        numbers = table.scales[variable][codes]
    else:
        return likeness
    return max(likeness, _correlation_within(_ranks(numbers), subjects))


def _agreement_within(codes: NDArray[np.integer], groups: NDArray[np.integer]) -> float:
    """How far two rows of a group agree beyond any two rows: 0 for no more, 1 for always."""
    n_pairs = float((group_sizes(groups) - 1).sum())
    if not n_pairs or (chance := float(np.sum((np.bincount(codes) / len(codes)) ** 2))) == 1:
        return 0.0
    n_agreeing = (group_sizes(groups * (int(codes.max()) + 1) + codes) - 1).sum()
    return max(0.0, float(n_agreeing / n_pairs - chance) / (1 - chance))


def _correlation_within(values: NDArray[np.float64], groups: NDArray[np.intp]) -> float:
    sizes = np.bincount(groups)
    if not (n_pairs := sizes @ (sizes - 1)) or not values.std():
        return 0.0
    standard = (values - values.mean()) / values.std()
    return min(1.0, float((np.sum(np.bincount(groups, standard) ** 2) - len(values)) / n_pairs))


def _ranks(values: NDArray[np.float64]) -> NDArray[np.float64]:
    _, level, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(counts) - counts / 2)[level]


def _drawn_by_weight(table: Table, seed: int) -> tuple[Table, tuple[str, ...]]:
    """The largest draw in proportion to the weights in which few enough rows occur twice."""
    if table.weights is None:
        return table, ()
    shares = table.weights / table.weights.max()
    low, high = 1.0, max(1.0, table.n_rows / shares.sum())
    for _ in range(30):
        middle = (low + high) / 2
        low, high = (
            (middle, high) if _dispersion(shares * middle) <= MAX_DESIGN_EFFECT else (low, middle)
        )
    expected = (shares * low).round(6)
    luck = _lots(table, seed) / 2.0**64
    times = np.floor(expected + luck).astype(np.intp)
    note = (
        f"The rows have survey weights. {times.sum():,} were drawn from the {table.n_rows:,} in "
        "proportion to them, which is what the weighted sample is worth."
    )
    return table.take(np.repeat(np.arange(table.n_rows), times)), (note,)


def _dispersion(expected: NDArray[np.float64]) -> float:
    """The design effect if each row occurs so often, rounded up or down at random."""
    fraction = expected % 1
    return float(np.sum(expected**2 + fraction * (1 - fraction)) / expected.sum())


def _lots(table: Table, seed: int) -> Hashes:
    """A random number for each row, made from its content so that no order has a say in it.

    A value is known by how often it occurs, and then by the rows that it occurs in.
    """
    lots = np.zeros(table.n_rows, np.uint64)
    coded = [table.codes[v] + 1 for v in range(table.n_variables) if v not in table.numbers]
    for values in (*table.numbers.values(), *([] if table.weights is None else [table.weights])):
        lots += scramble(np.unique(values, return_inverse=True)[1])
    if table.subjects is not None:
        coded.append(np.unique(table.subjects, return_inverse=True)[1])
    for _ in range(3):
        colours = scramble(lots + np.uint64(seed))
        lots = colours.copy()
        for codes in coded:
            sums = np.zeros(int(codes.max()) + 1, np.uint64)
            np.add.at(sums, codes, colours)
            lots += scramble(sums)[codes]
    # Rows that are alike need lots of their own.
    return scramble(scramble(lots) + places_in_groups(lots).astype(np.uint64))
