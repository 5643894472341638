import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from confoundry.report import inference


@pytest.mark.parametrize("n", [1, 2, 5, 20, 60])
def test_signed_rank_equals_scipys_exact_test(n):
    differences = np.random.default_rng(n).normal(0.4, size=n)
    expected = stats.wilcoxon(differences, method="exact").pvalue
    assert inference.signed_rank_p(differences) == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(5))
def test_signed_rank_with_ties_and_zeros_equals_trying_every_sign(seed):
    differences = np.random.default_rng(seed).integers(-2, 4, 12).astype(float)
    kept = differences[differences != 0]
    ranks = stats.rankdata(abs(kept))
    signs = (np.arange(2 ** len(kept))[:, None] >> np.arange(len(kept)) & 1) * 2 - 1
    expected = np.mean(abs(signs @ ranks) >= abs(np.sign(kept) @ ranks))
    assert inference.signed_rank_p(differences) == pytest.approx(expected)


def test_signed_rank_on_many_models_equals_scipys_approximation():
    differences = np.random.default_rng(0).integers(-5, 7, 400).astype(float)
    expected = stats.wilcoxon(differences).pvalue
    assert inference.signed_rank_p(differences) == pytest.approx(expected)


def test_no_difference_gives_p_of_one():
    assert inference.signed_rank_p(np.zeros(8)) == 1


def test_holm_equals_statsmodels_and_skips_missing_tests():
    p_values = np.random.default_rng(0).random(30) ** 4
    adjusted = inference.holm(np.r_[np.nan, p_values])
    assert np.isnan(adjusted[0])
    assert adjusted[1:] == pytest.approx(multipletests(p_values, method="holm")[1])


def test_mean_ranks_equal_scipys_with_ties():
    losses = np.random.default_rng(0).integers(4, size=(20, 5)).astype(float)
    assert inference.mean_ranks(losses) == pytest.approx(stats.rankdata(losses, axis=1).mean(0))


@pytest.mark.parametrize("n_methods", [2, 4, 10, 60])
def test_the_critical_difference_follows_the_studentized_range(n_methods):
    quantile = stats.studentized_range.ppf(0.95, n_methods, np.inf) / np.sqrt(2)
    expected = quantile * np.sqrt(n_methods * (n_methods + 1) / (6 * 14))
    assert inference.critical_difference(n_methods, 14) == pytest.approx(expected)
