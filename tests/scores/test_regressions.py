"""The scores of families that hold a number, against least squares on the rows and SciPy."""

import math
from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import log_softmax

from confoundry.models import gram
from confoundry.models.families.logit import design_of, fit_logit
from confoundry.models.structure import Family
from confoundry.scores.regressions import Regressions
from confoundry.scores.requests import requests_of
from confoundry.scores.scorer import Scorer, Settings
from tests.scores.numeric_samples import left_over, sample_of_numbers


def gaussian_score(target, terms, penalty=1.0, n_indicators=0):
    """The indicators of one label each pay for their share of the rows."""
    n, k = len(target), len(terms)
    logs = k * math.log(n) - n_indicators * math.log(max(n_indicators, 1))
    price = penalty * logs / 2 * n / (n - k - 2)
    return -n / 2 * math.log(left_over(target, *terms)) - price


def best_logit(terms, states):
    """The greatest log-likelihood of a multinomial logit with a constant."""
    design = np.array([np.ones(len(states)), *terms])
    seen = states == np.arange(states.max() + 1)[:, None]

    def loss(slopes):
        logs = log_softmax(slopes.reshape(len(seen), -1) @ design, axis=0)
        return -logs[seen].sum(), ((np.exp(logs) - seen) @ design.T).ravel()

    return -minimize(loss, np.zeros(len(seen) * len(design)), jac=True).fun


def draw_states(rng, logits):
    return (logits + rng.gumbel(size=logits.shape)).argmax(axis=0)


@pytest.mark.parametrize(("n_rows", "penalty"), [(40, 1.0), (2000, 1.0), (2000, 2.5)])
@pytest.mark.parametrize("parents", [(), (0,), (2,), (0, 1), (0, 1, 2)])
def test_a_linear_family_scores_as_least_squares(n_rows, penalty, parents):
    rng = np.random.default_rng(0)
    a, b, noise = rng.normal(size=(3, n_rows))
    b, group = 50 + 7 * (a + b), rng.integers(3, size=n_rows)
    child = a + b / 10 + (group == 1) + 2 * noise
    terms = [[a], [b], [group == 0, group == 1]]
    expected = gaussian_score(
        child, [term for v in parents for term in terms[v]], penalty, 2 * (2 in parents)
    )
    scorer = Scorer(sample_of_numbers(a, b, group, child), Settings(penalty=penalty))
    arcs = penalty * len(parents) * math.log(4)
    if len(scorer.regressions.form(3, parents).terms) == sum(len(terms[v]) for v in parents):
        assert scorer.family(3, parents) == pytest.approx(expected - arcs, abs=1e-4)
    else:  # chance can pay for a curve, among few rows
        assert n_rows < 100
        assert 0 < scorer.family(3, parents) - (expected - arcs) < 2


@pytest.mark.parametrize("curve", [np.square, np.abs, lambda x: np.sin(2 * x), np.tanh])
def test_a_curved_family_scores_as_least_squares_on_its_terms(curve):
    cause, other, noise = np.random.default_rng(0).normal(size=(3, 2000))
    sample = sample_of_numbers(cause, other, 2 * curve(cause) + other + 0.5 * noise)
    regressions = Regressions(sample, 1.0)
    form = regressions.form(2, (0, 1))
    terms = np.concatenate([sample.terms(v, sample.levels[v], gram.MAX_TERMS) for v in range(3)])
    skew = sample.quantities[2].skew * (form.target == regressions.gram.starts[2])
    expected = gaussian_score(terms[form.target], terms[list(form.terms)]) + skew
    assert form.score == pytest.approx(expected, abs=1e-3)
    assert form.score > gaussian_score(terms[form.target], [cause, other]) + skew + 100


def test_a_lognormal_child_scores_about_as_its_logarithm_would():
    cause, noise = np.random.default_rng(0).normal(size=(2, 2000))
    plain, skewed = (
        Scorer(sample_of_numbers(cause, child)) for child in (cause + noise, np.exp(cause + noise))
    )
    gains = [scorer.family(1, (0,)) - scorer.family(1, ()) for scorer in (plain, skewed)]
    assert gains[1] == pytest.approx(gains[0], rel=0.01)


def test_a_parent_that_the_others_span_adds_nothing():
    a, b, noise = np.random.default_rng(0).normal(size=(3, 500))
    scorer = Scorer(sample_of_numbers(a, b, a - 2 * b, a + b + noise))
    assert -20 < scorer.family(3, (0, 1, 2)) - scorer.family(3, (0, 1)) < 0


@pytest.mark.parametrize("child", [3, 4], ids=["number", "label"])
def test_a_parent_scores_the_same_as_an_extra(child):
    rng = np.random.default_rng(0)
    a, b, noise = rng.normal(size=(3, 1500))
    group = rng.integers(3, size=1500)
    mean = a - b + (group == 2)
    columns = a, b, group, mean + noise, draw_states(rng, np.outer([0, 1], mean))
    in_bulk, one_by_one = (Scorer(sample_of_numbers(*columns)) for _ in range(2))
    expected = [one_by_one.family(child, parents) for parents in [(0,), (0, 1), (0, 2)]]
    found = in_bulk.score(requests_of([(child, [0], [1, 2])]))
    assert found[0, :3] == pytest.approx(expected, abs=0.1)


