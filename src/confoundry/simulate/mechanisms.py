"""How an added confounder acts on a child.

A mechanism takes the child's table, of shape (parents..., child), and returns its new one, of shape
(parents..., confounder, child). To add one, write the function and list it in `REWRITES`.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from confoundry.simulate.spec import HIDE, REMOVE, ModelSpec

type Probabilities = NDArray[np.float64]


def redraw(table: Probabilities, spec: ModelSpec, rng: np.random.Generator) -> Probabilities:
    """Draw every row afresh."""
    concentration = np.full(table.shape[-1], spec.redraw_concentration)
    return rng.dirichlet(concentration, (*table.shape[:-1], spec.states))


def mixture(table: Probabilities, spec: ModelSpec, rng: np.random.Generator) -> Probabilities:
    """Blend the old row with one that depends on the confounder alone."""
    own = rng.dirichlet(np.full(table.shape[-1], spec.mixture_concentration), spec.states)
    return (1 - spec.mixture_weight) * table[..., None, :] + spec.mixture_weight * own


def logistic(table: Probabilities, spec: ModelSpec, rng: np.random.Generator) -> Probabilities:
    """Tilt the old row by log-normal weights: the confounder shifts the child's log-odds."""
    n_values = table.shape[-1]
    # No weight could move a probability of zero.
    smoothed = (1 - spec.logistic_smoothing) * table + spec.logistic_smoothing / n_values
    tilted = smoothed[..., None, :] * rng.lognormal(0, spec.logistic_scale, (spec.states, n_values))
    return tilted / tilted.sum(axis=-1, keepdims=True)


REWRITES: dict[str, Callable[[Probabilities, ModelSpec, np.random.Generator], Probabilities]] = {
    "redraw": redraw,
    "mixture": mixture,
    "logistic": logistic,
}
MECHANISMS = (*REWRITES, HIDE, REMOVE)
