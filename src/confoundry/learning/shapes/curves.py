"""An additive regression in which each ordered variable acts through a broken line."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from confoundry.kernels.arrays import Floats, Ints

MAX_KNOTS = 7
_ROWS_PER_KNOT = 30
_TAIL = 0.025  # the share of rows at each end whose part of the line is fitted but not reported
_RIDGE = 1e-4  # the terms of each line add up to a constant


@dataclass(frozen=True, eq=False)
class Curve:
    """The outcome's mean at the knots `x`, with everything else as it is on average.

    `covariance` is that of the differences between those means, and `mass` the share of the rows
    around each knot.
    """

    x: Floats
    y: Floats
    covariance: Floats
    mass: Floats


def fit_curves(
    outcome: Floats,
    predictors: Sequence[Floats],
    strata: Ints,
    weights: Floats,
    subjects: Ints | None,
) -> list[Curve] | None:
    """One curve for each predictor, or None if the rows cannot tell. Each stratum has its level."""
    outcome = _tamed(outcome)
    n_knots = int(np.clip(len(outcome) // (_ROWS_PER_KNOT * len(predictors)), 3, MAX_KNOTS))
    lines = [_Line(values, n_knots) for values in predictors]
    terms = np.concatenate([line.terms for line in lines] + [outcome[None]])
    weights = weights / weights.mean()
    means = terms @ weights / len(outcome)
    n_strata = int(strata.max()) + 1
    spare_rows = len(outcome) - n_strata - len(terms)
    if spare_rows <= 0 or outcome.min() == outcome.max():
        return None
    terms -= (_sums(terms * weights, strata) / np.bincount(strata, weights))[:, strata]
    design, weighted = terms[:-1], terms[:-1] * weights
    inverse = np.linalg.inv(weighted @ design.T + _RIDGE * np.eye(len(design)))
    slopes = inverse @ (weighted @ terms[-1])
    scores = weighted * (terms[-1] - slopes @ design)
    scores = scores if subjects is None else _sums(scores, subjects)
    # A sandwich estimate. One imaginary row for each term keeps a rare value from looking exact.
    spread = scores @ scores.T * len(outcome) / spare_rows + outcome.var() * np.eye(len(design))
    curves, start = [], 0
    for line in lines:
        own = slice(start, start := start + len(line.knots))
        centring = (np.eye(len(line.knots)) - means[own])[line.reported]
        influence = centring @ inverse[own]
        x, mass = line.knots[line.reported], means[own][line.reported]
        y = means[-1] + centring @ slopes[own]
        curves.append(Curve(x, y, influence @ spread @ influence.T, mass / mass.sum()))
    return curves


class _Line:
    """The terms of a broken line: each is 1 at its own knot, and falls to 0 at the next ones."""

    def __init__(self, values: Floats, n_knots: int) -> None:
        ordered = np.sort(values)
        inner = levels = np.unique(ordered)
        if len(levels) > n_knots:
            inner = _spaced(ordered, n_knots)
            inner = inner if len(inner) >= 3 else _spaced(levels, n_knots)  # mostly one value
        self.knots = np.union1d(inner, levels[[0, -1]])
        self.reported = np.searchsorted(self.knots, inner)
        place = np.interp(values, self.knots, np.arange(len(self.knots)))
        self.terms = np.maximum(1 - np.abs(place - np.arange(len(self.knots))[:, None]), 0)


def _spaced(ordered: Floats, count: int) -> Floats:
    """Quantiles that crowd towards the ends, where the values themselves lie far apart."""
    shares = 0.5 - (0.5 - _TAIL) * np.cos(np.linspace(0, np.pi, count))
    return np.unique(ordered[np.rint(shares * (len(ordered) - 1)).astype(int)])


def _tamed(values: Floats) -> Floats:
    """Pull in the outliers that would otherwise decide every mean."""
    cut = len(values) // 100
    low, high = np.sort(values)[[cut, -1 - cut]]
    return values if low == high else np.clip(values, 2 * low - high, 2 * high - low)


def _sums(terms: Floats, groups: Ints) -> Floats:
    return np.array([np.bincount(groups, row) for row in terms])
