"""EM for a district of numbers with continuous hidden variables, from the Gram matrix alone."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from confoundry.kernels.arrays import Flags, Floats, Ints
from confoundry.kernels.jit import inner, kernel
from confoundry.models.families.gaussian import (
    NEGLIGIBLE,
    Regression,
    add_term,
    solve,
)
from confoundry.models.gram import Gram

_TOLERANCE = 0.005  # nats a step
_MAX_STEPS = 500
_OUTLOOK = 100  # all later steps are taken to gain at most so many times the last


@dataclass(frozen=True)
class Equation:
    """A regression of one term on others. Hidden variables are the terms -1, -2 and so on."""

    target: int
    terms: tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Factors:
    """`gain` is the log-likelihood over that of the same equations without the hidden variables.

    `weights @ terms` gives the posterior mean of each of those, and `slopes[equation, hidden]`
    its effect. `doubt` is their posterior covariance. All are for hidden variables of variance 1.
    """

    gain: float
    terms: list[int]
    weights: Floats
    slopes: Floats
    doubt: Floats


def fit_factors(
    gram: Gram, equations: Sequence[Equation], n_hidden: int, needed: float = -math.inf
) -> Factors:
    """The first equations are those of the hidden variables. EM stops once it gains too slowly to
    reach what is `needed`."""
    hidden = [equation.target for equation in equations[:n_hidden]]
    terms = sorted({t for e in equations for t in (e.target, *e.terms) if t >= 0})
    place = {term: index for index, term in enumerate(hidden + terms)}
    uses = np.zeros((len(equations), len(place)), bool)
    for row, equation in zip(uses, equations, strict=True):
        row[[place[term] for term in equation.terms]] = True
    targets = np.array([place[equation.target] for equation in equations])
    moments = np.zeros((len(place),) * 2)
    moments[n_hidden:, n_hidden:] = gram.matrix[np.ix_(terms, terms)]
    rows, variances = np.zeros(uses.shape), np.ones(len(equations))
    fits = Regression(
        np.zeros(uses.shape, np.int64),
        np.zeros((len(uses), *[uses.sum(axis=1).max()] * 2)),
        np.zeros(uses.shape),
    )
    _maximise(moments, uses, targets, rows, variances, fits, len(place))
    variances[:n_hidden] = 1.0
    apart = -gram.n_rows / 2 * (np.log(variances).sum() + len(equations) - n_hidden)
    _start(moments, uses, rows, variances, n_hidden)
    weights = np.zeros((n_hidden, len(terms)))
    likelihood = _climb(
        moments, uses, targets, rows, variances, weights, fits, gram.n_rows, apart + needed
    )
    spreads = np.sqrt(moments.diagonal()[:n_hidden])
    slopes = -rows[:, :n_hidden] * spreads * uses[:, :n_hidden]
    doubt = moments[:n_hidden, :n_hidden] - weights @ moments[n_hidden:, :n_hidden]
    doubt /= np.outer(spreads, spreads)
    return Factors(likelihood - apart, terms, weights / spreads[:, None], slopes, doubt)


def _start(moments: Floats, uses: Flags, rows: Floats, variances: Floats, n_hidden: int) -> None:
    """Each hidden variable starts as the first principal axis of its children's residuals."""
    spreads = np.sqrt(variances)
    correlations = rows @ moments @ rows.T / np.outer(spreads, spreads)
    for hidden in range(n_hidden):
        children = n_hidden + np.flatnonzero(uses[n_hidden:, hidden])
        if len(children) > 1:
            sizes, axes = np.linalg.eigh(correlations[np.ix_(children, children)])
            axis = axes[:, -1] * np.copysign(1, axes[:, -1].sum())
            loadings = axis * math.sqrt(
                max(sizes[-1] - 1, 1e-3) * len(children) / (len(children) - 1)
            )
            rows[children, hidden] = -loadings * spreads[children]
            variances[children] *= np.maximum(1 - loadings**2, 0.02)


@kernel
def _climb(
    moments: Floats,
    uses: Flags,
    targets: Ints,
    rows: Floats,
    variances: Floats,
    weights: Floats,
    fits: Regression,
    n_rows: int,
    needed: float,
) -> float:
    """`rows[e] @ terms` is the residual of equation e. Returns the log-likelihood."""
    n_hidden, likelihood = len(weights), -np.inf
    system = np.zeros((n_hidden, len(moments) + n_hidden))
    for _ in range(_MAX_STEPS):
        previous = likelihood
        likelihood = -n_rows / 2 * _expect(moments, rows, variances, weights, system)
        if likelihood - previous < max(_TOLERANCE, (needed - likelihood) / _OUTLOOK):
            break
        _maximise(moments, uses, targets, rows, variances, fits, n_hidden)
    return likelihood


@inner
def _expect(
    moments: Floats, rows: Floats, variances: Floats, weights: Floats, system: Floats
) -> float:
    """Fill in the moments of the hidden variables. Returns the deviance of a row."""
    n_hidden, size = len(weights), len(moments)
    deviance = -float(n_hidden)
    for h in range(n_hidden):
        for j in range(size + n_hidden):
            system[h, j] = j == size + h
        for e in range(len(rows)):
            for j in range(size if rows[e, h] else 0):
                system[h, j] += rows[e, h] * rows[e, j] / variances[e]
    # Elimination leaves minus the weights, then the covariances, beside the precision matrix.
    for h in range(n_hidden):
        pivot = system[h, h]
        deviance += math.log(pivot)
        for j in range(size + n_hidden):
            system[h, j] /= pivot
        for other in range(n_hidden):
            share = system[other, h] * (other != h)
            for j in range(size + n_hidden):
                system[other, j] -= share * system[h, j]
    for h in range(n_hidden):
        for j in range(n_hidden, size):
            weights[h, j - n_hidden], value = -system[h, j], 0.0
            for k in range(n_hidden, size):
                value -= system[h, k] * moments[j, k]
            moments[h, j] = moments[j, h] = value
        for other in range(h + 1):
            value = system[h, size + other]
            for k in range(n_hidden, size):
                value -= system[other, k] * moments[h, k]
            moments[h, other] = moments[other, h] = value
    for e in range(len(rows)):
        square = 0.0
        for j in range(size):
            for k in range(size if rows[e, j] else 0):
                square += rows[e, j] * rows[e, k] * moments[j, k]
        deviance += math.log(variances[e]) + square / variances[e]
    return deviance


@kernel
def _maximise(
    moments: Floats,
    uses: Flags,
    targets: Ints,
    rows: Floats,
    variances: Floats,
    fits: Regression,
    n_changed: int,
) -> None:
    """`fits` stacks a regression for each equation. Only the first terms' moments have changed, so
    those terms enter last, and the work on the others is kept."""
    slopes = np.zeros(len(moments))
    for e in range(len(rows)):
        fit = Regression(fits.terms[e], fits.factor[e], fits.along[e])
        size, left = 0, moments[targets[e], targets[e]]
        for term in range(len(moments) - 1, -1, -1):
            if uses[e, term]:
                if min(term, targets[e]) < n_changed:
                    add_term(moments, fit, size, term, targets[e])
                size, left = size + 1, left - fit.along[size] ** 2
        solve(fit, size, slopes)
        rows[e, targets[e]], variances[e] = 1.0, max(left, NEGLIGIBLE)
        for i in range(size):
            rows[e, fit.terms[i]] = -slopes[i]
