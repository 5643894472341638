"""How strongly a confounder ties its two children."""

import numpy as np
from numpy.typing import NDArray

from confoundry.graphs.causal import Pair
from confoundry.models.cells import cells
from confoundry.models.network import Network

_CHUNK = 256  # parent configurations at a time: a joint table can have 10,000 cells for each


def least_information(network: Network, latent: int, pair: Pair, codes: NDArray[np.int16]) -> float:
    """A lower confidence bound, in nats, on I(A; B | their observed parents).

    The latent is the last parent of both. The others count as set from outside, which is the same
    as observed unless one child is an ancestor of the other. The information is exact for each
    configuration of those; only their frequencies come from the sample `codes`.
    """
    prior = network.tables[latent]
    first, second = (network.tables[v].reshape(-1, *network.tables[v].shape[-2:]) for v in pair)
    rows = [cells(network.parents[v][:-1], network.n_states, codes) for v in pair]
    distinct, inverse = np.unique(rows[0] * len(second) + rows[1], return_inverse=True)
    information = np.empty(len(distinct))
    for start in range(0, len(distinct), _CHUNK):
        a, b = np.divmod(distinct[start : start + _CHUNK], len(second))
        joint = np.einsum("l,cla,clb->cab", prior, first[a], second[b])
        apart = joint.sum(axis=2, keepdims=True) * joint.sum(axis=1, keepdims=True)
        ratio = np.divide(joint, apart, out=np.ones_like(joint), where=(joint > 0) & (apart > 0))
        information[start : start + _CHUNK] = (joint * np.log(ratio)).sum(axis=(1, 2))
    sampled = information[inverse]
    return float(sampled.mean() - 3 * sampled.std() / np.sqrt(len(sampled)))
