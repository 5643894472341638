"""The linear Gaussian networks that pgmpy carries as JSON."""

import json
import math
from pathlib import Path

from confoundry.networks.numeric import STRAIGHT, Equation, NumericNetwork


def read_gaussian(path: Path) -> NumericNetwork:
    """The network with its published coefficients."""
    document = json.loads(path.read_bytes())
    names = tuple(document["nodes"])
    parents, equations = [], []
    for name in names:
        regression = document["cpds"][name]
        coefficients = {key: float(value) for key, (value,) in regression["coefficients"].items()}
        weights = tuple(coefficients[parent] for parent in regression["parents"])
        noise = math.sqrt(regression["variance"][0])
        shapes = (STRAIGHT,) * len(weights)
        parents.append(tuple(map(names.index, regression["parents"])))
        equations.append(Equation(weights, shapes, coefficients["(Intercept)"], noise))
    return NumericNetwork(names, tuple(parents), tuple(equations))
