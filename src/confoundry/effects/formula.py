"""The estimate of a general formula: from the joint table of labels, or else from straight lines.

Its interval is a Bayesian bootstrap's. Every array has the draws on its first axis, and the first
draw is the data as they are.
"""

import math

import numpy as np
from scipy.special import stdtrit

from confoundry.data.table import Table
from confoundry.effects.identification import Formula
from confoundry.effects.question import CONFIDENCE, Estimate, Question, TooLittleData, row_weights
from confoundry.effects.terms import is_quantity, main_terms, numbers_of, standardised
from confoundry.kernels.arrays import Floats, Ints

MAX_CELLS = 10_000
_DRAWS = _GROUPS = 200
_PRIOR_ROWS = 20  # spread over the cells, so that an empty one is unknown and not impossible


def is_tabular(table: Table, question: Question, formula: Formula) -> bool:
    others = [v for v in formula.order if v != question.outcome]
    labelled = not (question.numeric or any(is_quantity(table, v) for v in others))
    return labelled and 2 * math.prod(len(table.labels[v]) for v in others) <= MAX_CELLS


def by_formula(table: Table, question: Question, formula: Formula) -> Estimate:
    rng = np.random.default_rng(0)
    subjects = np.arange(table.n_rows) if table.subjects is None else table.subjects
    distinct, subject = np.unique(subjects, return_inverse=True)
    if len(distinct) < 2:
        raise TooLittleData("the rows that could be used are all of one subject")
    # Subjects are resampled in groups, so that the cost of a draw does not grow with the rows.
    group = rng.permutation(len(distinct))[subject] % _GROUPS
    draws = rng.exponential(size=(1 + _DRAWS, group.max() + 1))
    draws[0] = 1
    evaluate = _from_table if is_tabular(table, question, formula) else _from_lines
    levels = evaluate(table, question, formula, group, draws)
    quantile = stdtrit(group.max(), (1 + CONFIDENCE) / 2)
    margin = quantile * np.std(levels[1:, 1] - levels[1:, 0])
    return Estimate((float(levels[0, 0]), float(levels[0, 1])), float(margin), table.n_rows)


def _from_table(
    table: Table, question: Question, formula: Formula, group: Ints, draws: Floats
) -> Floats:
    """The outcome comes last, and as two states between which its value divides each row."""
    *others, _ = order = formula.order
    response = question.response(table)
    least, span = response.min(), np.ptp(response) or 1
    joint = _joint(table, others, (response - least) / span, group, draws)
    result, summed = np.ones(1), {question.cause}
    for steps in formula.factors:
        factor, held = joint, -1
        for kept, district in steps:
            factor = _district_table(factor, order, held, kept, district)
            held = district
        result = result * factor
        summed |= {v for v in order if held >> v & 1}
    # The formula holds at any value of a variable that is left over, so take the usual ones.
    spare = [v for v in order if v not in summed]
    usual = _summed(joint, order, [v for v in others if v not in (*spare, question.cause)])
    usual = usual.sum(axis=-1, keepdims=True)
    result = result * usual / _summed(usual, order, spare)
    means = _summed(result, order, [v for v in others if v != question.cause])[..., 1]
    return least + span * means.reshape(len(draws), -1)[:, np.array(question.values, int)]


def _joint(table: Table, variables: list[int], share: Floats, group: Ints, draws: Floats) -> Floats:
    shape = [len(table.labels[v]) for v in variables]
    size, weights = math.prod(shape), row_weights(table)
    cell = group * size + np.ravel_multi_index(tuple(table.codes[variables]), shape)
    parts = [
        np.bincount(cell, weights * part, draws.shape[1] * size) for part in (1 - share, share)
    ]
    counts = draws @ np.stack(parts, axis=-1).reshape(draws.shape[1], -1)
    prior = np.random.default_rng(1).gamma(min(0.5, _PRIOR_ROWS / 2 / size), size=counts.shape)
    prior[0] = 0
    counts = (counts + prior).reshape(len(draws), *shape, 2)
    counts += 1e-9 * np.array([1 - share.mean(), share.mean()]) + 1e-30
    return counts / counts.sum(axis=tuple(range(1, counts.ndim)), keepdims=True)


