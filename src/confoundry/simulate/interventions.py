"""A network under do(X = x)."""

import math
from dataclasses import replace
from numbers import Real

import numpy as np

from confoundry.errors import InputError
from confoundry.models.network import Network
from confoundry.networks.numeric import Equation
from confoundry.simulate.ancestral import AnyNetwork

_FAR = 20.0  # standard deviations: no value lies further out


def intervened(network: AnyNetwork, name: str, value: str | float) -> AnyNetwork:
    """The network with a variable set to a label, or to a number in the units of its column."""
    if name not in network.names:
        raise InputError(f"There is no variable {name!r} to set.")
    node = network.names.index(name)
    labels = network.labels[node]
    if labels and value not in labels:
        raise InputError(f"{name} can be set to one of {', '.join(labels)}, not to {value!r}.")
    parents = (*network.parents[:node], (), *network.parents[node + 1 :])
    if isinstance(network, Network):
        tables = list(network.tables)
        tables[node] = np.array([label == value for label in labels], float)
        return replace(network, parents=parents, tables=tuple(tables))
    equations = list(network.equations)
    if labels:
        cuts = tuple(state - 0.5 for state in range(1, len(labels)))
        equations[node] = Equation(intercept=labels.index(value), noise=0, cuts=cuts)
    else:
        level = _before_recording(equations[node], name, value)
        equations[node] = replace(equations[node], weights=(), shapes=(), intercept=level, noise=0)
    return replace(network, parents=parents, equations=tuple(equations))


def _before_recording(equation: Equation, name: str, number: object) -> float:
    from scipy.optimize import brentq  # slow to import

    if not (isinstance(number, Real) and math.isfinite(target := float(number))):
        raise InputError(f"{name} can be set to a number, not to {number!r}.")
    if equation.curve is None:
        return target
    low, high = equation.recorded(np.array([-_FAR, _FAR]))
    if not low < target < high:
        raise InputError(f"{name} takes values from {low:.4g} to {high:.4g}, not {number!r}.")
    return float(brentq(lambda x: equation.recorded(np.array(x)) - target, -_FAR, _FAR))
