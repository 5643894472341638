import gzip

import numpy as np
import pyagrum
import pytest

from confoundry.errors import InputError
from confoundry.networks import files
from confoundry.networks.agrum import to_pyagrum
from confoundry.networks.catalog import load_network

# One network in each format. No two rows of C are alike, so a wrong order of its parents shows.
ROWS = [[[0.1, 0.9], [0.2, 0.8], [0.3, 0.7]], [[0.4, 0.6], [0.5, 0.5], [1.0, 0.0]]]
TEXTS = {
    "bif": """network example { }
variable Größe { type discrete [ 2 ] { léger, default }; } // one line
variable B { type discrete [ 3 ] { x, y, z }; }
variable C { type discrete [ 2 ] { on, off }; }
probability ( Größe ) { default 0.25, 0.75; }
probability ( B ) { table 0.2, 0.3, 0.5; }
probability ( C |
              Größe, B ) {
  (default, z) 1, 0; (léger, x) 0.1, 0.9;
  /* default 0.6, 0.4; */
  default 0.5, 0.5;
  (léger, y) 0.2, 0.8; (léger, z) 0.3, 0.7; (default, x) 0.4, 0.6;
}""",
    "net": """net { node_size = (80 40); }
node Größe { label = "Größe in cm"; states = ("léger" "default"); }
node B { states = ("x" "y" "z"); position = (10 20); }
node C { states = ("on" "off"); }
potential (Größe) { data = (0.25 0.75); }
potential (B) { data = (0.2 0.3 0.5); }
potential (C | Größe B) {
  data = (((0.1 0.9) (0.2 0.8) (0.3 0.7))  % léger
          ((0.4 0.6) (0.5 0.5) (1 0)));
}""",
    "dsl": """net example {
node Größe { TYPE = CPT; HEADER = { ID = Größe; NAME = "Größe"; }; PARENTS = ();
  DEFINITION = { NAMESTATES = (léger, default); PROBABILITIES = (0.25, 0.75); }; };
node B { TYPE = CPT; HEADER = { ID = B; NAME = "B"; }; PARENTS = ();
  DEFINITION = { NAMESTATES = (x, y, z); PROBABILITIES = (0.2, 0.3, 0.5); }; };
node C { TYPE = CPT; HEADER = { ID = C; NAME = "C"; }; PARENTS = (Größe, B);
  DEFINITION = { NAMESTATES = (on, off);
    PROBABILITIES = (0.1, 0.9, 0.2, 0.8, 0.3, 0.7, 0.4, 0.6, 0.5, 0.5, 1.0, 0.0); }; };
};""",
    "xdsl": """<?xml version="1.0" encoding="ENCODING"?>
<smile version="1.0" id="example"><nodes>
<cpt id="Größe"><state id="léger"/><state id="default"/><probabilities>0.25 0.75</probabilities>
</cpt>
<cpt id="B"><state id="x"/><state id="y"/><state id="z"/><parents></parents>
<probabilities>0.2 0.3 0.5</probabilities></cpt>
<cpt id="C"><state id="on"/><state id="off"/><parents>Größe B</parents>
<probabilities> 0.1 0.9  0.2 0.8  0.3 0.7
  0.4 0.6  0.5 0.5  1 0 </probabilities></cpt>
</nodes><extensions><genie version="1.0" app="GeNIe 4.0"/></extensions></smile>""",
    "bifxml": """<?xml version="1.0" encoding="ENCODING"?>
<BIF VERSION="0.3"><NETWORK><NAME>example</NAME>
<VARIABLE><NAME> Größe </NAME><OUTCOME>léger</OUTCOME><OUTCOME>default</OUTCOME></VARIABLE>
<VARIABLE><NAME>B</NAME><OUTCOME>x</OUTCOME><OUTCOME>y</OUTCOME><OUTCOME>z</OUTCOME></VARIABLE>
<VARIABLE><NAME>C</NAME><OUTCOME>on</OUTCOME><OUTCOME>off</OUTCOME></VARIABLE>
<DEFINITION><FOR>Größe</FOR><TABLE>0.25 0.75</TABLE></DEFINITION>
<DEFINITION><FOR>B</FOR><TABLE>0.2 0.3 0.5</TABLE></DEFINITION>
<DEFINITION><FOR>C</FOR><GIVEN>Größe</GIVEN><GIVEN>B</GIVEN>
<TABLE>0.1 0.9 0.2 0.8 0.3 0.7 0.4 0.6 0.5 0.5 1 0</TABLE></DEFINITION>
</NETWORK></BIF>""",
}
LAST_NODE = '<{0} id="D"><state id="t"/><state id="f"/><parents>B</parents>{1}</{0}></nodes>'


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))

    def load(suffix, text, encoding="utf-8"):
        content = text.replace("ENCODING", encoding).replace("\n", "\r\n").encode(encoding)
        path = tmp_path / f"net.{suffix}"
        path.write_bytes(gzip.compress(content) if suffix.endswith("GZ") else content)
        return load_network(path)

    return load