def _summed(array: Floats, order: tuple[int, ...], variables: list[int]) -> Floats:
    return array.sum(axis=tuple(1 + order.index(v) for v in variables), keepdims=True)


def _district_table(
    factor: Floats, order: tuple[int, ...], held: int, kept: int, district: int
) -> Floats:
    factor = _summed(factor, order, [v for v in order if (held & ~kept) >> v & 1])
    product = np.ones(1)
    for variable in (v for v in reversed(order) if kept >> v & 1):
        earlier = _summed(factor, order, [variable])
        if district >> variable & 1:
            product = product * factor / earlier
        factor = earlier
    return product


def _from_lines(
    table: Table, question: Question, formula: Formula, group: Ints, draws: Floats
) -> Floats:
    """A factor is then the slopes of its variables on all others, and their covariance."""
    response, weights = question.response(table), row_weights(table)
    terms = {v: main_terms(table, v) for v in formula.order[:-1]}
    terms[question.cause], values = _cause_terms(table, question)
    terms[question.outcome] = standardised(response, response)[:, None]
    owner = np.repeat(list(terms), [columns.shape[1] for columns in terms.values()])
    rows = np.hstack([*terms.values(), np.ones((table.n_rows, 1))]) * np.sqrt(weights)[:, None]
    pieces = np.split(rows[np.argsort(group)], np.cumsum(np.bincount(group))[:-1])
    moments = np.tensordot(draws, [piece.T @ piece for piece in pieces], axes=1)
    moments /= moments[:, -1:, -1:]
    means = moments[:, -1, :-1]
    joint = moments[:, :-1, :-1] - means[:, :, None] * means[:, None, :] + 1e-9 * np.eye(len(owner))
    slopes = np.zeros_like(joint)
    for steps in formula.factors:
        factor = np.zeros_like(joint), joint
        for kept, district in steps:
            factor = _district_lines(*factor, _among(owner, kept), _among(owner, district))
        slopes += factor[0]
    cause = owner == question.cause
    total = np.linalg.inv(np.eye(len(owner)) - slopes)[:, -1, cause]
    shifts = np.einsum("dvc,dc->dv", values - means[:, None, cause], total)
    return response.mean() + response.std() * (means[:, -1:] + shifts)


def _cause_terms(table: Table, question: Question) -> tuple[Floats, Floats]:
    """The cause's terms in each row, and at the two values."""
    if question.numeric:
        sample = numbers_of(table, question.cause)
        terms = standardised(np.append(sample, question.values), sample)[:, None]
    else:
        codes = np.append(table.codes[question.cause], question.values)
        terms = (codes[:, None] == np.unique(codes)[1:]).astype(float)
    return terms[:-2], terms[-2:]


def _among(owner: Ints, variables: int) -> Ints:
    return np.flatnonzero([variables >> v & 1 for v in owner.tolist()])


def _district_lines(
    slopes: Floats, covariance: Floats, kept: Ints, district: Ints
) -> tuple[Floats, Floats]:
    """Regress each column of the district on the kept ones before it, and solve those equations."""
    equations, noise = np.zeros_like(slopes), np.zeros_like(slopes)
    for column in district:
        earlier = kept[kept < column]
        shared = covariance[:, earlier, column, None]
        fitted = np.linalg.solve(covariance[:, earlier[:, None], earlier], shared).mT
        equations[:, column] = slopes[:, column] - (fitted @ slopes[:, earlier])[:, 0]
        equations[:, column, earlier] += fitted[:, 0]
        noise[:, column, column] = covariance[:, column, column] - (fitted @ shared)[:, 0, 0]
    inside = np.isin(np.arange(slopes.shape[1]), district)
    solved = np.linalg.inv(np.eye(len(inside)) - equations * inside)
    return solved @ (equations * ~inside), solved @ noise @ solved.mT
