"""Confidence intervals that keep their level on few models and few counts.

Each starts from the jackknife's variance over models. That alone is zero when the models agree by
chance, as two right claims do, so rates and counts are bounded by what so few counts can show.
"""

import numpy as np
from scipy.special import ndtri, stdtrit

from confoundry.kernels.arrays import Flags, Floats

type Limits = tuple[Floats, Floats]

LEVEL = 0.95
_TAIL = (1 + LEVEL) / 2
_Z = ndtri(_TAIL)
_HEAPS = 0.5  # in errors, as in Jeffreys' prior


def jackknife_margin(left_out: Floats, present: Flags) -> Floats:
    """Student's t times the standard error; NaN if fewer than two units are present.

    Along the first axis, `left_out` is the estimate without each unit, and `present` says whether
    the unit has a part in it.
    """
    n_units = present.sum(axis=0)
    centre = left_out.sum(axis=0, where=present) / n_units
    squares = ((left_out - centre) ** 2).sum(axis=0, where=present)
    return stdtrit(n_units - 1, _TAIL) * np.sqrt(squares * (n_units - 1) / n_units)


def rate_interval(rate: Floats, margin: Floats, trials: Floats, distinct: Floats) -> Limits:
    """Wilson's interval, on the number of independent trials that would give this margin.

    That number is at most the `distinct` trials, and at least what the units are worth if each is
    all right or all wrong. `trials` is the rate's denominator in each unit, along the first axis.
    """
    spread = rate * (1 - rate)
    fewest = trials.sum(axis=0) ** 2 / (trials**2).sum(axis=0)
    size = np.where(np.isnan(margin), 0, np.fmin(spread * (_Z / margin) ** 2, distinct))
    # Few errors cannot show whether errors come in heaps, so the worst case gets a prior weight.
    size = np.fmax((size * spread + _HEAPS) / (spread + _HEAPS / fewest), fewest)
    pull = _Z**2 / size
    centre, half = rate + pull / 2, np.sqrt(pull * spread + pull**2 / 4)
    low, high = (centre - half) / (1 + pull), (centre + half) / (1 + pull)
    return np.where(rate == 0, 0, low), np.where(rate == 1, 1, high)


def positive_interval(mean: Floats, margin: Floats, n_counts: Floats | float = np.inf) -> Limits:
    """The score interval of a mean whose variance grows with it, as in a quasi-Poisson model.

    For a mean of counts, it is no narrower than that of `n_counts` Poisson counts.
    """
    dispersion = np.fmax(margin**2 / mean, _Z**2 / n_counts)
    centre, half = mean + dispersion / 2, np.sqrt(mean * dispersion + dispersion**2 / 4)
    return np.maximum(centre - half, 0), centre + half


def symmetric_interval(mean: Floats, margin: Floats) -> Limits:
    """Student's interval. Units that all agree give none, since nothing is known of the scale."""
    margin = np.where(margin > 1e-12 * np.abs(mean), margin, np.nan)
    return mean - margin, mean + margin
