import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyagrum
import pytest

import confoundry
from confoundry import InputError, Result
from confoundry.data.declarations import Declarations
from confoundry.data.encoding.cleaning import clean
from confoundry.graphs.build import from_pag
from confoundry.graphs.causal import Hidden
from confoundry.learning.result import Training
from tests.learning.samples import class_frame, confounded_result, result_for

FORMAT_1 = Path(__file__).with_name("format_1.json")


@pytest.fixture(scope="module")
def classes():
    frame, hidden = class_frame(1500)
    frame.insert(0, "patient id", [f"=P{row}" for row in range(len(frame))])
    frame.index = frame.index[::-1] * 2
    return frame, hidden, result_for(frame, hidden=[Hidden((0, 1, 2, 3), states=2, evidence=80.0)])


def limited_to(old, new):
    """`new` without the keys that `old` lacks, at any depth."""
    if isinstance(old, dict):
        return {key: limited_to(old[key], new[key]) for key in old}
    if isinstance(old, list):
        return [limited_to(*pair) for pair in zip(old, new, strict=True)]
    return new


def test_a_stored_file_of_format_1_loads_whole(tmp_path):
    stored = json.loads(FORMAT_1.read_bytes())
    result = confoundry.load(FORMAT_1)
    assert limited_to(stored, result.to_dict()) == stored
    assert [path.name for path in result.save(tmp_path)][-1] == "report.html"


def test_a_file_with_a_graph_alone_loads_and_draws(tmp_path):
    stored = json.loads(FORMAT_1.read_bytes())
    bare = {key: stored[key] for key in ("format", "variables", "arcs", "hidden", "pag")}
    (tmp_path / "truth.json").write_text(json.dumps(bare))
    result = confoundry.load(tmp_path / "truth.json")
    assert result.to_dict()["pag"] == stored["pag"]
    assert result._repr_svg_().startswith("<svg")
    assert len(result.save(tmp_path)) == 4


@pytest.mark.parametrize(
    "damage",
    [
        {"shapes": [{}]},
        {"fit_check": {}},
        {"format": 2},
        {"bootstrap": {"edges": 1}},
        {"columns": [{}]},
        {"settings": 3},
        {"rows": "x"},
    ],
)
def test_a_damaged_result_is_refused(damage):
    with pytest.raises(InputError):
        Result.from_dict(json.loads(FORMAT_1.read_bytes()) | damage)


@pytest.mark.parametrize("content", [None, b"A,B\n", b"[]", b"\xff\xfe\xfd"])
def test_other_files_are_refused(content, tmp_path):
    if content is not None:
        (tmp_path / "graph.json").write_bytes(content)
    with pytest.raises(InputError):
        confoundry.load(tmp_path)


def test_the_posterior_recovers_the_class_and_keeps_the_index(classes, caplog):
    frame, hidden, result = classes
    posterior = result.posterior(frame)
    assert posterior.index.equals(frame.index)
    np.testing.assert_allclose(posterior["L1"].sum(axis="columns"), 1, rtol=1e-5)
    agreement = np.mean(posterior["L1"].to_numpy().argmax(axis=1) == hidden)
    assert max(agreement, 1 - agreement) > 0.95
    assert not caplog.records
    pd.testing.assert_frame_equal(result.posterior(frame.iloc[5:8, ::-1]), posterior.iloc[5:8])
    pd.testing.assert_frame_equal(result.posterior(), posterior)


def test_a_loaded_result_gives_the_same_posterior_but_never_fits_to_a_few_rows(classes):
    frame, _, result = classes
    loaded = Result.from_dict(result.to_dict())
    pd.testing.assert_frame_equal(loaded.posterior(frame), result.posterior())
    pd.testing.assert_frame_equal(loaded.posterior(frame[:3], fit_on=frame), result.posterior()[:3])
    with pytest.raises(InputError, match="fit_on"):
        loaded.posterior(frame[:3])
    with pytest.raises(InputError, match="Pass the table"):
        loaded.to_pyagrum()
    assert loaded.to_pyagrum(frame) == result.to_pyagrum()


