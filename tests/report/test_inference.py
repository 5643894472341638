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


def test_percentiles_equal_numpys_with_missing_values():
    random = np.random.default_rng(0)
    values = np.where(random.random((3, 4, 200)) < 0.3, np.nan, random.normal(size=(3, 4, 200)))
    expected = np.nanquantile(values, [0.025, 0.975], axis=-1)
    assert inference.percentile_interval(values) == pytest.approx(expected)
    assert np.isnan(inference.percentile_interval(np.full(5, np.nan))).all()


def test_resamples_made_in_blocks_each_draw_every_unit_once_on_average():
    sums = inference.resampled_sums(np.column_stack([np.ones(4500), np.arange(4500) < 900]))
    assert sums.shape == (inference.N_RESAMPLES, 2)
    assert (sums[:, 0] == 4500).all()
    assert sums[:, 1].mean() == pytest.approx(900, rel=0.01)
    assert sums[:, 1].std() == pytest.approx(np.sqrt(4500 * 0.2 * 0.8), rel=0.1)
