import json
from pathlib import Path

import pytest

from confoundry.errors import InputError
from confoundry.report.folder import LEDGER, write_files


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != LEDGER)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def test_our_files_are_replaced_or_removed_and_others_stay(tmp_path):
    write_files(tmp_path, {"a.csv": b"1", "figures/old.png": b"1", "figures/edited.png": b"1"})
    (tmp_path / "figures/mine.png").write_bytes(b"mine")
    (tmp_path / "figures/edited.png").write_bytes(b"edited")
    write_files(tmp_path, {"a.csv": b"2"})
    kept = {"figures/mine.png": b"mine", "figures/edited.png": b"edited"}
    assert contents(tmp_path) == {"a.csv": b"2", **kept}


@pytest.mark.parametrize("was_ours", [False, True])
def test_a_users_file_in_the_way_stops_everything(tmp_path, was_ours):
    if was_ours:
        write_files(tmp_path, {"summary.csv": b"1"})
    (tmp_path / "summary.csv").write_bytes(b"mine")
    with pytest.raises(InputError, match=r"summary\.csv"):
        write_files(tmp_path, {"a.csv": b"2", "summary.csv": b"2"})
    assert contents(tmp_path) == {"summary.csv": b"mine"}


@pytest.mark.parametrize("out", [".", "tables", "tables/below"])
def test_a_file_where_a_folder_must_go_is_refused(tmp_path, out):
    (tmp_path / "tables").write_bytes(b"mine")
    with pytest.raises(InputError):
        write_files(tmp_path / out, {"a.csv": b"1", "tables/b.csv": b"1"})
    assert contents(tmp_path) == {"tables": b"mine"}


def test_a_report_stopped_halfway_can_be_written_again(tmp_path, monkeypatch):
    write_files(tmp_path, {"a.csv": b"1", "b.csv": b"1"})
    replace = Path.replace

    def stop_at_b(path, target):
        if target.name == "b.csv":
            raise KeyboardInterrupt
        return replace(path, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "replace", stop_at_b)
        write_files(tmp_path, {"a.csv": b"2", "b.csv": b"2"})
    write_files(tmp_path, {"a.csv": b"3", "b.csv": b"3"})
    assert contents(tmp_path) == {"a.csv": b"3", "b.csv": b"3"}


def test_a_ledger_cannot_remove_a_file_outside_the_folder(tmp_path):
    out = tmp_path / "out"
    write_files(out, {"a.csv": b"1"})
    (tmp_path / "a.csv").write_bytes(b"1")
    ledger = json.loads((out / LEDGER).read_text())
    ledger["sha256"]["../a.csv"] = ledger["sha256"]["a.csv"]
    (out / LEDGER).write_text(json.dumps(ledger))
    write_files(out, {"b.csv": b"1"})
    assert contents(tmp_path) == {"a.csv": b"1", "out/b.csv": b"1"}
