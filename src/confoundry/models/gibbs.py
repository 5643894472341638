"""One Gibbs sampler for all that a table does not show: blanks, hidden variables, and the true
values behind cells that may be wrong. Each row is a chain of its own, and a block of rows is drawn
as one vector."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from confoundry.kernels.arrays import Flags, Floats, Ints, Levels, Rows
from confoundry.kernels.bits import uniform
from confoundry.kernels.counting import count_rows
from confoundry.kernels.jit import inlined, inner, kernel
from confoundry.kernels.rows import exponentiate
from confoundry.kernels.vectors import (
    BLOCK,
    Vector,
    add_to,
    empty_rows,
    gather,
    is_equal,
    larger,
    load,
    log,
    store,
    total,
)

TABLE, NORMAL, LOGIT = range(3)
# A blank number is drawn among its present value and those of this many other rows.
_DONORS = 7
_CELLS_A_CALL = 5_000_000  # so that Ctrl-C is heard


@dataclass(frozen=True, eq=False)
class Conditional:
    """The distribution of one variable given its parents.

    A `TABLE` has an axis for each parent, and last the variable's own. The others have one of
    `effects` for each parent, by its level. Those of a `LOGIT` add to the log-odds in `values`.
    Those of a `NORMAL` add, with a last one for the variable, to a standard normal residual, and
    `values` holds the log-density of the variable's levels among the donors.
    """

    kind: int
    parents: tuple[int, ...]
    values: Floats
    effects: tuple[Floats, ...] = ()


class _Wiring(NamedTuple):
    """Family f has the `members` from `firsts[f]` on, each a variable, its stride or the start of
    its effects, and f. `entries` holds the same rows by variable. `starts` index the values."""

    kinds: Ints
    starts: Ints
    firsts: Ints
    members: Ints
    first_entries: Ints
    entries: Ints


class Chains:
    """`seen` has the shape (variables, rows), and -1 for a blank. The variables in `numeric` draw
    their blanks from the values that were seen. In the rows that `were_set[v]` marks, v does not
    follow its parents, and is recorded faithfully."""

    def __init__(
        self,
        seen: Levels,
        n_levels: Ints,
        rng: np.random.Generator,
        numeric: Sequence[int] = (),
        were_set: Mapping[int, Flags] | None = None,
    ) -> None:
        self._is_free = empty_rows(len(seen) if were_set else 0, seen.shape[1]) + 1
        for v, rows in (were_set or {}).items():
            self._is_free[v, : len(rows)] = ~rows
        self._n_levels, self._rng, self._n_rows = n_levels, rng, seen.shape[1]
        self._seen, self._now = (empty_rows(*seen.shape, np.int32) for _ in range(2))
        self._seen[:, : self._n_rows] = self.levels[:] = seen
        for v in np.flatnonzero(seen.min(axis=1) < 0).tolist():
            blank, known = seen[v] < 0, seen[v][seen[v] >= 0]
            self.levels[v, blank] = rng.choice(known if len(known) else n_levels[v], blank.sum())
        self._donors = self.levels.astype(np.float32) if numeric else np.zeros((0, 0), np.float32)
        self._is_numeric = np.isin(np.arange(len(seen)), numeric)

    @property
    def levels(self) -> Levels:
        """The present draws."""
        return self._now[:, : self._n_rows]

    def recorded_as(self, v: int) -> Floats:
        """How often each present state of a label was seen as each state."""
        both = np.array([self.levels[v], self._seen[v, : self._n_rows]])
        return count_rows(both, self._n_levels[[v, v]])

    def sweep(
        self,
        conditionals: Sequence[Conditional],
        confusions: Mapping[int, Floats],
        totals: Floats | None = None,
    ) -> None:
        """Redraw each unknown value given the rest of its row.

        `confusions[v][true, seen]` is how v is recorded, if not faithfully. For a number it is
        `number_confusion`. The probabilities of the last variables' levels are added to `totals[row, v, level]`, which counts from the end.
        """
        wiring, values, confusion_starts = _flatten(conditionals, confusions)
        seed, n = int(self._rng.integers(2**62)), len(self._n_levels)
        totals = np.zeros((0, 0, 0)) if totals is None else totals
        widest = max(_DONORS + 1, self._n_levels[~self._is_numeric].max(initial=0))
        scratch = empty_rows(4 * widest, BLOCK).reshape(4, widest, BLOCK)
        step = max(_CELLS_A_CALL // n // BLOCK, 1) * BLOCK
        for first in range(0, self._n_rows, step):
            model = wiring, values, confusion_starts, self._n_levels, self._is_numeric
            state = self._seen, self._now, self._is_free, self._donors, totals, scratch
            _sweep(*model, *state, first, min(first + step, self._n_rows), seed)


def number_confusion(rate: float) -> Floats:
    """For a number that, at this rate, is recorded as any value of its column."""
    return np.array([1 - rate, rate / _DONORS])


def sweeps_for(n_rows: int) -> int:
    """How many sweeps an average takes. More rows get fewer, within bounds."""
    return min(max(1_000_000 // max(n_rows, 1), 20), 200)


def _flatten(
    conditionals: Sequence[Conditional], confusions: Mapping[int, Floats]
) -> tuple[_Wiring, Rows, Ints]:
    """The wiring, all values end to end with probabilities as logarithms, and the start of each
    variable's confusion table among them, or -1."""
    pieces = [piece for one in conditionals for piece in (one.values, *one.effects)]
    is_probability = [one.kind == TABLE for one in conditionals for _ in (0, *one.effects)]
    sizes = np.array([piece.size for piece in (*pieces, *confusions.values())])
    values = np.concatenate([*pieces, *confusions.values()], axis=None)
    logged = np.repeat(is_probability + [True] * len(confusions), sizes)
    values[logged] = np.log(np.maximum(values[logged], 1e-100))
    confusion_starts = np.full(len(conditionals), -1)
    confusion_starts[list(confusions)] = (sizes.cumsum() - sizes)[len(pieces) :]
    outline = tuple(
        (one.kind, one.parents, one.values.shape, tuple(effect.size for effect in one.effects))
        for one in conditionals
    )
    return _wire(outline), values.astype(np.float32), confusion_starts


