"""The terms through which a number enters a regression.

A number has a line, and then ever finer terms of a cubic spline, so that the first few terms of
a variable are a plainer curve than all.
"""

import math
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from scipy.special import ndtri

from confoundry.kernels.arrays import LARGEST_EXACT, Floats, Ints, Levels, Rows

# The quantiles at which the spline has its knots, coarse to fine.
_KNOTS = np.array([4, 2, 6, 1, 7, 3, 5]) / 8
MAX_TERMS = 3 + len(_KNOTS)
# In normal scores, the width of the pieces on which a density is taken to be smooth.
_PIECE = 0.25
_FEWEST_COUNT_VALUES, _COUNT_TIES, _COUNT_SKEW = 8, 0.02, 0.5


@dataclass(frozen=True, eq=False)
class Quantity:
    """The distinct values of a numeric variable in rising order, and their normal scores.

    Both are standardised. `skew` is what the rows gain in log-likelihood if the scores, and not
    the values, are taken to be normal. It is 0 where that does not pay, and the scores are then
    no term. `log_slopes` holds the logarithm of d score / d value.
    """

    values: Floats
    scores: Floats
    log_slopes: Floats
    skew: float
    knots: Floats
    ends: tuple[float, float]
    is_line: bool = False

    @property
    def n_lines(self) -> int:
        return 1 + (self.skew > 0)

    def terms(self, levels: Levels, count: int = MAX_TERMS) -> Floats:
        """The first `count` terms, one a row, at these places among the values."""
        values = self.values.take(levels)
        terms = np.empty((min(count, self.n_terms), len(values)))
        lines = (self.scores.take(levels), values) if self.skew else (values,)
        for term, line in zip(terms, lines, strict=False):
            term[:] = line
        if len(terms) > self.n_lines:
            terms[self.n_lines :] = spline_terms(
                values, self.ends, self.knots[: len(terms) - self.n_lines - 1]
            )
        return terms

    def as_line(self) -> Quantity:
        """Only one term: the scores if they pay, and otherwise the values."""
        return replace(
            self, values=self.scores if self.skew else self.values, skew=0.0, is_line=True
        )

    @property
    def n_terms(self) -> int:
        return 1 if self.is_line else min(self.n_lines + 1 + len(self.knots), len(self.values) - 1)


def quantity_of(numbers: Floats) -> tuple[Quantity, Levels]:
    """The variable, and the place of each row's number among its values: -1 for a blank."""
    seen = ~np.isnan(numbers)
    finite = numbers[np.isfinite(numbers)]
    bounded = np.clip(numbers[seen], finite.min(initial=0), finite.max(initial=0))
    values, places, counts = np.unique(bounded, return_inverse=True, return_counts=True)
    if (step := 1 + len(values) // LARGEST_EXACT) > 1:  # the sampler can tell no more apart
        values, places = values[::step], places // step
        counts = np.bincount(places)
    levels = np.full(len(numbers), -1, np.int32)
    levels[seen] = places
    if len(values) < 2:
        zero = np.zeros(1)
        return Quantity(zero, zero, zero, 0.0, zero[:0], (0.0, 0.0)), levels
    below, values = np.cumsum(counts), _steadied(values, counts)
    # Rounded, so that a change of units does not even move the last digits, which break ties.
    values = _standardised(values / np.abs(values).max(), counts).round(7)
    # Tied values share the mean of their scores.
    scores = _standardised(
        np.add.reduceat(_normal_scores(below[-1]), below - counts) / counts, counts
    )
    joints = np.unique(
        [*np.searchsorted(scores, np.arange(scores[0], scores[-1], _PIECE)), len(values) - 1]
    )
    slopes = np.log(np.diff(scores[joints]) / np.maximum(np.diff(values[joints]), 1e-12))
    log_slopes = np.append(np.repeat(slopes, np.diff(joints)), slopes[-1])
    skew = max(float(log_slopes @ counts) - 2 * len(joints), 0.0) * (len(values) > 2)
    outermost = max(1 / math.sqrt(below[-1]) / 10, 2 / below[-1])
    shares = np.array([outermost, 1 - outermost, *_KNOTS])
    low, high, *knots = values[np.searchsorted(below, np.minimum(shares, 1) * below[-1])].tolist()
    inner = [knot for knot in dict.fromkeys(knots) if low < knot < high]
    return Quantity(values, scores, log_slopes, skew, np.array(inner), (low, high)), levels


def spline_terms(values: Rows, ends: tuple[float, float], knots: Floats) -> Floats:
    """The terms after the line. They are flat beyond the ends, so no outlier gets its own."""
    inside = np.clip(values, *ends)
    terms = np.abs(inside - np.append(0, knots)[:, None])
    terms[0] *= terms[0]
    terms[1:] *= terms[1:] * terms[1:]
    return terms


def _steadied(values: Floats, counts: Ints) -> Floats:
    """The spread of a count grows with its mean, but that of its square root does not.

    A count goes in even steps from the first or second, often repeats, and has a long right tail.
    """
    if len(values) < _FEWEST_COUNT_VALUES or counts.max() < _COUNT_TIES * counts.sum():
        return values
    steps = values / max(np.diff(values).min(), np.abs(values).max() * 1e-9)
    is_count = (
        np.allclose(steps, np.round(steps), rtol=0, atol=1e-6)
        and round(steps[0]) in (0, 1)
        and _standardised(steps, counts) ** 3 @ counts > _COUNT_SKEW * counts.sum()
    )
    return np.sqrt(np.round(steps) + 3 / 8) if is_count else values


def _standardised(values: Floats, counts: Ints) -> Floats:
    centred = values - values @ counts / counts.sum()
    return centred / math.sqrt(centred**2 @ counts / counts.sum())


@lru_cache(maxsize=2)
def _normal_scores(n_rows: int) -> Floats:
    return ndtri((np.arange(n_rows) + 0.5) / n_rows)
