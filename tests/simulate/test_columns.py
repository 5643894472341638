import json
from functools import cache
from itertools import combinations

import numpy as np
import pytest
from scipy import stats

from confoundry.graphs.dag import ancestor_sets
from confoundry.networks.catalog import gaussian_networks, load_network
from confoundry.networks.numeric import CURVES, SHAPES
from confoundry.simulate.columns import KINDS
from confoundry.simulate.model import ModelSpec, build_model
from confoundry.simulate.sampling import sample, sample_complete
from tests.graphs.naive import d_separated

ROWS = 40_000


@cache
def world(columns, network="child", **settings):
    """The model, and all of its variables as floats: a label as its index."""
    model = build_model(ModelSpec(network, columns=columns, **settings))
    table = sample_complete(model, ROWS)
    return model, np.array([table.numbers.get(v, codes) for v, codes in enumerate(table.codes)])


def regress(child, terms):
    """The intercept, the slopes and the residuals."""
    design = np.column_stack([np.ones(ROWS), *terms])
    coefficients = np.linalg.lstsq(design, child)[0]
    return coefficients[0], coefficients[1:], child - design @ coefficients


def partial_correlation(correlations, a, b, given):
    precision = np.linalg.inv(correlations[np.ix_([a, b, *given], [a, b, *given])])
    return -precision[0, 1] / np.sqrt(precision[0, 0] * precision[1, 1])


@pytest.mark.parametrize(("columns", "network"), [("linear", "child"), ("labels", "ecoli70")])
def test_partial_correlations_vanish_where_the_dag_separates(columns, network):
    model, values = world(columns, network)
    correlations, parents = np.corrcoef(values), model.network.parent_sets
    separated, joined = [], []
    for a, b in combinations(range(len(model.truth.variables)), 2):
        given = {p for p, child in model.truth.arcs if child in (a, b)} - {a, b}
        z = partial_correlation(correlations, a, b, given) * np.sqrt(ROWS)
        if d_separated(parents, a, b, given):
            separated.append(z)
        elif any(hidden.children == (a, b) for hidden in model.truth.hidden):
            joined.append(z)
    assert len(separated) > 100 and np.abs(separated).max() < 4.5
    assert len(joined) == 2 and np.abs(joined).min() > 0.18 * np.sqrt(ROWS)


@pytest.mark.parametrize("columns", ["linear", "curved", "mixed"])
def test_numbers_are_sums_of_weighted_standard_terms_and_independent_gaussian_noise(columns):
    model, values = world(columns)
    ancestors, weights = ancestor_sets(model.network.parent_sets), []
    for node, equation in enumerate(model.network.equations):
        if equation.cuts:
            continue
        effects = zip(equation.shapes, model.network.parents[node], strict=True)
        terms = [stats.zscore(SHAPES[shape](values[parent])) for shape, parent in effects]
        _, slopes, residuals = regress(values[node], terms)
        weights.extend(slopes / residuals.std())
        assert abs(stats.skew(residuals)) < 0.06 and abs(stats.kurtosis(residuals)) < 0.12
        earlier = [v for v, nodes in enumerate(ancestors) if not nodes >> node & 1]
        others = stats.zscore(np.vstack([values[earlier], abs(values[earlier])]), axis=1)
        assert abs(others @ stats.zscore(residuals)).max() < 4.5 * np.sqrt(ROWS)
    assert 0.46 < np.abs(weights).min() < 0.65 and 1.05 < np.abs(weights).max() < 1.25
    assert 0.2 < np.mean(np.sign(weights) > 0) < 0.8


@pytest.mark.parametrize("columns", KINDS)
def test_variances_do_not_give_away_the_order(columns):
    model, values = world(columns)
    numbers = values[[not labels for labels in model.network.labels]]
    assert abs(numbers.var(axis=1) - 1).max() < (0.15 if columns in ("skewed", "tangled") else 0.04)
    assert abs(numbers.mean(axis=1)).max() < 0.03


@pytest.mark.parametrize("columns", KINDS)
def test_the_arcs_are_the_networks_and_a_confounder_is_standard_gaussian(columns):
    (model, values), original = world(columns), load_network("child")
    names = model.network.names
    assert {(names[a], names[b]) for a, b in model.truth.arcs} == {
        (original.names[a], original.names[b]) for a, b in original.arcs
    }
    assert [(len(h.children), h.parents, h.states) for h in model.truth.hidden] == [
        (2, (), None)
    ] * 2
    assert all(stats.kstest(column, "norm").statistic < 0.015 for column in values[20:])


