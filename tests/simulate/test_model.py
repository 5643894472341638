from functools import cache
from itertools import product

import numpy as np
import pyagrum
import pytest

from confoundry.errors import InputError
from confoundry.graphs.marks import ARROW
from confoundry.networks.agrum import to_pyagrum
from confoundry.networks.catalog import bundled_networks, load_network
from confoundry.simulate.model import ModelSpec, build_model
from confoundry.simulate.sampling import sample, sample_complete

load = cache(load_network)
GRID = list(product(["child", "alarm", "insurance"], ["redraw", "mixture", "logistic"]))


def model_of(network, *args, **settings):
    return build_model(ModelSpec(network, *args, **settings))


def entropy(net, nodes):
    inference = pyagrum.LazyPropagation(net)
    inference.addJointTarget(set(nodes))
    return inference.jointPosterior(set(nodes)).entropy() * np.log(2)


@pytest.mark.parametrize(("network", "mechanism"), GRID)
def test_restricted_confounders_meet_their_conditions(network, mechanism):
    model = model_of(network, mechanism, latents=3, states=3)
    net, truth = to_pyagrum(model.network), model.truth
    assert len({child for hidden in truth.hidden for child in hidden.children}) == 6
    for hidden in truth.hidden:
        a, b = hidden.children
        assert (hidden.states, hidden.parents) == (3, ())
        assert truth.pag[a, b] == truth.pag[b, a] == ARROW
        given = {parent for parent, child in truth.arcs if child in (a, b)}
        with_a, with_b, with_both = (entropy(net, given | more) for more in ({a}, {b}, {a, b}))
        assert with_a + with_b - with_both - entropy(net, given) >= 0.02


@pytest.mark.parametrize(
    ("network", "mechanism"), [("child", "redraw"), ("alarm", "mixture"), ("insurance", "hide")]
)
def test_sampled_marginals_agree_with_exact_inference(network, mechanism):
    model, rows = model_of(network, mechanism), 100_000
    net = to_pyagrum(model.network)
    inference = pyagrum.LazyPropagation(net)
    for node, codes in enumerate(sample_complete(model, rows).codes):
        exact = inference.posterior(node).toarray()
        observed = np.bincount(codes, minlength=len(exact)) / rows
        assert (abs(observed - exact) <= 5 * np.sqrt(exact * (1 - exact) / rows)).all()


def test_a_smaller_sample_is_a_prefix_of_a_larger_one():
    model = model_of("child")
    assert np.array_equal(sample(model, 100).codes, sample(model, 1000).codes[:, :100])


def test_a_learner_sees_neither_names_nor_order_nor_hidden_columns():
    model = model_of("child")
    table = sample(model, 10)
    assert table.names == tuple(f"v{column}" for column in range(20))
    assert all(label.isdigit() for labels in table.labels for label in labels)
    assert model.network.names[:20] != load("child").names
    assert np.array_equal(table.codes, sample_complete(model, 10).codes[:20])


def test_a_model_depends_on_its_identity_alone():
    digest = model_of("child").digest
    assert model_of(str(bundled_networks()["child"])).digest == digest
    changes = {"seed": 1, "repeat": 1, "states": 3, "restricted": False, "redraw_concentration": 1}
    others = {model_of("child", **{name: value}).digest for name, value in changes.items()}
    assert len(others - {digest}) == len(changes)


def test_settings_that_play_no_part_give_the_same_model():
    assert model_of("child", "redraw", 0, 2).digest == model_of("child", "hide", 0, 3).digest
    assert model_of("child", "hide", 2, 2).digest == model_of("child", "hide", 2, 3).digest


def test_hiding_leaves_the_tables_alone():
    model, original = model_of("alarm", "hide", latents=5), load("alarm")
    assert len(model.truth.variables) == 32
    assert all(len(hidden.children) >= 2 for hidden in model.truth.hidden)
    restored = model.network.reordered([model.network.names.index(n) for n in original.names])
    assert restored.parents == original.parents
    assert all(map(np.array_equal, restored.tables, original.tables))


def test_unrestricted_confounders_take_any_pair_that_is_not_adjacent():
    truth = model_of("asia", latents=20, restricted=False).truth
    pairs = {hidden.children for hidden in truth.hidden}
    assert len(pairs | {tuple(sorted(arc)) for arc in truth.arcs}) == 28


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"latents": 9}, "largest count found is [1-3]"),
        ({"latents": 21, "restricted": False}, "largest count found is 20"),
        ({"latents": 3, "mechanism": "hide"}, "largest count is 2"),
        ({"mechanism": "redrew"}, "redraw, mixture, logistic, hide"),
        ({"latents": -1}, "latents must"),
        ({"states": 1}, "states must"),
        ({"logistic_smoothing": 2}, "logistic_smoothing must"),
        ({"logistic_scale": -1}, "logistic_scale must"),
        ({"mixture_weight": 2}, "mixture_weight must"),
    ],
)
def test_impossible_requests_are_refused(settings, message):
    with pytest.raises(InputError, match=message):
        model_of("asia", **settings)


def test_zero_rows_are_refused():
    with pytest.raises(InputError, match="rows must"):
        sample(model_of("asia", latents=0), 0)
