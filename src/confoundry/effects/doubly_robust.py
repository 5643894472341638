"""The effect of a cause at equal covariates, by augmented inverse probability weighting.

One regression predicts the outcome, and another the cause. The second gives weights with which the
residuals of the first correct it, so that the estimate is right if either regression is.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from confoundry.data.table import Table
from confoundry.effects.basis import Basis
from confoundry.effects.question import Estimate, Question, TooLittleData, margin_of, row_weights
from confoundry.effects.regression import Regression, regress
from confoundry.effects.terms import (
    is_quantity,
    numbers_of,
    products,
    spline,
    standardised,
    strata,
    totals_by,
)
from confoundry.kernels.arrays import Floats

RARE = 0.01  # a chance of a label below this, and below a tenth of its share, is poor overlap
FAR = 2.5  # and so is a number this many standard deviations from what the covariates predict
_UNSEEN_CHANCE = 1 / 12  # the variance of a chance that may be anything from 0 to 1


@dataclass(frozen=True)
class Contrast:
    """An estimate with its parts. It is about the sum of `leverage` times the response."""

    levels: tuple[float, float]
    influence: Floats
    leverage: Floats
    allowance: float
    rare: tuple[float, float]
    fragility: float

    def estimate(self, table: Table) -> Estimate:
        margin = margin_of(self.influence, table, self.allowance)
        return Estimate(self.levels, margin, table.n_rows, self.rare, self.fragility)


def adjusted(
    table: Table, question: Question, covariates: Sequence[int], needed: Sequence[int]
) -> Estimate:
    """The effect in rows without a blank in the cause, the outcome or the `needed` covariates."""
    response = question.response(table)
    found = contrast(table, question, covariates, response, chance=question.state is not None)
    unseen = unseen_variance(table, question, needed, response)
    return replace(found, allowance=found.allowance + unseen).estimate(table)


def contrast(
    table: Table, question: Question, covariates: Sequence[int], response: Floats, chance: bool
) -> Contrast:
    """The effect on any response. It is a `chance` if it holds only 0 and 1."""
    basis = Basis.of(table, covariates, apart=[question.cause])
    weights, pattern = row_weights(table), basis.pattern
    shares = weights / table.n_rows
    design = _Design(basis, question)
    balancing, rare = balance(table, question, basis)
    informative = weights * np.any(balancing != 0, axis=0)
    logistic = chance and question.numeric
    centre = 0.0 if logistic else shares @ response
    blocks = design.blocks()
    fit = regress(blocks, pattern, response - centre, informative, logistic)
    matrix = np.hstack(blocks)
    del blocks
    predicted = fit.predict(matrix)
    residuals, slopes = response - centre - predicted[pattern], fit.slope(predicted)
    means, gradient = design.under_each_value(fit, totals_by(pattern, shares))
    low, high = centre + (means[:, pattern] + balancing * residuals) @ shares

    # What the weights leave unbalanced rests on the regression: on its noise, and on its penalty.
    leverage = shares * (balancing[1] - balancing[0])
    pull = fit.inverse @ (gradient - (np.bincount(pattern, leverage) * slopes) @ matrix)
    leverage += informative * (matrix @ pull)[pattern]
    allowance = fit.noise * float(fit.penalties @ pull**2)
    own = np.einsum("ij,ij->i", matrix @ fit.inverse, matrix) * slopes
    own = np.minimum(informative * own[pattern], 0.9)
    if chance:  # a few rows that agree show no spread, and are far from proof that there is none
        allowance += float(own @ leverage**2) / 2
    effects = (means[1] - means[0])[pattern]
    influence = shares * (effects - shares @ effects) + leverage * residuals / np.sqrt(1 - own)
    spread = np.average(residuals**2, weights=informative)
    fragility = math.sqrt(spread * shares @ (balancing[1] - balancing[0]) ** 2)
    return Contrast((float(low), float(high)), influence, leverage, allowance, rare, fragility)


class _Design:
    """The outcome's terms, with the cause as it was seen or as it is set."""

    def __init__(self, basis: Basis, question: Question) -> None:
        self.basis, self.modifiers = basis, [basis.main]
        if question.numeric:
            sample = numbers_of(basis.distinct, question.cause)
            points = np.append(sample, question.values)
            self.terms = np.column_stack([standardised(points, sample), spline(points, sample)])
        else:
            points = np.append(basis.distinct.codes[question.cause], question.values)
            self.terms = (points == question.values[1])[:, None] - 0.5
            self.modifiers += basis.joint

    def blocks(self, value: int | None = None) -> list[Floats]:
        ones, *others = self.basis.blocks
        cause = self.terms[:-2] if value is None else ones * self.terms[value - 2]
        modified = [products(cause[:, :1], terms) for terms in self.modifiers]
        return [np.hstack([ones, cause[:, :1]]), cause[:, 1:], *others, *modified]

    def under_each_value(self, fit: Regression, shares: Floats) -> tuple[Floats, Floats]:
        """The predictions, and the gradient of their mean difference in the coefficients."""
        means, gradients = [], []
        for value in (0, 1):
            matrix = np.hstack(self.blocks(value))
            means.append(fit.predict(matrix))
            gradients.append((shares * fit.slope(means[-1])) @ matrix)
        return np.array(means), gradients[1] - gradients[0]


