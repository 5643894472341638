"""Gibbs sampling of blanks and hidden nodes, with one chain for each row."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from confoundry.data.table import MISSING
from confoundry.graphs.dag import topological_order
from confoundry.models.network import Network
from confoundry.models.tables import Array, Codes, cells, families_of, safe_log

_BURN_IN = 5
_BATCH_CELLS = 1_000_000


class Chains:
    """`codes` holds the rows, with the current draw wherever they were `MISSING`."""

    def __init__(self, network: Network, codes: Codes, rng: np.random.Generator) -> None:
        self.codes = codes.copy()
        self._rng = rng
        self._families = families_of(network.parents)
        self._states = network.n_states
        self._unknown = {
            node: rows
            for node in topological_order(network.parent_sets)
            if len(rows := np.flatnonzero(codes[node] == MISSING))
        }
        self._tables_with: dict[int, list[int]] = {node: [] for node in self._unknown}
        for owner, family in enumerate(self._families):
            for node in self._unknown.keys() & family:
                self._tables_with[node].append(owner)
        logs = [safe_log(table) for table in network.tables]
        for node in self._unknown:
            for rows in self._batches(node):
                self._draw(node, rows, [node], logs)
        for _ in range(_BURN_IN):
            self.sweep(network.tables)

    def sweep(self, tables: Sequence[Array], totals: dict[int, Array] | None = None) -> None:
        """Redraw each unknown value given the rest of its row.

        The probabilities that a node was drawn from are added to `totals[node]`, if that exists.
        """
        logs = [safe_log(table) for table in tables]
        for node, owners in self._tables_with.items():
            for rows in self._batches(node):
                probabilities = self._draw(node, rows, owners, logs)
                if totals and node in totals:
                    totals[node][:, rows] += probabilities

    def _batches(self, node: int) -> Iterator[NDArray[np.intp]]:
        rows, step = self._unknown[node], max(_BATCH_CELLS // self._states[node], 1)
        return (rows[start : start + step] for start in range(0, len(rows), step))

    def _draw(
        self, node: int, rows: NDArray[np.intp], owners: list[int], logs: list[Array]
    ) -> Array:
        self.codes[node, rows] = 0
        scores = np.zeros((self._states[node], len(rows)))
        for owner in owners:
            family, shape = self._families[owner], logs[owner].shape
            first = cells(range(len(family)), shape, self.codes[np.ix_(np.array(family), rows)])
            steps = np.arange(len(scores)) * math.prod(shape[family.index(node) + 1 :])
            scores += logs[owner].take(first + steps[:, None])
        probabilities = np.exp(scores - scores.max(axis=0))
        probabilities /= probabilities.sum(axis=0)
        passed = probabilities[:-1].cumsum(axis=0) <= self._rng.random(len(rows))
        self.codes[node, rows] = passed.sum(axis=0)
        return probabilities


def sweeps_for(n_rows: int) -> int:
    """More rows get fewer sweeps, within bounds."""
    return min(max(1_000_000 // max(n_rows, 1), 20), 200)


def with_hidden_columns(codes: Codes, n_nodes: int) -> Codes:
    """The rows, with a blank column for each hidden node."""
    return np.pad(codes, ((0, n_nodes - len(codes)), (0, 0)), constant_values=MISSING)
