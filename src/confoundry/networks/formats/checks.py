"""Check what the libraries' lenient readers let through."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from graphlib import CycleError

import numpy as np
from numpy.typing import ArrayLike

from confoundry.data.table import MAX_STATES
from confoundry.errors import InputError
from confoundry.graphs.dag import topological_order
from confoundry.models.cells import Array
from confoundry.models.network import Network

MAX_TABLE_CELLS = 50_000_000
_ROUNDING = 0.02  # a row typed as 0.33, 0.33, 0.33 is meant to sum to one


@dataclass(frozen=True)
class Declarations:
    """What a file says of each variable. In `numbers` the variable itself runs fastest, then its
    last parent. A row of `defaults` stands for each row that the file leaves out."""

    names: Sequence[str]
    labels: Mapping[str, Sequence[str]]
    parents: Mapping[str, Sequence[str]]
    numbers: Mapping[str, ArrayLike]
    defaults: Mapping[str, Sequence[float]] | None = None


def checked_network(file: Declarations) -> Network:
    """The network that a file declares, or `InputError` with its fault."""
    names = tuple(file.names)
    nodes = {name: node for node, name in enumerate(names)}
    if not names:
        raise InputError("it declares no variable")
    if not all(names):
        raise InputError("a variable has no name")
    if len(nodes) < len(names):
        raise InputError(f"it declares {max(names, key=names.count)} twice")
    tables = tuple(_table(file, name) for name in names)
    labels = tuple(tuple(file.labels[name]) for name in names)
    parents = tuple(tuple(nodes[parent] for parent in file.parents[name]) for name in names)
    network = Network(names, labels, parents, tables)
    try:
        topological_order(network.parent_sets)
    except CycleError as error:
        cycle = " -> ".join(names[node] for node in error.args[1])
        raise InputError(f"its arcs form a cycle, {cycle}") from None
    return network


def _table(file: Declarations, name: str) -> Array:
    if name not in file.numbers:
        raise InputError(f"{name} has no table of probabilities")
    labels, parents = file.labels[name], file.parents[name]
    if not (0 < len(set(filter(None, labels))) == len(labels) <= MAX_STATES):
        raise InputError(f"{name} must have distinct, named states, at most {MAX_STATES:,}")
    if len({parent for parent in parents if parent in file.labels}) < len(parents):
        raise InputError(f"a parent of {name} is repeated or not declared")
    shape = [len(file.labels[variable]) for variable in (*parents, name)]
    if (size := math.prod(shape)) > MAX_TABLE_CELLS:
        raise InputError(f"the table of {name} has more than {MAX_TABLE_CELLS:,} cells, the limit")
    rows = np.array(file.numbers[name], np.float64, order="C")
    if rows.size != size:
        raise InputError(f"the table of {name} has {rows.size} numbers, not {size}")
    rows = rows.reshape(-1, len(labels))
    if default := (file.defaults or {}).get(name):
        if len(default) != len(labels):
            raise InputError(f"the default row of {name} must have {len(labels)} numbers")
        rows[~rows.any(axis=1)] = default
    sums = rows.sum(axis=1, keepdims=True)
    if not ((rows >= 0).all() and (abs(sums - 1) <= _ROUNDING).all()):
        raise InputError(f"a row of the table of {name} is missing, negative or does not sum to 1")
    return (rows / sums).reshape(shape)
