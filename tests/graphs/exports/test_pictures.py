import itertools
import random
import re
from dataclasses import replace
from xml.etree import ElementTree

import pygraphviz
import pytest

from confoundry.graphs.build import from_dag, from_pag
from confoundry.graphs.causal import Hidden, Margins
from confoundry.graphs.exports import dot
from confoundry.graphs.exports.drawing import FAINT, INK, UNDECIDED, plan_drawing
from confoundry.graphs.exports.picture import draw
from confoundry.graphs.shape import Form, Shape, Sign
from tests.learning.samples import ODD_NAMES

CONFOUNDED = from_dag("ABCD", [(2, 0), (3, 1)], [Hidden((0, 1))])


def to_dot(graph, **options):
    return dot.to_dot(plan_drawing(graph, **options))


def to_svg(graph):
    return draw(plan_drawing(graph))


def drawn_edges(source):
    parsed = pygraphviz.AGraph(string=source)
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
    source = to_dot(from_pag("ABCD", CONFOUNDED.pag))
    assert ("A", "B", "normal", "normal") in drawn_edges(source)
    assert "L1" not in source


def test_a_latent_with_many_children_replaces_its_tangle():
    graph = from_dag("PWXYZ", [], [Hidden((1, 2, 3, 4), parents=(0,))])
    assert graph.pag.astype(bool).sum() == 20
    ends = {edge[:2] for edge in drawn_edges(to_dot(graph))}
    assert ends == {("P", "L1"), *(("L1", child) for child in "WXYZ")}


def test_a_parent_that_could_as_well_be_a_child_gets_circles():
    one, two = (from_dag("PQXYZ", [], [Hidden((2, 3, 4), parents)]) for parents in [(0,), (0, 1)])
    assert ("P", "L1", "odot", "odot") in drawn_edges(to_dot(one))
    assert ("P", "L1", "none", "normal") in drawn_edges(to_dot(two))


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


@pytest.mark.parametrize(
    "names",
    [
        [
            "Over the last two weeks, how often have you been bothered by any of these: " + end
            for end in ("poor sleep", "poor appetite", "poor appetite at night")
        ],
        ["x" * 80 + middle + "y" * 80 + end for middle in "12" for end in "ab"],
        ["a b", "a  b", "a\nb"],
    ],
)
def test_names_that_share_their_start_are_told_apart(names):
    nodes = ElementTree.fromstring(to_svg(from_dag(names, []))).findall(".//{*}g[@class='node']")
    labels = [" ".join(text.text for text in node.findall("{*}text")) for node in nodes]
    assert len(set(labels)) == len(names)
    assert max(map(len, labels)) < 80
    assert "poor" not in names[0] or labels[0].endswith("poor sleep")


def test_a_direction_that_barely_wins_gets_a_hollow_head():
    margins = {(0, 2): Margins(50, 2.9), (1, 2): Margins(50, 3), (2, 3): Margins(50, None)}
    graph = replace(from_dag("ABCD", margins), margins=margins)
    heads = {(a, b): head for a, b, _, head in drawn_edges(to_dot(graph))}
    assert heads == {("A", "C"): "empty", ("B", "C"): "normal", ("C", "D"): "normal"}


def test_a_confounder_beside_a_path_is_drawn_without_the_shortcuts_of_the_pag():
    graph = from_dag("WAMB", [(0, 1), (1, 2), (2, 3)], [Hidden((1, 3))])
    assert graph.pag[1, 3] and graph.pag[0, 3]
    ends = {"".join(edge[:2]) for edge in drawn_edges(to_dot(graph))}
    assert ends == {"WA", "AM", "MB", "L1A", "L1B"}


def test_factors_show_their_loadings_and_no_direction_between_them():
    factors = [
        Hidden((0, 1), continuous=True, loadings=(0.8, -0.456)),
        Hidden((2, 3), continuous=True, loadings=(0.7, None)),
        Hidden((4, 5), parents=(6, 7), continuous=True),
    ]
    graph = from_dag("UVWXYZ", [], factors)
    assert {("L1", "L3", "odot", "odot"), ("L2", "L3", "odot", "odot")} < drawn_edges(to_dot(graph))
    assert set(texts(to_svg(graph))) == {*"UVWXYZ", "L1", "L2", "L3", "0.80", "\u22120.46", "0.70"}


@pytest.mark.parametrize("size", [3, 1001])
def test_a_shape_is_a_badge_on_its_own_arc(size):
    graph = from_dag(map(str, range(size)), [(0, 1), (1, 2)])
    shapes = {(1, 2): Shape(Sign.NEGATIVE, Form.SATURATING, (), (), ())}
    assert 'label="\u2212 saturating"' in to_dot(graph, shapes=shapes)
    svg = ElementTree.fromstring(draw(plan_drawing(graph, shapes=shapes)))
    (badge,) = svg.findall(".//{*}g[@class='badge']")
    assert badge.find("{*}text").text == "\u2212" and badge.find("{*}path") is not None
    heights = {text.text: float(text.get("y")) for text in svg.findall(".//{*}text")}
    y = float(re.findall(r"[-\d.]+", badge.get("transform"))[1])
    assert min(heights["1"], heights["2"]) < y < max(heights["1"], heights["2"])


@pytest.mark.parametrize(("size", "seed"), [(1, 0), (6, 15), (30, 0), (500, 0), (1001, 0)])
def test_each_name_lies_in_its_own_box_and_boxes_do_not_overlap(size, seed, capfd):
    rng = random.Random(seed)
    arcs = [(rng.randrange(child), child) for child in [*range(1, size)] * 2 if rng.random() < 0.6]
    svg = to_svg(from_dag([f"variable {index}" for index in range(size)], arcs))
    boxes = []
    for node in ElementTree.fromstring(svg).findall(".//{*}g[@class='node']"):
        points = node.find("{*}path").get("d")[1:].replace("C", " ").split()
        xs, ys = zip(*(map(float, point.split(",")) for point in points), strict=True)
        text = node.find("{*}text")
        assert float(text.get("x")) == pytest.approx((min(xs) + max(xs)) / 2, abs=1)
        assert float(text.get("y")) == pytest.approx((min(ys) + max(ys)) / 2 + 4, abs=1)
        boxes.append((min(xs), max(xs), min(ys), max(ys)))
    assert len(boxes) == size
    for a, b in itertools.combinations(boxes, 2):
        assert a[1] < b[0] or b[1] < a[0] or a[3] < b[2] or b[3] < a[2]
    assert capfd.readouterr().err == ""
