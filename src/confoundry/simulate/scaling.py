"""Scale each variable as it is made, so that variances do not give away the causal order.

The scales come from a sample of their own and then belong to the model. They hold for a sample of
any size, and under an intervention.
"""

from dataclasses import replace

import numpy as np

from confoundry.graphs.dag import topological_order
from confoundry.networks.numeric import SHAPES, Equation, NumericNetwork, Values

_PROBE_ROWS = 50_000
_DIGITS = 6  # the last bits of a sum differ between processors, and would reach the digest


def standardised(network: NumericNetwork, rng: np.random.Generator) -> NumericNetwork:
    """The network in which each weight acts on a term of variance 1, as each column then has."""
    equations = list(network.equations)
    values: dict[int, Values] = {}
    for node in topological_order(network.parent_sets):
        parents = [values[parent] for parent in network.parents[node]]
        normal = rng.standard_normal(_PROBE_ROWS)
        equation = _scaled(equations[node], parents, normal)
        values[node] = equation.value(parents, normal)
        if equation.curve is not None:
            offset, scale = _moments(equation.recorded(values[node]))
            equation = replace(equation, offset=offset, scale=scale)
        equations[node] = equation
    return replace(network, equations=tuple(equations))


def _scaled(equation: Equation, parents: list[Values], normal: Values) -> Equation:
    terms = zip(equation.weights, equation.shapes, parents, strict=True)
    weights = tuple(weight / _moments(SHAPES[shape](x))[1] for weight, shape, x in terms)
    mean, spread = _moments(replace(equation, weights=weights, cuts=()).value(parents, normal))
    return replace(
        equation,
        weights=tuple(weight / spread for weight in weights),
        intercept=(equation.intercept - mean) / spread,
        noise=equation.noise / spread,
    )


def _moments(values: Values) -> tuple[float, float]:
    return round(float(values.mean()), _DIGITS), round(float(values.std()), _DIGITS)
