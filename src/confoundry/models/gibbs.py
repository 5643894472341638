"""One Gibbs sampler for all that a table does not show: blanks, hidden variables, and the true
values behind cells that may be wrong. Each row is a chain of its own, and a block of rows is drawn
as one vector."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from confoundry.kernels.arrays import LARGEST_EXACT, Flags, Floats, Ints, Levels, Rows
from confoundry.kernels.bits import uniform
from confoundry.kernels.counting import count_rows
from confoundry.kernels.jit import inlined, inner, kernel
from confoundry.kernels.logarithms import exponentiate, log
from confoundry.kernels.vectors import (
    BLOCK,
    Vector,
    add_to,
    empty_rows,
    gather,
    is_equal,
    larger,
    load,
    store,
    total,
)
from confoundry.models.wiring import LOGIT, NORMAL, TABLE, Conditional, Wiring, flatten

# A number is drawn among its recorded or present value and those of this many other rows.
_DONORS = 7
_CELLS_A_CALL = 5_000_000  # so that Ctrl-C is heard
# The layers of the scratch, each with a block for every option or state.
_OPTIONS, _WEIGHTS, _SUMS, _LOGITS = range(4)


class _State(NamedTuple):
    """By variable and row. `is_free` is 0 where a variable was set, and empty if none was."""

    n_levels: Ints
    is_numeric: Flags
    seen: Levels
    now: Levels
    is_free: Rows
    donors: Rows
    scratch: Rows


class Chains:
    """`seen` has the shape (variables, rows), and -1 for a blank. The variables in `numeric` draw
    their values from those that were seen. In the rows that `were_set[v]` marks, v does not
    follow its parents, and is recorded faithfully."""

    def __init__(
        self,
        seen: Levels,
        n_levels: Ints,
        rng: np.random.Generator,
        numeric: Sequence[int] = (),
        were_set: Mapping[int, Flags] | None = None,
    ) -> None:
        (n, self._n_rows), self._rng = seen.shape, rng
        known, now = (empty_rows(n, self._n_rows, np.int32) for _ in range(2))
        known[:, : self._n_rows] = seen
        self.levels: Levels = now[:, : self._n_rows]
        self.levels[:] = seen
        for v in np.flatnonzero(seen.min(axis=1) < 0).tolist():
            blank, values = seen[v] < 0, seen[v][seen[v] >= 0]
            self.levels[v, blank] = rng.choice(values if len(values) else n_levels[v], blank.sum())
        is_free = empty_rows(n if were_set else 0, self._n_rows) + 1
        for v, rows in (were_set or {}).items():
            is_free[v, : len(rows)] = ~rows
        is_numeric = np.isin(np.arange(n), numeric)
        donors = self.levels[: n if numeric else 0, :: 1 + self._n_rows // LARGEST_EXACT].astype(
            np.float32, "C"
        )
        widest = max(_DONORS + 1, int(n_levels[~is_numeric].max(initial=0)))
        scratch = empty_rows(4 * widest, BLOCK).reshape(4, widest, BLOCK)
        self._state = _State(n_levels, is_numeric, known, now, is_free, donors, scratch)

    def recorded_as(self, v: int) -> Floats:
        """How often each present state of a label was seen as each state."""
        both = np.array([self.levels[v], self._state.seen[v, : self._n_rows]], np.int16)
        return count_rows(both, self._state.n_levels[[v, v]])

    def sweep(
        self,
        conditionals: Sequence[Conditional],
        confusions: Mapping[int, Floats],
        totals: Floats | None = None,
    ) -> None:
        """Redraw each unknown value in `levels` given the rest of its row.

        `confusions[v][true, seen]` is how a label is recorded, if not faithfully; a number has a
        `number_confusion`. The probabilities of the last variables' levels, all blank, are added
        to `totals[row, v, level]`, which counts from the end.
        """
        model, seed = flatten(conditionals, confusions), int(self._rng.integers(2**62))
        totals = np.zeros((0, 0, 0)) if totals is None else totals
        step = max(_CELLS_A_CALL // len(self.levels) // BLOCK, 1) * BLOCK
        for first in range(0, self._n_rows, step):
            _sweep(*model, self._state, totals, first, min(first + step, self._n_rows), seed)


def number_confusion(rate: float) -> Floats:
    """For a number that, at this rate, is recorded as any value of its column."""
    return np.array([1 - rate, rate / _DONORS])


def sweeps_for(n_rows: int) -> int:
    """How many sweeps an average takes. More rows get fewer, within bounds."""
    return min(max(1_000_000 // max(n_rows, 1), 20), 200)


@kernel
def _sweep(
    wiring: Wiring,
    values: Rows,
    confusion_starts: Ints,
    state: _State,
    totals: Floats,
    first_row: int,
    last_row: int,
    seed: int,
) -> None:
    n, weights = len(state.n_levels), state.scratch[_WEIGHTS]
    for row in range(first_row, last_row, BLOCK):
        for v in range(n):
            is_open = is_equal(load(state.seen, v, row), -1)
            if confusion_starts[v] >= 0:
                is_free = load(state.is_free, v, row) if len(state.is_free) else is_open + 1.0
                is_open = 1.0 - is_equal(is_open + is_free, 0)
            elif total(is_open) == 0:
                continue
            count = _DONORS + 1 if state.is_numeric[v] else state.n_levels[v]
            stream = seed + (row * n + v * BLOCK) * (_DONORS + 1)
            _list_options(values, confusion_starts[v], state, v, row, count, stream)
            for entry in range(wiring.first_entries[v], wiring.first_entries[v + 1]):
                _weigh(wiring, values, state, entry, row, count)
            size = exponentiate(weights, count)[1]
            for j in range(count if v >= n - totals.shape[1] else 0):
                store(state.scratch[_SUMS], 0, 0, load(weights, j, 0) / size)
                for i in range(min(BLOCK, last_row - row)):
                    totals[row + i, v - n, j] += state.scratch[_SUMS, 0, i]
            present, drawn = load(state.now, v, row), _draw(state.scratch, count, size, stream)
            store(state.now, v, row, present + (drawn - present) * is_open)


@inlined
def _list_options(
    values: Rows, confusion: int, state: _State, v: int, row: int, count: int, stream: int
) -> None:
    """The levels that v may take, each with the log-probability of what was recorded."""
    known, present = load(state.seen, v, row), load(state.now, v, row)
    is_blank, zero, n_donors = is_equal(known, -1), 0.0 * known, state.donors.shape[1]
    for j in range(count):
        option, cell = zero + j, known + is_blank + j * count
        if state.is_numeric[v]:
            rows = _luck(state.scratch, stream + j * BLOCK) * (n_donors - 1) + 0.5
            option, cell = gather(state.donors, v * n_donors, rows), zero + min(j, 1)
            if j == 0:
                option = known + (present - known) * is_blank
            elif j == 1:  # the present value must stay among the options
                option += (present - option) * (1.0 - is_equal(present, known) - is_blank)
        weight = gather(values, confusion, cell) * (1.0 - is_blank) if confusion >= 0 else zero
        store(state.scratch[_OPTIONS], j, 0, option)
        store(state.scratch[_WEIGHTS], j, 0, weight)


@inlined
def _draw(scratch: Rows, count: int, size: Vector, stream: int) -> Vector:
    """One of the options, by weights that sum to `size`."""
    left, drawn = _luck(scratch, stream) * size, load(scratch[_OPTIONS], 0, 0)
    for j in range(1, count):
        left -= load(scratch[_WEIGHTS], j - 1, 0)
        drawn += (load(scratch[_OPTIONS], j, 0) - drawn) * (1.0 - is_equal(larger(left, 0.0), 0.0))
    return drawn


@inlined
def _luck(scratch: Rows, stream: int) -> Vector:
    numbers = scratch[_LOGITS, 0]
    for i in range(BLOCK):
        numbers[i] = uniform(stream + i)
    return load(numbers, 0, 0)


@inner
def _weigh(wiring: Wiring, values: Rows, state: _State, entry: int, row: int, count: int) -> None:
    """Add a family's log-density to the weight of each option for one of its members."""
    sums, logits, now, is_free = (
        state.scratch[_SUMS],
        state.scratch[_LOGITS],
        state.now,
        state.is_free,
    )
    v, step, f = wiring.entries[entry, 0], wiring.entries[entry, 1], wiring.entries[entry, 2]
    kind, start = wiring.kinds[f], wiring.starts[f]
    width = state.n_levels[f] if kind == LOGIT else 1
    for k in range(width):
        store(sums, k, 0, values[start + k] if kind == LOGIT else 0.0)
    for member in range(wiring.firsts[f], wiring.firsts[f + 1] - (kind == LOGIT)):
        other, own_step = wiring.members[member, 0], wiring.members[member, 1]
        levels = load(now, other, row)
        for k in range(width if other != v else 0):
            if kind == TABLE:
                add_to(sums, k, 0, levels * own_step)
            else:
                add_to(sums, k, 0, gather(values, own_step + k, levels * width))
    for j in range(count):
        option = load(state.scratch[_OPTIONS], j, 0)
        if kind == TABLE:
            density = gather(values, start, load(sums, 0, 0) + option * step)
        elif kind == NORMAL:
            residual = load(sums, 0, 0) + gather(values, step, option)
            density = -0.5 * residual * residual
            if f == v:
                density -= gather(values, start, option)
        elif f == v:
            density = load(sums, j, 0)
        else:
            density = 0.0 * option
            for k in range(width):
                logit = load(sums, k, 0) + gather(values, step + k, option * width)
                store(logits, k, 0, logit)
                density += logit * is_equal(load(now, f, row), k)
            top, size = exponentiate(logits, width)
            density -= top + log(size)
        density = density * load(is_free, f, row) if len(is_free) else density
        add_to(state.scratch[_WEIGHTS], j, 0, density)
