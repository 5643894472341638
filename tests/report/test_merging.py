import pytest

from confoundry.errors import InputError
from confoundry.report.aggregation import summarise
from confoundry.report.merging import merge
from tests.report.stores import run, write_store


@pytest.fixture
def merged(tmp_path):
    def merge_two(first, second, **second_options):
        one = write_store(tmp_path / "one", first)
        return merge([one, write_store(tmp_path / "two", second, **second_options)])

    return merge_two


def test_the_same_run_counts_once_and_the_finished_copy_wins(merged):
    results = merged([run("a", 0), run("a", 1, status="timeout")], [run("a", 0), run("a", 1)])
    assert results.runs["status"].tolist() == ["ok", "ok"]
    assert "2 left out" in results.notes[0]


def test_a_folder_given_twice_is_read_once(tmp_path):
    folder = write_store(tmp_path / "one", [run("a")])
    results = merge([folder, folder / ".." / "one"])
    assert (len(results.runs), results.notes) == (1, [])


def test_methods_from_different_folders_are_paired_on_their_models(merged):
    results = merged([run("a", 0), run("a", 1)], [run("b", 1), run("b", 2)])
    assert summarise(results.runs, ["network"])["compared"].tolist() == [1, 1]


def test_one_label_with_different_settings_is_kept_apart(merged):
    results = merged([run("a"), run("b")], [run("a", 1), run("b", 1)], settings={"a": {"x": 2}})
    assert list(results.runs["method"].cat.categories) == ["a [one]", "a [two]", "b"]
    assert "a differs" in results.notes[0]


def test_folders_with_one_name_are_told_apart_by_their_paths(tmp_path):
    folders = [write_store(tmp_path / x / "out", [run("a")], {"a": {"x": x}}) for x in "xy"]
    assert merge(folders).runs["method"].tolist() == ["a [x/out]", "a [y/out]"]


def test_a_constant_that_differs_between_folders_is_a_column_where_it_plays_a_part(merged):
    def rows(model):
        return [run("a", mechanism="mixture", model=model), run("a")]

    results = merged(rows("one"), rows("two"), simulation={"mixture_weight": 0.9})
    assert results.simulation_settings == ["mixture_weight"]
    assert results.runs["mixture_weight"].fillna(0).tolist() == [0.5, 0, 0.9]
    assert results.summary("mechanism")[["compared", "models"]].to_numpy().tolist()[0] == [2, 1]


def test_a_setting_that_differs_between_folders_is_a_column(tmp_path):
    for number, (label, alpha) in enumerate([("fci", 0.05), ("fci(alpha=0.01)", 0.01)]):
        settings = {label: {"alpha": alpha, "test": "g"}, "pc": {"alpha": 0.2}}
        write_store(tmp_path / f"{number}_grid", [run(label), run("pc")], settings)
    results = merge([tmp_path])
    assert results.method_settings == ["alpha"]
    summary = results.summary("network")
    assert summary["method"].tolist() == ["fci(alpha=0.01)", "fci", "pc"]
    assert summary["alpha"].fillna(0).tolist() == [0.01, 0.05, 0]


def test_users_names_give_way_to_the_reports_own_columns(tmp_path):
    rows = [run(f"a(kind={kind})", kind=kind, models=7.0) for kind in "xy"]
    folder = write_store(tmp_path, rows, swept={"kind": "method"}, own_metrics=["models"])
    summary = merge([folder]).summary("network")
    cells = summary[["method_kind", "own_models", "models"]].to_numpy().tolist()
    assert cells == [["x", 7, 1], ["y", 7, 1]]


def test_an_own_metric_is_a_mean_over_the_runs_that_have_it(merged):
    second = [run("a", 1, gap=-2.0), run("a", 2, gap=None), run("a", 3, gap=-4.0)]
    row = merged([run("a", 0)], second, own_metrics=["gap"]).summary("network").iloc[0]
    assert row[["gap", "gap_sd"]].tolist() == pytest.approx([-3, 2**0.5])
    assert row["gap_high"] == pytest.approx(-3 + 12.706, abs=0.001)  # Student's t for two values


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"seed": 7}, "Seeds 0, 7"),
        ({"restricted": False}, "never pooled"),
        ({"model": "other"}, "different models"),
    ],
)
def test_other_differences_are_stated(merged, change, said):
    results = merged([run("a")], [run("a", **change)])
    assert len(results.runs) == 2
    assert said in results.notes[0]


def test_a_sweep_is_in_numerical_order(tmp_path):
    labels = ["z", "a(x=1e-05)", "a(x=0.5)", "a(x=2)", "a(x=10)"]
    rows = [run(label) for label in ["z", *sorted(labels[1:])]]
    assert list(merge([write_store(tmp_path, rows)]).runs["method"].cat.categories) == labels


def test_a_damaged_table_is_refused(tmp_path):
    write_store(tmp_path, [run("a", status="fine")])
    with pytest.raises(InputError, match="damaged"):
        merge([tmp_path])
