"""Read the BIF format through pgmpy, and check what its lenient reader lets through."""

from graphlib import CycleError
from typing import Any

import numpy as np
from numpy.typing import NDArray

from confoundry.data.table import MAX_STATES
from confoundry.errors import InputError
from confoundry.graphs.dag import topological_order
from confoundry.models.network import Network

_ROUNDING = 0.02  # a row typed as 0.33, 0.33, 0.33 is meant to sum to one


def parse_bif(text: str) -> Network:
    """The network that a BIF text describes, or `InputError` with the fault."""
    from pgmpy.readwrite import BIFReader  # takes seconds, so only when a file must be parsed

    # pgmpy finds the end of a block by a brace with a line feed directly after it.
    lines = "".join(line.rstrip() + "\n" for line in text.splitlines())
    try:
        reader = BIFReader(string=lines + "\n")
    except KeyError as error:
        raise InputError(f"it uses the variable {error} without declaring it") from error
    except Exception as error:  # the reader has no error of its own
        raise InputError("a block is malformed, or a row has a wrong state or length") from error
    names = tuple(reader.variable_names)
    nodes = {name: node for node, name in enumerate(names)}
    if not names:
        raise InputError("it declares no variable")
    if len(nodes) < len(names):
        raise InputError(f"it declares {max(names, key=names.count)} twice")
    tables = tuple(_table(reader, name) for name in names)
    network = Network(
        names,
        tuple(tuple(reader.variable_states[name]) for name in names),
        tuple(tuple(nodes[parent] for parent in reader.variable_parents[name]) for name in names),
        tables,
    )
    try:
        topological_order(network.parent_sets)
    except CycleError as error:
        cycle = " -> ".join(names[node] for node in error.args[1])
        raise InputError(f"its arcs form a cycle, {cycle}") from None
    return network


def _table(reader: Any, name: str) -> NDArray[np.float64]:
    if name not in reader.variable_cpds:
        raise InputError(f"{name} has no probability block")
    labels, parents = reader.variable_states[name], reader.variable_parents[name]
    if len(set(labels)) < len(labels) or len(labels) > MAX_STATES:
        raise InputError(f"{name} must have distinct states, at most {MAX_STATES:,}")
    if len(set(parents) & set(reader.variable_states)) < len(parents):
        raise InputError(f"a parent of {name} is repeated or not declared")
    shape = [len(reader.variable_states[variable]) for variable in (*parents, name)]
    rows = np.ascontiguousarray(reader.variable_cpds[name].T, np.float64)
    if rows.size != np.prod(shape):
        raise InputError(f"the table of {name} has {rows.size} numbers, not {np.prod(shape)}")
    sums = rows.sum(axis=1, keepdims=True)
    if not ((rows >= 0).all() and (abs(sums - 1) <= _ROUNDING).all()):
        raise InputError(f"a row of the table of {name} is missing, negative or does not sum to 1")
    return (rows / sums).reshape(shape)
