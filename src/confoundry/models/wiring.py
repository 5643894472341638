"""A network of conditionals, in the flat form that the sampler reads."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from confoundry.kernels.arrays import Floats, Ints, Rows

TABLE, NORMAL, LOGIT = range(3)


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


class Wiring(NamedTuple):
    """Family f has the `members` from `firsts[f]` on, each a variable, its stride or the start of
    its effects, and f. `entries` holds the same rows by variable. `starts` index the values."""

    kinds: Ints
    starts: Ints
    firsts: Ints
    members: Ints
    first_entries: Ints
    entries: Ints


def flatten(
    conditionals: Sequence[Conditional], confusions: Mapping[int, Floats]
) -> tuple[Wiring, Rows, Ints]:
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
) -> Wiring:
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
    return Wiring(
        np.array([kind for kind, *_ in outline]),
        np.array(starts),
        np.searchsorted(listed[:, 2], ends),
        listed,
        np.searchsorted(entries[:, 0], ends),
        entries,
    )
