"""Tests of conditional independence for labels and numbers alike, from residuals."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from scipy.special import chdtrc

from confoundry.data.table import Table
from confoundry.effects.terms import (
    bent_terms,
    interactions,
    is_quantity,
    main_terms,
    products,
    seen,
    spline,
    standardised,
    strata,
    sums_by,
)
from confoundry.kernels.arrays import Flags, Floats, Ints

_TERMS = 6  # of one variable
_ROWS_PER_TERM = 10
_SCREENED_CELLS, _FEWEST_ROWS = 2_000_000, 2_000


def some_rows(n_rows: int, most: int) -> Ints:
    """All the rows, or the same random `most` of them each time."""
    if n_rows <= most:
        return np.arange(n_rows)
    return np.random.default_rng(0).choice(n_rows, most, replace=False)


class Residuals:
    """What is left of a variable's terms once they are predicted from other variables."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.weights = np.ones(table.n_rows) if table.weights is None else table.weights
        self.main = cache(lambda variable: main_terms(table, variable))
        self._bent = cache(lambda variable: bent_terms(table, variable))

    def usable(self, variable: int, others: Sequence[int]) -> Flags:
        """The rows without a blank, and in which the variable was not set."""
        rows = np.logical_and.reduce([seen(self.table, v) for v in (variable, *others)])
        if variable in self.table.intervened:
            rows &= ~self.table.intervened[variable]
        return rows & (self.weights > 0)

    def of(self, variable: int, given: Sequence[int], rows: Flags, thorough: bool) -> Floats:
        """Uncorrelated columns with a sum of squares of 1, and with 0 outside `rows`."""
        terms = np.hstack([self.main(variable)[:, :_TERMS], self._bent(variable)[:, :1]])
        return _whitened(self.left(terms, given, self.weights * rows, thorough) * rows[:, None])

    def left(self, terms: Floats, given: Sequence[int], weights: Floats, thorough: bool) -> Floats:
        if not terms.size or not weights.any():
            return 0 * terms
        most = int(np.count_nonzero(weights)) // _ROWS_PER_TERM
        if not any(is_quantity(self.table, v) for v in given):
            stratum, count = strata(self.table, given)
            if count <= most or len(given) < 2:
                sums = sums_by(stratum, terms * weights[:, None])
                return terms - (sums / np.bincount(stratum, weights).clip(1e-300)[:, None])[stratum]
        main = [self.main(v) for v in given]
        basis = [np.ones((len(terms), 1)), *main, *map(self._bent, given)]
        if thorough:
            # A term that bends a sum of effects is a curve in that sum, and no sum of curves.
            basis.append(interactions(main, min(most, 60)))
            basis += [spline(index, index) for index in _fitted(terms, basis, weights).T]
        return terms - _fitted(terms, basis, weights)


def _fitted(terms: Floats, basis: list[Floats], weights: Floats) -> Floats:
    matrix = np.hstack(basis)
    weighted = matrix.T * weights
    gram = weighted @ matrix
    gram += 1e-10 * gram[0, 0] * np.eye(len(gram))
    return matrix @ np.linalg.solve(gram, weighted @ terms)


def dependence(
    residuals: Residuals, other: int, later: int, given: Sequence[int]
) -> tuple[float, float]:
    """The p-value of the generalised covariance measure, and the canonical correlation."""
    rows = residuals.usable(later, (other, *given))
    first, second = (residuals.of(v, given, rows, True) for v in (other, later))
    scores = products(first, second) * residuals.weights[:, None]
    if not scores.size:
        return 1.0, 0.0
    if residuals.table.subjects is not None:
        scores = sums_by(np.unique(residuals.table.subjects, return_inverse=True)[1], scores)
    # The observed spread is too small where rare labels never meet, and the spread expected of
    # unrelated rows where they do, or where the rows differ. Each direction takes the larger.
    observed, axes = np.linalg.eigh(scores.T @ scores)
    expected = np.mean(residuals.weights[rows] ** 2) / rows.sum()
    statistic = np.sum((scores.sum(axis=0) @ axes) ** 2 / np.maximum(observed, expected))
    correlation = np.linalg.norm(first.T @ second, 2)
    return float(chdtrc(scores.shape[1], statistic)), float(correlation)


def related(
    table: Table, response: Floats, candidates: Sequence[int], given: Sequence[int] = ()
) -> dict[int, float]:
    """Rough p-values for what each candidate adds to a prediction of the response, least first."""
    if not candidates:
        return {}
    rows = some_rows(table.n_rows, max(_SCREENED_CELLS // len(candidates), _FEWEST_ROWS))
    residuals = Residuals(table.take(rows))
    terms = [standardised(response, response)[rows, None]]
    terms += [residuals.main(v)[:, :_TERMS] for v in candidates]
    left = residuals.left(np.hstack(terms), given, np.ones(len(rows)), False)
    target, *others = np.hsplit(left, np.cumsum([t.shape[1] for t in terms])[:-1])
    p_values = {}
    for candidate, columns in zip(candidates, map(_whitened, others), strict=True):
        if columns.size and target.var() > 1e-12:
            statistic = np.sum((target.T @ columns) ** 2) / target.var()
            p_values[candidate] = (float(chdtrc(columns.shape[1], statistic)), -statistic)
    return {v: p_values[v][0] for v in sorted(p_values, key=p_values.__getitem__)}


def _whitened(columns: Floats) -> Floats:
    sizes, axes = np.linalg.eigh(columns.T @ columns)
    varying = sizes > 1e-8 * len(columns)
    return columns @ (axes[:, varying] / np.sqrt(sizes[varying]))