def test_the_posterior_file_has_row_numbers_and_identifiers_as_text(classes, tmp_path):
    frame, _, result = classes
    result.save(tmp_path)
    sheet = pd.read_csv(tmp_path / "posterior.csv")
    assert sheet.iloc[1, :2].to_dict() == {"row": 2, "patient id": "'=P1"}
    np.testing.assert_allclose(sheet.filter(like="L1="), result.posterior(), atol=1e-4)

    plain = result_for(frame)
    plain.save(tmp_path)
    assert not (tmp_path / "posterior.csv").exists()
    assert plain.posterior().shape == (len(frame), 0)


def test_the_states_of_a_pair_are_said_not_to_be_identifiable(caplog):
    result = confounded_result()
    result.posterior()
    assert "L1 are not identifiable" in caplog.text
    assert "not identifiable" in str(result)


def test_a_factor_has_one_column_of_scores_beside_the_states_of_others(
    classes, monkeypatch, tmp_path
):
    def first_column(graph, fitted_on, rows):
        return {0: rows.codes[0] - fitted_on.codes[0].mean()}

    monkeypatch.setattr("confoundry.learning.factor_scores.factor_scores", first_column)
    frame = classes[0]
    result = result_for(frame, hidden=[Hidden((0, 1), continuous=True), Hidden((2, 3), states=2)])
    posterior = result.posterior(frame[:3])
    assert posterior.columns.tolist() == [("L1", "score"), ("L2", "0"), ("L2", "1")]
    yes = frame["W"] == "yes"
    np.testing.assert_allclose(posterior["L1", "score"], (yes - yes.mean())[:3])
    result.save(tmp_path)
    assert pd.read_csv(tmp_path / "posterior.csv").columns[2:].tolist() == [
        "L1=score",
        "L2=0",
        "L2=1",
    ]


def test_a_table_of_counts_gets_one_posterior_for_each_of_its_own_rows(classes, tmp_path):
    frame, _, result = classes
    counts = frame[list("WXYZ")].value_counts().reset_index(name="n")
    cleaned = clean(counts, declared=Declarations.of({"n": "count"}))
    counted = replace(result, columns=cleaned.columns, training=Training(counts, cleaned.table))
    np.testing.assert_allclose(
        np.sort(counted.posterior()), np.sort(result.posterior(counts)), atol=0.01
    )
    counted.save(tmp_path)
    assert len(pd.read_csv(tmp_path / "posterior.csv")) == len(counts)


@pytest.mark.parametrize("suffix", ["bif", "net", "xdsl", "bifxml", "dsl"])
def test_pyagrum_saves_a_network_with_numbers_dates_and_a_factor(suffix, tmp_path):
    rng = np.random.default_rng(0)
    factor = rng.normal(size=400)
    frame = pd.DataFrame({name: factor + rng.normal(size=400) for name in "XYZ"})
    frame["day"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(300, size=400), "D")
    network = result_for(frame, [(3, 0)], [Hidden((0, 1, 2), continuous=True)]).to_pyagrum()
    pyagrum.saveBN(network, str(tmp_path / f"learnt.{suffix}"))
    loaded = pyagrum.loadBN(str(tmp_path / f"learnt.{suffix}"))
    assert loaded.names() == {"X", "Y", "Z", "day", "L1"}
    assert loaded.variable("X").labels() == network.variable("X").labels()
    assert network.variable("X").label(0).startswith("bin1_up_to_minus0p")


def chance_of_b_after_setting_a(network):
    intervened = pyagrum.BayesNet(network)
    for parent in intervened.parents("A"):
        intervened.eraseArc(parent, intervened.idFromName("A"))
    intervened.cpt("A").fillWith([0, 1])
    return pyagrum.getPosterior(intervened, target="B")[1]


def test_the_network_gives_the_effect_that_a_plain_dag_gets_wrong():
    result = confounded_result(20_000)
    plain = result_for(result.training.frame, [(2, 0), (3, 1), (0, 1), (2, 1)])
    assert chance_of_b_after_setting_a(result.to_pyagrum()) == pytest.approx(0.5, abs=0.02)
    assert chance_of_b_after_setting_a(plain.to_pyagrum()) > 0.6


def test_a_method_without_a_dag_says_so():
    result = Result(from_pag("ABCD", confounded_result().graph.pag), "fci")
    for convert in (result.to_pyagrum, result.posterior, lambda: result.to_networkx("dag")):
        with pytest.raises(InputError, match="'fci' gives a PAG but no DAG"):
            convert()
