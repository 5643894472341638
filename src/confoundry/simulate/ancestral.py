"""Ancestral sampling, one whole column at a time.

Each node has its own random stream, so a smaller sample is a prefix of a larger one.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from confoundry.graphs.dag import topological_order
from confoundry.models.cells import cells
from confoundry.models.network import Network
from confoundry.networks.numeric import NumericNetwork

type AnyNetwork = Network | NumericNetwork
type Column = NDArray[Any]  # int16 states of a labelled variable, or float64 numbers


def draw_columns(network: AnyNetwork, rows: int, seed: int) -> list[Column]:
    """A column for each node, as it would be recorded without a fault."""
    if isinstance(network, Network):
        return list(draw_codes(network, rows, seed))
    values: dict[int, Column] = {}
    for node in topological_order(network.parent_sets):
        normal = np.random.default_rng([node, seed]).standard_normal(rows)
        parents = [values[parent] for parent in network.parents[node]]
        values[node] = network.equations[node].value(parents, normal)
    return [
        values.pop(node).astype(np.int16) if equation.cuts else equation.recorded(values.pop(node))
        for node, equation in enumerate(network.equations)
    ]


def draw_codes(network: Network, rows: int, seed: int) -> NDArray[np.int16]:
    """States of shape (nodes, rows)."""
    n_states = network.n_states
    codes = np.zeros((len(network.names), rows), np.int16)
    for node in topological_order(network.parent_sets):
        table = network.tables[node]
        cumulative = table.reshape(-1, table.shape[-1]).cumsum(axis=1)
        # Dividing by the total keeps rounding from ever reaching a last state of probability zero.
        thresholds = (cumulative[:, :-1] / cumulative[:, -1:]).T
        configuration = cells(network.parents[node], n_states, codes)
        uniform = np.random.default_rng([node, seed]).random(rows)
        for threshold in thresholds:
            codes[node] += uniform >= threshold[configuration]
    return codes
