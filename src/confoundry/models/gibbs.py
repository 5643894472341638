"""One Gibbs sampler for all that a table does not show: blanks, hidden variables, and the true
values behind cells that may be wrong. Each row is a chain of its own."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from confoundry.kernels.arrays import Flags, Floats, Ints, Levels
from confoundry.kernels.bits import uniform
from confoundry.kernels.jit import inner, kernel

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


class _Model(NamedTuple):
    """Family f has the `members` from `firsts[f]` on, each a variable, its stride or the start of
    its effects, and f. `entries` holds the same rows by variable. `starts` index `values`."""

    kinds: Ints
    starts: Ints
    firsts: Ints
    members: Ints
    first_entries: Ints
    entries: Ints
    confusion_starts: Ints
    values: Floats


class Chains:
    """`levels[row, v]` holds the present draws. `seen` has the shape (variables, rows), and -1
    for a blank. The variables in `numeric` draw their blanks from the values that were seen."""

    def __init__(
        self, seen: Levels, n_levels: Ints, rng: np.random.Generator, numeric: Sequence[int] = ()
    ) -> None:
        self._seen, self._n_levels, self._rng = (
            np.ascontiguousarray(seen.T, np.int32),
            n_levels,
            rng,
        )
        self.levels = self._seen.copy()
        for v in np.flatnonzero(seen.min(axis=1) < 0).tolist():
            blank, known = seen[v] < 0, seen[v][seen[v] >= 0]
            self.levels[blank, v] = rng.choice(known if len(known) else n_levels[v], blank.sum())
        self._donors = self.levels.copy()
        self._is_numeric = np.isin(np.arange(len(seen)), numeric)

    def recorded_as(self, v: int) -> Floats:
        """How often each present state of a label was seen as each state."""
        counts = np.zeros((self._n_levels[v],) * 2)
        _count_pairs(self.levels, self._seen, v, counts)
        return counts

    def sweep(
        self,
        conditionals: Sequence[Conditional],
        confusions: Mapping[int, Floats],
        totals: Floats | None = None,
    ) -> None:
        """Redraw each unknown value given the rest of its row.

        `confusions[v][true, seen]` is how v is recorded, if not faithfully. The probabilities of
        the last variables' levels are added to `totals[row, v, level]`, which counts from the end.
        """
        model, seed = _flatten(conditionals, confusions), int(self._rng.integers(2**62))
        totals = np.zeros((len(self.levels), 0, 0)) if totals is None else totals
        step = max(_CELLS_A_CALL // self.levels.shape[1], 1)
        for first in range(0, len(self.levels), step):
            rows = slice(first, first + step)
            arrays = self._seen[rows], self.levels[rows], self._donors, totals[rows]
            _sweep(
                model,
                self._n_levels,
                self._is_numeric,
                *arrays,
                seed + 16 * first * len(self._n_levels),
            )


def sweeps_for(n_rows: int) -> int:
    """How many sweeps an average takes. More rows get fewer, within bounds."""
    return min(max(1_000_000 // max(n_rows, 1), 20), 200)


def _flatten(conditionals: Sequence[Conditional], confusions: Mapping[int, Floats]) -> _Model:
    pieces: list[Floats] = []
    size = 0

    def place(values: Floats) -> int:
        nonlocal size
        pieces.append(values.ravel())
        size += values.size
        return size - values.size

    starts, members = [], []
    for f, one in enumerate(conditionals):
        starts.append(place(one.values))
        if one.kind == TABLE:
            steps = [math.prod(one.values.shape[axis + 1 :]) for axis in range(one.values.ndim)]
        else:
            steps = [*map(place, one.effects), *[-1] * (one.kind == LOGIT)]
        members += [(v, step, f) for v, step in zip((*one.parents, f), steps, strict=True)]
    confusion_starts = [place(confusions[v]) if v in confusions else -1 for v in range(len(starts))]
    listed, ends = np.array(members), np.arange(len(starts) + 1)
    entries = listed[np.argsort(listed[:, 0], kind="stable")]
    return _Model(
        np.array([one.kind for one in conditionals]),
        np.array(starts),
        np.searchsorted(listed[:, 2], ends),
        listed,
        np.searchsorted(entries[:, 0], ends),
        entries,
        np.array(confusion_starts),
        np.concatenate(pieces),
    )


@kernel
def _count_pairs(levels: Levels, seen: Levels, v: int, counts: Floats) -> None:
    for row in range(len(seen)):
        if seen[row, v] >= 0:
            counts[levels[row, v], seen[row, v]] += 1


@kernel
def _sweep(
    model: _Model,
    n_levels: Ints,
    is_numeric: Flags,
    seen: Levels,
    levels: Levels,
    donors: Levels,
    totals: Floats,
    seed: int,
) -> None:
    n, widest, index = len(n_levels), _DONORS + 1, np.uint64
    for v in range(n):
        widest = max(widest, 0 if is_numeric[v] else n_levels[v])
    options, weights, sums = np.zeros(widest, np.int64), np.zeros(widest), np.zeros(widest)
    cells = np.zeros(n, np.int64)
    for row in range(len(levels)):
        now, is_located = levels[row], False
        for v in range(n):
            if seen[row, v] >= 0 and model.confusion_starts[v] < 0:
                continue
            if not is_located:
                is_located = _locate(model, now, cells)
            count, seed = _DONORS + 1 if is_numeric[v] else n_levels[v], seed + 16
            for j in range(count):
                options[j], weights[j] = j, 1.0
                if is_numeric[v]:
                    options[j] = donors[int(uniform(seed + j) * len(donors)), v] if j else now[v]
                elif seen[row, v] >= 0:
                    weights[j] = model.values[
                        index(model.confusion_starts[v] + j * count + seen[row, v])
                    ]
            total = _weigh(model, n_levels, now, cells, v, options[:count], weights, sums)
            if v >= n - totals.shape[1]:
                for j in range(count):
                    totals[row, v - n, j] += weights[j] / total
            left, pick = uniform(seed) * total - weights[0], 0
            while left > 0 and pick < count - 1:
                pick += 1
                left -= weights[pick]
            if options[pick] != now[v]:
                for entry in range(model.first_entries[v], model.first_entries[v + 1]):
                    cells[model.entries[entry, 2]] += model.entries[entry, 1] * (
                        options[pick] - now[v]
                    )
                now[v] = options[pick]


@inner
def _locate(model: _Model, now: Levels, cells: Ints) -> bool:
    """The row's cell in each table."""
    for f in range(len(cells)):
        cell = model.starts[f]
        for member in range(model.firsts[f], model.firsts[f + 1]):
            cell += model.members[member, 1] * now[np.uint64(model.members[member, 0])]
        cells[f] = cell
    return True


