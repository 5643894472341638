"""A discrete Bayesian network."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from confoundry.graphs.bitsets import as_set


@dataclass(frozen=True, eq=False)
class Network:
    """A DAG with a table at each node. The nodes are in no special order.

    `tables[v]` has one axis for each of `parents[v]`, in that order, and a last axis for v itself,
    along which it sums to one.
    """

    names: tuple[str, ...]
    labels: tuple[tuple[str, ...], ...]
    parents: tuple[tuple[int, ...], ...]
    tables: tuple[NDArray[np.float64], ...]

    @property
    def n_states(self) -> list[int]:
        return [len(labels) for labels in self.labels]

    @property
    def arcs(self) -> list[tuple[int, int]]:
        return [(parent, child) for child, nodes in enumerate(self.parents) for parent in nodes]

    @property
    def parent_sets(self) -> list[int]:
        """The DAG in the form that `confoundry.graphs.dag` works on."""
        return [as_set(nodes) for nodes in self.parents]

    def reordered(self, order: Sequence[int]) -> Network:
        """The same network, with `order[v]` as its node v."""
        place = {old: new for new, old in enumerate(order)}
        return Network(
            tuple(self.names[old] for old in order),
            tuple(self.labels[old] for old in order),
            tuple(tuple(place[parent] for parent in self.parents[old]) for old in order),
            tuple(self.tables[old] for old in order),
        )
