"""Intervals cover, and tests reject, as often as they say. `pytest -s` prints the shares."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

from confoundry.report import intervals
from confoundry.report.measures import MEASURES
from confoundry.report.merging import merge
from confoundry.report.significance import paired_tests, rank_methods
from tests.report.stores import run, write_store

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
N_DRAWS, N_GRIDS = 2000, 100


def margin(top, bottom):
    return intervals.jackknife_margin((top.sum(0) - top) / (bottom.sum(0) - bottom), bottom > 0)


@pytest.mark.parametrize("n_models", [2, 3, 10, 50])
def test_intervals_of_rates_cover(n_models):
    random, shares = np.random.default_rng(n_models), []
    models = [(1, 0.001), (3, 0.3), (3, 0.8), (40, 0.02), (40, 0.3)]
    for (size, correlation), rate in product(models, [0.01, 0.2, 0.5, 0.95]):
        trials = random.poisson(size, (n_models, N_DRAWS))
        strength = 1 / correlation - 1
        chances = random.beta(rate * strength, (1 - rate) * strength, trials.shape)
        right = random.binomial(trials, chances)
        estimate = right.sum(0) / trials.sum(0)
        low, high = intervals.rate_interval(estimate, margin(right, trials), trials, trials.sum(0))
        shares.append(((low <= rate) & (rate <= high))[~np.isnan(estimate)].mean())
    print(f"rates, {n_models} models: least {min(shares):.3f}, mean {np.mean(shares):.3f}")
    assert min(shares) > 0.9
    assert 0.95 < np.mean(shares) < 0.98


@pytest.mark.parametrize("n_models", [2, 3, 10, 50])
def test_intervals_of_mean_counts_cover(n_models):
    random, shares = np.random.default_rng(n_models), []
    for mean, shape in [(0.05, 100), (0.3, 1), (1, 0.5), (5, 2), (20, 4), (20, 100)]:
        counts = random.poisson(random.gamma(shape, mean / shape, (n_models, N_DRAWS)))
        spread = margin(counts, np.ones_like(counts))
        low, high = intervals.positive_interval(counts.mean(0), spread, n_models)
        shares.append(((low <= mean) & (mean <= high)).mean())
    print(f"counts, {n_models} models: least {min(shares):.3f}, mean {np.mean(shares):.3f}")
    assert min(shares) > 0.9
    assert 0.94 < np.mean(shares) < 0.99


def test_methods_that_do_not_differ_are_told_apart_at_the_tests_level(tmp_path):
    """Four variants on 15 models, each at three weights and two sizes. A model suits some variants
    better than others, at every weight, but over all models no variant is better.
    """
    labels = [f"f(alpha={alpha})" for alpha in range(4)]
    for weight in (0.3, 0.5, 0.7):
        cells = product(labels, range(15), (500, 5000))
        rows = [run(label, n, rows=size, model=f"{n}-{weight}") for label, n, size in cells]
        write_store(tmp_path / str(weight), rows, simulation={"mixture_weight": weight})
    runs = merge([tmp_path]).runs
    random, outcomes = np.random.default_rng(0), []
    for _ in range(N_GRIDS):
        suits = random.gamma(10, 2, (15, len(labels)))[runs["repeat"], runs["method"].cat.codes]
        runs["shd"] = random.poisson(suits)
        tests = paired_tests(runs, ["shd"])
        ranking = rank_methods(runs, MEASURES["shd"])
        outcomes.append(
            {
                "one pair": (tests["p"] < 0.05).mean(),
                "any pair, Holm": (tests["p_holm"] < 0.05).any(),
                "any pair, Nemenyi": np.ptp([*ranking.ranks.values()])
                > ranking.critical_difference,
                "variants as models": (
                    paired_tests(runs.assign(unit=runs["model"]), ["shd"])["p"] < 0.05
                ).mean(),
            }
        )
    shares = pd.DataFrame(outcomes).mean()
    print(shares.round(3).to_dict())
    assert 0.025 < shares["one pair"] < 0.075
    assert shares[["any pair, Holm", "any pair, Nemenyi"]].between(0.01, 0.1).all()
    assert shares["variants as models"] > 0.15
