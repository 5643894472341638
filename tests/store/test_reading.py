import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

from confoundry.errors import InputError
from confoundry.metrics.compare import compare
from confoundry.report.build import write_report
from confoundry.store.reading import read_graphs, read_manifest, read_runs, swept_settings
from tests.bench.desk import Desk

LEADING = "network,mechanism,latents,states,rows,repeat,method,status,seconds,"


@pytest.fixture
def out(tmp_path, monkeypatch):
    desk = Desk(tmp_path, monkeypatch)
    for name in ("None", "=1+1"):
        (desk.folder / "conf" / "method" / f"{name}.yaml").write_text("function: toys.py:likeness")
    desk.bench("methods=[None,'=1+1',fail]", "rows=50", "repeats=1")
    return desk.folder / "out"


def edit_manifest(folder, **changes):
    (folder / "manifest.json").write_text(json.dumps(read_manifest(folder) | changes))


def test_names_stay_text(out):
    text = (out / "runs.csv").read_text()
    assert text.startswith(LEADING) and ",=1+1" not in text
    assert list(read_runs(out)["method"]) == ["None", "=1+1", "fail"]


def test_the_stored_graphs_give_the_stored_counts(out):
    finished, _, failed = (run for _, run in read_runs(out).iterrows())
    counts = compare(*read_graphs(out, finished["key"]))
    assert counts == finished[list(counts)].to_dict()
    with pytest.raises(InputError, match="no graph"):
        read_graphs(out, failed["key"])


def test_metrics_of_another_version_are_worked_out_again(out, caplog):
    right = read_runs(out)
    pd.read_csv(out / "runs.csv", keep_default_na=False).assign(shd=999).to_csv(out / "runs.csv")
    edit_manifest(out, metrics="older code")
    pd.testing.assert_frame_equal(read_runs(out), right)
    shutil.rmtree(out / "store")
    assert set(read_runs(out)["shd"].dropna()) == {999}
    assert "another version" in caplog.text


def test_what_cannot_be_read_gets_a_message(out):
    with pytest.raises(InputError, match="holds no results"):
        read_runs(out.parent)
    (out / "runs.csv").write_text("a,b\n1,2\n")
    with pytest.raises(InputError, match="Cannot read"):
        read_runs(out)
    (out / "runs.csv").unlink()
    with pytest.raises(InputError, match="has not ended"):
        read_runs(out)
    edit_manifest(out, format=2)
    with pytest.raises(InputError, match="Upgrade"):
        read_runs(out)


def test_a_folder_of_format_1_opens():
    folder = Path(__file__).with_name("format_1")
    (run,) = read_runs(folder).itertuples()
    assert (run.network, run.method, run.status) == ("asia", "miic", "ok")
    assert compare(*read_graphs(folder, run.key))["shd"] == run.shd
    assert (run.columns, run.errors, run.copies, run.placement) == ("labels", 0, 1, "apart")
    assert (run.false_hidden, run.planted_true, run.binned) == (1, 1, False)


def test_a_sweep_of_the_first_release_opens_whole_and_reports(tmp_path):
    folder = shutil.copytree(Path(__file__).with_name("format_1_sweep"), tmp_path / "old")
    stored, runs = pd.read_csv(folder / "runs.csv"), read_runs(folder)
    pd.testing.assert_frame_equal(runs[stored.columns], stored, check_dtype=False, atol=1e-5)
    assert swept_settings(folder) == {"alpha": "method"}
    assert runs["alpha"].fillna(0).tolist() == [0.01, 0.05, 0] * 2
    assert runs["unit"].nunique() == 1  # `states` plays no part under `hide`
    assert "fci(alpha=0.01)" in write_report([folder], folder)
    stored[:-1].to_csv(folder / "runs.csv", index=False)
    with pytest.raises(InputError, match="has 5 runs, and its grid had 6"):
        read_runs(folder)
