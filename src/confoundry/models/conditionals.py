"""The distribution of each variable given its parents, fitted to a sampler's present draws."""

from collections.abc import Sequence

import numpy as np

from confoundry.kernels.arrays import Ints, Levels
from confoundry.kernels.counting import count_rows
from confoundry.models.families.logit import design_of, fit_logit
from confoundry.models.sample import Sample
from confoundry.models.wiring import LOGIT, NORMAL, TABLE, Conditional

# Imaginary rows in each cell. With fewer, a wrong draw in a rare cell would confirm itself.
_PSEUDO_COUNT = 0.1

type Spans = Sequence[tuple[int, int, int]]  # a variable, its first term and its last


def fit_table(levels: Levels, n_levels: Ints, child: int, parents: tuple[int, ...]) -> Conditional:
    """`levels` has the shape (variables, rows)."""
    family = np.array([*parents, child])
    counts = count_rows(levels[family], n_levels[family]) + _PSEUDO_COUNT
    return Conditional(TABLE, parents, counts / counts.sum(axis=-1, keepdims=True))


def fit_additive(
    sample: Sample, levels: Levels, child: int, line: int, spans: Spans
) -> Conditional:
    """A number is regressed as its term `line`, and a label by a logit."""
    by_level = [
        sample.terms(v, np.arange(sample.n_levels[v]), last)[first:] for v, first, last in spans
    ]
    parents = tuple(v for v, _, _ in spans)
    by_row = (terms.take(levels[v], 1) for v, terms in zip(parents, by_level, strict=True))
    design = np.concatenate([np.ones((1, levels.shape[1])), *by_row])
    ends = np.cumsum([1, *map(len, by_level)])[:-1]
    if child not in sample.quantities:
        start = np.zeros((sample.n_levels[child] - 1, len(design)))
        slopes = fit_logit(design_of(design, levels[child]), start).slopes
        slopes = np.pad(slopes, ((0, 1), (0, 0)))
        constant, *parts = np.split(slopes, ends, axis=1)
        effects = tuple((part @ terms).T for part, terms in zip(parts, by_level, strict=True))
        return Conditional(LOGIT, parents, constant, effects)
    quantity = sample.quantities[child]
    own = quantity.terms(np.arange(len(quantity.values)), line + 1)[line]
    target = own[levels[child]]
    moments = design @ design.T + 1e-9 * levels.shape[1] * np.eye(len(design))
    slopes = np.linalg.solve(moments, design @ target)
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
