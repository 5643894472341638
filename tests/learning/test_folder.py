from pathlib import Path

import pytest

from confoundry.errors import InputError
from confoundry.learning.folder import LEDGER, OUTPUTS, check_folder, write_folder


def writers(text, names=OUTPUTS):
    return {name: lambda path: path.write_text(f"{path.name} {text}") for name in names}


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir() if path.name != LEDGER}


def test_our_files_are_replaced_or_removed_and_others_stay(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    write_folder(tmp_path, writers("old"))
    write_folder(tmp_path, writers("new", ["graph.json"]))
    assert contents(tmp_path) == {"notes.txt": "mine", "graph.json": "graph.json new"}


@pytest.mark.parametrize("name", OUTPUTS)
@pytest.mark.parametrize("written_before", [False, True])
def test_a_users_own_or_edited_file_is_kept(name, written_before, tmp_path):
    if written_before:
        write_folder(tmp_path, writers("old"))
    (tmp_path / name).write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(InputError, match=name):
        write_folder(tmp_path, writers("new", ["graph.json"]))
    assert contents(tmp_path) == before


def test_an_output_that_serves_as_the_input_is_kept(tmp_path):
    write_folder(tmp_path, writers("old"))
    with pytest.raises(InputError, match="input table"):
        check_folder(tmp_path, tmp_path / "posterior.csv")


def test_links_and_files_in_the_way_are_refused(tmp_path):
    (tmp_path / "graph.svg").symlink_to(tmp_path / "missing")
    with pytest.raises(InputError, match=r"graph\.svg"):
        check_folder(tmp_path)
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="not a folder"):
        check_folder(tmp_path / "file" / "out")


def test_a_failed_writer_leaves_the_old_result_whole(tmp_path):
    def full_disk(path):
        raise OSError(28, "No space left on device")

    write_folder(tmp_path, writers("old"))
    before = contents(tmp_path)
    with pytest.raises(InputError, match="No space"):
        write_folder(tmp_path, writers("new") | {"report.html": full_disk})
    assert contents(tmp_path) == before


def test_a_folder_stays_ours_after_an_interruption(tmp_path, monkeypatch):
    write_folder(tmp_path, writers("old"))
    replace = Path.replace

    def interrupted(path, target):
        if path.name == "graph.svg":
            raise KeyboardInterrupt
        return replace(path, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "replace", interrupted)
        write_folder(tmp_path, writers("half"))
    write_folder(tmp_path, writers("new"))
    assert contents(tmp_path) == {name: f"{name} new" for name in OUTPUTS}
