import json

import pandas as pd
import pytest

from confoundry.cli.main import main
from confoundry.graphs.document import from_document
from confoundry.networks.catalog import load_network
from confoundry.simulate.dataset import simulate


def run(folder, *options, network="child"):
    main(["simulate", str(network), "--rows", "300", "--out", str(folder), *options])


def test_it_writes_labels_and_a_truth_under_the_real_names(tmp_path):
    run(tmp_path, "--mechanism", "hide", "--latents", "1", "--seed", "3")
    data = pd.read_csv(tmp_path / "data.csv", dtype=str, keep_default_na=False)
    document = json.loads((tmp_path / "truth.json").read_text())
    dataset = simulate("child", 300, mechanism="hide", latents=1, seed=3)
    assert data.equals(dataset.data.astype(str))
    assert from_document(document).variables == tuple(data.columns)
    assert list(document["hidden_sources"].values()) == list(dataset.hidden.columns)
    network = load_network("child")
    assert {*data, *dataset.hidden} == set(network.names)
    arcs = {(network.names[a], network.names[b]) for a, b in network.arcs}
    assert set(map(tuple, document["arcs"])) == {arc for arc in arcs if set(arc) <= set(data)}


def test_it_replaces_its_own_files_and_leaves_others(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    run(tmp_path)
    first = (tmp_path / "data.csv").read_bytes()
    run(tmp_path, "--seed", "1")
    assert (tmp_path / "data.csv").read_bytes() != first
    names = {path.name for path in tmp_path.glob("[!.]*")}
    assert names == {"notes.txt", "data.csv", "truth.json"}


@pytest.mark.parametrize("name", ["data.csv", "truth.json"])
@pytest.mark.parametrize("edited", [False, True])
def test_it_never_replaces_a_file_of_the_user(tmp_path, capsys, name, edited):
    text = "[1]"
    if edited:
        run(tmp_path)
        text = (tmp_path / name).read_text().replace("Disease", "Illness")
    (tmp_path / name).write_text(text)
    with pytest.raises(SystemExit, match="2"):
        run(tmp_path)
    assert name in capsys.readouterr().err
    assert (tmp_path / name).read_text() == text


def test_a_label_is_never_a_formula(tmp_path):
    bif = "variable A {\ntype discrete [ 2 ] { =1+1, b };\n}\nprobability ( A ) {\ntable 1, 0;\n}"
    (tmp_path / "a.bif").write_text(bif)
    run(tmp_path, "--latents", "0", network=tmp_path / "a.bif")
    assert (tmp_path / "data.csv").read_text().startswith("A\n'=1+1\n")


@pytest.mark.parametrize(
    ("options", "message"),
    [(["--rows", "0"], "rows"), (["--latents", "40"], "largest"), (["--mechanism", "x"], "redraw")],
)
def test_bad_input_gets_one_message_and_no_folder(tmp_path, capsys, options, message):
    with pytest.raises(SystemExit, match="2"):
        run(tmp_path / "out", *options)
    assert message in capsys.readouterr().err
    assert not (tmp_path / "out").exists()
