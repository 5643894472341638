"""Each row's probabilities over the states of the hidden variables."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from confoundry.data.table import MISSING, Table
from confoundry.errors import InputError
from confoundry.graphs.bitsets import members, reach, rows_as_sets
from confoundry.models.cells import (
    Array,
    Codes,
    distinct_rows,
    families_of,
    hidden_groups,
    moral_graph,
)
from confoundry.models.elimination import MAX_CELLS, Elimination
from confoundry.models.gibbs import Chains, sweeps_for
from confoundry.models.network import Network
from confoundry.models.wiring import TABLE, Conditional

MAX_PATTERNS = 1000
_BURN_IN = 10


def hidden_posteriors(network: Network, table: Table) -> list[Array]:
    """For each hidden node, an array of shape (rows, states).

    Blanks are summed out exactly for the `MAX_PATTERNS` commonest patterns of blanks around each
    hidden variable. Rows with a rarer pattern, or one too large to sum, get a Gibbs estimate.
    A value that was set says nothing of its causes.

    Parameters
    ----------
    network
        As `fit_network` returns it: the table's variables, then the hidden nodes.
    table
        Any rows under the same coding.

    Examples
    --------
    >>> tables = np.array([[0.9, 0.1], [0.1, 0.9]]), np.array([0.5, 0.5])
    >>> network = Network(("A", "L1"), (("0", "1"),) * 2, ((1,), ()), tables)
    >>> table = Table(("A",), (("0", "1"),), np.array([[1, MISSING]], np.int16))
    >>> hidden_posteriors(network, table)[0].round(2).tolist()
    [[0.1, 0.9], [0.5, 0.5]]
    """
    n_observed = table.n_variables
    if (network.names[:n_observed], network.labels[:n_observed]) != (table.names, table.labels):
        raise InputError("The table must have the variables and states that the network has.")
    posteriors = [np.empty((table.n_rows, count)) for count in network.n_states[n_observed:]]
    for set_nodes, rows in regimes(table):
        found = _posteriors(cut_off(network, set_nodes), table.codes[:, rows])
        for posterior, part in zip(posteriors, found, strict=True):
            posterior[rows] = part
    return posteriors


def regimes(table: Table) -> Iterator[tuple[list[int], NDArray[np.intp] | slice]]:
    """Each combination of variables that were set together, with its rows."""
    if not table.intervened:
        yield [], slice(None)
        return
    marks = np.array(list(table.intervened.values()))
    first, regime = distinct_rows(range(len(marks)), [2] * len(marks), marks)
    for number, row in enumerate(first):
        set_nodes = [node for node, marked in table.intervened.items() if marked[row]]
        yield set_nodes, np.flatnonzero(regime == number)


def cut_off(network: Network, nodes: list[int]) -> Network:
    """The network in which these nodes no longer follow their parents."""
    tables = list(network.tables)
    for node in nodes:
        tables[node] = np.full_like(tables[node], 1 / tables[node].shape[-1])
    return replace(network, tables=tuple(tables))


def _posteriors(network: Network, observed: Codes) -> list[Array]:
    n_observed, n_rows = observed.shape
    codes = _with_hidden_columns(observed, len(network.names))
    states = network.n_states
    families = families_of(network.parents)
    hidden = range(n_observed, len(states))
    posteriors = {node: np.full((states[node], n_rows), np.nan) for node in hidden}
    first, pattern = distinct_rows(range(n_observed), [2] * n_observed, codes == MISSING)
    patterns = rows_as_sets((codes[:, first] == MISSING).T)
    moral = moral_graph(families)
    for group in hidden_groups(families, n_observed):
        relevant = [reach(moral, group, within=unknown) for unknown in patterns]
        for unknown, rows in _commonest(relevant, pattern):
            plan = Elimination(families, states, unknown)
            if plan.n_cells <= MAX_CELLS:
                for node, marginal in _exact(network, plan, codes[:, rows], group).items():
                    posteriors[node][:, rows] = marginal
    _estimate_the_rest(network, codes, posteriors)
    return [posterior.T for posterior in posteriors.values()]


def _commonest(sets: list[int], pattern: NDArray[np.intp]) -> list[tuple[int, NDArray[np.intp]]]:
    """The most frequent values of `sets[pattern[row]]`, each with its rows."""
    numbers: dict[int, int] = defaultdict(lambda: len(numbers))
    kind = np.array([numbers[nodes] for nodes in sets], np.intp)[pattern]
    sizes = np.bincount(kind)
    order, ends, distinct = np.argsort(kind), sizes.cumsum(), list(numbers)
    commonest = np.argsort(-sizes, kind="stable")[:MAX_PATTERNS]
    return [(distinct[k], order[ends[k] - sizes[k] : ends[k]]) for k in commonest]


def _exact(network: Network, plan: Elimination, codes: Codes, group: int) -> dict[int, Array]:
    first, inverse = distinct_rows(plan.known, plan.states, codes)
    tables = dict(enumerate(network.tables))
    marginals = {node: np.empty((plan.states[node], len(first))) for node in members(group)}
    for batch in plan.batches(len(first)):
        found = plan.marginals(tables, codes[:, first[batch]])
        for node, marginal in marginals.items():
            marginal[:, batch] = found[node]
    return {node: marginal[:, inverse] for node, marginal in marginals.items()}


def _estimate_the_rest(network: Network, codes: Codes, posteriors: dict[int, Array]) -> None:
    """Replace each NaN with the mean of the probabilities that a Gibbs chain draws from."""
    left = np.flatnonzero(np.any([np.isnan(p[0]) for p in posteriors.values()], axis=0))
    if not len(left):
        return
    n_observed, sweeps = len(codes) - len(posteriors), sweeps_for(len(left))
    chains = chains_of(network, codes[:n_observed, left], np.random.default_rng(0))
    totals = np.zeros((len(left), len(posteriors), max(map(len, posteriors.values()))))
    for _ in range(sweeps):
        chains.sweep(conditionals_of(network), {}, totals)
    for node, posterior in posteriors.items():
        exact, drawn = posterior[:, left], totals[:, node - n_observed, : len(posterior)].T / sweeps
        posterior[:, left] = np.where(np.isnan(exact), drawn, exact)


def chains_of(network: Network, codes: Codes, rng: np.random.Generator) -> Chains:
    """Chains over the blanks and the hidden nodes of these rows, past their burn-in."""
    chains = Chains(
        _with_hidden_columns(codes, len(network.names)), np.array(network.n_states), rng
    )
    for _ in range(_BURN_IN):
        chains.sweep(conditionals_of(network), {})
    return chains


def conditionals_of(network: Network) -> list[Conditional]:
    """With no probability quite 0, so that an impossible row still has a posterior."""
    families = zip(network.parents, network.tables, strict=True)
    return [Conditional(TABLE, parents, np.maximum(table, 1e-30)) for parents, table in families]


def _with_hidden_columns(codes: Codes, n_nodes: int) -> Codes:
    return np.pad(codes, ((0, n_nodes - len(codes)), (0, 0)), constant_values=MISSING)
