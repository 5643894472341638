"""The estimate through mediators.

A regression gives the outcome that each row's mediators would bring about, had the cause been
drawn anew. The effect of the cause on that prediction is then estimated as any other.
"""

from dataclasses import replace

import numpy as np

from confoundry.data.table import Table
from confoundry.effects.basis import Basis
from confoundry.effects.doubly_robust import contrast, unseen_variance
from confoundry.effects.identification import FrontDoor
from confoundry.effects.question import Estimate, Question, row_weights
from confoundry.effects.regression import regress
from confoundry.effects.terms import bent_terms, main_terms, products, sums_by, totals_by
from confoundry.graphs.bitsets import members
from confoundry.kernels.arrays import Floats

_MAX_PRODUCTS = 300


def through_mediators(table: Table, question: Question, door: FrontDoor) -> Estimate:
    covariates, weights = list(members(door.covariates)), row_weights(table)
    basis = Basis.of(table, [*members(door.mediators), *covariates], apart=[question.cause])
    pattern, response = basis.pattern, question.response(table)
    cause = [main_terms(basis.distinct, question.cause), bent_terms(basis.distinct, question.cause)]
    blocks = _blocks(basis, *cause)
    centre = np.average(response, weights=weights)
    fit = regress(blocks, pattern, response - centre, weights, logistic=False)
    matrix = np.hstack(blocks)
    residuals = response - centre - fit.predict(matrix)[pattern]
    # The regression is linear in the cause's terms, so their mean stands for a new draw.
    expected = _expected(basis, covariates, cause, totals_by(pattern, weights))
    redrawn = np.hstack(_blocks(basis, *expected))
    predicted = centre + fit.predict(redrawn)[pattern]
    found = contrast(table, question, covariates, predicted, chance=False)

    pull = fit.inverse @ (np.bincount(pattern, found.leverage) @ redrawn)
    leverage = weights * (matrix @ pull)[pattern]
    allowance = found.allowance + fit.noise * float(fit.penalties @ pull**2)
    allowance += unseen_variance(table, question, covariates, predicted)
    fragility = np.sqrt(np.sum(weights * residuals**2) * np.sum(leverage**2 / weights))
    return replace(
        found,
        influence=found.influence + leverage * residuals,
        allowance=allowance,
        fragility=max(found.fragility, float(fragility)),
    ).estimate(table)


def _blocks(basis: Basis, main: Floats, bent: Floats) -> list[Floats]:
    ones, *others = basis.blocks
    modifiers = [
        terms[:, : _MAX_PRODUCTS // max(main.shape[1], 1)] for terms in (basis.main, *basis.joint)
    ]
    return [np.hstack([ones, main]), bent, *others, *(products(main, terms) for terms in modifiers)]


def _expected(
    basis: Basis, covariates: list[int], terms: list[Floats], weights: Floats
) -> list[Floats]:
    """The means of the cause's terms given the covariates."""
    given = Basis.of(basis.distinct, covariates)
    matrix = np.hstack(given.blocks)
    gram = (matrix.T * np.bincount(given.pattern, weights)) @ matrix + 1e-3 * np.eye(
        matrix.shape[1]
    )
    both = np.hstack(terms)
    moments = matrix.T @ sums_by(given.pattern, both * weights[:, None])
    return np.hsplit((matrix @ np.linalg.solve(gram, moments))[given.pattern], [terms[0].shape[1]])