@pytest.mark.parametrize("encoding", ["utf-8", "windows-1252", "utf-16"])
@pytest.mark.parametrize("suffix", TEXTS)
def test_every_format_gives_the_same_network(load, suffix, encoding):
    network = load(suffix, TEXTS[suffix], encoding)
    assert network.names == ("Größe", "B", "C")
    assert network.labels == (("léger", "default"), ("x", "y", "z"), ("on", "off"))
    assert network.parents == ((), (), (0, 1))
    assert [table.tolist() for table in network.tables] == [[0.25, 0.75], [0.2, 0.3, 0.5], ROWS]


def test_a_suffix_counts_in_any_case_and_under_gzip(load):
    assert load("NET.GZ", TEXTS["net"]).tables[2].tolist() == ROWS


@pytest.mark.parametrize(("name", "suffix"), [*(("alarm", s) for s in TEXTS), ("child", "xdsl")])
def test_what_pyagrum_writes_comes_back(tmp_path, name, suffix):
    original, path = load_network(name), tmp_path / f"saved.{suffix}"
    pyagrum.saveBN(to_pyagrum(original), str(path))
    network = load_network(path)
    network = network.reordered([network.names.index(name) for name in original.names])
    assert network.labels == original.labels
    for node, table in enumerate(network.tables):
        axes = [network.parents[node].index(parent) for parent in original.parents[node]]
        np.testing.assert_allclose(table.transpose([*axes, -1]), original.tables[node], atol=1e-6)


def test_a_deterministic_node_becomes_a_table(load):
    node = LAST_NODE.format("deterministic", "<resultingstates>f t f</resultingstates>")
    network = load("xdsl", TEXTS["xdsl"].replace("</nodes>", node))
    assert network.tables[3].tolist() == [[0, 1], [1, 0], [0, 1]]


@pytest.mark.parametrize(
    ("suffix", "old", "new", "message"),
    [
        ("bif", "default 0.5, 0.5", "default 1", "default row of C"),
        ("bif", "( Größe ) { default 0.25, 0.75", "( B ) { table 1, 0, 0", "two probability"),
        ("net", "0.3 0.5", "0.3 0.5 0.1", "line 6: Too many data"),
        ("net", "node C", "knot C", "line 4: Syntax error"),
        ("net", "potential (B) { data = (0.2 0.3 0.5); }", "", "table of B is missing"),
        ("dsl", "0.3, 0.5", "0.3, 0.5, 0.1", "more numbers"),
        ("dsl", "0.3, 0.5", "0.3", "table of B"),
        ("xdsl", "</smile>", "", "XML is broken"),
        ("xdsl", "</nodes>", LAST_NODE.format("noisymax", ""), "D is a noisymax node"),
        ("xdsl", "Größe B<", "Größe A<", "parent of C"),
        ("bifxml", "0.2 0.3 0.5", "0,2 0,3 0,5", "other than its numbers"),
        ("bifxml", "<OUTCOME>y<", "<OUTCOME>x<", "distinct"),
        ("bifxml", "BIF", "svg", "begins with <svg>"),
    ],
)
def test_a_broken_file_is_refused_with_its_cause(load, suffix, old, new, message):
    with pytest.raises(InputError, match=f"net.{suffix} as {suffix.upper()}: .*{message}"):
        load(suffix, TEXTS[suffix].replace(old, new))


def test_a_format_that_is_not_read_is_told_the_suffixes(load):
    with pytest.raises(InputError, match=r"\.bif, \.net, \.xdsl"):
        load("dne", "bnet example { };")


def test_a_file_past_the_limit_is_refused_unread(load, monkeypatch):
    monkeypatch.setattr(files, "MAX_FILE_MB", 1)
    with pytest.raises(InputError, match="more than 1 MB"):
        load("net.GZ", " " * 2_000_000)
