"""A node together with its parents, and the cells of its table."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from confoundry.graphs.bitsets import as_set, members, reach

type Array = NDArray[np.float64]
type Codes = NDArray[np.int16]
type Family = tuple[int, ...]  # the parents, then the node: the axes of its table


def families_of(parents: Iterable[tuple[int, ...]]) -> list[Family]:
    return [(*nodes, node) for node, nodes in enumerate(parents)]


def cells(nodes: Iterable[int], states: Sequence[int], codes: Codes) -> NDArray[np.intp]:
    """For each row, its place in a flattened table over these nodes."""
    place = np.zeros(codes.shape[1], np.intp)
    for node in nodes:
        place *= states[node]
        place += codes[node]
    return place


def count(family: Family, states: Sequence[int], codes: Codes) -> Array:
    """The family's contingency table, over the rows that are complete in it."""
    shape = [states[node] for node in family]
    complete = codes[list(family)].min(axis=0) >= 0
    counts = np.bincount(cells(family, states, codes)[complete], minlength=math.prod(shape))
    return counts.reshape(shape).astype(float)


def estimate(counts: Array) -> Array:
    """A table from counts. One imaginary row, spread over all cells, leaves nothing impossible."""
    smoothed = counts + 1 / counts.size
    return smoothed / smoothed.sum(axis=-1, keepdims=True)


def safe_log(probabilities: Array) -> Array:
    """Logarithms in which zero stays finite, so that an impossible row still has a posterior."""
    return np.log(np.maximum(probabilities, 1e-100))


def moral_graph(families: Sequence[Family]) -> list[int]:
    """For each node, the set of those with which it shares a family."""
    neighbours = [0] * len(families)
    for family in families:
        nodes = as_set(family)
        for node in family:
            neighbours[node] |= nodes
    return neighbours


def hidden_groups(families: Sequence[Family], n_observed: int) -> list[int]:
    """The sets of hidden nodes that stay dependent when all else is observed."""
    moral = moral_graph(families)
    hidden = (1 << len(families)) - (1 << n_observed)
    return sorted({reach(moral, 1 << node, within=hidden) for node in members(hidden)})


def distinct_rows(
    nodes: Iterable[int], states: Sequence[int], codes: Codes | NDArray[np.bool_]
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """One row for each combination of these nodes' states, and each row's place among those."""
    key, span = np.zeros(codes.shape[1], np.int64), 1
    for node in nodes:
        if span * states[node] >= 2**62:
            key, span = np.unique(key, return_inverse=True)[1], len(key)
        key, span = key * states[node] + codes[node], span * states[node]
    _, first, inverse = np.unique(key, return_index=True, return_inverse=True)
    return first, inverse
