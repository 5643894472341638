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
NO_PART = [("redraw", 2), ("mixture", 3)]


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


def test_numbers_ignore_how_a_confounder_would_act_on_labels():
    for network, columns in (("child", "curved"), ("ecoli70", "labels")):
        one, other = (model_of(network, m, 2, k, columns=columns) for m, k in NO_PART)
        assert (one.digest, one.unit) == (other.digest, other.unit)
    assert model_of("child", error_kind="uneven").digest == model_of("child", errors=0).digest
    assert model_of("child", "remove", 0.2).digest == model_of("child", "remove", 4).digest
    assert (
        model_of("child", "hide", 0, placement="arc").digest == model_of("child", "hide", 0).digest
    )


@pytest.mark.parametrize(
    ("network", "variants"),
    [
        ("child", [{}, {"redraw_concentration": 1}, {"errors": 0.1}, {"blanks": 0.1}]),
        ("child", [{"errors": 0.1, "error_kind": "uneven"}, {"errors": 0.1}, {"copies": 2}]),
        ("child", [{"columns": kind} for kind in ("linear", "skewed", "curved", "mixed")]),
        ("random-20", [{}, {"latents": 0}, {"columns": "linear"}]),
    ],
)
def test_variants_of_a_model_share_their_unit_and_not_their_digest(network, variants):
    models = [model_of(network, **settings) for settings in variants]
    assert len({model.unit for model in models}) == 1
    assert len({model.digest for model in models}) == len(variants)


def test_independent_models_have_their_own_units():
    changes = [{}, {"seed": 1}, {"repeat": 1}, {"placement": "path"}, {"columns": "linear"}]
    assert len({model_of("child", **settings).unit for settings in changes}) == len(changes)


def test_a_random_network_is_new_for_each_repeat():
    def arcs(**settings):
        model = model_of("random-40", **settings)
        return {(model.network.names[a], model.network.names[b]) for a, b in model.truth.arcs}

    assert len(arcs()) == 60 and arcs() == arcs(latents=0)
    assert len(arcs() & arcs(repeat=1)) < 10 and len(arcs() & arcs(seed=1)) < 10
    assert model_of("random-40").unit != model_of("random-40", repeat=1).unit


@pytest.mark.parametrize("network", ["random-3", "random-1000000"])
def test_a_random_network_of_an_impossible_size_is_refused(network):
    with pytest.raises(InputError, match="from 4 to 2,000 variables"):
        model_of(network)


def test_hiding_leaves_the_tables_alone():
    model, original = model_of("alarm", "hide", latents=5), load("alarm")
    assert len(model.truth.variables) == 32
    assert all(len(hidden.children) >= 2 for hidden in model.truth.hidden)
    restored = model.network.reordered([model.network.names.index(n) for n in original.names])
    assert restored.parents == original.parents
    assert all(map(np.array_equal, restored.tables, original.tables, strict=True))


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
        ({"latents": 0.2}, "Only the mechanism remove takes a share"),
        ({"latents": 1.5, "mechanism": "remove"}, "under 1"),
        ({"latents": 0.9, "mechanism": "remove"}, "leaves two variables"),
        ({"latents": float("inf")}, "whole number"),
        ({"mechanism": "hide", "placement": "path"}, "hide adds none"),
        ({"latents": 5, "placement": "arc", "columns": "linear"}, "placement=arc: the largest"),
        ({"columns": "numbers"}, "labels, linear, skewed, curved, mixed"),
        ({"placement": "beside"}, "apart, path, arc"),
        ({"errors": 5}, "such as 0.05"),
        ({"blanks": 1}, "blanks must"),
        ({"error_kind": "odd"}, "even, uneven"),
        ({"blank_kind": ["blocks"]}, "random, dependent, blocks"),
        ({"latents": 0, "blanks": 0.9, "blank_kind": "dependent"}, "under 0.88"),
        ({"copies": 0}, "copies must"),
        ({"max_weight": 0.1}, "max_weight must"),
    ],
)
def test_impossible_requests_are_refused(settings, message):
    with pytest.raises(InputError, match=message):
        model_of("asia", **settings)


@pytest.mark.parametrize(
    ("rows", "settings"), [(0, {}), (10**6, {"copies": 1000}), (10**8, {"columns": "linear"})]
)
def test_no_rows_or_too_many_are_refused(rows, settings):
    with pytest.raises(InputError, match="rows must"):
        sample(model_of("asia", latents=0, **settings), rows)
