"""A label with numeric parents: a multinomial logit, fitted on the rows."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from confoundry.kernels.arrays import Floats, Ints, Levels, Rows
from confoundry.kernels.jit import inner, kernel
from confoundry.kernels.logarithms import exponentiate, log
from confoundry.kernels.rows import add_multiple, dot, dot_rows
from confoundry.kernels.vectors import BLOCK, empty_rows, is_equal, load, store, total

_TOLERANCE = 0.05  # nats, of which most are then reckoned in
_MAX_STEPS = 60
_PRIOR_ROWS = 0.01  # a weak normal prior keeps the slopes finite
_ROWS_A_LOGARITHM = 8 * BLOCK
_ROWS_FOR_CURVATURE = 4096


class Design(NamedTuple):
    """The terms are the `listed` ones of `rows`, and `moments` holds the means of their products.
    Past the last of `n_rows`, the terms are 0 and the `states` -1, up to a whole block."""

    rows: Rows
    listed: Ints
    moments: Floats
    states: Rows
    n_rows: int


@dataclass(frozen=True, eq=False)
class Logit:
    """The log-odds of each state against the last are `slopes @ terms`."""

    slopes: Floats
    log_likelihood: float


def design_of(terms: Rows, states: Levels) -> Design:
    rows = empty_rows(*terms.shape)
    rows[:, : len(states)] = terms
    moments = (terms @ terms.T).astype(float) / len(states)
    return Design(rows, np.arange(len(terms)), moments, padded_states(states), len(states))


def padded_states(states: Levels) -> Rows:
    padded = empty_rows(1, len(states))
    padded[0, : len(states)], padded[0, len(states) :] = states, -1
    return padded


def residuals(slopes: Floats, design: Design) -> Rows:
    """Each indicator less its probability, padded as the design is."""
    left, logits = _scratch(slopes, design)
    _residuals(slopes, design, left, logits)
    return left


def fit_logit(design: Design, start: Floats) -> Logit:
    """BFGS from the slopes `start`."""
    slopes = start.copy()
    return Logit(slopes, _maximise(slopes, design, *_scratch(slopes, design)))


def _scratch(slopes: Floats, design: Design) -> tuple[Rows, Rows]:
    width, n_rows = len(slopes), design.rows.shape[1]
    room = empty_rows(1, width * n_rows + (width + 1) * BLOCK, cleared=False)[0]
    return room[: width * n_rows].reshape(width, -1), room[width * n_rows :].reshape(-1, BLOCK)


@kernel
def _residuals(slopes: Floats, design: Design, left: Rows, logits: Rows) -> float:
    """Write them in `left`, and return the log-likelihood. `logits` is scratch."""
    rows, listed, width, likelihood = design.rows, design.listed, len(slopes), 0.0
    for first in range(0, rows.shape[1], _ROWS_A_LOGARITHM):
        zero = 0.0 * load(design.states, 0, first)
        own, product = zero, zero + 1.0
        for row in range(first, min(first + _ROWS_A_LOGARITHM, rows.shape[1]), BLOCK):
            states = load(design.states, 0, row)
            for k in range(width):
                logit = zero
                for j in range(len(listed)):
                    logit += load(rows, listed[j], row) * slopes[k, j]
                store(logits, k, 0, logit)
                own += logit * is_equal(states, k)
            store(logits, width, 0, 0.0)
            top, size = exponentiate(logits, width + 1)
            own, product = own - top, product * size
            scale = (1.0 - is_equal(states, -1)) / size
            for k in range(width):
                store(left, k, row, is_equal(states, k) - load(logits, k, 0) * scale)
        likelihood += total(own - log(product))
    return likelihood + (rows.shape[1] - design.n_rows) * math.log(width + 1)


@kernel
def _maximise(slopes: Floats, design: Design, left: Rows, logits: Rows) -> float:
    """Improve the slopes in place, and return the log-likelihood."""
    width, size = slopes.shape
    gradient, reach, spread = np.empty(slopes.size), design.moments.copy(), np.empty((width, width))
    steps, changes = np.empty((_MAX_STEPS, slopes.size)), np.empty((_MAX_STEPS, slopes.size))
    shares, scratch, flat = np.empty(_MAX_STEPS), np.empty(slopes.size), slopes.reshape(-1)
    likelihood = _residuals(slopes, design, left, logits)
    value = likelihood - _differentiate(slopes, design, left, gradient)
    # The first guess at the curvature lets each row weigh the same for all states.
    for k in range(width):
        for other in range(k + 1):
            spread[k, other] = spread[other, k] = dot_rows(left, k, left, other)
    _weigh_moments(design, left, reach)
    _invert(spread, 1.0)
    _invert(reach, 1e-7)
    known = 0
    for _ in range(_MAX_STEPS):
        step, change = steps[known], changes[known]
        for i in range(width * size):
            step[i] = change[i] = gradient[i]
        _turn(step, steps[:known], changes[:known], spread, reach, shares, scratch)
        add_multiple(flat, step, 1.0)
        rise = dot(step, gradient)
        if rise < _TOLERANCE * max(1, design.n_rows / 1e5):
            return likelihood + rise / 2
        for _ in range(20):
            likelihood = _residuals(slopes, design, left, logits)
            reached = likelihood - _differentiate(slopes, design, left, gradient)
            if reached >= value:
                break
            add_multiple(flat, step, -2 / 3)
            add_multiple(step, step, -2 / 3)
        if reached <= value:
            break
        add_multiple(change, gradient, -1.0)
        value, known = reached, known + (dot(step, change) > 0)
    return likelihood


@inner
def _differentiate(slopes: Floats, design: Design, left: Rows, gradient: Floats) -> float:
    """Write the gradient, and return the prior's cost."""
    cost, size = 0.0, len(design.listed)
    for j in range(size):
        for k in range(len(slopes)):
            pull = _PRIOR_ROWS * dot(slopes[k], design.moments[j])
            gradient[k * size + j] = dot_rows(left, k, design.rows, design.listed[j]) - pull
            cost += pull * slopes[k, j] / 2
    return cost


