"""A label with numeric parents: a multinomial logit, fitted on the rows."""

from dataclasses import dataclass

import numpy as np

from confoundry.kernels.arrays import Floats, Levels, Rows

_TOLERANCE = 0.03  # nats
_MAX_STEPS = 60


@dataclass(frozen=True, eq=False)
class Logit:
    """The log-odds of each state against the last are `slopes @ terms`."""

    slopes: Floats
    log_likelihood: float


def residuals(slopes: Floats, terms: Rows, states: Levels) -> tuple[Rows, float]:
    """Each indicator less its probability, and the log-likelihood."""
    seen = states == np.arange(len(slopes))[:, None]
    log_odds = np.clip(slopes.astype(terms.dtype) @ terms, -60, 60)
    odds = np.exp(log_odds)
    totals = 1 + odds.sum(axis=0)
    log_odds *= seen
    likelihood = float((log_odds.sum(axis=0) - np.log(totals)).sum(dtype=float))
    odds /= totals
    return seen - odds, likelihood


def fit_logit(terms: Rows, moments: Floats, states: Levels, start: Floats) -> Logit:
    """BFGS from the slopes `start`. `moments` is the mean of the terms' products, and the first
    term is the constant. A weak normal prior keeps the slopes finite."""
    n_rows, shape = terms.shape[1], start.shape
    prior = moments / 100

    def at(slopes: Floats) -> tuple[float, float, Floats, Rows]:
        left, likelihood = residuals(slopes, terms, states)
        pull = slopes @ prior
        gradient = (left @ terms.T - pull).ravel()
        return likelihood - (pull * slopes).sum() / 2, likelihood, gradient, left

    slopes = start
    value, likelihood, gradient, left = at(slopes)
    # The first guess at the curvature takes the rows' weights to be all alike.
    spread = np.linalg.inv(left @ left.T + np.eye(shape[0]))
    reach = np.linalg.inv(moments + 1e-7 * np.eye(shape[1]))
    steps: list[tuple[Floats, Floats]] = []
    for _ in range(_MAX_STEPS):
        step = _direction(gradient, steps, spread, reach)
        if step @ gradient < _TOLERANCE * max(1, n_rows / 1e5):
            break
        for _ in range(20):
            trial = at(slopes + step.reshape(shape))
            if trial[0] >= value:
                break
            step /= 3
        else:
            break
        if step @ (change := gradient - trial[2]) > 0:
            steps.append((step, change))
        slopes, (value, likelihood, gradient, _) = slopes + step.reshape(shape), trial
    return Logit(slopes, likelihood)


def _direction(
    gradient: Floats, steps: list[tuple[Floats, Floats]], spread: Rows, reach: Rows
) -> Floats:
    """Nocedal's two loops."""
    shares = []
    for step, change in reversed(steps):
        shares.append(step @ gradient / (step @ change))
        gradient = gradient - shares[-1] * change
    direction = (spread @ gradient.reshape(len(spread), -1) @ reach).ravel()
    for (step, change), share in zip(steps, reversed(shares), strict=True):
        direction += step * (share - change @ direction / (step @ change))
    return direction
