"""A label with numeric parents: a multinomial logit, fitted on the rows."""

import math
from dataclasses import dataclass

import numpy as np

from confoundry.kernels.arrays import Floats, Levels, Rows
from confoundry.kernels.jit import inner, kernel
from confoundry.kernels.rows import add_multiple, clear, dot, exponentiate, raise_to

_TOLERANCE = 0.03  # nats
_MAX_STEPS = 60
_PRIOR_ROWS = 0.01  # a weak normal prior keeps the slopes finite
_ROWS_A_LOGARITHM = 32


@dataclass(frozen=True, eq=False)
class Logit:
    """The log-odds of each state against the last are `slopes @ terms`."""

    slopes: Floats
    log_likelihood: float


def residuals(slopes: Floats, terms: Rows, states: Levels) -> tuple[Rows, float]:
    """Each indicator less its probability, and the log-likelihood."""
    left = np.empty((len(slopes) + 2, len(states)), np.float32)
    return left[:-2], _residuals(slopes, *_as_compiled(terms, states), left)


def fit_logit(terms: Rows, moments: Floats, states: Levels, start: Floats) -> Logit:
    """BFGS from the slopes `start`. `moments` is the mean of the terms' products."""
    slopes = start.copy()
    return Logit(slopes, _maximise(slopes, *_as_compiled(terms, states), moments))


def _as_compiled(terms: Rows, states: Levels) -> tuple[Rows, Levels]:
    return np.ascontiguousarray(terms, np.float32), np.ascontiguousarray(states, np.int32)


@kernel
def _residuals(slopes: Floats, terms: Rows, states: Levels, left: Rows) -> float:
    """`left` has two more rows than the slopes: one for the last state, and one of scratch."""
    width, likelihood = len(slopes), 0.0
    tops = totals = left[width + 1]
    clear(tops)
    for k in range(width + 1):
        clear(left[k])
        for j in range(len(terms) * (k < width)):
            add_multiple(left[k], terms[j], slopes[k, j])
        raise_to(tops, left[k])
    for k in range(width + 1):
        likelihood += exponentiate(left[k], tops, states, k)
    clear(totals)
    for k in range(width + 1):
        add_multiple(totals, left[k], 1.0)
    for k in range(width):
        odds = left[k]
        for row in range(len(states)):
            odds[row] = np.float32(states[row] == k) - odds[row] / totals[row]
    for first in range(0, len(states), _ROWS_A_LOGARITHM):
        product = 1.0
        for total in totals[first : first + _ROWS_A_LOGARITHM]:
            product *= total
        likelihood -= math.log(product)
    return likelihood


@kernel
def _maximise(slopes: Floats, terms: Rows, states: Levels, moments: Floats) -> float:
    """Improve the slopes in place, and return the log-likelihood."""
    (width, size), n_rows = slopes.shape, len(states)
    left, spread = np.empty((width + 2, n_rows), np.float32), np.empty((width, width))
    gradient, reach = np.empty(slopes.size), moments.copy()
    steps, changes = np.empty((_MAX_STEPS, slopes.size)), np.empty((_MAX_STEPS, slopes.size))
    shares, scratch, flat = np.empty(_MAX_STEPS), np.empty(slopes.size), slopes.reshape(-1)
    likelihood = _residuals(slopes, terms, states, left)
    value = likelihood - _differentiate(slopes, terms, left, moments, gradient)
    # The first guess at the curvature takes the rows' weights to be all alike.
    for k in range(width):
        for other in range(width):
            spread[k, other] = dot(left[k], left[other])
    _invert(spread, 1.0)
    _invert(reach, 1e-7)
    known = 0
    for _ in range(_MAX_STEPS):
        step, change = steps[known], changes[known]
        for i in range(width * size):
            step[i] = change[i] = gradient[i]
        _turn(step, steps[:known], changes[:known], spread, reach, shares, scratch)
        if dot(step, gradient) < _TOLERANCE * max(1, n_rows / 1e5):
            break
        add_multiple(flat, step, 1.0)
        for _ in range(20):
            likelihood = _residuals(slopes, terms, states, left)
            reached = likelihood - _differentiate(slopes, terms, left, moments, gradient)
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
def _differentiate(
    slopes: Floats, terms: Rows, left: Rows, moments: Floats, gradient: Floats
) -> float:
    """Write the gradient, and return the prior's cost."""
    cost = 0.0
    for k in range(len(slopes)):
        for j in range(len(terms)):
            pull = _PRIOR_ROWS * dot(slopes[k], moments[j])
            gradient[k * len(terms) + j] = dot(left[k], terms[j]) - pull
            cost += pull * slopes[k, j] / 2
    return cost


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
