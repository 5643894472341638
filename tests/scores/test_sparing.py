"""Sparing forms of a table, against the full table and SciPy."""

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import softmax

from confoundry.kernels.columns import make_columns
from confoundry.models.families.tables import BLEND, SHIFT, Shape
from confoundry.models.structure import Family
from confoundry.scores.labels import LabelScorer
from confoundry.scores.prices import price
from confoundry.scores.requests import requests_of
from confoundry.scores.sparing import sparing_gains
from tests.scores.districts import draw_columns
from tests.scores.naive import contingency, family_counts, ints, log_likelihood, random_columns


def gain_of_first(columns, last_form):
    """What variable 0 adds to the family of 2, which has the parent 1."""
    return sparing_gains(columns, ints(1, 2), ints(0), np.full(1, -np.inf), 0.0, last_form)[0]


def best_gain(form, columns):
    """The same by SciPy, in one form."""
    counts = contingency(columns, (1, 0, 2)).astype(float)
    n_others, n_causes, width = counts.shape

    def loss(parameters):
        rows = parameters[1:].reshape(-1, width)
        if form == SHIFT:
            table = softmax(rows[:n_others, None] + rows[n_others:], axis=-1)
        else:
            parts, share = softmax(rows, axis=-1), softmax([parameters[0], 0])
            table = share[0] * parts[:n_others, None] + share[1] * parts[n_others:]
        return -(counts * np.log(table)).sum()

    best = -minimize(loss, np.zeros(1 + (n_others + n_causes) * width), method="L-BFGS-B").fun
    bounds, states = np.arange(n_others + 1) * width, np.tile(np.arange(width), n_others)
    by_slot = np.pad(counts.swapaxes(1, 2).reshape(-1, n_causes), ((0, 0), (0, 8 - n_causes)))
    cost = price(form, Shape(bounds, states, n_causes, width, 0), by_slot, 1.0)
    return best - cost - log_likelihood(counts.sum(axis=1))


def two_parents(n_states, source):
    """The parents shift the child's odds, or else it copies one of them or neither."""
    rng = np.random.default_rng(0)
    if source == "shifts":
        return draw_columns(rng, [Family(2, (0, 1))], n_states, 3000)
    codes = draw_columns(rng, (), n_states, 3000).codes[:3]
    codes[2] = np.choose(rng.integers(3, size=3000), codes) % n_states[2]
    return make_columns(codes, ints(*n_states))


@pytest.mark.parametrize("n_states", [(2, 2, 2), (3, 4, 2), (2, 3, 4)])
@pytest.mark.parametrize("source", ["shifts", "copies"])
def test_a_shift_gains_the_maximum_of_scipy_less_its_price(n_states, source):
    columns = two_parents(n_states, source)
    assert gain_of_first(columns, SHIFT) == pytest.approx(best_gain(SHIFT, columns), abs=0.5)


@pytest.mark.parametrize("n_states", [(2, 3, 4), (3, 3, 3)])
def test_a_blend_wins_where_no_shift_fits_but_never_by_more_than_it_can(n_states):
    columns = two_parents(n_states, "copies")
    assert best_gain(SHIFT, columns) + 5 < gain_of_first(columns, BLEND) < best_gain(BLEND, columns)


@pytest.mark.parametrize("seed", range(30))
def test_no_form_scores_above_the_likelihood_of_the_full_table(seed):
    n_states = np.random.default_rng(seed).integers(2, 5, 4)
    columns = random_columns(seed, n_states, [15, 200, 10_000][seed % 3], [0.3, 0.97][seed % 2])
    full, apart = (log_likelihood(family_counts(columns, 2, given)) for given in ([0, 1], [1]))
    assert -np.inf < gain_of_first(columns, BLEND) <= full - apart
    scorer = LabelScorer(columns, "dirichlet", 1.0)
    as_table = scorer.full(requests_of([(3, (0, 1, 2), ())]))[0, 0]
    likelihood = log_likelihood(family_counts(columns, 3, (0, 1, 2)))
    assert as_table - 1e-9 <= scorer.family(3, (0, 1, 2)) <= likelihood


def test_parents_that_act_alone_score_better_in_a_sparing_form():
    columns = draw_columns(np.random.default_rng(0), [Family(3, (0, 1, 2))], [4] * 4, 2000)
    scorer = LabelScorer(columns, "dirichlet", 1.0)
    assert scorer.family(3, (0, 1, 2)) > scorer.full(requests_of([(3, (0, 1, 2), ())]))[0, 0] + 20
