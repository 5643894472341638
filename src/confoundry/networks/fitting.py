"""Fit the tables of a learnt graph, hidden nodes included."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from confoundry.data.table import MISSING, Table
from confoundry.errors import InputError
from confoundry.graphs.bitsets import members
from confoundry.graphs.causal import CausalGraph
from confoundry.graphs.dag import parent_sets
from confoundry.graphs.document import hidden_names
from confoundry.kernels.columns import make_columns
from confoundry.kernels.counting import count_rows
from confoundry.kernels.vectors import LANES
from confoundry.models.cells import Array, count, estimate, families_of
from confoundry.models.gibbs import sweeps_for
from confoundry.models.network import Network
from confoundry.models.posterior import chains_of, conditionals_of, cut_off, regimes
from confoundry.models.structure import District, Family, districts_of
from confoundry.scores.mixtures import MixtureFit, fit_mixture

MAX_TABLE_CELLS = 10_000_000
_ENOUGH_COMPLETE_ROWS = 500


def fit_network(
    graph: CausalGraph, table: Table, seed: int = 0, known: Mapping[int, Array] | None = None
) -> Network:
    """Tables for the graph's DAG, by maximum likelihood with one imaginary row as a prior.

    Parameters
    ----------
    graph
        A graph with a DAG. A hidden variable whose `states` is None gets the best count.
    table
        Rows over the graph's variables. Blanks are taken to be missing at random. A variable's
        table rests on the rows in which it was not set.
    seed
        Fixes the draws for blanks.
    known
        The tables that the learner fitted to these rows, by node, which are kept.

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
    states = table.n_states.tolist() + [hidden.states or 2 for hidden in graph.hidden]
    _check_sizes(parents, states, names)
    n, rng, fitted = table.n_variables, np.random.default_rng(seed), dict(known or {})
    families = {
        _signed(v, n): Family(_signed(v, n), (), states=states[v] * (v >= n)).plus(
            *(_signed(p, n) for p in nodes)
        )
        for v, nodes in enumerate(parents)
        if v not in fitted and max((v, *nodes)) >= n
    }
    open_counts = {-1 - k for k, hidden in enumerate(graph.hidden) if hidden.states is None}
    is_exact = not table.has_blanks and families.keys().isdisjoint(table.intervened)
    for district in districts_of(families):
        fit = _fit_district(district, open_counts, table, rng)
        is_exact &= fit is not None
        for family, values in fit.tables() if fit else ():
            axes = np.argsort([_signed(p, n) for p in family.parents]).tolist()
            fitted[_signed(family.node, n)] = values.transpose(*axes, -1)
    for v, nodes in enumerate(parents):
        if v not in fitted:
            if max((*nodes, v)) < n:
                fitted[v] = estimate(count((*nodes, v), states, table.codes[:, _not_set(table, v)]))
            else:  # too many joint states for EM: the sampler starts from a random table
                fitted[v] = rng.dirichlet(np.ones(states[v]), [states[p] for p in nodes])
    tables = tuple(np.ascontiguousarray(fitted[v]) for v in range(len(names)))
    labels = [tuple(map(str, range(values.shape[-1]))) for values in tables[n:]]
    network = Network(names, (*table.labels, *labels), parents, tables)
    return network if is_exact else _by_stochastic_em(network, table, rng)


def _signed(node: int, n_observed: int) -> int:
    """Between a graph's numbers for hidden nodes, which follow the others, and a district's."""
    return node if 0 <= node < n_observed else n_observed - 1 - node


def _not_set(table: Table, node: int) -> np.ndarray | slice:
    return ~table.intervened[node] if node in table.intervened else slice(None)


def _check_sizes(
    parents: Sequence[tuple[int, ...]], states: Sequence[int], names: Sequence[str]
) -> None:
    for node, name in enumerate(names):
        if math.prod(states[v] for v in (node, *parents[node])) > MAX_TABLE_CELLS:
            raise InputError(
                f"The table of {name} would have over {MAX_TABLE_CELLS:,} cells. "
                "Merge rare states, or learn a sparser graph."
            )


def _fit_district(
    district: District, open_counts: set[int], table: Table, rng: np.random.Generator
) -> MixtureFit | None:
    """Add states to each node in `open_counts` while that gains."""
    observed = sorted({v for family in district for v in (family.node, *family.parents) if v >= 0})
    if not observed:
        return None
    columns = make_columns(_complete_rows(table, observed, rng), table.n_states)
    best = fit_mixture(district, columns, -math.inf, {})[0]
    for place, family in enumerate(district):
        while best and family.node in open_counts and best.district[place].states < LANES:
            more = tuple(
                f._replace(states=f.states + (f.node == family.node)) for f in best.district
            )
            guides = {f.node: best for f in more if f.states}
            fit, gain = fit_mixture(more, columns, best.gain, guides)
            if gain <= best.gain:
                break
            best = fit
    return best


def _complete_rows(table: Table, nodes: list[int], rng: np.random.Generator) -> np.ndarray:
    """Rows for a first fit: those complete in the nodes or, if too few, all, filled at random."""
    complete = (table.codes[nodes] != MISSING).all(axis=0)
    if complete.sum() >= max(min(_ENOUGH_COMPLETE_ROWS, len(complete) / 2), 1):
        return np.ascontiguousarray(np.maximum(table.codes[:, complete], 0))
    return np.where(
        table.codes == MISSING,
        rng.integers(table.n_states[:, None], size=table.codes.shape),
        table.codes,
    ).astype(np.int16)


def _by_stochastic_em(network: Network, table: Table, rng: np.random.Generator) -> Network:
    """A fit to all rows, which removes the bias that blanks and set values gave the first."""
    n_states, families = np.array(network.n_states), families_of(network.parents)
    groups = [
        (set_nodes, rows, chains_of(cut_off(network, set_nodes), table.codes[:, rows], rng))
        for set_nodes, rows in regimes(table)
    ]

    def drawn_counts() -> list[Array]:
        levels = np.empty((len(families), table.n_rows), np.int32)
        for _, rows, chains in groups:
            levels[:, rows] = chains.levels
        return [
            count_rows(levels[[*f]][:, _not_set(table, f[-1])], n_states[[*f]]) for f in families
        ]

    counts = drawn_counts()
    for sweep in range(sweeps := sweeps_for(table.n_rows)):
        for set_nodes, _, chains in groups:
            chains.sweep(conditionals_of(cut_off(network, set_nodes)), {})
        # The first half moves fast; the second averages the noise of the draws away.
        rate = 1 / max(sweep - sweeps // 2, 1.25)
        for own, drawn in zip(counts, drawn_counts(), strict=True):
            own += rate * (drawn - own)
        network = replace(network, tables=tuple(map(estimate, counts)))
    return network
