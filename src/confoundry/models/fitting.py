"""Fit the tables of a learnt graph, hidden nodes included."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from confoundry.data.table import MISSING, Table
from confoundry.errors import InputError
from confoundry.graphs.bitsets import members
from confoundry.graphs.causal import CausalGraph
from confoundry.graphs.dag import parent_sets
from confoundry.graphs.document import hidden_names
from confoundry.models.elimination import Elimination
from confoundry.models.em import fit_group
from confoundry.models.gibbs import Chains, sweeps_for, with_hidden_columns
from confoundry.models.network import Network
from confoundry.models.tables import (
    Array,
    Codes,
    Family,
    count,
    estimate,
    families_of,
    hidden_groups,
)

MAX_TABLE_CELLS = 10_000_000
_MAX_CHOSEN_STATES = 8
_ENOUGH_COMPLETE_ROWS = 500


def fit_network(graph: CausalGraph, table: Table, seed: int = 0) -> Network:
    """Tables for the graph's DAG, by maximum likelihood with one imaginary row as a prior.

    Parameters
    ----------
    graph
        A graph with a DAG. A hidden variable whose `states` is None gets the count of best BIC.
    table
        Rows over the graph's variables. Blanks are taken to be missing at random.
    seed
        Fixes the random starts of EM, and the draws for blanks.

    Returns
    -------
    Network
        The observed nodes, then the hidden ones.

    Examples
    --------
    >>> from confoundry.graphs.build import from_dag
    >>> table = Table(("A",), (("no", "yes"),), np.array([[0, 1, 1, 1]], np.int16))
    >>> fit_network(from_dag("A", []), table).tables[0].tolist()
    [0.3, 0.7]
    """
    if graph.arcs is None:
        raise InputError("This graph has no DAG to fit tables to. Use a method that gives one.")
    if graph.variables != table.names:
        raise InputError("The table must have the graph's variables, in the same order.")
    names = graph.variables + hidden_names(graph)
    dag = parent_sets(table.n_variables, graph.arcs, graph.hidden)
    parents = tuple(tuple(members(nodes)) for nodes in dag)
    families = families_of(parents)
    states = table.n_states.tolist() + [hidden.states or 2 for hidden in graph.hidden]
    _check_sizes(families, states, names)
    rng = np.random.default_rng(seed)
    codes = with_hidden_columns(table.codes, len(names))
    open_counts = {v for v, h in enumerate(graph.hidden, table.n_variables) if h.states is None}
    fitted: dict[int, Array] = {}
    for group in hidden_groups(families, table.n_variables):
        fitted |= _fit_hidden(families, states, group, open_counts, codes, rng)
    tables = tuple(
        fitted[node] if node in fitted else estimate(count(family, states, codes))
        for node, family in enumerate(families)
    )
    labels = [tuple(map(str, range(fit.shape[-1]))) for fit in tables[table.n_variables :]]
    network = Network(names, (*table.labels, *labels), parents, tables)
    return _use_incomplete_rows(network, codes, rng) if table.has_blanks else network


def _check_sizes(families: Sequence[Family], states: Sequence[int], names: Sequence[str]) -> None:
    for name, family in zip(names, families, strict=True):
        if math.prod(states[node] for node in family) > MAX_TABLE_CELLS:
            raise InputError(
                f"The table of {name} would have over {MAX_TABLE_CELLS:,} cells. "
                "Merge rare states, or learn a sparser graph."
            )


def _fit_hidden(
    families: Sequence[Family],
    states: list[int],
    group: int,
    open_counts: set[int],
    codes: Codes,
    rng: np.random.Generator,
) -> dict[int, Array]:
    """Fit one group, adding states to each node in `open_counts` while the BIC rises."""
    codes = _complete_rows(codes, Elimination(families, states, group).known, rng)
    best = fit_group(families, states, group, codes, rng)
    for node in sorted(open_counts.intersection(members(group))):
        while states[node] < _MAX_CHOSEN_STATES:
            more = [*states[:node], states[node] + 1, *states[node + 1 :]]
            fit = fit_group(families, more, group, codes, rng)
            if fit.bic(codes.shape[1]) <= best.bic(codes.shape[1]):
                break
            states, best = more, fit
    return best.tables


def _complete_rows(codes: Codes, nodes: list[int], rng: np.random.Generator) -> Codes:
    """Rows for a first fit: those complete in the nodes or, if too few, all, filled at random."""
    complete = (codes[nodes] != MISSING).all(axis=0)
    if complete.all():
        return codes
    if complete.sum() >= min(_ENOUGH_COMPLETE_ROWS, len(complete) / 2):
        return codes[:, complete]
    codes = codes.copy()
    for node in nodes:
        blank = codes[node] == MISSING
        codes[node, blank] = 0 if blank.all() else rng.choice(codes[node, ~blank], blank.sum())
    return codes


def _use_incomplete_rows(network: Network, codes: Codes, rng: np.random.Generator) -> Network:
    """Stochastic EM on all rows, which removes the bias of a fit to the complete ones."""
    families, states = families_of(network.parents), network.n_states
    incomplete = (codes == MISSING).any(axis=1)
    affected = [node for node, family in enumerate(families) if incomplete[list(family)].any()]
    chains, tables = Chains(network, codes, rng), list(network.tables)
    counts = {node: count(families[node], states, chains.codes) for node in affected}
    sweeps = sweeps_for(codes.shape[1])
    for sweep in range(sweeps):
        chains.sweep(tables)
        # The first half moves fast; the second averages the noise of the draws away.
        rate = 1 / max(sweep - sweeps // 2, 1.25)
        for node in affected:
            counts[node] += rate * (count(families[node], states, chains.codes) - counts[node])
            tables[node] = estimate(counts[node])
    return replace(network, tables=tuple(tables))
