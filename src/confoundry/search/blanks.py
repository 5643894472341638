"""Filling blanks with draws from a learnt network, so that all scores rest on the same rows."""

import math
from typing import NamedTuple

import numpy as np

from confoundry.data.constraints import Constraints
from confoundry.kernels.arrays import Codes, Flags, Floats, Ints
from confoundry.kernels.bits import uniform
from confoundry.kernels.columns import make_columns
from confoundry.kernels.jit import inner, kernel
from confoundry.search.budget import Budget
from confoundry.search.order.search import OrderSearch

_ROUNDS = 3
_SWEEPS = 3
_PSEUDO_COUNT = 0.1
_MAX_TABLE_CELLS = 1 << 20
_BLANKS_PER_CALL = 200_000


class _Tables(NamedTuple):
    """The counts of every family, end to end, each table row followed by its total.

    A data row's table row for v begins at `starts[v]` plus `strides[v, p]` for each step in the
    state of each parent p. Parents and children are listed as compressed rows.
    """

    n_states: Ints
    starts: Ints
    strides: Ints
    parent_starts: Ints
    parents: Ints
    child_starts: Ints
    children: Ints
    counts: Floats


def fill_blanks(codes: Codes, n_states: Ints, budget: Budget, seed: int) -> Codes:
    """Learn a DAG from the table as filled, redraw the blanks by Gibbs sampling, and repeat."""
    codes, n = codes.copy(), len(codes)
    blanks = np.flatnonzero(codes.T < 0)
    rng = np.random.default_rng(seed)
    for column in codes:
        seen = column[column >= 0]
        column[column < 0] = rng.choice(seen, len(column) - len(seen)) if len(seen) else 0
    # The more is missing, the more slowly the first, independent, filling is forgotten.
    n_rounds = _ROUNDS + math.floor(10 * len(blanks) / codes.size)
    for done in range(n_rounds):
        if budget.spent():
            break
        budget.report("filling blanks", done / n_rounds)
        search = OrderSearch(make_columns(codes, n_states), Constraints.none(n), budget, seed)
        tables = _empty_tables(search.arcs(search.run(max_rounds=1)), n_states)
        _count_all(tables, codes)
        for _ in range(_SWEEPS):
            for start in range(0, len(blanks), _BLANKS_PER_CALL):
                _redraw(
                    tables,
                    codes,
                    blanks[start : start + _BLANKS_PER_CALL],
                    int(rng.integers(2**62)),
                )
    return codes


def _empty_tables(arcs: Flags, n_states: Ints) -> _Tables:
    strides, sizes = np.zeros(arcs.shape, np.int64), n_states + 1
    for child, parent in np.argwhere(arcs.T).tolist():
        if sizes[child] * n_states[parent] <= _MAX_TABLE_CELLS:
            strides[child, parent] = sizes[child]
            sizes[child] *= n_states[parent]
    starts, counts = np.append(0, sizes.cumsum()), np.zeros(sizes.sum())
    return _Tables(n_states, starts, strides, *_listed(strides), *_listed(strides.T), counts)


def _listed(matrix: Ints) -> tuple[Ints, Ints]:
    """Where each row's entries start, and the columns of all non-zero entries."""
    return np.append(0, (matrix > 0).sum(axis=1).cumsum()), matrix.nonzero()[1].copy()


@inner
def _table_row(tables: _Tables, codes: Codes, v: int, row: int) -> int:
    place = tables.starts[v]
    for parent in tables.parents[tables.parent_starts[v] : tables.parent_starts[v + 1]]:
        place += tables.strides[v, parent] * codes[parent, row]
    return place


@inner
def _count(tables: _Tables, codes: Codes, v: int, row: int, amount: float) -> None:
    place = _table_row(tables, codes, v, row)
    tables.counts[place + codes[v, row]] += amount
    tables.counts[place + tables.n_states[v]] += amount


@kernel
def _count_all(tables: _Tables, codes: Codes) -> None:
    for v in range(len(codes)):
        for row in range(codes.shape[1]):
            _count(tables, codes, v, row, 1.0)


@kernel
def _redraw(tables: _Tables, codes: Codes, blanks: Ints, seed: int) -> None:
    """Each blank is drawn with its own row left out of the counts, so it cannot confirm itself."""
    weights = np.zeros(tables.n_states.max())
    for blank in blanks:
        _redraw_one(tables, codes, blank % len(codes), blank // len(codes), weights, seed + blank)


@inner
def _redraw_one(
    tables: _Tables, codes: Codes, v: int, row: int, weights: Floats, seed: int
) -> None:
    children = tables.children[tables.child_starts[v] : tables.child_starts[v + 1]]
    n_states, counts = tables.n_states[v], tables.counts
    _count(tables, codes, v, row, -1.0)
    place = _table_row(tables, codes, v, row)
    for state in range(n_states):
        weights[state] = counts[place + state] + _PSEUDO_COUNT
    total = 0.0
    for child in children:
        _count(tables, codes, child, row, -1.0)
        stride, width = tables.strides[child, v], tables.n_states[child]
        place = _table_row(tables, codes, child, row) - stride * codes[v, row]
        # Rescaled at each child, since a hub's product would underflow.
        scale, total = 1 / total if total else 1.0, 0.0
        for state in range(n_states):
            share = counts[place + codes[child, row]] + _PSEUDO_COUNT
            weights[state] *= scale * share / (counts[place + width] + width * _PSEUDO_COUNT)
            total += weights[state]
            place += stride
    total = 0.0
    for state in range(n_states):
        total += weights[state]
    left, state = uniform(seed) * total - weights[0], 0
    while left > 0 and state < n_states - 1:
        state += 1
        left -= weights[state]
    codes[v, row] = state
    _count(tables, codes, v, row, 1.0)
    for child in children:
        _count(tables, codes, child, row, 1.0)
