"""One order of rows, columns and states for all the ways of writing down the same table.

A search breaks ties and draws random numbers by position. Run on the canonical table, it cannot
depend on the order in which the user's file happened to be.
"""

from dataclasses import dataclass

import numpy as np

from confoundry.data.table import Table
from confoundry.kernels.arrays import Codes, Ints
from confoundry.kernels.bits import scramble
from confoundry.kernels.jit import kernel

_REFINEMENTS = 2
_MAX_CHOICES = 4
_MAX_CHOICE_CELLS = 500_000_000
_CLUSTERING_BITS = 32


@dataclass(frozen=True, eq=False)
class Canonical:
    """Variable v here is `source[v]` in the table. Every state occurs; blanks are still -1.

    Row i here is `rows[i]` there, and state s of v is `states[v][s]`.
    """

    codes: Codes
    n_states: Ints
    source: Ints
    rows: Ints
    states: list[Ints]


def canonical_form(table: Table, row_keys: Ints | None = None) -> Canonical:
    """`row_keys` tell apart rows whose codes are alike."""
    keys = np.zeros(table.n_rows, np.int64) if row_keys is None else row_keys
    codes = np.require(table.codes, np.int16, ["C", "W"])
    # Each variable has a slot for blanks, then one a state.
    starts = np.append(0, np.cumsum(table.n_states + 1))
    owner = np.repeat(np.arange(table.n_variables), table.n_states + 1)
    counts = np.zeros(starts[-1], np.int64)
    _sum_by_state(codes, starts, np.ones(table.n_rows, np.int64), counts)
    counts[starts[:-1]] = -counts[starts[:-1]]
    colours, row_colours = _distinct_colours(codes, starts, owner, counts, keys, table.names)

    by_frequency = np.lexsort((colours, -counts, owner))
    recode = np.empty(len(counts), np.int16)
    recode[by_frequency] = np.arange(len(counts)) - starts[owner]
    recode[starts[:-1]] = -1
    n_states = np.maximum(np.add.reduceat(counts > 0, starts[:-1], dtype=np.int64), 1)

    # Only exact symmetries, such as a copied column, are left for the names to settle.
    concentration = np.add.reduceat(counts * counts, starts[:-1])
    column_colours = np.add.reduceat(colours, starts[:-1])
    source = np.lexsort((np.array(table.names), column_colours, concentration))

    # Rows that look alike go together, so that a word of 64 rows meets few cells of a table.
    keys = np.zeros(table.n_rows, np.int64)
    for variable in source[np.cumsum(np.log2(n_states[source] + 1)) <= _CLUSTERING_BITS]:
        keys *= n_states[variable] + 1
        keys += recode[starts[variable] :].take(codes[variable] + 1) + 1
    rows = np.argsort((keys << 30) | (row_colours >> 33))
    result = np.empty_like(codes)
    _rearrange(codes, starts, recode, source, rows, result)
    originals = by_frequency - starts[owner] - 1
    states = [originals[starts[v] : starts[v] + n_states[v]] for v in source.tolist()]
    return Canonical(result, n_states[source], source, rows, states)


def _distinct_colours(
    codes: Codes, starts: Ints, owner: Ints, counts: Ints, row_keys: Ints, names: tuple[str, ...]
) -> tuple[Ints, Ints]:
    """Colours that differ between the states of a variable, short of an exact symmetry.

    Evenly filled states, such as quantile bins, all start alike. Each is then singled out in turn,
    and the choice that gives the least hash stands.
    """
    colours, row_colours = _refine_colours(codes, starts, owner, counts, row_keys, counts)
    states = np.flatnonzero(counts > 0)
    for _ in range(_MAX_CHOICES):
        ranked = states[np.lexsort((colours[states], owner[states]))]
        tied = ranked[1:][(np.diff(colours[ranked]) == 0) & (np.diff(owner[ranked]) == 0)]
        if len(tied) == 0:
            break
        first = min(tied.tolist(), key=lambda state: (names[owner[state]], colours[state]))
        alike = np.flatnonzero((owner == owner[first]) & (colours == colours[first]))
        if len(alike) * codes.size > _MAX_CHOICE_CELLS:
            break
        marked = (colours + (np.arange(len(colours)) == state) for state in alike)
        options = (
            _refine_colours(codes, starts, owner, counts, row_keys, start) for start in marked
        )
        colours, row_colours = min(options, key=lambda option: option[1].sum())
    return colours, row_colours


def _refine_colours(
    codes: Codes, starts: Ints, owner: Ints, counts: Ints, row_keys: Ints, colours: Ints
) -> tuple[Ints, Ints]:
    """Hash each state by the rows that it occurs in, and each row by its states."""
    colours = colours.copy()
    row_colours = row_keys.copy()
    for _ in range(_REFINEMENTS):
        _scramble_all(colours)
        colours += 3 * np.add.reduceat(colours * (counts != 0), starts[:-1])[owner]
        _scramble_all(colours)
        _sum_by_row(codes, starts, colours, row_colours)
        _scramble_all(row_colours)
        _sum_by_state(codes, starts, row_colours, colours)
    return colours * (counts != 0), row_colours


@kernel
def _scramble_all(words: Ints) -> None:
    for i in range(len(words)):
        words[i] = scramble(words[i])


@kernel
def _sum_by_state(codes: Codes, starts: Ints, by_row: Ints, by_state: Ints) -> None:
    for row in range(codes.shape[1]):
        for variable in range(len(codes)):
            by_state[starts[variable] + 1 + codes[variable, row]] += by_row[row]


@kernel
def _sum_by_row(codes: Codes, starts: Ints, by_state: Ints, by_row: Ints) -> None:
    for variable in range(len(codes)):
        start = starts[variable] + 1
        for row in range(codes.shape[1]):
            by_row[row] += by_state[start + codes[variable, row]]


@kernel
def _rearrange(
    codes: Codes, starts: Ints, recode: Codes, source: Ints, rows: Ints, result: Codes
) -> None:
    for variable in range(len(codes)):
        column, start = codes[source[variable]], starts[source[variable]] + 1
        for row in range(len(rows)):
            result[variable, row] = recode[start + column[rows[row]]]
