"""From what a search found in a canonical sample, back to the variables and states of the table."""

import math
from dataclasses import replace

import numpy as np

from confoundry.data.constraints import Constraints
from confoundry.data.table import Table
from confoundry.graphs.build import from_dag
from confoundry.graphs.causal import CausalGraph, Hidden, Pair
from confoundry.kernels.arrays import Floats
from confoundry.kernels.canonical import Canonical
from confoundry.kernels.counting import MAX_DENSE_COUNTS
from confoundry.search.structure import Structure


def to_graph(
    structure: Structure, source: list[int], table: Table, constraints: Constraints | None
) -> CausalGraph:
    nodes = source + list(range(len(source), len(source) + len(structure.hidden)))
    arcs = [(source[a], source[b]) for a, b in np.argwhere(structure.arcs).tolist()]
    hidden = [_renumbered(variable, nodes) for variable in structure.hidden]
    close = [
        (min(source[a], source[b]), max(source[a], source[b])) for a, b in structure.close_calls
    ]
    margins = {(source[a], source[b]): one for (a, b), one in structure.margins.items()}
    if structure.uses_interventions and table.intervened:
        constraints = _with_settled_directions(
            constraints or Constraints.none(len(source)), arcs, table
        )
    return replace(from_dag(table.names, arcs, hidden, close, constraints), margins=margins)


def to_tables(structure: Structure, canonical: Canonical, table: Table) -> dict[int, Floats]:
    """The tables of the fits that won, by node of the graph, with its parents in rising order."""
    n = table.n_variables
    nodes = dict(enumerate(canonical.source.tolist())) | {
        node: v for v, node in enumerate(structure.nodes, n)
    }
    tables = {}
    for fit in structure.fits:
        sizes = {
            v: table.n_states[nodes[v]]
            for f in fit.district
            for v in (f.node, *f.parents)
            if v >= 0
        }
        if any(
            math.prod(int(sizes.get(v, 1)) for v in (f.node, *f.parents)) > MAX_DENSE_COUNTS
            for f in fit.district
        ):
            continue
        for family, values in fit.tables():
            axes = (*family.parents, family.node)
            for axis, v in enumerate(axes):
                # A label that never occurs is impossible, and as a parent like the commonest.
                if v >= 0:
                    places = np.zeros(sizes[v], int)
                    places[canonical.states[v]] = np.arange(len(canonical.states[v]))
                    values = values.take(places, axis)
            if family.node >= 0:
                values = values * np.isin(
                    np.arange(sizes[family.node]), canonical.states[family.node]
                )
            tables[nodes[family.node]] = values.transpose(
                *np.argsort([nodes[v] for v in family.parents]).tolist(), -1
            )
    return tables


def _renumbered(hidden: Hidden, nodes: list[int]) -> Hidden:
    order = sorted(range(len(hidden.children)), key=lambda place: nodes[hidden.children[place]])
    return replace(
        hidden,
        children=tuple(nodes[hidden.children[place]] for place in order),
        parents=tuple(sorted(nodes[v] for v in hidden.parents)),
        loadings=hidden.loadings and tuple(hidden.loadings[place] for place in order),
    )


def _with_settled_directions(
    constraints: Constraints, arcs: list[Pair], table: Table
) -> Constraints:
    """Setting a variable moves its effects, and nothing else. So an arc out of it is a cause, and
    it is no cause of its parents."""
    forbidden, required = constraints.forbidden.copy(), constraints.required.copy()
    for a, b in arcs:
        required[a, b] |= a in table.intervened
        forbidden[b, a] |= b in table.intervened
    return replace(constraints, forbidden=forbidden, required=required)
