"""The plug-in in experiments/tetrad. Its searches are tested where TETRAD_JAR names a jar."""

import os
import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from confoundry.cli.main import main

ROOT = Path(__file__).parents[2]


def test_filling_keeps_what_is_there_and_the_independences():
    fill_blanks = runpy.run_path(ROOT / "experiments/tetrad/fill_blanks.py")["fill_blanks"]
    rng = np.random.default_rng(0)
    a, b, noise = rng.normal(size=(3, 4000))
    whole = pd.DataFrame({"a": a, "b": b, "c": a + b + noise, "d": (a > 0).astype(int)})
    gappy = whole.astype({"d": "Int64"}).mask(rng.random(whole.shape) < 0.25)
    filled = fill_blanks(gappy, seed=0)
    assert filled.notna().all(axis=None) and filled.where(gappy.notna()).equals(gappy)
    assert np.allclose(filled.corr(), whole.corr(), atol=0.04)


@pytest.mark.skipif("TETRAD_JAR" not in os.environ, reason="TETRAD_JAR is not set")
def test_both_searches_take_every_kind_of_table_and_repeat(tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    grid = "networks=child columns=[labels,linear,mixed] blanks=[0,0.1] rows=2000 repeats=1"
    words = f"bench --config-dir experiments/tetrad/conf {grid} jobs=1 report=false".split()
    for out in "ab":
        main([*words, "methods=[tetrad_fcit,tetrad_boss_fci]", f"out={tmp_path / out}"])
    first, second = (pd.read_csv(tmp_path / out / "runs.csv") for out in "ab")
    assert list(first["status"]) == ["ok"] * 12
    assert first["adjacency_recall"].min() > 0.6 and first["arrowhead_precision"].mean() > 0.6
    pd.testing.assert_frame_equal(first.drop(columns="seconds"), second.drop(columns="seconds"))
