import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

from confoundry.errors import InputError
from confoundry.metrics.compare import compare
from confoundry.store.reading import read_graphs, read_manifest, read_runs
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
    assert set(read_runs(out)["shd"]) == {999}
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
