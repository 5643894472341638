"""Ancestral sampling, one whole column at a time."""

import numpy as np
from numpy.typing import NDArray

from confoundry.graphs.dag import topological_order
from confoundry.networks.network import Network


def draw_codes(network: Network, rows: int, seed: int) -> NDArray[np.int16]:
    """States of shape (nodes, rows).

    Each node has its own random stream, so a smaller sample is a prefix of a larger one.
    """
    codes = np.zeros((len(network.names), rows), np.int16)
    for node in topological_order(network.parent_sets):
        table = network.tables[node]
        cumulative = table.reshape(-1, table.shape[-1]).cumsum(axis=1)
        # Dividing by the total keeps rounding from ever reaching a last state of probability zero.
        thresholds = (cumulative[:, :-1] / cumulative[:, -1:]).T
        configuration = parent_configurations(network, network.parents[node], codes)
        uniform = np.random.default_rng([node, seed]).random(rows)
        for threshold in thresholds:
            codes[node] += uniform >= threshold[configuration]
    return codes


def parent_configurations(
    network: Network, parents: tuple[int, ...], codes: NDArray[np.int16]
) -> NDArray[np.intp]:
    """For each sampled row, the row that these parents select in a flattened table."""
    configuration = np.zeros(codes.shape[1], np.intp)
    for parent in parents:
        configuration *= len(network.labels[parent])
        configuration += codes[parent]
    return configuration
