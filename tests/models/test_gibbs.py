"""The sampler's draws, against the exact posterior of tiny networks.

Each row is a chain of its own, so many copies of one row give independent draws.
"""

import numpy as np
import pytest
from scipy.special import softmax
from scipy.stats import chisquare, norm

from confoundry.models import gibbs
from confoundry.models.conditionals import fit_additive, fit_table
from confoundry.models.gibbs import Chains, number_confusion
from confoundry.models.wiring import LOGIT, TABLE, Conditional
from tests.scores.numeric_samples import sample_of_numbers

N_LEVELS = np.array([2, 3, 2, 3])
PARENTS = [(), (0,), (3, 0), (1,)]
COPIES = 6000


def network(kind):
    """The conditionals, and the joint distribution that they stand for."""
    rng, conditionals, operands = np.random.default_rng(0), [], []
    for v, parents in enumerate(PARENTS):
        if kind == TABLE:
            table = rng.dirichlet(np.full(N_LEVELS[v], 3.0), N_LEVELS[list(parents)].tolist())
            conditionals.append(Conditional(TABLE, parents, table))
        else:
            effects = tuple(rng.normal(0, 0.6, N_LEVELS[[parent, v]]) for parent in parents)
            logits = constant = rng.normal(0, 0.3, N_LEVELS[v])
            for effect in effects:
                logits = logits[..., None, :] + effect
            table = softmax(logits, axis=-1)
            conditionals.append(Conditional(LOGIT, parents, constant, effects))
        operands += [table, [*parents, v]]
    return conditionals, np.einsum(*operands, range(4))


def exact_posterior(joint, row, confusions):
    operands = [joint, range(4)]
    for v, state in enumerate(row):
        if state >= 0:
            operands += [confusions.get(v, np.eye(N_LEVELS[v]))[:, state], [v]]
    posterior = np.einsum(*operands, range(4))
    return posterior / posterior.sum()


def run(conditionals, row, confusions, seed=0):
    chains = Chains(np.tile(np.array(row)[:, None], COPIES), N_LEVELS, np.random.default_rng(seed))
    for _ in range(15):
        chains.sweep(conditionals, confusions)
    return chains


def assert_drawn_from(levels, posterior):
    counts = np.zeros(posterior.shape)
    np.add.at(counts, tuple(levels), 1)
    possible = posterior > 0
    assert not counts[~possible].any()
    assert chisquare(counts[possible], levels.shape[1] * posterior[possible]).pvalue > 1e-3


def uneven_confusions(variables):
    rng = np.random.default_rng(1)
    return {
        v: 0.5 * np.eye(N_LEVELS[v]) + 0.5 * rng.dirichlet(np.full(N_LEVELS[v], 2), N_LEVELS[v])
        for v in variables
    }


@pytest.mark.parametrize("kind", [TABLE, LOGIT], ids=["tables", "logits"])
@pytest.mark.parametrize(
    ("row", "noisy"),
    [
        ((1, -1, 0, 2), ()),
        ((-1, 2, 1, -1), ()),
        ((-1, -1, -1, -1), ()),
        ((0, 1, 1, 2), (1,)),
        ((1, 0, 1, 2), (0, 1, 2, 3)),
        ((-1, 2, 0, -1), (1, 3)),
    ],
)
def test_blanks_and_wrong_cells_are_drawn_from_their_posterior(kind, row, noisy):
    (conditionals, joint), confusions = network(kind), uneven_confusions(noisy)
    chains = run(conditionals, row, confusions)
    assert_drawn_from(chains.levels, exact_posterior(joint, row, confusions))


def test_rows_stay_independent_when_they_are_swept_in_portions(monkeypatch):
    monkeypatch.setattr(gibbs, "_CELLS_A_CALL", 4 * 100)
    (conditionals, joint), row = network(TABLE), (-1, -1, 1, -1)
    assert_drawn_from(run(conditionals, row, {}).levels, exact_posterior(joint, row, {}))


def test_the_seed_fixes_the_draws():
    first, again, other = (run(network(TABLE)[0], [-1] * 4, {}, seed).levels for seed in (1, 1, 2))
    np.testing.assert_array_equal(first, again)
    assert (first != other).mean() > 0.3


def test_totals_and_confusion_counts_follow_the_posterior():
    (conditionals, joint), row, confusions = network(TABLE), (0, 2, -1, -1), uneven_confusions([1])
    chains, totals = run(conditionals, row, confusions), np.zeros((COPIES, 2, 3))
    chains.sweep(conditionals, confusions, totals)
    posterior = exact_posterior(joint, row, confusions)
    margins = [np.einsum(posterior, range(4), [v]) for v in range(4)]
    np.testing.assert_allclose(totals.mean(axis=0), [[*margins[2], 0], margins[3]], atol=0.01)
    recorded = chains.recorded_as(1) / COPIES
    np.testing.assert_allclose(recorded, np.outer(margins[1], [0, 0, 1]), atol=0.02)
    assert not chains.recorded_as(2).any()