def balance(table: Table, question: Question, basis: Basis) -> tuple[Floats, tuple[float, float]]:
    """For each value, the rows' balancing weights, and the share of rows for which it is rare."""
    return (_by_residual if question.numeric else _by_chance)(table, question, basis)


def _by_chance(
    table: Table, question: Question, basis: Basis
) -> tuple[Floats, tuple[float, float]]:
    """The rows that have a label stand for all, by the inverse of their chance of having it."""
    weights, blocks = row_weights(table), basis.blocks
    having = table.codes[question.cause] == np.array(question.values)[:, None]
    if having.sum(axis=1).min() < 2:
        raise TooLittleData("fewer than two of the rows that could be used have one of the values")
    chances: list[Floats] = []
    for has in having:
        if chances and having.any(axis=0).all():
            chances.append(1 - chances[0])
        else:
            fit = regress(blocks, basis.pattern, has, weights, logistic=True)
            chances.append(fit.predict(np.hstack(blocks))[basis.pattern])
    tenths = (having @ weights)[:, None] / table.n_rows / 10
    # The bound of Gruber, Phillips, Lee and van der Laan, but never near a rare label's share.
    least = np.minimum(5 / math.sqrt(table.n_rows) / math.log(table.n_rows), tenths)
    balancing = having / np.maximum(chances, least)
    low, high = (np.array(chances) < np.minimum(RARE, tenths)) @ weights / table.n_rows
    return balancing / (balancing @ weights / table.n_rows)[:, None], (float(low), float(high))


def _by_residual(
    table: Table, question: Question, basis: Basis
) -> tuple[Floats, tuple[float, float]]:
    """For numbers, the weights follow the part of the cause that the covariates do not predict."""
    weights, sample = row_weights(table), numbers_of(table, question.cause)
    shares = weights / table.n_rows
    cause = standardised(sample, sample)
    values = standardised(np.array(question.values), sample)[:, None]
    fit = regress(basis.blocks, basis.pattern, cause, weights, logistic=False)
    predicted = fit.predict(np.hstack(basis.blocks))[basis.pattern]
    left = cause - predicted
    left -= shares @ left
    if shares @ left**2 < 1e-6:
        raise TooLittleData("the cause does not vary among rows that are otherwise alike")
    balancing = 1 + (values - shares @ cause) * left / (shares @ (left * cause))
    low, high = (np.abs(values - predicted) > FAR * math.sqrt(shares @ left**2)) @ shares
    return balancing, (float(low), float(high))


def unseen_variance(
    table: Table, question: Question, needed: Sequence[int], response: Floats
) -> float:
    """The variance of a guess at the outcome in the strata that lack a label of the cause."""
    if question.numeric:
        return 0.0
    stratum, count = strata(table, [v for v in needed if not is_quantity(table, v)])
    shares = np.bincount(stratum, row_weights(table)) / table.n_rows
    variance = 0.0
    for value in question.values:
        absent = np.bincount(stratum[table.codes[question.cause] == value], minlength=count) == 0
        variance += shares[absent] @ shares[absent]
    return variance * (response.var() if question.state is None else _UNSEEN_CHANCE)