@lru_cache(maxsize=4)
def _wire(
    outline: tuple[tuple[int, tuple[int, ...], tuple[int, ...], tuple[int, ...]], ...],
) -> _Wiring:
    """For each family: its kind, its parents, the shape of its values and its effects' sizes."""
    starts, members, end = [], [], 0
    for f, (kind, parents, shape, sizes) in enumerate(outline):
        start, *steps, end = accumulate((end, math.prod(shape), *sizes))
        if kind == TABLE:
            steps = [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]
        steps += [-1] * (kind == LOGIT)
        starts.append(start)
        members += [(v, step, f) for v, step in zip((*parents, f), steps, strict=True)]
    listed, ends = np.array(members), np.arange(len(starts) + 1)
    entries = listed[np.argsort(listed[:, 0], kind="stable")]
    return _Wiring(
        np.array([kind for kind, *_ in outline]),
        np.array(starts),
        np.searchsorted(listed[:, 2], ends),
        listed,
        np.searchsorted(entries[:, 0], ends),
        entries,
    )


@kernel
def _sweep(
    wiring: _Wiring,
    values: Rows,
    confusion_starts: Ints,
    n_levels: Ints,
    is_numeric: Flags,
    seen: Levels,
    now: Levels,
    is_free: Rows,
    donors: Rows,
    totals: Floats,
    scratch: Rows,
    first_row: int,
    last_row: int,
    seed: int,
) -> None:
    options, weights, n = scratch[0], scratch[1], len(n_levels)
    for row in range(first_row, last_row, BLOCK):
        for v in range(n):
            known, present = load(seen, v, row), load(now, v, row)
            is_blank, is_noisy = is_equal(known, -1), confusion_starts[v] >= 0
            if not is_noisy and total(is_blank) == 0:
                continue
            count = _DONORS + 1 if is_numeric[v] else n_levels[v]
            stream = seed + (row * n + v * BLOCK) * (_DONORS + 1)
            for j in range(count):
                option, cell = 0.0 * known + j, (known + is_blank) + j * count
                if is_numeric[v]:
                    rows = _luck(stream + j * BLOCK, scratch[2]) * (donors.shape[1] - 1) + 0.5
                    option, cell = gather(donors, v * donors.shape[1], rows), 0.0 * known + min(j, 1)
                    if j == 0:
                        option = known + (present - known) * is_blank
                    elif j == 1:  # the present value must stay among the options
                        option += (present - option) * (1.0 - is_equal(present, known) - is_blank)
                store(options, j, 0, option)
                store(weights, j, 0, 0.0)
                if is_noisy:
                    store(weights, j, 0, gather(values, confusion_starts[v], cell) * (1.0 - is_blank))
            for entry in range(wiring.first_entries[v], wiring.first_entries[v + 1]):
                _weigh(wiring, values, n_levels, now, is_free, row, entry, count, scratch)
            size = exponentiate(weights, count)[1]
            for j in range(count if v >= n - totals.shape[1] else 0):
                store(scratch[2], 0, 0, load(weights, j, 0) / size)
                for i in range(min(BLOCK, last_row - row)):
                    totals[row + i, v - n, j] += scratch[2, 0, i] * (is_noisy or seen[v, row + i] < 0)
            left, drawn = _luck(stream, scratch[2]) * size, load(options, 0, 0)
            for j in range(1, count):
                left -= load(weights, j - 1, 0)
                drawn += (load(options, j, 0) - drawn) * (1.0 - is_equal(larger(left, 0.0), 0.0))
            is_open = larger(is_blank, load(is_free, v, row) if len(is_free) else 1.0 + 0.0 * known)
            store(now, v, row, present + (drawn - present) * (is_open if is_noisy else is_blank))


@inlined
def _luck(stream: int, scratch: Rows) -> Vector:
    for i in range(BLOCK):
        scratch[0, i] = uniform(stream + i)
    return load(scratch, 0, 0)


@inner
def _weigh(
    wiring: _Wiring,
    values: Rows,
    n_levels: Ints,
    now: Levels,
    is_free: Rows,
    row: int,
    entry: int,
    count: int,
    scratch: Rows,
) -> None:
    """Add a family's log-density to the weight of each option for one of its members."""
    options, weights, sums, logits = scratch[0], scratch[1], scratch[2], scratch[3]
    v, step, f = wiring.entries[entry, 0], wiring.entries[entry, 1], wiring.entries[entry, 2]
    kind, start = wiring.kinds[f], wiring.starts[f]
    width = n_levels[f] if kind == LOGIT else 1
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
        option = load(options, j, 0)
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
        add_to(weights, j, 0, density * load(is_free, f, row) if len(is_free) else density)
