import numpy as np
import pytest
from scipy import stats

from confoundry.report.aggregation import summarise
from confoundry.report.merging import merge
from confoundry.report.significance import paired_tests
from tests.report.stores import claims, random_grid, run, write_store


@pytest.fixture
def stored(tmp_path):
    return lambda rows: merge([write_store(tmp_path, rows)]).runs


def overall(runs):
    return summarise(runs, ["restricted"]).set_index("method")


def test_counts_are_pooled_before_dividing(stored):
    row = overall(stored([run("a", 0, **claims(1, 1)), run("a", 1, **claims(9, 0))])).loc["a"]
    assert row["confounder_precision"] == pytest.approx(1 / 10)
    assert row["confounder_recall"] == pytest.approx(1 / 6)
    assert row["false_confounders"] == 4.5


def test_zero_over_zero_is_empty_and_one_model_has_no_spread(stored):
    row = overall(stored([run("a", rows=10, **claims(0, 0)), run("a", **claims(0, 0))])).loc["a"]
    assert np.isnan(row["confounder_precision"])
    assert row["confounder_recall"] == 0
    assert np.isnan(row["shd_low"])


def test_a_method_gains_nothing_by_failing_on_the_hard_case(stored):
    rows = [run("a", 0, shd=5), run("a", 1, shd=50), run("b", 0, shd=6)]
    summary = overall(stored([*rows, run("b", 1, status="timeout", seconds=300)]))
    assert summary["shd"].tolist() == [5, 6]
    assert summary["seconds"].tolist() == [1, 1]
    counts = summary[["attempted", "finished", "timeout", "compared"]]
    assert counts.to_numpy().tolist() == [[2, 2, 0, 1], [2, 1, 1, 1]]


def test_the_others_are_compared_without_a_method_that_finished_nothing(stored):
    rows = [run("a", 0, shd=2), run("a", 1, shd=4)]
    summary = overall(stored([*rows, run("b", 0, status="crash"), run("b", 1, status="memory")]))
    assert summary.loc["a", ["shd", "compared", "same_cases"]].tolist() == [3, 2, True]
    assert summary.loc["b", ["crash", "memory", "compared"]].tolist() == [1, 1, 0]
    assert np.isnan(summary.loc["b", "shd"])


def test_methods_with_no_case_in_common_are_flagged_and_not_tested(stored):
    runs = stored([run("a", 0, shd=2), run("b", 1, shd=4)])
    assert overall(runs)["shd"].tolist() == [2, 4]
    assert not overall(runs)["same_cases"].any()
    assert paired_tests(runs, ["shd"]).empty


def test_a_model_that_the_grid_lists_twice_counts_once_in_each_group(stored):
    twice = [run("a", latents=0, states=states, model="plain", shd=10) for states in (2, 3)]
    runs = stored([*twice, run("a", shd=20)])
    assert overall(runs).loc["a", ["attempted", "shd"]].tolist() == [2, 15]
    assert summarise(runs, ["states"])["shd"].tolist() == [15, 10]


def test_every_group_equals_a_naive_computation(stored):
    rows = random_grid(["a", "b", "c"], 6, network=["x", "y"], rows=[500, 5000])
    for index in range(0, len(rows), 11):
        rows[index] = rows[index] | {"status": "error"}
    runs = stored(rows)
    failed = runs.assign(bad=runs["status"] != "ok").groupby(["model", "rows"])["bad"]
    groups = runs[~failed.transform("any")].groupby(["network", "rows", "method"])
    summary = summarise(runs, ["network", "rows"])
    precision = groups["edge_correct"].sum() / groups["edge_claimed"].sum()
    assert summary["edge_precision"].tolist() == pytest.approx(precision.tolist())
    assert summary["shd"].tolist() == pytest.approx(groups["shd"].mean().tolist())
    assert summary["shd_sd"].tolist() == pytest.approx(groups["shd"].std().tolist())
    assert summary["compared"].tolist() == groups.size().tolist()


def test_on_many_models_intervals_agree_with_scipys_bootstrap(stored):
    runs = stored(random_grid(["a", "b"], 150))
    models, row = runs[runs["method"] == "b"], overall(runs).loc["b"]
    for name, top, bottom in (
        ("confounder_precision", models["confounder_correct"], models["confounder_claimed"]),
        ("shd", models["shd"], np.ones(len(models))),
    ):
        low, high = stats.bootstrap(
            (top, bottom), lambda a, b, axis: a.sum(axis) / b.sum(axis), paired=True, random_state=0
        ).confidence_interval
        found = row[[f"{name}_low", f"{name}_high"]].tolist()
        assert found == pytest.approx([low, high], abs=0.08 * (high - low))


