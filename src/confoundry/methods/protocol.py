"""What every method receives and returns."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from confoundry.data.constraints import Constraints
from confoundry.data.table import Table
from confoundry.graphs.causal import CausalGraph


@dataclass(frozen=True)
class Task:
    """All that a learner sees. `progress` is called with a stage's name and the share done."""

    table: Table
    constraints: Constraints | None = None
    seed: int = 0
    jobs: int = 1
    time_limit: float | None = None
    progress: Callable[[str, float], None] | None = None


@dataclass(frozen=True)
class Fit:
    """A learnt graph, with what the user should know about how it was reached.

    `binned` says that the method saw the bins of numeric variables, and not their values.
    `quantities` are those of the table's `scales` that it took as numbers, and `error_rates` the
    share of wrong cells that it found in each variable. `tables` are those that it fitted to the
    hidden nodes and their children, as in a `Network`.
    """

    graph: CausalGraph
    notes: tuple[str, ...] = ()
    cut_short: bool = False
    binned: bool = False
    quantities: frozenset[int] = frozenset()
    error_rates: Mapping[int, float] = field(default_factory=dict)
    tables: Mapping[int, NDArray[np.float64]] = field(default_factory=dict)


class Method(Protocol):
    """A frozen dataclass whose fields are its settings, checked when it is made."""

    def prepare(self, table: Table) -> None:
        """Import and compile all that a fit of such a table needs, before it is timed or forked."""

    def fit(self, task: Task) -> Fit:
        """Learn a graph."""
