"""What a cause's parameters cost in a table `[t, c, x]`, in nats."""

import math

import numpy as np

from confoundry.kernels.arrays import Floats
from confoundry.kernels.jit import inner, kernel
from confoundry.models.families.tables import FULL, SHIFT, Shape
from confoundry.scores.family import dirichlet_score

# Real effects are often all but deterministic, so the prior is wide.
_EFFECT_VARIANCE = 50.0
# A shift can make a rare state likely, so it gains more by chance than its information says.
SHIFT_COST = 1.5


@kernel
def price(form: int, shape: Shape, counts: Floats, reliability: float) -> float:
    """What the table costs beyond one without the cause.

    A cause that is hidden is seen only through its other children. Each row then tells only the
    share `reliability` of what it would otherwise, and the parameters cost less.
    """
    n_others, n_causes, width = shape
    split, pooled = np.zeros((n_others * n_causes, width)), np.zeros((n_others, width))
    for row in range(len(split)):
        for x in range(width):
            split[row, x] = reliability * counts[row * width + x]
            pooled[row // n_causes, x] += split[row, x]
    if form == FULL:
        fit = log_likelihood(split) - log_likelihood(pooled)
        return max(fit - dirichlet_score(split) + dirichlet_score(pooled), 0.0)
    return _laplace_price(split, pooled) + (form == SHIFT) * SHIFT_COST


@inner
def _laplace_price(split: Floats, pooled: Floats) -> float:
    """For one effect of each cause on each state, with a normal prior on the log-odds."""
    n_causes, width, cost = len(split) // len(pooled), pooled.shape[1], 0.0
    for c in range(n_causes):
        for x in range(width):
            information, excess = 1e-9, 0.0
            for t in range(len(pooled)):
                size, with_cause = 1e-300, 0.0
                for state in range(width):
                    size += pooled[t, state]
                    with_cause += split[t * n_causes + c, state]
                p, q = pooled[t, x] / size, with_cause / size
                information += size * p * (1 - p) * q * (1 - q)
                excess += split[t * n_causes + c, x] - with_cause * p
            cost += math.log1p(_EFFECT_VARIANCE * information) + excess**2 / information / (
                1 + _EFFECT_VARIANCE * information
            )
    return cost / 2 * (1 - 1 / n_causes) * (1 - 1 / width)


@inner
def log_likelihood(counts: Floats) -> float:
    """The log-likelihood of a conditional table at its maximum."""
    result = 0.0
    for row in counts:
        total = 0.0
        for count in row:
            if count > 0:
                result += count * math.log(count)
                total += count
        if total > 0:
            result -= total * math.log(total)
    return result
