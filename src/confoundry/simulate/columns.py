"""The kinds of numeric columns, each a change to linear equations on a network's arcs.

A kind takes the equations of all nodes, of which the first `n_observed` are observed, and returns
new ones. It may take every value as standardised, since the scales are set afterwards. To add one,
write the function and list it in `KINDS`.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from statistics import NormalDist

import numpy as np

from confoundry.networks.numeric import (
    CURVES,
    SHAPES,
    STRAIGHT,
    Equation,
    NumericNetwork,
    TangledEquation,
)
from confoundry.simulate.ancestral import AnyNetwork
from confoundry.simulate.spec import LABELS, ModelSpec

type Equations = Sequence[Equation]

_SKEWED_SHARE = 0.75
_RAREST_LABEL = 0.1


def draw_weights(count: int, spec: ModelSpec, rng: np.random.Generator) -> tuple[float, ...]:
    sizes = rng.uniform(spec.min_weight, spec.max_weight, count)
    return tuple((sizes * rng.choice([-1, 1], count)).tolist())


def linear_network(source: AnyNetwork, spec: ModelSpec, rng: np.random.Generator) -> NumericNetwork:
    """The source's arcs, with drawn weights and standard Gaussian noise."""
    equations = tuple(
        Equation(draw_weights(len(parents), spec, rng), (STRAIGHT,) * len(parents))
        for parents in source.parents
    )
    return NumericNetwork(source.names, source.parents, equations)


def linear(equations: Equations, n_observed: int, rng: np.random.Generator) -> Equations:
    return equations


def skewed(equations: Equations, n_observed: int, rng: np.random.Generator) -> Equations:
    """Record most columns through a rising curve."""
    changed = list(equations)
    for node in rng.choice(n_observed, round(_SKEWED_SHARE * n_observed), replace=False):
        changed[node] = replace(equations[node], curve=str(rng.choice(list(CURVES))))
    return changed


def curved(equations: Equations, n_observed: int, rng: np.random.Generator) -> Equations:
    """Give each effect a shape of its own."""
    return [
        replace(equation, shapes=tuple(rng.choice(list(SHAPES), len(equation.shapes)).tolist()))
        for equation in equations
    ]


def mixed(equations: Equations, n_observed: int, rng: np.random.Generator) -> Equations:
    """Cut half of the columns into 2 to 4 labels."""
    changed = list(equations)
    for node in rng.choice(n_observed, n_observed // 2, replace=False):
        n_labels = rng.integers(2, 5)
        shares = _RAREST_LABEL + (1 - n_labels * _RAREST_LABEL) * rng.dirichlet([2] * n_labels)
        cuts = tuple(round(NormalDist().inv_cdf(below), 6) for below in shares.cumsum()[:-1])
        changed[node] = replace(equations[node], cuts=cuts)
    return changed


def tangled(equations: Equations, n_observed: int, rng: np.random.Generator) -> Equations:
    """Interactions, uneven variance and heavy tails, wherever there are parents."""
    return [TangledEquation(**vars(one)) if one.weights else one for one in equations]


KINDS: dict[str, Callable[[Equations, int, np.random.Generator], Equations]] = {
    "linear": linear,
    "skewed": skewed,
    "curved": curved,
    "mixed": mixed,
    "tangled": tangled,
}
COLUMNS = (LABELS, *KINDS)