@inner
def _weigh_moments(design: Design, left: Rows, moments: Floats) -> None:
    """Rows weigh by their squared residuals, which are spent. A little of the old moments stays."""
    rows, listed, size = design.rows, design.listed, 1e-9
    step = BLOCK * (1 + design.n_rows // _ROWS_FOR_CURVATURE)
    for row in range(0, rows.shape[1], step):
        weights = load(left, 0, row) * load(left, 0, row)
        for k in range(1, len(left)):
            weights += load(left, k, row) * load(left, k, row)
        store(left, 0, row, weights)
        size += total(weights)
    for i in range(len(listed)):
        for j in range(i + 1):
            sums = 0.0 * load(left, 0, 0)
            for row in range(0, rows.shape[1], step):
                sums += load(left, 0, row) * load(rows, listed[i], row) * load(rows, listed[j], row)
            moments[i, j] = moments[j, i] = 0.02 * moments[i, j] + total(sums) / size


@inner
def _turn(
    step: Floats,
    steps: Floats,
    changes: Floats,
    spread: Floats,
    reach: Floats,
    shares: Floats,
    scratch: Floats,
) -> None:
    """From the gradient to the step, by Nocedal's two loops."""
    size = len(reach)
    for i in range(len(steps) - 1, -1, -1):
        shares[i] = dot(steps[i], step) / dot(steps[i], changes[i])
        add_multiple(step, changes[i], -shares[i])
    for i in range(len(step)):
        scratch[i] = dot(step[i - i % size : i - i % size + size], reach[i % size])
    for i in range(len(step)):
        step[i] = 0.0
        for k in range(len(spread)):
            step[i] += spread[i // size, k] * scratch[k * size + i % size]
    for i in range(len(steps)):
        add_multiple(step, steps[i], shares[i] - dot(changes[i], step) / dot(steps[i], changes[i]))


@inner
def _invert(matrix: Floats, ridge: float) -> None:
    """In place, by Gauss and Jordan, with the ridge added to the diagonal."""
    for i in range(len(matrix)):
        pivot, matrix[i, i] = max(matrix[i, i], 0.0) + ridge, 1.0
        for j in range(len(matrix)):
            matrix[i, j] /= pivot
        for other in range(len(matrix)):
            if other != i:
                share, matrix[other, i] = matrix[other, i], 0.0
                add_multiple(matrix[other], matrix[i], -share)
