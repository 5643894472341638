"""Linear and logistic ridge regression, with a penalty for each block of terms set by the data."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from confoundry.effects.terms import totals_by
from confoundry.kernels.arrays import Floats, Ints

_LEAST_PENALTY, _MOST_PENALTY = 1e-6, 1e8
_LEAST_LOGISTIC_PENALTY = 0.01  # keeps coefficients finite where labels separate perfectly
_PENALTY_ROUNDS, _NEWTON_STEPS = 10, 12


@dataclass(frozen=True)
class Regression:
    """`inverse` is that of the penalised information, and `noise` the variance that scales it."""

    coefficients: Floats
    inverse: Floats
    penalties: Floats
    noise: float
    logistic: bool

    def predict(self, matrix: Floats) -> Floats:
        linear = matrix @ self.coefficients
        return expit(linear) if self.logistic else linear

    def slope(self, predicted: Floats) -> Floats:
        """How fast a prediction changes with its linear term."""
        return predicted * (1 - predicted) if self.logistic else np.ones_like(predicted)


def regress(
    blocks: Sequence[Floats], pattern: Ints, response: Floats, weights: Floats, logistic: bool
) -> Regression:
    """Fit rows whose terms are row `pattern[i]` of the blocks. The first block is hardly shrunk."""
    matrix = np.hstack(blocks)
    block = np.repeat(np.arange(len(blocks)), [terms.shape[1] for terms in blocks])
    totals = totals_by(pattern, weights, len(matrix))
    sums = totals_by(pattern, weights * response, len(matrix))
    if logistic:
        return _logistic(matrix, block, totals, sums)
    gram, moments = _gram(matrix, totals), sums @ matrix
    squares, count = weights @ response**2, weights.sum()
    penalties = np.where(block, 1.0, _LEAST_PENALTY)
    for _ in range(_PENALTY_ROUNDS):
        inverse = np.linalg.inv(gram + np.diag(penalties))
        coefficients = inverse @ moments
        left = squares - coefficients @ (2 * moments - gram @ coefficients)
        used = len(gram) - penalties @ inverse.diagonal()
        noise = max(float(left / max(count - used, 1)), float(1e-12 * squares / count), 1e-300)
        fit = Regression(coefficients, inverse, penalties, noise, False)
        penalties = _next_penalties(fit, block, _LEAST_PENALTY)
    return fit


def _logistic(matrix: Floats, block: Ints, totals: Floats, sums: Floats) -> Regression:
    penalties = np.where(block, 1.0, _LEAST_LOGISTIC_PENALTY)
    linear = np.zeros(len(matrix))
    coefficients = np.zeros(len(block))
    for _ in range(_NEWTON_STEPS):
        chances = expit(linear)
        slopes = totals * chances * (1 - chances)
        gram, moments = _gram(matrix, slopes), (slopes * linear + sums - totals * chances) @ matrix
        for _ in range(2):
            inverse = np.linalg.inv(gram + np.diag(penalties))
            fit = Regression(inverse @ moments, inverse, penalties, 1.0, True)
            penalties = _next_penalties(fit, block, _LEAST_LOGISTIC_PENALTY)
        step = fit.coefficients - coefficients
        while _loss(matrix, totals, sums, coefficients + step, fit) > 1e-6 + _loss(
            matrix, totals, sums, coefficients, fit
        ):
            step /= 2
        coefficients = coefficients + step
        linear = matrix @ coefficients
        if step @ gram @ step < 0.1:
            break
    return Regression(coefficients, fit.inverse, fit.penalties, 1.0, True)


def _loss(matrix: Floats, totals: Floats, sums: Floats, at: Floats, fit: Regression) -> float:
    linear = matrix @ at
    return float(totals @ np.logaddexp(0, linear) - sums @ linear + fit.penalties @ at**2 / 2)


def _gram(matrix: Floats, weights: Floats) -> Floats:
    scaled = matrix * np.sqrt(weights)[:, None]
    return scaled.T @ scaled


def _next_penalties(fit: Regression, block: Ints, least: float) -> Floats:
    """MacKay's step towards the penalties of greatest marginal likelihood."""
    used = np.bincount(block, 1 - fit.penalties * fit.inverse.diagonal()).clip(1e-9)
    sizes = np.bincount(block, fit.coefficients**2) / fit.noise
    penalties = (used / sizes.clip(1e-30)).clip(least, _MOST_PENALTY)
    return np.where(block, penalties[block], least)
