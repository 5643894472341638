"""A source of samples with its true graph: a simulated model, or fixed data."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from confoundry.data.table import Table
from confoundry.simulate.model import Model
from confoundry.store.scoring import metrics_version
from confoundry.store.versions import digest

# The columns of runs.csv that describe a case. They are fields of `ModelSpec`.
AXES = (
    *("network", "mechanism", "latents", "states", "placement", "columns"),
    *("errors", "blanks", "copies", "repeat", "seed", "restricted"),
)


@dataclass(frozen=True, eq=False)
class Case:
    """`model` is a hash of the source, and `probe` one of what a method is given.

    `cells` holds `AXES` and `unit`, and `constants` the simulation's settings that play a part.
    `truth` is a graph's document, with the variables' real names under `names`.
    """

    cells: dict[str, Any]
    model: str
    probe: str
    truth: dict[str, Any]
    sample: Callable[[int], Table]
    constants: Mapping[str, Any] = field(default_factory=dict)
    simulated: Model | None = None

    @property
    def method_seed(self) -> int:
        """Never 0, which some libraries take for the clock."""
        return int(self.probe, 16) % (2**31 - 1) + 1

    @cached_property
    def scored_by(self) -> str:
        return digest([self.truth, metrics_version()])


def table_digest(table: Table) -> str:
    content = hashlib.sha256(table.codes.tobytes())
    for variable in sorted(table.numbers):
        # In single precision, since the last bits of a drawn number differ between machines.
        with np.errstate(over="ignore"):
            content.update(table.numbers[variable].astype(np.float32).tobytes())
    return content.hexdigest()
