import json
import subprocess
import sys
import time
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import confoundry
from confoundry import InputError
from confoundry.learning import progress
from confoundry.methods.registry import METHODS
from confoundry.spreadsheet import as_text
from tests.learning.samples import ODD_NAMES, chain_frame, confounded_frame


def test_importing_the_package_imports_nothing_heavy():
    code = "import sys, confoundry; assert not {'numpy', 'pandas'} & set(sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_the_public_names_resolve():
    assert [getattr(confoundry, name).__name__ for name in confoundry.__all__] == confoundry.__all__
    assert not hasattr(confoundry, "lern")


@pytest.mark.parametrize("method", METHODS)
def test_odd_names_come_through_every_output(method, tmp_path):
    frame = chain_frame(ODD_NAMES)
    result = confoundry.learn(frame, method)
    result.save(tmp_path)

    document = json.loads((tmp_path / "graph.json").read_bytes())
    assert document == result.to_dict() == confoundry.load(tmp_path).to_dict()
    assert tuple(document["variables"]) == ODD_NAMES
    edges = pd.read_csv(tmp_path / "edges.csv")
    assert {*edges["from"], *edges["to"]} == set(map(as_text, ODD_NAMES))
    assert not edges["meaning"].str.startswith("=").any()
    picture = ElementTree.parse(tmp_path / "graph.svg")
    assert set(ODD_NAMES) <= {text.text for text in picture.findall(".//{*}text")}
    page = (tmp_path / "report.html").read_text("utf-8")
    assert '<td class="name">&lt;b&gt;</td>' in page
    assert '<td class="name">&amp;amp; {{ 1 }}</td>' in page
    assert tuple(result.to_networkx()) == ODD_NAMES
    assert tuple(result.to_causallearn().get_node_names()) == ODD_NAMES
    if document["arcs"] is not None:
        assert set(ODD_NAMES) <= result.to_pyagrum().names()


@pytest.mark.parametrize("method", METHODS)
def test_blanks_knowledge_and_the_bootstrap_work_together(method):
    frame = confounded_frame(1500).astype(float)
    frame = frame.mask(np.random.default_rng(1).random(frame.shape) < 0.03)
    knowledge = {"tiers": [["C", "D"], ["A", "B"]]}
    first, second = (
        confoundry.learn(frame, method, knowledge=knowledge, bootstrap=3, jobs=jobs).to_dict()
        for jobs in (1, 2)
    )
    assert first == second
    assert first["bootstrap"]["finished"] == 3
    assert ["C", "A", "arrow"] in [[a, b, at_b] for a, b, _, at_b in first["pag"]]


def test_a_file_gives_the_graph_of_its_frame_and_the_notes_on_reading(tmp_path):
    frame = chain_frame("ABC")
    (tmp_path / "table.csv").write_text("A survey\n\n" + frame.to_csv(index=False))
    result = confoundry.learn(tmp_path / "table.csv", "miic")
    assert result.to_dict()["pag"] == confoundry.learn(frame, "miic").to_dict()["pag"]
    assert result.notes == confoundry.read_table(tmp_path / "table.csv")[1] != ()


def test_settings_and_bins_are_applied_and_recorded():
    frame = chain_frame("AB").assign(C=np.random.default_rng(0).normal(size=600))
    document = confoundry.learn(frame, "fci", alpha=np.float64(0.01), bins=4, seed=3).to_dict()
    assert (document["settings"]["alpha"], document["seed"]) == (0.01, 3)
    assert len(document["columns"][2]["labels"]) == 4


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"method": "lingam"}, "latent"),
        ({"alfa": 1}, "alfa"),
        ({"seed": -1}, "seed"),
        ({"bootstrap": True}, "bootstrap"),
        ({"bootstrap": 2.5}, "bootstrap"),
        ({"jobs": 0}, "jobs"),
        ({"time_limit": 0}, "time limit"),
        ({"time_limit": float("nan")}, "time limit"),
        ({"knowledge": {"required": [["A", "Q"]]}}, "'Q'"),
        ({"knowledge": 3}, "knowledge"),
    ],
)
def test_bad_options_are_named(options, cause):
    with pytest.raises(InputError, match=cause):
        confoundry.learn(chain_frame("AB"), **{"method": "miic"} | options)


def test_a_search_that_runs_out_of_time_says_so():
    frame = chain_frame([f"v{index}" for index in range(30)])
    result = confoundry.learn(frame, time_limit=1e-9, bootstrap=5)
    assert result.cut_short
    assert result.stability is None
    assert "Cut short" in str(result)
    assert "Only 0 of 5 resamples" in str(result)


def test_progress_shows_only_once_a_fit_is_long(monkeypatch, capsys):
    with progress.fit_progress(None) as report:
        assert report is None
    for quiet_seconds, shown in [(3600, False), (1e-9, True)]:
        monkeypatch.setattr(progress, "QUIET_SECONDS", quiet_seconds)
        with progress.fit_progress(True) as report:
            time.sleep(0.11)  # a bar is redrawn ten times a second at most
            report("searching", 0.5)
        assert ("searching:  50%" in capsys.readouterr().err) == shown
