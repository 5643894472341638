"""What the baselines have in common: their result cannot depend on the order of the columns."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from dataclasses import replace
from hashlib import sha256

import numpy as np

from confoundry.data.constraints import Constraints
from confoundry.data.table import Table
from confoundry.errors import InputError
from confoundry.graphs.causal import CausalGraph, Hidden
from confoundry.methods.protocol import Fit, Task


class Baseline(ABC):
    """The libraries break ties by position, so they get the columns in an order of our own."""

    @property
    def name(self) -> str:
        return type(self).__name__.lower()

    def fit(self, task: Task) -> Fit:
        if task.time_limit is not None:
            raise InputError(
                f"{self.name} cannot stop at a time limit, since it has no graph until it ends. "
                "Leave the limit out, or use latent, triangle or dag."
            )
        order = sorted(range(task.table.n_variables), key=lambda v: _rank(task.table, v))
        fit = self._learn(_reordered(task, order))
        return replace(fit, graph=_restored(fit.graph, order))

    @abstractmethod
    def _learn(self, task: Task) -> Fit: ...

    def _check_choice(self, setting: str, choices: Collection[str]) -> None:
        if (value := getattr(self, setting)) not in tuple(choices):
            raise InputError(
                f"{self.name} has no {setting} {value!r}. Choose from: {', '.join(choices)}."
            )

    def _check_flag(self, setting: str) -> None:
        if not isinstance(value := getattr(self, setting), bool):
            raise InputError(f"{setting} must be true or false, not {value!r}.")


def _rank(table: Table, variable: int) -> tuple[bytes, bytes]:
    """By the counts of the states, then by name. Hashed, since either may hint at causal order."""
    counts = sorted(np.unique_counts(table.codes[variable]).counts.tolist())
    name = table.names[variable]
    return sha256(ascii(counts).encode()).digest(), sha256(ascii(name).encode()).digest()


def _reordered(task: Task, order: list[int]) -> Task:
    table, known, square = task.table, task.constraints, np.ix_(order, order)
    table = replace(
        table,
        names=tuple(table.names[v] for v in order),
        labels=tuple(table.labels[v] for v in order),
        codes=table.codes[order],
        numbers={place: table.numbers[v] for place, v in enumerate(order) if v in table.numbers},
    )
    if known is not None:
        known = Constraints(known.forbidden[square], known.required[square], known.tiers[order])
    return replace(task, table=table, constraints=known)


def _restored(graph: CausalGraph, order: list[int]) -> CausalGraph:
    """The graph over the table's own order. A baseline's hidden variables are roots."""
    places = np.argsort(order)
    arcs = graph.arcs and tuple(sorted((order[a], order[b]) for a, b in graph.arcs))
    families = sorted(sorted(order[child] for child in h.children) for h in graph.hidden)
    return CausalGraph(
        tuple(graph.variables[place] for place in places),
        arcs,
        tuple(Hidden(tuple(children)) for children in families),
        graph.pag[np.ix_(places, places)],
    )
