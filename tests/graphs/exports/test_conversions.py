import itertools

import numpy as np
import pytest
from causallearn.utils.TXT2GeneralGraph import txt2generalgraph

from confoundry.graphs.build import from_dag, from_pag
from confoundry.graphs.causal import Hidden
from confoundry.graphs.exports.causal_learn import to_causallearn
from confoundry.graphs.exports.digraphs import dag_digraph, pag_digraph
from confoundry.graphs.exports.edges import list_edges
from confoundry.graphs.exports.tetrad import to_tetrad
from confoundry.graphs.marks import ARROW, CIRCLE, MARK_NAMES, TAIL

CAUSAL_LEARN_CODES = {TAIL: -1, ARROW: 1, CIRCLE: 2}


@pytest.mark.parametrize(("at_a", "at_b"), list(itertools.product(MARK_NAMES, repeat=2)))
def test_every_pair_of_marks_converts(at_a, at_b, tmp_path):
    graph = from_pag("AB", np.array([[0, at_b], [at_a, 0]]))
    # causal-learn keeps the mark at a in [a, b].
    expected = [[0, CAUSAL_LEARN_CODES[at_a]], [CAUSAL_LEARN_CODES[at_b], 0]]
    assert to_causallearn(graph).graph.tolist() == expected

    (tmp_path / "graph.txt").write_text(to_tetrad(graph))
    assert txt2generalgraph(str(tmp_path / "graph.txt")).graph.tolist() == expected

    edges = pag_digraph(graph).edges(data=True)
    assert len(edges) == 1 + (at_a == at_b)
    for source, target, marks in edges:
        found = {source: marks["mark_from"], target: marks["mark_to"]}
        assert found == {"A": MARK_NAMES[at_a], "B": MARK_NAMES[at_b]}


def test_tetrad_names_stay_distinct():
    text = to_tetrad(from_dag(["a b", "a_b", "a;b", "(c)"], [(0, 2)]))
    assert text == "Graph Nodes:\na_b_;a_b;a_b__;_c_\n\nGraph Edges:\n1. a_b_ o-o a_b__\n"


def test_tetrad_gets_no_brackets():
    assert "1. x_1_ o-o _y_\n" in to_tetrad(from_dag(["x[1]", "[y]"], [(0, 1)]))


def test_the_dag_holds_the_hidden_nodes():
    digraph = dag_digraph(from_dag("ABCD", [(2, 0)], [Hidden((0, 1), parents=(3,))]))
    assert set(digraph.edges) == {("C", "A"), ("D", "L1"), ("L1", "A"), ("L1", "B")}
    assert [node for node, hidden in digraph.nodes(data="hidden") if hidden] == ["L1"]


def test_edges_say_whether_an_arc_is_behind_them():
    graph = from_dag("ABCD", [(2, 0), (3, 1)], [Hidden((0, 1))], undecided=[(3, 1)])
    found = {
        (edge.source, edge.target): (edge.direct, edge.undecided) for edge in list_edges(graph)
    }
    assert found == {(0, 1): (False, False), (2, 0): (True, False), (3, 1): (True, True)}
