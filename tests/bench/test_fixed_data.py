"""Fixed data, and that the true graph scores 0 on it and on simulated data."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from confoundry.bench.fixed import read_dataset
from confoundry.bench.methods.answers import as_frame
from confoundry.cli.main import main
from confoundry.errors import InputError
from confoundry.graphs.document import to_document
from confoundry.simulate.dataset import simulate
from confoundry.store.reading import read_runs

ORACLE = """
import json

def answer(frame, form):
    truth = json.load(open("answer.json"))
    return {form: truth[form], **({} if form == "pag" else {"hidden": truth["hidden"]})}
"""
ORACLES = ("methods=oracle", "method.oracle={function:oracle.py:answer,form:[arcs,cpdag,pag]}")
QUIET = ("jobs=1", "report=false", "out=out")


def study(folder="study", truth=None):
    rng = np.random.default_rng(0)
    dose = rng.normal(size=60).round(3)
    frame = pd.DataFrame({"id": range(60), "dose": dose, "pain": rng.choice(["None", "mild"], 60)})
    frame = frame.assign(site="Lyon", weight=np.where(dose > 1, np.nan, dose * 7.1))
    short = {"variables": ["weight", "pain", "dose", "site"], "arcs": [["dose", "weight"]]}
    Path(folder).mkdir(parents=True)
    frame.to_csv(f"{folder}/data.csv", index=False)
    Path(folder, "truth.json").write_text(json.dumps(truth or short))
    return frame


@pytest.mark.parametrize("latents", [0, 2])
@pytest.mark.parametrize("source", ["simulated", "fixed"])
def test_the_true_graph_scores_zero_in_every_form(desk, source, latents):
    dataset = simulate("child", 300, latents=latents)
    dataset.save("sample")
    truth = dataset.truth if source == "fixed" else dataset.model.truth
    Path("answer.json").write_text(json.dumps(to_document(truth)))
    Path("oracle.py").write_text(ORACLE)
    grid = ["networks=child", f"latents={latents}", "rows=300", "repeats=1"]
    main(["bench", *(["datasets=[sample]"] if source == "fixed" else grid), *ORACLES, *QUIET])
    runs = read_runs("out")
    assert list(runs["form"]) == ["arcs", "cpdag", "pag"]
    assert runs[["shd", "false_hidden", "false_confounders"]].eq(0).all(axis=None)
    assert list(runs["planted_true"]) == list(runs["planted_found"]) == [latents] * 3


def test_data_sets_alone_run_once_each_and_no_network(desk):
    study()
    main(["bench", "datasets=[study/]", "methods=describe", *QUIET])
    (run,) = read_runs("out").itertuples()
    assert (run.network, run.mechanism, run.rows, run.columns) == ("study", "fixed", 60, "mixed")
    assert (run.shd, desk.lines()) == (1, ["60 fi True"])
    assert set(desk.bench("datasets=study")["network"]) == {"asia", "study"}


def test_numbers_stay_numbers_and_only_the_truths_variables_are_kept(desk):
    frame = study()
    table, truth = read_dataset(Path("study"))
    given = as_frame(table)
    assert list(given) == list(truth.variables) == ["dose", "pain", "site", "weight"]
    pd.testing.assert_frame_equal(given[["dose", "weight"]], frame[["dose", "weight"]])
    assert list(given["pain"]) == list((frame["pain"] == "None").astype(int))
    assert truth.arcs == ((0, 3),)


def test_files_as_windows_saves_them_give_the_same_table(desk):
    frame = study()
    clean, _ = read_dataset(Path("study"))
    spaced = frame.rename(columns={"dose": "dose ", "pain": "Pain"})
    spaced.to_csv("study/data.csv", index=False, sep=";", decimal=",", encoding="utf-16")
    truth = Path("study/truth.json")
    truth.write_text(truth.read_text(), "utf-8-sig")
    pd.testing.assert_frame_equal(as_frame(read_dataset(Path("study"))[0]), as_frame(clean))


def test_an_infinite_number_reaches_no_method(desk):
    frame = study()
    frame.assign(dose=frame["dose"].shift(fill_value=np.inf)).to_csv("study/data.csv", index=False)
    dose = read_dataset(Path("study"))[0].numbers[0]
    assert dose[0] == dose[1:].max()


def test_an_edited_table_is_run_again(desk):
    frame, words = study(), ["bench", "datasets=study", "methods=describe", *QUIET]
    main(words)
    main(words)
    frame.assign(dose=frame["dose"] + 1).to_csv("study/data.csv", index=False)
    main(words)
    assert len(desk.lines()) == 2


@pytest.mark.parametrize(
    ("truth", "message"),
    [
        ({"variables": ["dose", "pian"], "arcs": []}, "no column 'pian'"),
        ({"variables": ["dose", "id"], "arcs": []}, "an identifier"),
        ({"variables": ["dose", "pain"], "arks": []}, 'Did you mean "arcs"'),
        ({"arcs": [["dose", "pain"], ["pain", "dose"]]}, "cycle"),
        (["dose"], "A graph must be"),
    ],
)
def test_a_truth_that_does_not_fit_is_refused(desk, truth, message):
    study(truth=truth)
    with pytest.raises(InputError, match=message):
        read_dataset(Path("study"))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["datasets=[study,b/study]"], "both be called study"),
        (["datasets=study", "errors=0.05"], "errors applies to simulated data"),
    ],
)
def test_what_cannot_be_done_with_data_sets_is_refused(desk, capsys, words, message):
    study()
    study("b/study", {"variables": ["dose", "pain"], "arcs": []})
    with pytest.raises(SystemExit, match="2"):
        main(["bench", *words, "methods=describe", *QUIET])
    assert message in capsys.readouterr().err
