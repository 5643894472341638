import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest

from confoundry.errors import InputError
from confoundry.output_folder import OutputFolder


@pytest.fixture
def out(tmp_path):
    (tmp_path / "out").mkdir()
    return OutputFolder(tmp_path / "out", "test", reserved=("a.csv", "b.csv"))


def contents(out):
    files = (
        path for path in out.path.rglob("*") if path.is_file() and path.stem != out.ledger.stem
    )
    return {path.relative_to(out.path).as_posix(): path.read_text() for path in files}


def test_our_files_are_replaced_or_removed_and_others_stay(out):
    out.write({"a.csv": "1", "b.csv": b"1", "figures/old.png": "1", "figures/edited.png": "1"})
    kept = {"figures/mine.png": "mine", "figures/edited.png": "edited"}
    for name, text in kept.items():
        (out.path / name).write_text(text)
    out.write({"a.csv": lambda path: path.write_text("2")})
    assert contents(out) == {"a.csv": "2", **kept}


@pytest.mark.parametrize("name", ["a.csv", "b.csv", "c.csv"])
@pytest.mark.parametrize("was_ours", [False, True])
def test_a_users_own_or_edited_file_in_the_way_stops_everything(out, name, was_ours):
    if was_ours:
        out.write({"a.csv": "1", "b.csv": "1", "c.csv": "1"})
    (out.path / name).write_text("mine")
    before = contents(out)
    with pytest.raises(InputError, match=name):
        out.write({"a.csv": "2", "c.csv": "2"})
    assert contents(out) == before


def test_commands_that_share_a_folder_keep_each_others_files(out):
    out.write({"a.csv": "1"})
    OutputFolder(out.path, "other").write({"c.csv": "1"})
    out.write({"a.csv": "2"})
    assert contents(out).items() >= {"a.csv": "2", "c.csv": "1"}.items()


def test_an_output_that_serves_as_the_input_is_kept(out):
    out.write({"a.csv": "1"})
    with pytest.raises(InputError, match="input table"):
        replace(out, source=out.path / "a.csv").check()


def test_a_link_in_the_way_is_refused(out):
    (out.path / "a.csv").symlink_to(out.path / "missing")
    with pytest.raises(InputError, match=r"a\.csv"):
        out.check()


@pytest.mark.parametrize("inner", [".", "tables", "tables/below"])
def test_a_file_where_a_folder_must_go_is_refused(out, inner):
    (out.path / "tables").write_text("mine")
    with pytest.raises(InputError, match="not a folder"):
        replace(out, path=out.path / inner).write({"a.csv": "1", "tables/b.csv": "1"})
    assert contents(out) == {"tables": "mine"}


def test_a_failed_writer_leaves_the_old_result_whole(out):
    def full_disk(path):
        raise OSError(28, "No space left on device")

    out.write({"a.csv": "1", "b.csv": "1"})
    with pytest.raises(InputError, match="No space"):
        out.write({"a.csv": "2", "b.csv": full_disk})
    assert contents(out) == {"a.csv": "1", "b.csv": "1"}


def test_an_interruption_mixes_no_results_and_the_folder_stays_ours(out, monkeypatch):
    out.write({"a.csv": "1", "b.csv": "1"})
    move = Path.replace

    def stop_at_b(path, target):
        if target.name == "b.csv":
            raise KeyboardInterrupt
        return move(path, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "replace", stop_at_b)
        out.write({"a.csv": "2", "b.csv": "2"})
    assert contents(out) == {"a.csv": "2"}
    out.write({"a.csv": "3", "b.csv": "3"})
    assert contents(out) == {"a.csv": "3", "b.csv": "3"}


def test_a_ledger_cannot_remove_a_file_outside_the_folder(out, tmp_path):
    out.write({"a.csv": "1"})
    (tmp_path / "a.csv").write_text("1")
    ledger = json.loads(out.ledger.read_text())
    ledger["sha256"]["../a.csv"] = ledger["sha256"]["a.csv"]
    out.ledger.write_text(json.dumps(ledger))
    out.write({"b.csv": "1"})
    assert (tmp_path / "a.csv").exists()


def test_a_damaged_ledger_is_named(out):
    out.ledger.write_text("[1]")
    with pytest.raises(InputError, match="damaged"):
        out.check()


def test_writers_at_once_leave_the_whole_result_of_one(out):
    def write(text):
        out.write({"a.csv": text, "b.csv": text})

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, map(str, range(24))))
    assert contents(out)["a.csv"] == contents(out)["b.csv"]
    write("last")
    assert contents(out) == {"a.csv": "last", "b.csv": "last"}


def test_a_refusal_leaves_nothing_behind(out):
    (out.path / "a.csv").write_text("mine")
    with pytest.raises(InputError):
        out.write({"a.csv": "1"})
    assert [path.name for path in out.path.iterdir()] == ["a.csv"]