def test_a_hub_of_many_children_does_not_underflow():
    """Each state foretells half of the children, so the prior stands."""
    table, n = np.array([[0.99, 0.01], [0.01, 0.99]]), 400
    prior, sign = Conditional(TABLE, (), np.array([0.3, 0.7])), Conditional(TABLE, (0,), table)
    seen = np.tile(np.append(-1, np.arange(n) % 2)[:, None], 2000)
    chains = Chains(seen, np.full(n + 1, 2), np.random.default_rng(0))
    chains.sweep([prior, *[sign] * n], {})
    assert chains.levels[0].mean() == pytest.approx(0.7, abs=0.04)


@pytest.mark.parametrize("skewed", [False, True])
def test_a_blank_number_is_drawn_from_its_normal_posterior(skewed):
    """Given a -> b -> c with unit slopes and noise, b has the mean (a + c) / 2 and variance 1/2."""
    rng = np.random.default_rng(0)
    a, b, c = rng.normal(size=(3, 6000)).cumsum(axis=0)
    sample = sample_of_numbers(a, np.exp(b) if skewed else b, c)
    conditionals = [
        fit_additive(sample, sample.levels, v, 0, [(v - 1, 0, 1)] * (v > 0)) for v in range(3)
    ]
    seen, blank = sample.levels.copy(), rng.random(6000) < 0.5
    seen[1, blank] = -1
    chains = Chains(seen, sample.n_levels, rng, range(3))
    for _ in range(10):
        chains.sweep(conditionals, {})
    np.testing.assert_array_equal(chains.levels[seen >= 0], seen[seen >= 0])
    drawn, mean = np.sort(b)[chains.levels[1, blank]], (a + c)[blank] / 2
    assert np.polyfit(mean, drawn, 1) == pytest.approx([1, 0], abs=0.04)
    assert (drawn - mean).var() == pytest.approx(0.5, abs=0.04)


def test_a_wrong_number_is_redrawn_as_often_as_bayes_rule_says():
    """Given a -> b with unit slope and noise, a fifth of b is recorded as any value of b."""
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(2, 20_000)).cumsum(axis=0)
    sample = sample_of_numbers(a, b)
    conditionals = [fit_additive(sample, sample.levels, v, 0, [(0, 0, 1)] * v) for v in range(2)]
    seen, shuffled = sample.levels.copy(), rng.permutation(20_000)
    seen[1, :4000], b[:4000] = seen[1, shuffled[:4000]], b[shuffled[:4000]]
    chains = Chains(seen, sample.n_levels, rng, range(2))
    for _ in range(10):
        chains.sweep(conditionals, {1: number_confusion(0.2)})
    wrong = 0.2 * norm.pdf(b, 0, 2**0.5)
    wrong /= wrong + 0.8 * norm.pdf(b, a)
    redrawn, groups = chains.levels[1] != seen[1], np.digitize(wrong, [0.15, 0.3, 0.8])
    for group in range(4):
        rows = groups == group
        assert redrawn[rows].mean() == pytest.approx(wrong[rows].mean(), abs=0.03)


def test_a_variable_that_was_set_says_nothing_of_its_parents_and_keeps_its_value():
    (conditionals, _), were_set = network(TABLE), {1: np.ones(COPIES, bool)}
    seen = np.tile(np.array([-1, 2, -1, -1])[:, None], COPIES)
    chains = Chains(seen, N_LEVELS, np.random.default_rng(0), were_set=were_set)
    for _ in range(15):
        chains.sweep(conditionals, uneven_confusions([1]))
    first, _, third, last = (one.values for one in conditionals)
    assert_drawn_from(chains.levels, np.einsum("a,b,dac,bd->abcd", first, [0, 0, 1], third, last))


def test_fitted_conditionals_are_those_that_drew_the_rows():
    rng = np.random.default_rng(0)
    group, dose = rng.integers(3, size=20_000), rng.normal(size=20_000)
    logits = np.outer(dose, [1, -1, 0]) + np.eye(3)[group]
    label = (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)
    sample, truth = sample_of_numbers(group, dose, label), softmax(logits, axis=1)
    levels = sample.levels
    logit = fit_additive(sample, levels, 2, 0, [(0, 0, 2), (1, 0, 1)])
    found = logit.values.ravel() + logit.effects[0][group] + logit.effects[1][levels[1]]
    np.testing.assert_allclose(softmax(found, axis=1), truth, atol=0.03)
    table = fit_table(levels, sample.n_levels, 2, (0,)).values
    np.testing.assert_allclose(table, [truth[group == g].mean(0) for g in range(3)], atol=0.02)
