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
    folders = [write_store(tmp_path / x / "out", [run("a")], {"a": x}) for x in "xy"]
    assert merge(folders).runs["method"].tolist() == ["a [x/out]", "a [y/out]"]


def test_different_constants_make_different_mechanisms(merged):
    results = merged([run("a")], [run("a", model="other")], simulation={"min_information": 0})
    assert results.runs["mechanism"].tolist() == ["redraw [one]", "redraw [two]"]
    assert "different constants" in results.notes[0]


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
