from itertools import combinations

import networkx as nx
import numpy as np
import pytest

from confoundry.graphs.marks import ARROW, NO_EDGE
from confoundry.networks.catalog import load_network
from confoundry.simulate.model import ModelSpec, build_model
from confoundry.simulate.sampling import sample_complete


def dag_of(network):
    dag = nx.DiGraph((a, b) for b, parents in enumerate(network.parents) for a in parents)
    dag.add_nodes_from(range(len(network.names)))
    return dag


def causal_pairs(model):
    """The children of each confounder, the ancestor first."""
    dag = dag_of(model.network)
    pairs = (hidden.children for hidden in model.truth.hidden)
    return [(a, b) if nx.has_path(dag, a, b) else (b, a) for a, b in pairs]


def separable(dag, a, b, observed):
    others = set(observed) - {a, b}
    sets = (given for size in range(len(others) + 1) for given in combinations(others, size))
    return any(nx.is_d_separator(dag, a, b, set(given)) for given in sets)


@pytest.mark.parametrize("columns", ["labels", "linear"])
@pytest.mark.parametrize("network", ["child", "alarm", "insurance"])
def test_beside_a_path_the_true_pag_has_an_arrow_where_the_network_has_none(network, columns):
    model = build_model(ModelSpec(network, latents=3, placement="path", columns=columns))
    dag, pag, pairs = dag_of(model.network), model.truth.pag, causal_pairs(model)
    assert len(set(np.ravel(pairs))) == 6
    for a, b in pairs:
        causes = [parent for parent, child in model.truth.arcs if child == a]
        assert causes and nx.shortest_path_length(dag, a, b) >= 2
        assert pag[a, b] != NO_EDGE and pag[b, a] != ARROW
        assert all(pag[cause, b] != NO_EDGE and pag[b, cause] != ARROW for cause in causes)


@pytest.mark.parametrize(
    "settings",
    [{"placement": "path"}, {"placement": "arc"}, {"mechanism": "remove"}],
    ids=["path", "arc", "remove"],
)
@pytest.mark.parametrize("seed", range(3))
def test_the_true_pag_joins_the_pairs_that_no_observed_set_separates(settings, seed):
    model = build_model(ModelSpec("asia", latents=2, seed=seed, restricted=False, **settings))
    dag, observed = dag_of(model.network), range(len(model.truth.variables))
    for a, b in combinations(observed, 2):
        assert (model.truth.pag[a, b] == NO_EDGE) == separable(dag, a, b, observed)


def test_a_confounder_beside_a_path_shows_in_the_numbers():
    model = build_model(ModelSpec("alarm", latents=3, placement="path", columns="linear"))
    numbers = sample_complete(model, 20_000).numbers
    for hidden, (a, b) in enumerate(causal_pairs(model), 37):
        causes = [parent for parent, child in model.truth.arcs if child == b]

        def left(given, a=a, b=b):
            precision = np.linalg.inv(np.cov([numbers[v] for v in (a, b, *given)]))
            return abs(precision[0, 1]) / np.sqrt(precision[0, 0] * precision[1, 1])

        assert left([*causes, hidden]) < 0.03 < 0.08 < left(causes)


@pytest.mark.parametrize("columns", ["labels", "mixed"])
def test_a_confounder_on_an_arc_leaves_the_arc(columns):
    model = build_model(ModelSpec("alarm", latents=3, placement="arc", columns=columns))
    pairs = causal_pairs(model)
    assert len(set(np.ravel(pairs))) == 6 and set(pairs) <= set(model.truth.arcs)
    assert len(model.truth.arcs) == 46


@pytest.mark.parametrize(("placement", "count"), [("arc", 8), ("path", 4)])
def test_unrestricted_confounders_may_take_every_pair_of_their_placement(placement, count):
    model = build_model(ModelSpec("asia", latents=count, placement=placement, restricted=False))
    assert len(set(causal_pairs(model))) == count


@pytest.mark.parametrize(("latents", "count"), [(0.1, 4), (0.2, 7), (0.001, 1), (3.0, 3), (35, 35)])
def test_remove_takes_a_count_or_a_share(latents, count):
    truth = build_model(ModelSpec("alarm", "remove", latents)).truth
    assert (len(truth.variables), len(truth.hidden)) == (37 - count, count)


def test_remove_takes_any_variable_and_leaves_the_tables_alone():
    original, removed = load_network("asia"), set()
    for seed in range(20):
        network = build_model(ModelSpec("asia", "remove", 2, seed=seed)).network
        removed.update(network.names[6:])
        restored = network.reordered([network.names.index(name) for name in original.names])
        assert restored.parents == original.parents
        assert all(map(np.array_equal, restored.tables, original.tables, strict=True))
    assert removed == set(original.names)
