"""The distribution of each variable given its parents, fitted to a sampler's present draws."""

import math
from collections.abc import Sequence

import numpy as np

from confoundry.kernels.arrays import Floats, Ints, Levels
from confoundry.kernels.jit import kernel
from confoundry.models.families.logit import fit_logit
from confoundry.models.gibbs import LOGIT, NORMAL, TABLE, Conditional
from confoundry.models.sample import Sample

# Imaginary rows in each cell. With fewer, a wrong draw in a rare cell would confirm itself.
_PSEUDO_COUNT = 0.1

Spans = Sequence[tuple[int, int, int]]  # a variable, its first term and its last


def fit_table(levels: Levels, n_levels: Ints, child: int, parents: tuple[int, ...]) -> Conditional:
    """`levels` has the shape (rows, variables)."""
    counts = count_rows(levels, n_levels, (*parents, child)) + _PSEUDO_COUNT
    return Conditional(TABLE, parents, counts / counts.sum(axis=-1, keepdims=True))


def count_rows(levels: Levels, n_levels: Ints, variables: Sequence[int]) -> Floats:
    listed = np.array(variables)
    shape = n_levels[listed].tolist()
    counts = np.zeros(math.prod(shape))
    _count_rows(levels, n_levels, listed, counts)
    return counts.reshape(shape)


@kernel
def _count_rows(levels: Levels, n_levels: Ints, variables: Ints, counts: Floats) -> None:
    for row in levels:
        cell = 0
        for v in variables:
            cell = cell * n_levels[v] + row[np.uint64(v)]
        counts[np.uint64(cell)] += 1


def fit_additive(
    sample: Sample, levels: Levels, child: int, line: int, spans: Spans
) -> Conditional:
    """A number is regressed as its term `line`, and a label by a logit."""
    by_level = [
        sample.terms(v, np.arange(sample.n_levels[v]), last)[first:] for v, first, last in spans
    ]
    parents = tuple(v for v, _, _ in spans)
    by_row = (terms[:, levels[:, v]] for v, terms in zip(parents, by_level, strict=True))
    design = np.concatenate([np.ones((1, len(levels))), *by_row])
    moments, ends = design @ design.T / len(levels), np.cumsum([1, *map(len, by_level)])[:-1]
    if child not in sample.quantities:
        start = np.zeros((sample.n_levels[child] - 1, len(design)))
        slopes = np.pad(
            fit_logit(design, moments, levels[:, child], start).slopes, ((0, 1), (0, 0))
        )
        constant, *parts = np.split(slopes, ends, axis=1)
        effects = tuple((part @ terms).T for part, terms in zip(parts, by_level, strict=True))
        return Conditional(LOGIT, parents, constant, effects)
    quantity = sample.quantities[child]
    own = quantity.terms(slice(None), line + 1)[line]
    target = own[levels[:, child]]
    slopes = np.linalg.solve(moments + 1e-9 * np.eye(len(design)), design @ target / len(levels))
    spread = max((target - slopes @ design).std(), 1e-3)
    constant, *parts = np.split(slopes / spread, ends)
    effects = (
        *(-part @ terms for part, terms in zip(parts, by_level, strict=True)),
        own / spread - constant,
    )
    is_score = quantity.n_lines == 2 and line == 0
    return Conditional(
        NORMAL, parents, -(quantity.scores**2) / 2 + quantity.log_slopes * (not is_score), effects
    )
