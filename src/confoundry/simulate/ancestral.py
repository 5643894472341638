"""Ancestral sampling, one whole column at a time."""

import numpy as np
from numpy.typing import NDArray

from confoundry.graphs.dag import topological_order
from confoundry.models.network import Network
from confoundry.models.tables import cells


def draw_codes(network: Network, rows: int, seed: int) -> NDArray[np.int16]:
    """States of shape (nodes, rows).

    Each node has its own random stream, so a smaller sample is a prefix of a larger one.
    """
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
