"""Whether the data bear out the independences that a graph implies.

In an order of causes before effects, each variable is independent of the earlier ones given its
blanket among them. What is left of two such variables, once each is predicted from its blanket, is
therefore uncorrelated, and one matrix product screens every pair. Suspects get a test of their own.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from scipy.special import chdtrc

from confoundry.data.table import Table
from confoundry.effects.diagram import Diagram, one_dag
from confoundry.effects.terms import (
    bent_terms,
    interactions,
    is_quantity,
    main_terms,
    normal_scores,
    products,
    seen,
    spline,
    strata,
    sums_by,
)
from confoundry.graphs.bitsets import members
from confoundry.graphs.causal import CausalGraph
from confoundry.kernels.arrays import Flags, Floats

LEVEL = 0.05  # the chance of any objection to a true graph
# The test takes a sample, which is smaller for a wide table, and for numbers, which cost more.
MIN_ROWS, MAX_NUMERIC_ROWS, MAX_ROWS = 2_000, 5_000, 10_000
MAX_CELLS = 2_000_000
MAX_SUSPECTS = 20
_TERMS = 6  # of one variable
_ROWS_PER_TERM = 10
_SCREEN_SLACK = 10  # the screen's test is the cruder, so it passes on near misses too


@dataclass(frozen=True)
class Contradiction:
    """The graph makes the two of `pair` independent given `given`, and in the data they are not.

    `correlation` is the strongest that is left between them, from 0 to 1.
    """

    pair: tuple[str, str]
    given: tuple[str, ...]
    p_value: float
    correlation: float

    def __str__(self) -> str:
        given = f" at equal {', '.join(self.given)}" if self.given else ""
        return (
            f"{self.pair[0]} and {self.pair[1]} should be unrelated{given}, but are related "
            f"(correlation {self.correlation:.2f})."
        )


@dataclass(frozen=True)
class FitCheck:
    """`contradictions` are the plainest first. `more` says that some suspects were not tested."""

    n_tests: int
    rows: int
    contradictions: tuple[Contradiction, ...]
    more: bool

    def __str__(self) -> str:
        if not self.n_tests:
            return "The graph implies no independence that can be tested."
        count = f"{'at least ' * self.more}{len(self.contradictions)}"
        return (
            f"The data contradict {count if self.contradictions else 'none'} of the "
            f"{self.n_tests:,} independences that were tested, on {self.rows:,} rows."
        )


def fit_check(graph: CausalGraph, table: Table) -> FitCheck:
    """Test one implied independence for each pair of variables that has one in the order."""
    table = _sampled(table)
    diagram = Diagram.of(one_dag(graph), table.n_variables)
    tested = np.zeros((table.n_variables,) * 2, bool)
    blankets, earlier = {}, 0
    for node in diagram.order:
        blankets[node] = tuple(members(diagram.blanket(node, earlier)))
        tested[node, list(members(earlier))] = True
        tested[node, list(blankets[node])] = False
        earlier |= 1 << node
    n_tests = int(tested.sum())
    level = LEVEL / max(n_tests, 1)
    residuals = _Residuals(table)
    suspects = _suspects(residuals, blankets, tested, _SCREEN_SLACK * level) if n_tests else []
    found = []
    for later, other in suspects[:MAX_SUSPECTS]:
        p_value, correlation = _test(residuals, other, later, blankets[later])
        if p_value < level:
            first, second, *given = (graph.variables[v] for v in (other, later, *blankets[later]))
            found.append(Contradiction((first, second), tuple(given), p_value, correlation))
    more = bool(found) and len(suspects) > MAX_SUSPECTS
    return FitCheck(n_tests, table.n_rows, tuple(found), more)


def _sampled(table: Table) -> Table:
    """Few enough rows, with ranks in place of numbers, so that no outlier or skew decides."""
    most = MAX_NUMERIC_ROWS if table.numbers else MAX_ROWS
    most = int(np.clip(MAX_CELLS // table.n_variables, MIN_ROWS, most))
    if table.n_rows > most:
        table = table.take(np.random.default_rng(0).choice(table.n_rows, most, replace=False))
    return replace(table, numbers={v: normal_scores(x) for v, x in table.numbers.items()})


class _Residuals:
    """What is left of a variable's terms once they are predicted from other variables."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.weights = np.ones(table.n_rows) if table.weights is None else table.weights
        self._main = cache(lambda variable: main_terms(table, variable))
        self._bent = cache(lambda variable: bent_terms(table, variable))

    def usable(self, variable: int, others: Sequence[int]) -> Flags:
        """The rows without a blank, and in which the variable was not set."""
        rows = np.logical_and.reduce([seen(self.table, v) for v in (variable, *others)])
        if variable in self.table.intervened:
            rows &= ~self.table.intervened[variable]
        return rows & (self.weights > 0)

    def of(self, variable: int, given: Sequence[int], rows: Flags, thorough: bool) -> Floats:
        """Uncorrelated columns with a sum of squares of 1, and with 0 outside `rows`."""
        terms = np.hstack([self._main(variable)[:, :_TERMS], self._bent(variable)[:, :1]])
        left = self._left(terms, given, self.weights * rows, thorough) * rows[:, None]
        sizes, axes = np.linalg.eigh(left.T @ left)
        varying = sizes > 1e-8 * len(left)
        return left @ (axes[:, varying] / np.sqrt(sizes[varying]))

    def _left(self, terms: Floats, given: Sequence[int], weights: Floats, thorough: bool) -> Floats:
        if not terms.size or not weights.any():
            return 0 * terms
        most = int(np.count_nonzero(weights)) // _ROWS_PER_TERM
        if not any(is_quantity(self.table, v) for v in given):
            stratum, count = strata(self.table, given)
            if count <= most or len(given) < 2:
                sums = sums_by(stratum, terms * weights[:, None])
                return terms - (sums / np.bincount(stratum, weights).clip(1e-300)[:, None])[stratum]
        main = [self._main(v) for v in given]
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


def _suspects(
    residuals: _Residuals, blankets: dict[int, tuple[int, ...]], tested: Flags, level: float
) -> list[tuple[int, int]]:
    """The tested pairs whose residuals correlate, the plainest first."""
    columns, counts = [], []
    for node, blanket in sorted(blankets.items()):
        rows = residuals.usable(node, blanket)
        columns.append(residuals.of(node, blanket, rows, False).T.astype(np.float32))
        counts.append(len(columns[-1]))
    varying = np.flatnonzero(counts)
    if not len(varying):
        return []
    widths = np.array(counts)[varying]
    starts, stacked = np.cumsum(widths) - widths, np.vstack(columns)
    squares = np.square(stacked @ stacked.T)
    statistic = stacked.shape[1] * np.add.reduceat(np.add.reduceat(squares, starts), starts, axis=1)
    freedom = np.outer(widths, widths)
    excess = (statistic - freedom) / np.sqrt(2 * freedom)
    places = np.argwhere(tested[np.ix_(varying, varying)] & (excess > 1))
    places = places[chdtrc(freedom[*places.T], statistic[*places.T]) < level]
    places = places[np.argsort(-excess[*places.T], kind="stable")]
    return [(later, other) for later, other in varying[places].tolist()]


def _test(
    residuals: _Residuals, other: int, later: int, given: Sequence[int]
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
