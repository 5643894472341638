import itertools
from xml.etree import ElementTree

import pygraphviz
import pytest

from confoundry.graphs.build import from_dag, from_pag
from confoundry.graphs.causal import Hidden
from confoundry.graphs.exports.dot import to_dot
from confoundry.graphs.exports.drawing import FAINT, INK, UNDECIDED, plan_drawing
from confoundry.graphs.exports.picture import to_svg
from tests.learning.samples import ODD_NAMES

CONFOUNDED = from_dag("ABCD", [(2, 0), (3, 1)], [Hidden((0, 1))])


def drawn_edges(dot):
    parsed = pygraphviz.AGraph(string=dot)
    return {(*edge, edge.attr["arrowtail"], edge.attr["arrowhead"]) for edge in parsed.edges()}


def texts(svg):
    return [text.text for text in ElementTree.fromstring(svg).findall(".//{*}text")]


def test_marks_become_arrow_shapes_and_a_confounder_a_node():
    assert drawn_edges(to_dot(CONFOUNDED)) == {
        ("C", "A", "odot", "normal"),
        ("D", "B", "odot", "normal"),
        ("L1", "A", "none", "normal"),
        ("L1", "B", "none", "normal"),
    }


def test_without_a_dag_a_confounder_is_a_bidirected_edge():
    dot = to_dot(from_pag("ABCD", CONFOUNDED.pag))
    assert ("A", "B", "normal", "normal") in drawn_edges(dot)
    assert "L1" not in dot


def test_a_latent_with_many_children_replaces_its_tangle():
    graph = from_dag("PWXYZ", [], [Hidden((1, 2, 3, 4), parents=(0,))])
    assert graph.pag.astype(bool).sum() == 20
    ends = {edge[:2] for edge in drawn_edges(to_dot(graph))}
    assert ends == {("P", "L1"), *(("L1", child) for child in "WXYZ")}


def test_a_parent_that_could_as_well_be_a_child_gets_circles():
    one, two = (from_dag("PQXYZ", [], [Hidden((2, 3, 4), parents)]) for parents in [(0,), (0, 1)])
    assert ("P", "L1", "odot", "odot") in drawn_edges(to_dot(one))
    assert ("P", "L1", "none", "normal") in drawn_edges(to_dot(two))


def test_colours_apply_to_the_whole_pag():
    parsed = pygraphviz.AGraph(string=to_dot(CONFOUNDED, {(0, 1): "red", (0, 2): "green"}))
    assert parsed.nodes() == list("ABCD")
    assert parsed.get_edge("A", "B").attr["color"] == "red"
    assert parsed.get_edge("C", "A").attr["color"] == "green"


def test_close_calls_and_rare_edges_stand_out_but_circles_speak_for_themselves():
    graph = from_dag("ABCDE", [(0, 2), (1, 2), (2, 3)], undecided=[(0, 2), (3, 2), (3, 4)])
    strokes = plan_drawing(graph, faint={(1, 2)}).strokes
    colours = {(stroke.source, stroke.target): stroke.colour for stroke in strokes}
    assert colours == {(0, 2): INK, (1, 2): FAINT, (2, 3): UNDECIDED, (3, 4): UNDECIDED}


def test_odd_names_stay_text():
    graph = from_dag(ODD_NAMES, itertools.pairwise(range(len(ODD_NAMES))), [Hidden((0, 5))])
    by_graphviz = pygraphviz.AGraph(string=to_dot(graph)).draw(format="svg", prog="dot")
    for svg in (to_svg(graph), by_graphviz):
        assert sorted(texts(svg)) == sorted([*ODD_NAMES, "L2"])


def test_a_long_name_is_wrapped_and_kept_whole_as_a_tooltip():
    name = "How satisfied were you with the service " * 3 + "\x07"
    svg = to_svg(from_dag([name, "B"], [(0, 1)]))
    assert max(map(len, texts(svg))) <= 24
    titles = [title.text for title in ElementTree.fromstring(svg).findall(".//{*}title")]
    assert name.replace("\x07", "\ufffd") in titles


@pytest.mark.parametrize("size", [1, 40, 500])
def test_each_name_lies_in_its_own_box_and_boxes_do_not_overlap(size, capfd):
    arcs = [(child // 6, child) for child in range(1, size)]
    svg = to_svg(from_dag([f"variable {index}" for index in range(size)], arcs))
    boxes = []
    for node in ElementTree.fromstring(svg).findall(".//{*}g[@class='node']"):
        points = node.find("{*}path").get("d")[1:].replace("C", " ").split()
        xs, ys = zip(*(map(float, point.split(",")) for point in points), strict=True)
        text = node.find("{*}text")
        assert min(xs) < float(text.get("x")) < max(xs)
        assert min(ys) < float(text.get("y")) < max(ys)
        boxes.append((min(xs), max(xs), min(ys), max(ys)))
    assert len(boxes) == size
    for a, b in itertools.combinations(boxes, 2):
        assert a[1] < b[0] or b[1] < a[0] or a[3] < b[2] or b[3] < a[2]
    assert capfd.readouterr().err == ""