@pytest.mark.parametrize("sizes", [[1000], [1000, 2000, 4000, 8000]])
def test_two_right_claims_get_wilsons_interval_however_often_they_are_repeated(stored, sizes):
    rows = [run("a", repeat, rows=n, **claims(1, 1)) for repeat in range(2) for n in sizes]
    row = overall(stored(rows)).loc["a"]
    expected = stats.binomtest(2, 2).proportion_ci(method="wilson")
    limits = row[["confounder_precision_low", "confounder_precision_high"]]
    assert limits.tolist() == pytest.approx(list(expected))
    assert row["false_confounders"] == row["false_confounders_low"] == 0
    assert row["false_confounders_high"] > 1


def test_variants_of_one_model_add_no_confidence(stored):
    once = random_grid(["a", "b"], 8)
    variants = [row | {"copies": n, "model": f"{row['model']}{n}"} for row in once for n in (1, 2)]
    small, large = stored(once), stored(variants)
    for column in ("models", "shd_low", "confounder_f1_high"):
        assert overall(large)[column].tolist() == pytest.approx(overall(small)[column].tolist())
    assert paired_tests(large, ["shd"]).equals(paired_tests(small, ["shd"]))


def test_a_method_that_fails_on_a_kind_of_table_stands_apart(stored):
    rows = random_grid(["a", "slow", "b"], columns=["labels", "linear", "mixed"])
    failing = ("slow", "linear")
    runs = stored(
        [r | {"status": "timeout"} if (r["method"], r["columns"]) == failing else r for r in rows]
    )
    summary = overall(runs)
    assert summary["compared"].tolist() == [12, 8, 12]
    assert summary["same_cases"].tolist() == [True, False, True]
    assert summary.loc["a", "shd"] == runs.loc[runs["method"] == "a", "shd"].mean()
    by_kind = summarise(runs, ["kind"])
    assert by_kind["same_cases"].all()
    assert by_kind["compared"].tolist() == [4, 4, 4, 4, 0, 4, 4, 4, 4]


def test_methods_that_each_fail_on_another_kind_are_compared_on_the_rest(stored):
    rows = random_grid(["a", "b", "c"], columns=["labels", "linear", "mixed", "curved"])
    failing = [("b", "linear"), ("c", "mixed")]
    runs = stored(
        [r | {"status": "crash"} if (r["method"], r["columns"]) in failing else r for r in rows]
    )
    assert overall(runs)["compared"].tolist() == [8, 8, 8]


def test_a_method_that_finishes_little_leaves_the_others_their_data_sets(stored):
    rows = [run(method, repeat, shd=repeat) for method in "ab" for repeat in range(6)]
    runs = stored([*rows, run("c", 0), *(run("c", n, status="timeout") for n in range(1, 6))])
    assert overall(runs)["compared"].tolist() == [6, 6, 1]
    assert paired_tests(runs, ["shd"])["models"].tolist() == [6, 1, 1]


def test_more_sample_sizes_of_the_same_models_add_no_confidence(stored):
    once = random_grid(["a", "b"], 8)
    small, large = stored(once), stored([row | {"rows": n} for row in once for n in (1, 2, 3, 4)])
    for column in ("shd_low", "confounder_recall_high"):
        assert overall(large)[column].tolist() == pytest.approx(overall(small)[column].tolist())
    assert paired_tests(large, ["shd"]).equals(paired_tests(small, ["shd"]))


def test_paired_tests_equal_scipy_on_the_means_of_models(stored):
    runs = stored(random_grid(["a", "b", "c"], 9, rows=[500, 5000]))
    means = runs.pivot_table("seconds", "model", "method")
    tests = paired_tests(runs, ["seconds"]).set_index(["method", "other"])
    assert len(tests) == 3
    for (a, b), test in tests.iterrows():
        assert test["p"] == pytest.approx(stats.wilcoxon(means[a], means[b]).pvalue)
        assert test["difference"] == pytest.approx((means[a] - means[b]).mean())
        assert test["better"] == (means[a] < means[b]).sum()
    assert tests["p_holm"].min() == pytest.approx(3 * tests["p"].min())