@inner
def _weigh(
    model: _Model,
    n_levels: Ints,
    now: Levels,
    cells: Ints,
    v: int,
    options: Ints,
    weights: Floats,
    sums: Floats,
) -> float:
    """Multiply in each family that v is in, and return the sum of the weights."""
    total = 1.0
    for entry in range(model.first_entries[v], model.first_entries[v + 1]):
        step, f = model.entries[entry, 1], np.uint64(model.entries[entry, 2])
        # Rescaled when small, since a hub's product would underflow.
        scale, total = 1.0 if total > 1e-100 else 1 / total, 0.0
        if model.kinds[f] == TABLE:
            cell = cells[f] - step * now[v]
            for j in range(len(options)):
                weights[j] *= scale * model.values[np.uint64(cell + step * j)]
                total += weights[j]
            continue
        for j in range(len(options)):
            density = _additive(model, n_levels, now, model.entries[entry, 2], v, options[j], sums)
            weights[j] *= scale * math.exp(max(density, -200.0))
            total += weights[j]
    return total


@inner
def _additive(
    model: _Model, n_levels: Ints, now: Levels, f: int, v: int, level: int, sums: Floats
) -> float:
    """The log-density of family f, were v at this level."""
    is_logit, start = model.kinds[f] == LOGIT, model.starts[f]
    width, own = n_levels[f] if is_logit else 1, level if f == v else now[f]
    for k in range(width):
        sums[k] = model.values[start + k] if is_logit else 0.0
    for member in range(model.firsts[f], model.firsts[f + 1] - is_logit):
        other = model.members[member, 0]
        first = model.members[member, 1] + width * (level if other == v else now[other])
        for k in range(width):
            sums[k] += model.values[first + k]
    if not is_logit:
        return -(sums[0] ** 2) / 2 - (model.values[start + own] if f == v else 0.0)
    total = 0.0
    for k in range(width):
        total += math.exp(min(sums[k] - sums[own], 200.0))
    return -math.log(total)