def test_the_gram_matrix_holds_the_correlations_of_the_terms(monkeypatch):
    monkeypatch.setattr(gram, "_CELLS_AT_ONCE", 1)
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(2, 4500))
    sample = sample_of_numbers(a, np.exp(a + b), np.digitize(b, [-1, 0.5]))
    terms = np.concatenate([sample.terms(v, sample.levels[v], gram.MAX_TERMS) for v in range(3)])
    np.testing.assert_allclose(gram.gram_of(sample).matrix, np.corrcoef(terms), atol=1e-9)


@pytest.mark.parametrize(("n_states", "n_terms"), [(2, 1), (2, 5), (3, 2), (6, 3)])
@pytest.mark.parametrize("strength", [0.2, 2.0])
def test_the_logit_reaches_the_maximum_of_scipy(n_states, n_terms, strength):
    rng = np.random.default_rng(0)
    terms = rng.normal(size=(n_terms, 1500)) + rng.normal(size=1500)
    design = np.array([np.ones(1500), *terms])
    states = draw_states(rng, strength * rng.normal(size=(n_states, len(design))) @ design)
    start = np.zeros((n_states - 1, len(design)))
    logit = fit_logit(design_of(design, states), start)
    logs = log_softmax(np.vstack([logit.slopes @ design, np.zeros(1500)]), axis=0)
    assert logit.log_likelihood == pytest.approx(logs[states, np.arange(1500)].sum(), abs=0.1)
    assert logit.log_likelihood == pytest.approx(best_logit(terms, states), abs=0.5)


def test_a_label_that_a_number_foretells_has_finite_slopes_and_nearly_all_the_gain():
    number = np.random.default_rng(0).normal(size=1000)
    form = Regressions(sample_of_numbers(number, number > 0), 1.0).form(1, (0,))
    assert np.isfinite(form.logit.slopes).all()
    assert 0.9 < form.score / (1000 * math.log(2)) < 1


@pytest.mark.parametrize("n_states", [2, 4])
def test_a_label_gains_from_a_number_what_a_logit_does_by_bic(n_states):
    rng = np.random.default_rng(0)
    dose = rng.normal(size=2000)
    states = draw_states(rng, np.outer(np.linspace(0, 2, n_states), dose))
    scorer = Scorer(sample_of_numbers(30 + 4 * dose, states))
    price = (n_states - 1) * math.log(2000 / (n_states - 1)) / 2 + math.log(2)
    expected = best_logit([dose], states) - best_logit([], states) - price
    assert scorer.family(1, (0,)) - scorer.family(1, ()) == pytest.approx(expected, abs=0.1)


def test_rows_in_which_a_variable_was_set_count_for_every_family_but_its_own():
    a, b, c = np.random.default_rng(0).normal(size=(3, 1000)).cumsum(axis=0)
    was_set = np.arange(1000) < 300
    sample = sample_of_numbers(a, b, c)
    scorer = Scorer(replace(sample, intervened={1: was_set}))
    for child, expected in [
        (1, gaussian_score(b[~was_set], [a[~was_set]])),
        (2, gaussian_score(c, [b])),
    ]:
        gain = scorer.family(child, (child - 1,)) - scorer.family(child, ())
        assert gain == pytest.approx(expected - math.log(3), abs=1e-6)


@pytest.mark.parametrize("spread", [0.3, 3.0])
def test_rows_in_which_a_variable_was_set_do_not_favour_a_direction_by_their_spread(spread):
    """The cause is set in some rows, so the true arc can only win."""
    rng = np.random.default_rng(0)
    was_set = np.arange(3000) < 1500
    cause = rng.normal(size=3000) * np.where(was_set, spread, 1)
    sample = sample_of_numbers(cause, cause + rng.normal(size=3000))
    scorer = Scorer(replace(sample, intervened={0: was_set}))
    true, turned = (scorer.family(a, ()) + scorer.family(b, (a,)) for a, b in [(0, 1), (1, 0)])
    assert true > turned + 10


@pytest.mark.parametrize("record", [np.round, lambda x: np.maximum(x, 0)], ids=["scale", "spike"])
def test_common_values_give_a_confounder_no_gain(record):
    """The grade's residual is often one value, less a little of what the cause leads to."""
    cause, *noise = np.random.default_rng(0).normal(size=(3, 20_000))
    middle = cause + 0.5 * noise[0]
    grade = record(0.7 * noise[1] + 0.1 * middle)
    scorer = Scorer(sample_of_numbers(cause, middle, grade))
    district = (Family(-1, (), states=2), Family(0, (-1,)), Family(2, (-1, 1)))
    assert scorer.district(district, -math.inf, np.arange(3.0), {}).gain < 0
