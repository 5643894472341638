"""The score of hidden variables with states, against brute force and plain optimisers."""

import math

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import softmax

from confoundry.models.families.tables import BLEND, FULL, SHIFT, SMOOTHING
from confoundry.models.mixture import TOLERANCE
from confoundry.models.structure import Family
from confoundry.scores import mixtures
from confoundry.scores.mixture_prices import price_of
from tests.scores.districts import (
    draw_columns,
    hidden,
    joint,
    likelihood_apart,
    plain_em,
    random_district,
    saturated_likelihood,
    summed_likelihood,
)


def signs(node, *children):
    return tuple(Family(child, (node,)) for child in children)


DISTRICTS = {
    "a class": (hidden(-1), *signs(-1, 0, 1, 2, 3)),
    "three states": (hidden(-1, states=3), *signs(-1, 0, 1, 2, 3)),
    "a pair with a parent each": (hidden(-1), Family(2, (-1, 0)), Family(3, (-1, 1))),
    "a hidden mediator": (hidden(-1, 0), *signs(-1, 1, 2, 3)),
    "an arc between children": (hidden(-1), *signs(-1, 0, 1, 2), Family(3, (-1, 2))),
    "a shared child": (
        hidden(-2),
        hidden(-1),
        *signs(-1, 0, 1),
        Family(2, (-2, -1)),
        *signs(-2, 3, 4),
    ),
    "a hidden parent": (hidden(-2, -1), hidden(-1), *signs(-1, 0, 1), *signs(-2, 2, 3, 4)),
}


def fitted(district, columns, needed=-math.inf):
    return mixtures.fit_mixture(district, columns, needed, {})[0]


def likelihood_of(fit):
    """The log-likelihood that the gain stands for."""
    price = price_of(fit.district, fit.patterns, fit.mixture)[0]
    return fit.gain + price + likelihood_apart(fit.district, fit.columns)


@pytest.mark.parametrize("seed", range(20))
def test_the_gain_is_that_of_summing_the_fitted_tables_over_the_hidden_states(seed):
    district, columns = random_district(seed)
    fit = fitted(district, columns)
    tables = dict(fit.tables())
    for table in tables.values():
        np.testing.assert_allclose(table.sum(axis=-1), 1)
    # The tables also leave a little to the states that never occurred.
    unseen = sum(table.size for table in tables.values()) - len(fit.patterns.states)
    shortfall = likelihood_of(fit) - summed_likelihood(tables, columns.codes)
    assert -1e-6 < shortfall < min(SMOOTHING * unseen, 1)


@pytest.mark.parametrize("name", DISTRICTS)
def test_the_posteriors_follow_from_the_tables_by_bayes_rule(name):
    columns = draw_columns(np.random.default_rng(0), DISTRICTS[name], [3, 2, 3, 3, 2], 500)
    fit = fitted(DISTRICTS[name], columns)
    product = joint(dict(fit.tables()), columns.codes)
    for axis, posterior in enumerate(fit.posteriors.values(), 1):
        expected = np.einsum(product, range(product.ndim), [0, axis])
        expected /= expected.sum(axis=1, keepdims=True)
        np.testing.assert_allclose(
            posterior[fit.patterns.groups, : expected.shape[1]], expected, atol=0.01
        )


@pytest.mark.parametrize("name", DISTRICTS)
@pytest.mark.parametrize("seed", range(2))
def test_em_reaches_the_maximum_of_a_plain_em(name, seed):
    rng, district = np.random.default_rng(seed), DISTRICTS[name]
    columns = draw_columns(rng, district, [3, 3, 3, 3, 2], 3000)
    best = max(plain_em(district, columns, rng) for _ in range(2))
    assert likelihood_of(fitted(district, columns)) == pytest.approx(best, abs=1)


@pytest.mark.parametrize("form", [SHIFT, BLEND])
def test_em_on_sparing_forms_reaches_the_maximum_of_scipy(form):
    rng = np.random.default_rng(0)
    district = (hidden(-1), *signs(-1, 1, 2), Family(3, (-1, 0), form))
    columns = draw_columns(rng, district, [3] * 4, 3000)
    codes, weights = np.unique(columns.codes, axis=1, return_counts=True)

    def loss(parameters):
        rows = parameters[2:].reshape(-1, 3)
        if form == SHIFT:
            last = softmax(rows[4:6, None] + rows[6:], axis=-1)
        else:
            parts, share = softmax(rows, axis=-1), softmax([parameters[1], 0])
            last = share[0] * parts[4:6, None] + share[1] * parts[6:]
        tables = softmax([parameters[0], 0]), *softmax(rows[:4], axis=-1).reshape(2, 2, 3), last
        return -weights @ np.log(joint(dict(zip(district, tables, strict=True)), codes).sum(axis=1))

    best = -min(minimize(loss, rng.normal(size=29), method="L-BFGS-B").fun for _ in range(2))
    assert likelihood_of(fitted(district, columns)) == pytest.approx(best, abs=1)


@pytest.mark.parametrize("seed", range(40))
def test_no_district_gains_more_than_free_tables_would(seed):
    district, columns = random_district(seed, n=5, n_rows=[30, 300, 20_000][seed % 3])
    children = [family.node for family in district if family.node >= 0]
    given = sorted({v for family in district for v in family.observed_parents} - {*children})
    saturated = saturated_likelihood(columns, children, given)
    fit = fitted(district, columns)
    assert fit.gain <= saturated - likelihood_apart(district, columns)
    assert likelihood_of(fit) <= saturated + 1e-6


@pytest.mark.parametrize("form", [SHIFT, BLEND])
@pytest.mark.parametrize("seed", range(3))
def test_a_sparing_form_is_no_likelier_than_the_full_table(form, seed):
    sparing = (hidden(-1), *(Family(3 + v, (-1, v), form) for v in range(3)))
    full = tuple(family._replace(form=FULL) for family in sparing)
    columns = draw_columns(np.random.default_rng(seed), full, [2, 3, 2, 3, 2, 3], 3000)
    assert likelihood_of(fitted(sparing, columns)) <= likelihood_of(fitted(full, columns))


@pytest.mark.parametrize("name", DISTRICTS)
def test_stopping_early_loses_no_fit_that_gains_enough(name):
    district = DISTRICTS[name]
    columns = draw_columns(np.random.default_rng(0), district, [3, 3, 3, 3, 2], 3000)
    gain = fitted(district, columns).gain
    assert fitted(district, columns, needed=gain - 3).gain == pytest.approx(gain, abs=TOLERANCE)
    assert fitted(district, columns, needed=gain + 100) is None


@pytest.mark.parametrize("name", DISTRICTS)
def test_a_hidden_variable_gains_nothing_on_noise(name):
    columns = draw_columns(np.random.default_rng(0), (), [3, 2, 3, 3, 2], 3000)
    assert fitted(DISTRICTS[name], columns).gain < 1
