import subprocess
import sys

import numpy as np
import pytest

from confoundry.errors import InputError
from confoundry.networks.agrum import to_pyagrum
from confoundry.networks.catalog import bundled_networks, expand_sources, load_network

BIF = """network unknown {
}
variable Größe {
  type discrete [ 2 ] { <5, None };
}
variable B {
  type discrete [ 3 ] { x, y, z };
}
probability ( Größe ) {
  table 0.25, 0.75;
}
probability ( B | Größe ) {
  (None) 0.33, 0.33, 0.33;
  (<5) 0.5, 0.5, 0.0;
}
"""


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    path = tmp_path / "net.bif"
    path.write_text(BIF, encoding="utf-8")
    return path


def assert_is_the_example(network):
    assert network.names == ("Größe", "B")
    assert network.labels == (("<5", "None"), ("x", "y", "z"))
    assert network.parents == ((), (0,))
    np.testing.assert_allclose(network.tables[1], [[0.5, 0.5, 0], [1 / 3] * 3])


def test_pgmpy_still_carries_the_networks():
    used = {"alarm", "andes", "asia", "barley", "child", "hepar2", "insurance", "link", "pigs"}
    assert used <= set(bundled_networks())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_reads_the_same_however_it_was_saved(path, encoding):
    path.write_bytes(BIF.replace("\n", " \r\n").rstrip().encode(encoding))
    assert_is_the_example(load_network(path))


def test_a_cache_hit_gives_the_same_network_without_pgmpy(path):
    load_network(path)
    assert_is_the_example(load_network(path))
    script = (
        "import sys; from confoundry.networks.catalog import load_network; "
        "load_network(sys.argv[1]); sys.exit('pgmpy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script, path], check=False).returncode == 0


def test_a_changed_file_is_read_again(path):
    load_network(path)
    path.write_text(BIF.replace("0.25, 0.75", "0.5, 0.5"), encoding="utf-8")
    assert load_network(path).tables[0].tolist() == [0.5, 0.5]


def test_a_damaged_or_unwritable_cache_does_no_harm(path, monkeypatch):
    load_network(path)
    (stored,) = path.parent.rglob("*.npz")
    stored.write_bytes(stored.read_bytes()[:100])
    assert_is_the_example(load_network(path))
    monkeypatch.setenv("XDG_CACHE_HOME", str(path))
    assert_is_the_example(load_network(path))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (BIF, "a,b\n1,2\n", "no variable"),
        ("0.25, 0.75", "0.25, 0.25", "sum to 1"),
        ("  (<5) 0.5, 0.5, 0.0;\n", "", "missing"),
        ("B | Größe", "B | C", "'C'"),
        ("(None)", "(other)", "malformed"),
        ("probability ( Größe ) {\n  table 0.25, 0.75;\n}\n", "", "no table"),
        ("Größe ) {\n  table 0.25, 0.75;", "Größe | B ) {\n  table 1, 1, 1, 0, 0, 0;", "cycle"),
    ],
)
def test_a_broken_file_is_refused_with_its_cause(path, old, new, message):
    path.write_text(BIF.replace(old, new), encoding="utf-8")
    with pytest.raises(InputError, match=message):
        load_network(path)


def test_an_unknown_name_lists_the_networks():
    with pytest.raises(InputError, match="alarm, andes"):
        load_network("alram")


def test_a_folder_stands_for_its_network_files(tmp_path):
    for name in ("b.NET", "a.v2.bif.gz", "c.xdsl", "notes.txt", "._c.xdsl", "old.bif/d.bif"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert expand_sources([tmp_path, "random-9", "magic-niab"]) == {
        "a.v2": str(tmp_path / "a.v2.bif.gz"),
        "b": str(tmp_path / "b.NET"),
        "c": str(tmp_path / "c.xdsl"),
        "random-9": "random-9",
        "magic-niab": "magic-niab",
    }


def test_a_name_wins_over_a_folder_of_that_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = ["asia", "ecoli70", "random-9"]
    for name in names:
        (tmp_path / name).mkdir()
    assert list(expand_sources(names).values()) == names


def test_an_empty_folder_and_two_networks_of_one_name_are_refused(tmp_path):
    with pytest.raises(InputError, match="holds no network file"):
        expand_sources([tmp_path])
    (tmp_path / "asia.net").touch()
    with pytest.raises(InputError, match="both be called asia"):
        expand_sources(["asia", tmp_path])
    with pytest.raises(InputError, match="is a folder"):
        load_network(tmp_path)


def test_pyagrum_gets_every_cell_under_its_labels():
    network = load_network("child")
    net = to_pyagrum(network)
    for node, table in enumerate(network.tables):
        family = (*network.parents[node], node)
        for cell in np.ndindex(table.shape):
            states = zip(family, cell, strict=True)
            labels = {network.names[v]: network.labels[v][state] for v, state in states}
            assert net.cpt(node)[labels] == table[cell]
