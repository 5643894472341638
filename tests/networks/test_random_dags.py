import numpy as np
import pytest

from confoundry.graphs.dag import topological_order
from confoundry.networks.random_dags import additive, flat, random_network, sharp


def entropy(table):
    return -(table * np.log(np.maximum(table, 1e-300))).sum(axis=-1).mean()


def is_additive(table):
    odds = np.log(table[..., 1] / table[..., 0])
    return np.allclose(np.diff(np.diff(odds, axis=0), axis=1), 0)


@pytest.mark.parametrize(("size", "n_arcs"), [(4, 6), (15, 22), (40, 60)])
def test_it_is_a_dag_with_half_as_many_arcs_again(size, n_arcs):
    network = random_network(size, np.random.default_rng(size))
    assert len(set(network.arcs)) == n_arcs
    assert len(topological_order(network.parent_sets)) == size
    for node, table in enumerate(network.tables):
        assert table.shape == tuple(network.n_states[v] for v in (*network.parents[node], node))
        assert np.allclose(table.sum(axis=-1), 1)


def test_states_and_kinds_of_table_vary_and_names_hide_the_order():
    network = random_network(400, np.random.default_rng(0))
    assert set(network.n_states) == {2, 3, 4}
    assert np.mean([a < b for a, b in network.arcs]) == pytest.approx(0.5, abs=0.1)
    tables = [table for table in network.tables if table.ndim > 2]
    assert np.mean(list(map(is_additive, tables))) == pytest.approx(1 / 3, abs=0.1)


def test_each_kind_of_table_is_what_its_name_says():
    rng, shape = np.random.default_rng(0), [20, 30, 2]
    assert entropy(flat(shape, rng)) == pytest.approx(0.5, abs=0.03)
    assert entropy(sharp(shape, rng)) < 0.35
    assert is_additive(additive(shape, rng)) and not is_additive(flat(shape, rng))