def test_skewed_is_linear_with_most_columns_through_a_rising_curve():
    (_, linear), (_, skewed) = world("linear"), world("skewed")
    assert np.array_equal(linear.argsort(axis=1), skewed.argsort(axis=1))
    assert (abs(stats.skew(skewed, axis=1)) > 0.7).sum() == 15
    assert (linear == skewed).all(axis=1).sum() == 5 + 2


@pytest.mark.parametrize("curve", CURVES.values())
def test_every_curve_rises(curve):
    assert (np.diff(curve(np.linspace(-8, 8, 1001))) > 0).all()


def test_tangled_columns_have_interactions_heavy_tails_and_uneven_variance():
    model, values = world("tangled", "alarm")
    parents = model.network.parents
    only, pair = (next(v for v, own in enumerate(parents) if len(own) == k) for k in (1, 2))
    cause = values[parents[only][0]]
    left = values[only] - np.polyval(np.polyfit(cause, values[only], 1), cause)
    assert stats.kurtosis(left) > 2
    assert left[cause > 0].std() > 1.3 * left[cause < 0].std()
    first, second = (values[v] for v in parents[pair])
    design = np.array([np.ones(ROWS), first, second, first * np.tanh(second)]).T
    slopes = np.linalg.lstsq(design, values[pair])[0]
    assert slopes[3] / slopes[1] == pytest.approx(0.8, abs=0.15)


def test_curved_effects_take_every_shape_and_a_line_misses_the_u():
    model, values = world("curved", "alarm")
    equations = model.network.equations
    assert {shape for equation in equations for shape in equation.shapes} == set(SHAPES)
    node = next(v for v, equation in enumerate(equations) if equation.shapes == ("u-shaped",))
    parent = values[model.network.parents[node][0]]
    line, vee = (abs(np.corrcoef(values[node], term)[0, 1]) for term in (parent, abs(parent)))
    assert line < vee / 2 and vee > 0.35
    assert abs(stats.kurtosis(values, axis=1)).max() < 3


def test_mixed_cuts_half_of_the_columns_into_labels_that_all_occur():
    table = sample(world("mixed")[0], ROWS)
    labelled = [v for v in range(20) if v not in table.numbers]
    assert len(labelled) == 10 and set(table.n_states[labelled]) == {2, 3, 4}
    assert min(np.bincount(table.codes[v]).min() for v in labelled) > 0.08 * ROWS


def test_a_learner_gets_numbers_with_their_thirds():
    model, values = world("skewed")
    table = sample(model, 900)
    assert set(table.numbers) == set(range(20))
    for v, numbers in table.numbers.items():
        assert np.array_equal(numbers, values[v, :900])
        assert np.array_equal(table.codes[v][numbers.argsort()], np.repeat([0, 1, 2], 300))


@pytest.mark.parametrize("network", ["ecoli70", "magic-niab", "magic-irri", "arth150"])
def test_a_gaussian_network_keeps_its_coefficients(network):
    model, values = world("labels", network, mechanism="hide")
    published = json.loads(gaussian_networks()[network].read_text())["cpds"]
    column = dict(zip(model.network.names, values, strict=True))
    assert column.keys() == published.keys() and len(model.truth.hidden) == 2
    for name, regression in published.items():
        weights = {key: weight for key, (weight,) in regression["coefficients"].items()}
        mean = weights.pop("(Intercept)") + sum(w * column[key] for key, w in weights.items())
        noise = (column[name] - mean) / np.sqrt(regression["variance"][0])
        assert abs(noise.mean()) < 0.025 and abs(noise.std() - 1) < 0.02


def test_other_columns_keep_only_the_arcs_of_a_gaussian_network():
    model, values = world("linear", "magic-irri", latents=0)
    assert len(model.truth.arcs) == 102 and abs(values.var(axis=1) - 1).max() < 0.05


def test_the_range_of_the_weights_is_a_setting():
    model = build_model(ModelSpec("asia", latents=0, columns="linear", min_weight=2, max_weight=2))
    ratios = [abs(w) / each.noise for each in model.network.equations for w in each.weights]
    assert ratios == pytest.approx([2] * 8, rel=1e-4)
