"""The distinct rows of a district's observed variables, and where each falls in its tables."""

from typing import NamedTuple

import numpy as np

from confoundry.kernels.arrays import Codes, Floats, Ints
from confoundry.kernels.columns import Columns
from confoundry.kernels.counting import group_rows
from confoundry.kernels.jit import allocating, inner, kernel
from confoundry.kernels.logarithms import weighted_logs
from confoundry.kernels.vectors import padded
from confoundry.models.structure import District

_PARENT, _CHILD = 1, 2

# For each table, its child (-1 if that is hidden) and then its observed parents.
type Observed = tuple[tuple[int, ...], ...]


class Patterns(NamedTuple):
    """Row r of the data is the pattern `groups[r]`. Pattern i occurs `weights[i]` times, and takes
    the slot `slots[i, f]` of table f. `strata[i]` numbers its configuration of the non-children.

    Table f has the configurations from `firsts[f]` on, and its child the states from
    `first_states[f]` on, or just one if it is hidden. `bounds` and `states` are those of a `Shape`.
    `margins` counts each slot's rows, and `examples` holds one of them.

    The tables before `middle`, and the others, each see few distinct parts of the patterns. These
    are numbered in `halves[i]`, and `parts` holds a pattern for each.

    `apart` is the children's log-likelihood without the hidden variables, and `saturated` that
    under free joint tables.
    """

    groups: Ints
    weights: Floats
    strata: Ints
    slots: Ints
    firsts: Ints
    first_states: Ints
    bounds: Ints
    states: Ints
    margins: Floats
    examples: Ints
    middle: int
    halves: Ints
    parts: Ints
    apart: float
    saturated: float


def observed_part(district: District) -> Observed:
    return tuple((max(family.node, -1), *family.observed_parents) for family in district)


def patterns_of(columns: Columns, tables: Observed) -> Patterns:
    """The hidden variables' tables come first."""
    variables = sorted({v for table in tables for v in table} - {-1})
    roles = [[(v == table[0]) * _CHILD + (v in table[1:]) for v in variables] for table in tables]
    middle = (len(tables) + sum(table[0] < 0 for table in tables)) // 2
    return _patterns(columns.codes, columns.n_states, np.array(variables), np.array(roles), middle)


@kernel
def _patterns(codes: Codes, n_states: Ints, variables: Ints, roles: Ints, middle: int) -> Patterns:
    groups, rows, sizes = group_rows(codes, n_states, variables)
    n, n_tables, listed = len(rows), len(roles), variables.copy()
    distinct, counts = np.zeros((len(variables), n), np.int16), variables.copy()
    for v in range(len(variables)):
        counts[v] = n_states[variables[v]]
        for i in range(n):
            distinct[v, i] = codes[variables[v], rows[i]]
    room = n * n_tables + 1
    slots, first_states = np.empty((n, n_tables), np.int64), np.zeros(n_tables + 1, np.int64)
    firsts, bounds = np.zeros(n_tables + 1, np.int64), np.empty(room, np.int64)
    bounds[0] = 0
    states, examples = np.empty(room, np.int64), np.empty(room, np.int64)
    for f in range(n_tables):
        others, seen, _ = group_rows(distinct, counts, _with_role(roles, f, f + 1, _PARENT, listed))
        child = _with_role(roles, f, f + 1, _CHILD, listed)
        own = distinct[child[0]] if len(child) else np.zeros(n, np.int16)
        width = counts[child[0]] if len(child) else 1
        first_states[f + 1], firsts[f + 1] = first_states[f] + width, firsts[f] + len(seen)
        cells = np.zeros((len(seen), width), np.int64)
        for i in range(n):
            cells[others[i], own[i]] = 1 + rows[i]
        _number_slots(cells, bounds[firsts[f] :], states, examples)
        for i in range(n):
            slots[i, f] = cells[others[i], own[i]]
    n_slots = bounds[firsts[-1]]
    weights, margins = np.zeros(padded(n)), np.zeros(padded(n_slots))
    halves, parts, n_parts = np.empty((n, 2), np.int64), np.empty(2 * n, np.int64), 0
    for half, (first, last) in enumerate(((0, middle), (middle, n_tables))):
        numbers, seen, _ = group_rows(
            distinct, counts, _with_role(roles, first, last, _PARENT | _CHILD, listed)
        )
        for i in range(n):
            halves[i, half], parts[n_parts + numbers[i]] = n_parts + numbers[i], i
            weights[i] = sizes[i]
            for f in range(first, last):
                margins[slots[i, f]] += sizes[i]
        n_parts += len(seen)
    n_given = 0
    for v in range(len(variables)):
        listed[n_given], n_given = v, n_given + 1
        for f in range(n_tables):
            n_given -= roles[f, v] == _CHILD
    strata = group_rows(distinct, counts, listed[:n_given])[0]
    by_stratum, by_configuration = np.zeros(len(weights)), np.zeros(padded(firsts[-1]))
    for i in range(n):
        by_stratum[strata[i]] += weights[i]
    for t in range(firsts[-1]):
        for slot in range(bounds[t], bounds[t + 1]):
            by_configuration[t] += margins[slot]
    return Patterns(
        groups,
        weights,
        strata,
        slots,
        firsts,
        first_states,
        bounds[: firsts[-1] + 1],
        states[:n_slots],
        margins,
        examples[:n_slots],
        middle,
        halves,
        parts[:n_parts],
        weighted_logs(margins, margins) - weighted_logs(by_configuration, by_configuration),
        weighted_logs(weights, weights) - weighted_logs(by_stratum, by_stratum),
    )


@allocating
def _with_role(roles: Ints, first: int, last: int, role: int, listed: Ints) -> Ints:
    """The variables that have one of the roles in these tables, in the room of `listed`."""
    count = 0
    for v in range(roles.shape[1]):
        found = 0
        for f in range(first, last):
            found |= roles[f, v] & role
        listed[count], count = v, count + (found > 0)
    return listed[:count]


@inner
def _number_slots(cells: Ints, bounds: Ints, states: Ints, examples: Ints) -> None:
    """Each cell holds 1 + a row of the data, or 0. The former become the slots from `bounds[0]`."""
    slot = bounds[0]
    for t in range(len(cells)):
        for x in range(cells.shape[1]):
            if cells[t, x]:
                states[slot], examples[slot], cells[t, x] = x, cells[t, x] - 1, slot
                slot += 1
        bounds[t + 1] = slot
