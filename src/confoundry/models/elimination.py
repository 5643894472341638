"""Exact inference on a few unknown nodes, for many rows at once.

The last axis of every array runs over the rows; the others follow the nodes in rising order.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from confoundry.graphs.bitsets import as_set, members
from confoundry.models.cells import Array, Codes, Family, cells, safe_log

MAX_CELLS = 20_000  # of all cliques together, for one row
_BATCH_CELLS = 1_000_000


@dataclass
class _Clique:
    """The nodes, tables and messages that meet when `node` is summed out."""

    node: int
    scope: int
    tables: list[int]
    senders: list[int]


class Elimination:
    """A plan to sum out the set `unknown`, when all that shares a family with it is known."""

    def __init__(self, families: Sequence[Family], states: Sequence[int], unknown: int) -> None:
        self.states = states
        scopes = {v: unknown & as_set(family) for v, family in enumerate(families)}
        self._scopes = {node: scope for node, scope in scopes.items() if scope}
        self.families = {node: families[node] for node in self._scopes}
        involved = {node for family in self.families.values() for node in family}
        self.known = sorted(involved - set(members(unknown)))
        self._cliques = list(self._plan(unknown))
        self.n_cells = sum(self._size(clique.scope) for clique in self._cliques)

    def batches(self, n_rows: int) -> Iterator[slice]:
        """Slices of rows that are small enough for `marginals`."""
        step = max(_BATCH_CELLS // self.n_cells, 1)
        return (slice(start, start + step) for start in range(0, n_rows, step))

    def locate(self, codes: Codes) -> dict[int, np.ndarray]:
        """For each table, the cell of each row under each state of the unknown nodes in it."""
        places = {}
        for node, family in self.families.items():
            scope = self._scopes[node]
            first = codes[list(family)] * np.array([[not scope >> v & 1] for v in family])
            shape = [self.states[v] for v in family]
            place = cells(range(len(family)), shape, first)
            for axis, v in enumerate(family):
                if scope >> v & 1:
                    steps = np.arange(shape[axis]) * math.prod(shape[axis + 1 :])
                    place = place + self._spread(steps[:, None], 1 << v, scope)
            places[node] = place
        return places

    def marginals(self, tables: Mapping[int, Array], codes: Codes) -> dict[int, Array]:
        """The posterior of each unknown node, of shape (states, rows)."""
        beliefs = self._beliefs(tables, self.locate(codes))
        return {
            clique.node: self._sum(belief, clique.scope, 1 << clique.node)
            for clique, belief in zip(self._cliques, beliefs, strict=True)
        }

    def _beliefs(
        self, tables: Mapping[int, Array], places: Mapping[int, np.ndarray]
    ) -> list[Array]:
        """Each clique's posterior: one pass up, one pass down."""
        messages: list[Array] = []
        beliefs = []
        for clique in self._cliques:
            parts = [(_logs(tables[v], places[v]), self._scopes[v]) for v in clique.tables]
            parts += [(messages[k], self._separator(k)) for k in clique.senders]
            logs = sum(self._spread(part, scope, clique.scope) for part, scope in parts)
            axis = list(members(clique.scope)).index(clique.node)
            peak = np.max(logs, axis, keepdims=True)
            conditional = np.exp(logs - peak)
            total = conditional.sum(axis, keepdims=True)
            beliefs.append(conditional / total)
            messages.append((peak + np.log(total)).squeeze(axis))
        for index, clique in reversed(list(enumerate(self._cliques))):
            for k in clique.senders:
                shared = self._sum(beliefs[index], clique.scope, self._separator(k))
                beliefs[k] *= self._spread(shared, self._separator(k), self._cliques[k].scope)
        return beliefs

    def _plan(self, unknown: int) -> Iterator[_Clique]:
        """Always sum out the node whose clique is smallest."""
        tables = dict(self._scopes)
        messages: dict[int, int] = {}
        around = dict.fromkeys(members(unknown), 0)
        for scope in tables.values():
            for node in members(scope):
                around[node] |= scope
        for index in range(len(around)):
            node = min(around, key=lambda v: self._size(around[v]))
            clique = _Clique(node, around.pop(node), _take(tables, node), _take(messages, node))
            messages[index] = clique.scope ^ 1 << node
            for other in members(messages[index]):
                around[other] = (around[other] | clique.scope) ^ 1 << node
            yield clique

    def _separator(self, index: int) -> int:
        return self._cliques[index].scope ^ 1 << self._cliques[index].node

    def _size(self, scope: int) -> int:
        return math.prod(self.states[node] for node in members(scope))

    def _spread(self, array: np.ndarray, scope: int, wider: int) -> np.ndarray:
        """Give the array an axis of length one for each further node of `wider`."""
        return array.reshape(*(self.states[v] if scope >> v & 1 else 1 for v in members(wider)), -1)

    def _sum(self, array: Array, scope: int, kept: int) -> Array:
        axes = tuple(axis for axis, node in enumerate(members(scope)) if not kept >> node & 1)
        return array.sum(axes) if axes else array


def _logs(table: Array, places: np.ndarray) -> Array:
    """Take the logarithm on whichever side of the look-up has fewer numbers."""
    if table.size < places.size:
        return safe_log(table).take(places)
    return safe_log(table.take(places))


def _take(scopes: dict[int, int], node: int) -> list[int]:
    """Remove the entries whose scope holds the node, and return their keys."""
    keys = [key for key, scope in scopes.items() if scope >> node & 1]
    for key in keys:
        del scopes[key]
    return keys
