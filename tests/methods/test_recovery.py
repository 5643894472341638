"""What `dag`, `triangle` and `latent` find in networks whose answer is known."""

import numpy as np
import pandas as pd
import pytest

import confoundry
from confoundry.graphs.build import from_dag
from confoundry.networks.catalog import load_network
from confoundry.simulate.ancestral import draw_codes
from tests.methods.worlds import (
    METHODS,
    PATTERN,
    PLAIN,
    confounded,
    draw,
    learnt,
    make_table,
    named,
    with_blanks,
)

CHAIN = {"A": "", "B": "A", "C": "B", "D": "C", "E": "D"}


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("world", [PLAIN, CHAIN], ids=["colliders", "chain"])
def test_a_plain_network_is_recovered_with_no_confounder(method, world):
    table = draw(world, 5000)
    arcs = [(table.names.index(a), table.names.index(b)) for b in world for a in world[b]]
    graph = learnt(method, table)
    assert graph.hidden == ()
    np.testing.assert_array_equal(graph.pag, from_dag(table.names, arcs).pag)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("seed", range(3))
def test_nothing_is_claimed_on_noise(method, seed):
    graph = learnt(method, make_table(np.random.default_rng(seed).integers(3, size=(12, 2000))))
    assert graph.hidden == graph.arcs == ()


@pytest.mark.parametrize("method", ["triangle", "latent"])
@pytest.mark.parametrize(("seed", "blanks"), [(0, 0), (1, 0), (2, 0), (0, 0.05)])
def test_a_confounded_pair_with_a_parent_each(method, seed, blanks):
    graph = learnt(method, with_blanks(draw(PATTERN, 10_000, seed), blanks))
    assert confounded(graph) == ["AB"]
    assert named(graph, graph.arcs) == ["CA", "DB"]


@pytest.mark.parametrize("seed", range(3))
def test_a_chain_of_two_confounders(seed):
    world = {"A": "Dl", "B": "lm", "C": "Em", "D": "", "E": "", "l": "", "m": ""}
    graph = learnt("latent", draw(world, 10_000, seed))
    assert confounded(graph) == ["AB", "BC"]
    assert named(graph, graph.arcs) == ["DA", "EC"]


@pytest.mark.parametrize("children", ["ABCD", "ABCDEF", "ABCDEFGHIJ"])
def test_a_latent_class(children):
    graph = learnt("latent", draw(dict.fromkeys(children, "l") | {"l": ""}, 5000, noise=0.4))
    assert confounded(graph) == [children]
    assert (graph.arcs, graph.hidden[0].parents, graph.hidden[0].states) == ((), (), 2)


def test_a_bare_confounded_pair_is_undecided():
    graph = learnt("latent", draw({"A": "l", "B": "l", "C": "", "l": ""}, 5000))
    assert graph.hidden == ()
    assert named(graph, graph.undecided) == ["AB"]


@pytest.mark.parametrize("method", ["triangle", "latent"])
@pytest.mark.parametrize("seed", range(3))
def test_blanks_create_no_confounder(method, seed):
    assert learnt(method, with_blanks(draw(PLAIN, 5000, seed), 0.05, seed)).hidden == ()


def test_the_heart_rate_hidden_in_alarm_is_found_and_predicted():
    network = load_network("alarm")
    frame = pd.DataFrame(draw_codes(network, 10_000, 0).T, columns=network.names)
    heart_rate = frame.pop("HR")
    result = confoundry.learn(frame, jobs=1, progress=False)
    graph = result.graph
    found = max(range(len(graph.hidden)), key=lambda k: len(graph.hidden[k].children))
    children = {graph.variables[v] for v in graph.hidden[found].children}
    assert children >= {"HRBP", "HREKG", "HRSAT", "CO"}
    guess = result.posterior()[f"L{found + 1}"].idxmax(axis=1)
    assert pd.crosstab(guess, heart_rate).max(axis=1).sum() >= 0.9 * len(frame)
    assert heart_rate.value_counts(normalize=True).max() < 0.9
