import json
import shutil
from dataclasses import fields

import numpy as np
import pandas as pd
import pytest

from confoundry.cli.main import main
from confoundry.cli.simulate import build_parser
from confoundry.graphs.document import from_document
from confoundry.networks.catalog import bundled_networks, load_network
from confoundry.simulate.dataset import simulate
from confoundry.simulate.sampling import sample, sample_complete
from confoundry.simulate.spec import ModelSpec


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


def test_all_axes_combine_and_the_file_holds_what_a_learner_gets(tmp_path, capsys):
    settings = {"columns": "mixed", "mechanism": "remove", "latents": 0.2, "copies": 2}
    settings |= {"errors": 0.05, "error_kind": "uneven", "blanks": 0.1, "blank_kind": "blocks"}
    options = [f"--{name.replace('_', '-')}={value}" for name, value in settings.items()]
    run(tmp_path, *options, network="random-20")
    assert "600 rows of 16 variables, with 4 hidden" in capsys.readouterr().out
    dataset = simulate("random-20", 300, **settings)
    data = pd.read_csv(tmp_path / "data.csv", keep_default_na=False, na_values="")
    pd.testing.assert_frame_equal(data.astype(dataset.data.dtypes), dataset.data, rtol=1e-12)
    table = sample(dataset.model, 300)
    assert table.has_blanks and len(table.numbers) == 8
    for v, (_, column) in enumerate(dataset.data.items()):
        seen = column if v in table.numbers else column.cat.codes
        np.testing.assert_array_equal(seen, table.numbers.get(v, table.codes[v]))
    clean = sample_complete(dataset.model, 300).numbers
    np.testing.assert_array_equal(dataset.hidden.T, [clean[v].repeat(2) for v in range(16, 20)])
    document = json.loads((tmp_path / "truth.json").read_text())
    assert np.array_equal(from_document(document).pag, dataset.truth.pag)
    digest = document["simulation"].pop("model")
    assert simulate(**document["simulation"]).model.digest == digest
    assert document["simulation"]["rows"] == 300


def test_every_setting_is_an_option_with_the_same_default():
    options = vars(build_parser().parse_args(["asia"]))
    assert ModelSpec(**{f.name: options[f.name] for f in fields(ModelSpec)}) == ModelSpec("asia")


def test_a_folder_gives_a_data_set_for_each_network_or_none(tmp_path, capsys):
    networks, out = tmp_path / "networks", tmp_path / "out"
    networks.mkdir()
    for name in ("alarm", "cancer"):
        shutil.copy(bundled_networks()[name], networks)
    with pytest.raises(SystemExit, match="2"):
        run(out, network=networks)
    assert "cancer.bif.gz cannot take" in capsys.readouterr().err and not out.exists()
    run(out, "--latents", "0", network=networks)
    assert pd.read_csv(out / "alarm" / "data.csv").shape == (300, 37)
    assert pd.read_csv(out / "cancer" / "data.csv").shape == (300, 5)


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
