from dataclasses import replace

import numpy as np
import pyagrum
import pytest
from scipy.optimize import linear_sum_assignment

from confoundry.data.table import MISSING, Table
from confoundry.errors import InputError
from confoundry.graphs.build import from_dag, from_pag
from confoundry.models import elimination, posterior
from confoundry.models.network import Network
from confoundry.models.posterior import hidden_posteriors
from confoundry.networks.agrum import to_pyagrum
from confoundry.networks.catalog import load_network
from confoundry.networks.fitting import fit_network
from confoundry.simulate.ancestral import draw_codes
from confoundry.simulate.model import true_graph

# A chain 1 <-> 2 <-> 3, a hidden child of a hidden node, and an observed parent of a hidden node.
CHAIN = ((), (0, 6), (6, 7), (1, 7), (3, 8), (4, 8), (), (), (0, 7))


def random_network(parents, states, seed):
    rng = np.random.default_rng(seed)
    return Network(
        tuple(f"v{node}" for node in range(len(parents))),
        tuple(tuple(map(str, range(count))) for count in states),
        parents,
        tuple(
            rng.dirichlet(np.full(states[node], 0.7), [states[v] for v in nodes])
            for node, nodes in enumerate(parents)
        ),
    )


def observe(network, n_observed, rows, blanks=0.0):
    """The true graph, a table of the first nodes, and the values of the others."""
    codes = draw_codes(network, rows, seed=0)
    blank = np.random.default_rng(99).random((n_observed, rows)) < blanks
    observed = np.where(blank, np.int16(MISSING), codes[:n_observed])
    table = Table(network.names[:n_observed], network.labels[:n_observed], observed)
    graph = replace(true_graph(network, n_observed), variables=table.names)
    return graph, table, codes[n_observed:]


def effect(network, cause, outcome):
    """P(outcome | do(cause)) by pyAgrum, one row for each state of the cause."""
    net = to_pyagrum(network)
    for parent in network.parents[cause]:
        net.eraseArc(parent, cause)
    net.cpt(cause).fillWith(1).normalize()
    states = range(len(network.labels[cause]))
    return np.array([pyagrum.getPosterior(net, target=outcome, evs={cause: s})[:] for s in states])


def exact_posterior(network, table, node):
    net = to_pyagrum(network)
    rows = [{v: s for v, s in enumerate(row) if s != MISSING} for row in table.codes.T.tolist()]
    return np.array([pyagrum.getPosterior(net, target=node, evs=row)[:] for row in rows])


@pytest.mark.parametrize("blanks", [0, 0.1])
@pytest.mark.parametrize("front_door", [False, True])
def test_the_effect_in_a_confounded_pair_is_right_where_a_plain_dag_is_wrong(front_door, blanks):
    # C -> A <- L -> B <- D, and A -> M, which may go on to B.
    parents = ((2, 5), (4 if front_door else 3, 5), (), (), (0,), ())
    ones = [[[0.05, 0.6], [0.35, 0.95]], [[0.05, 0.65], [0.3, 0.9]], 0.5, 0.4, [0.2, 0.85], 0.45]
    tables = tuple(np.stack([1 - np.array(p), np.array(p)], axis=-1) for p in ones)
    network = replace(random_network(parents, [2] * 6, 0), tables=tables)
    graph, table, _ = observe(network, 5, 50_000, blanks)
    plain = from_dag(graph.variables, [*graph.arcs, (0, 1), (2, 1)])
    truth = effect(network, 0, 1)
    assert abs(effect(fit_network(graph, table), 0, 1) - truth).max() < 0.02
    assert abs(effect(fit_network(plain, table), 0, 1) - truth).max() > 0.1


@pytest.mark.parametrize("blanks", [0, 0.05])
def test_heart_rate_is_recovered_in_alarm_with_its_number_of_states(blanks):
    alarm = load_network("alarm")
    network = alarm.reordered(sorted(range(37), key=lambda node: alarm.names[node] == "HR"))
    graph, table, (values,) = observe(network, 36, 20_000, blanks)
    graph = replace(graph, hidden=(replace(graph.hidden[0], states=None),))
    (probabilities,) = hidden_posteriors(fit_network(graph, table), table)
    assert probabilities.shape == (20_000, 3)
    confusion = np.bincount(probabilities.argmax(axis=1) * 3 + values, minlength=9).reshape(3, 3)
    assert confusion[linear_sum_assignment(confusion, maximize=True)].sum() >= 0.98 * 20_000


def test_linked_hidden_variables_fit_the_observed_distribution():
    network = random_network(CHAIN, [2, 3, 2, 3, 2, 2, 2, 2, 2], 1)
    graph, table, _ = observe(network, 6, 50_000)

    def joint(net):
        pairs = [(t, [*net.parents[node], node]) for node, t in enumerate(net.tables)]
        return np.einsum(*(item for pair in pairs for item in pair), list(range(6)))

    truth, fitted = joint(network), joint(fit_network(graph, table))
    assert (truth * np.log(truth / fitted)).sum() < 0.002


def test_blanks_that_depend_on_another_column_leave_no_bias():
    tables = np.array([0.5, 0.5]), np.array([[0.9, 0.1], [0.2, 0.8]])
    network = replace(random_network(((), (0,)), [2, 2], 0), tables=tables)
    graph, table, _ = observe(network, 2, 20_000)
    table.codes[0, (table.codes[1] == 1) & (np.arange(20_000) % 3 > 0)] = MISSING
    for fitted, true in zip(fit_network(graph, table).tables, tables, strict=True):
        np.testing.assert_allclose(fitted, true, atol=0.02)


def test_a_fit_repeats_and_survives_a_table_with_no_complete_row():
    graph, table, _ = observe(random_network(CHAIN, [2] * 9, 0), 6, 40, blanks=0.3)
    table.codes[2] = MISSING
    one, other = fit_network(graph, table, seed=5), fit_network(graph, table, seed=5)
    for fitted, again in zip(one.tables, other.tables, strict=True):
        assert np.array_equal(fitted, again)
        np.testing.assert_allclose(fitted.sum(axis=-1), 1)


def test_posteriors_equal_exact_inference_with_and_without_blanks(monkeypatch):
    monkeypatch.setattr(elimination, "_BATCH_CELLS", 100)
    network = random_network(CHAIN, [2, 3, 2, 4, 2, 3, 2, 3, 4], 0)
    _, table, _ = observe(network, 6, 80, blanks=0.2)
    for node, found in enumerate(hidden_posteriors(network, table), 6):
        np.testing.assert_allclose(found, exact_posterior(network, table, node), atol=1e-9)


def test_rare_patterns_of_blanks_get_a_close_estimate(monkeypatch):
    monkeypatch.setattr(posterior, "MAX_PATTERNS", 2)
    network = random_network(CHAIN, [2] * 9, 0)
    _, table, _ = observe(network, 6, 80, blanks=0.2)
    for node, found in enumerate(hidden_posteriors(network, table), 6):
        assert abs(found - exact_posterior(network, table, node)).mean() < 0.03


def test_graphs_that_cannot_be_fitted_are_refused():
    graph, table, _ = observe(random_network(((),) * 6, [20] * 6, 0), 6, 10)
    with pytest.raises(InputError, match="no DAG"):
        fit_network(from_pag(graph.variables, graph.pag), table)
    with pytest.raises(InputError, match="table of v5"):
        fit_network(from_dag(graph.variables, [(node, 5) for node in range(5)]), table)
