"""Contingency tables: dense ones from bitsets, sparse ones by hashing rows."""

import math

import numpy as np

from confoundry.kernels.arrays import Codes, Floats, Ints, Levels
from confoundry.kernels.bits import scramble
from confoundry.kernels.columns import Columns
from confoundry.kernels.jit import allocating, inner, kernel
from confoundry.kernels.vectors import LANES, add_popcounts, load, padded

MAX_DENSE_COUNTS = 1 << 21
_SPLIT_COST, _ROW_COST = 6, 100


@kernel
def count_extensions(columns: Columns, variables: Ints, extras: Ints) -> Ints:
    """Count the table of `variables` against each of `extras`, all in one pass.

    A row of the result is a cell of `variables`, the last one varying fastest. The columns are the
    states of the first extra variable, then of the second, and so on, then any padding.
    """
    n_cells, n_lanes = 1, 0
    for variable in variables:
        n_cells *= columns.n_states[variable]
    for extra in extras:
        n_lanes += columns.n_states[extra]
    width = padded(n_lanes)
    # A word of rows falls into many cells of a large table, and each costs a pass over the lanes.
    if min(n_cells, 96) * (_SPLIT_COST + width // LANES) > _ROW_COST * len(extras):
        counts, lane = np.zeros(n_cells * n_lanes, np.int64), 0
        cells = _cells_of(columns.codes, columns.n_states, variables)
        for extra in extras:
            _tally(cells, n_lanes, columns.codes[extra], counts[lane:])
            lane += columns.n_states[extra]
        return counts.reshape(n_cells, n_lanes)
    states = np.zeros(n_lanes, np.int64)
    lane = 0
    for extra in extras:
        for state in range(columns.first_state[extra], columns.first_state[extra + 1]):
            states[lane] = state
            lane += 1
    counts = np.zeros(n_cells * width, np.int64)
    words, parts = np.zeros(width, np.int64), np.zeros(4 * 65, np.int64)
    _count_words(columns, variables, states, words, parts, counts)
    return counts.reshape(n_cells, width)


@inner
def _tally(cells: Levels, width: int, column: Codes, counts: Ints) -> None:
    """Neighbouring rows tend to share a cell, and would wait for each other. So four distant
    stretches are counted in turn."""
    quarter, index = len(cells) // 4, np.uint64
    for first in range(quarter):
        for row in (first, first + quarter, first + 2 * quarter, first + 3 * quarter):
            counts[index(cells[index(row)] * width + column[index(row)])] += 1
    for row in range(4 * quarter, len(cells)):
        counts[cells[row] * width + column[row]] += 1


@inner
def _count_words(
    columns: Columns, variables: Ints, states: Ints, words: Ints, parts: Ints, counts: Ints
) -> None:
    """Split each word of rows into its non-empty cells, of which there are at most 64."""
    # Unsigned indices spare Numba's test for negative ones.
    index, width = np.uint64, len(words)
    for word in range(len(columns.bits)):
        bits = columns.bits[word]
        for lane in range(len(states)):
            words[lane] = bits[index(states[lane])]
        # `parts` holds two lists of (rows, cell), read and written in turn.
        start, stop = 0, 2
        parts[0], parts[1] = -1, 0
        for variable in variables:
            first, n_states = columns.first_state[variable], columns.n_states[variable]
            end = 130 - start
            for state in range(n_states):
                rows = bits[index(first + state)]
                if rows == 0:
                    continue
                for part in range(start, stop, 2):
                    shared = parts[index(part)] & rows
                    parts[index(end)] = shared
                    parts[index(end + 1)] = parts[index(part + 1)] * n_states + state
                    end += 2 * (shared != 0)
            start, stop = 130 - start, end
        for part in range(start, stop, 2):
            rows, cell = parts[index(part)], parts[index(part + 1)] * width
            for lane in range(0, width, LANES):
                add_popcounts(counts, 0, cell + lane, load(words, 0, lane), rows)


def count_rows(levels: Levels, n_levels: Ints) -> Floats:
    """The contingency table of these variables, over the rows in which none is blank."""
    shape = n_levels.tolist()
    counts = np.zeros((math.prod(shape[:-1]) + 1, shape[-1] + 1), np.int64)
    _count_rows(
        np.ascontiguousarray(levels, np.int16), n_levels, np.arange(len(shape) - 1), counts.ravel()
    )
    return counts[1:, 1:].reshape(shape).astype(float)


@kernel
def _count_rows(codes: Codes, n_states: Ints, others: Ints, counts: Ints) -> None:
    """The first row and the first column of the counts take the blanks."""
    cells, column = _cells_of(codes, n_states, others), codes[-1].copy()
    for row in range(len(cells)):
        cells[row] += 1
        column[row] += 1
    _tally(cells, n_states[-1] + 1, column, counts)


@allocating
def _cells_of(codes: Codes, n_states: Ints, variables: Ints) -> Levels:
    """Each row's place in the flattened table of these variables, or -1 if one is blank."""
    cells = np.zeros(codes.shape[1], np.int32)
    for variable in variables:
        column, radix = codes[variable], np.int32(n_states[variable])
        for row in range(len(cells)):
            cell = np.int32(cells[row] * radix + column[row])
            cells[row] = np.int32(-1) if np.int32(cells[row] | column[row]) < 0 else cell
    return cells


@kernel
def group_rows(codes: Codes, n_states: Ints, variables: Ints) -> tuple[Ints, Ints, Ints]:
    """Group the rows that agree on `variables`: each row's group, each group's first row and size.

    Memory follows the number of rows, however many cells the table has.
    """
    n_rows = codes.shape[1]
    groups = np.zeros(n_rows, np.int64)
    n_cells = 1.0
    for variable in variables:
        column, radix = codes[variable], n_states[variable]
        n_cells *= radix
        if n_cells > 2.0**62:
            for row in range(n_rows):
                groups[row] = scramble(groups[row])
        for row in range(n_rows):
            groups[row] = groups[row] * radix + column[row]
    direct = n_cells <= 4 * n_rows
    n_slots = 2
    while n_slots < (n_cells if direct else 2 * n_rows):
        n_slots *= 2
    slots = np.zeros(n_slots, np.int32)
    limit = int(min(n_cells, n_rows))
    keys, firsts = np.zeros(limit, np.int64), np.zeros(limit, np.int64)
    sizes = np.zeros(limit, np.int64)
    n_groups = 0
    for row in range(n_rows):
        slot = key = groups[row]
        if not direct:
            slot = scramble(key) & (n_slots - 1)
            while slots[slot] != 0 and keys[slots[slot] - 1] != key:
                slot = (slot + 1) & (n_slots - 1)
        if slots[slot] == 0:
            keys[n_groups], firsts[n_groups] = key, row
            n_groups += 1
            slots[slot] = n_groups
        groups[row] = slots[slot] - 1
        sizes[groups[row]] += 1
    return groups, firsts[:n_groups], sizes[:n_groups]
