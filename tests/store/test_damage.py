"""A damaged file costs no more than what it held."""

import json

import pandas as pd
import pytest

from confoundry.errors import InputError
from confoundry.store.reading import read_graphs, read_manifest, read_runs, swept_settings
from tests.bench.desk import Desk, assert_same_but_for_times

GRID = ("method.likeness.top=[1,2]", "rows=50", "metrics.extra=toys.py:extra_arcs")


@pytest.fixture
def desk(tmp_path, monkeypatch):
    desk = Desk(tmp_path, monkeypatch)
    desk.bench(*GRID)
    return desk


def test_a_table_cut_anywhere_is_refused_and_written_anew(desk):
    table = desk.folder / "out" / "runs.csv"
    whole = table.read_bytes()
    line_ends = [place + 1 for place, byte in enumerate(whole[:-1]) if byte == ord("\n")]
    for length in (0, *line_ends, len(whole) - 30, len(whole) - 2):
        table.write_bytes(whole[:length])
        with pytest.raises(InputError, match="writes it anew"):
            read_runs("out")
    desk.bench(*GRID)
    assert table.read_bytes() == whole and len(desk.lines()) == 4


@pytest.mark.parametrize("length", [0, 200])
def test_the_runs_outlive_their_manifest(desk, length):
    runs, methods = read_runs("out"), read_manifest("out")["methods"]
    manifest = desk.folder / "out" / "manifest.json"
    manifest.write_bytes(manifest.read_bytes()[:length])
    pd.testing.assert_frame_equal(read_runs("out"), runs)
    assert swept_settings("out") == {"top": "method"}
    assert read_manifest("out")["methods"] == methods
    assert "damaged" in read_manifest("out")["notes"][0]
    desk.bench(*GRID)
    assert len(desk.lines()) == 4 and json.loads(manifest.read_text())["versions"]


@pytest.mark.parametrize(
    "damage",
    [{"seconds": None}, {"megabytes": "many"}, {"graph": {"format": 1}, "scored_by": None}],
)
def test_only_a_damaged_run_is_made_again(desk, damage):
    first, record = desk.runs(), desk.records()[0]
    record.write_text(json.dumps(json.loads(record.read_text()) | damage))
    if "graph" not in damage:
        assert read_graphs("out", record.stem)[1].arcs
    assert_same_but_for_times(desk.bench(*GRID), first)
    assert len(desk.lines()) == 5
