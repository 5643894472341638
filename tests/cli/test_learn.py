import json
import logging
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import confoundry
from confoundry.cli.learn import run
from confoundry.data.encoding.readings import reading_lines
from confoundry.errors import InputError
from confoundry.methods.baselines.miic import Miic
from tests.learning.samples import chain_frame, confounded_frame


@pytest.fixture(autouse=True)
def survey(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    chain_frame("ABC").assign(site="Lyon").to_csv("survey.csv", index=False)


def test_the_command_writes_what_python_returns(capsys):
    Path("known.yaml").write_text("tiers: [[A], [B, C]]")
    options = "--method fci --set alpha=1e-2 --set test=chisq --knowledge known.yaml --bootstrap 2"
    run(["survey.csv", "--seed", "4", "--progress", *options.split()])
    expected = confoundry.learn(
        "survey.csv", "fci", alpha=0.01, test="chisq", knowledge="known.yaml", bootstrap=2, seed=4
    )
    assert json.loads(Path("survey-learnt/graph.json").read_bytes()) == expected.to_dict()
    printed = capsys.readouterr()
    assert "--column site=ignore  # left out" in printed.out
    assert "survey-learnt: graph.json, edges.csv, graph.svg, report.html" in printed.out
    assert "bootstrap" in printed.err


def test_the_printed_readings_are_options_that_give_the_same_reading():
    rng = np.random.default_rng(100)
    frame = chain_frame(["a=b", "it's $HOME", "-x"]).assign(id=np.arange(600) // 2)
    frame = frame.assign(q=rng.choice([1, 2, 3, -99], 600), size=rng.choice(["S", "M", "n,a"], 600))
    frame.assign(site_a=frame["q"] == 1, site_b=frame["q"] == 2).to_csv("odd.csv", index=False)
    common = ["odd.csv", "--method", "dag"]
    run([*common, "--column", "size=ordinal:S<M", "--missing", 'size="n,a"', "--missing=-7,-8"])
    first = confoundry.load("odd-learnt").columns
    assert [record.missing for record in first[4:6]] == [("-7", "-8", "-99"), ("-7", "-8", "n,a")]
    run([*common, *shlex.split("\n".join(reading_lines(first)), comments=True)])
    again = confoundry.load("odd-learnt").columns
    for part in ("kind", "labels", "missing"):
        assert [getattr(r, part) for r in again] == [getattr(r, part) for r in first]


def test_the_folder_is_checked_before_the_table_is_read():
    Path("report.html").write_text("mine")
    with pytest.raises(InputError, match=r"report\.html was not written by `confoundry learn`"):
        run(["missing.csv", "--out", "."])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--set alpha", "KEY=VALUE"),
        ("--set seed=1", "no setting 'seed'"),
        ("--jobs 0", "jobs"),
        ("--column A", "NAME=KIND"),
    ],
)
def test_a_mistake_is_named_and_leaves_no_folder(arguments, cause):
    with pytest.raises(InputError, match=cause):
        run(["survey.csv", "--method", "miic", *arguments.split()])
    assert not Path("survey-learnt").exists()


def test_log_messages_reach_standard_error(monkeypatch, capsys):
    logger = logging.getLogger("confoundry.scores")
    monkeypatch.setattr(Miic, "prepare", lambda self, table: logger.info("Compiling, once."))
    run(["survey.csv", "--method", "miic", "--bootstrap", "1"])
    assert capsys.readouterr().err == "Compiling, once.\n"


def test_the_default_method_finds_a_confounder_without_the_slow_imports():
    confounded_frame(20_000).to_csv("pair.csv", index=False)
    code = (
        "import sys; from confoundry.cli.main import main; main(['learn', 'pair.csv']);"
        "slow = {'matplotlib', 'networkx', 'pyagrum', 'joblib', 'causallearn', 'scipy.stats'};"
        "sys.exit(str(slow & set(sys.modules)) if slow & set(sys.modules) else 0)"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    assert "L1 -> A, B" in done.stdout
    assert Path("pair-learnt/posterior.csv").exists()
