"""The picture of a graph as SVG.

Graphviz places and draws empty shapes, and the names are written into them here. So a name is never
read as markup, and the layout does not depend on the fonts of the machine or wait for them to load.
"""

import re
import textwrap
import unicodedata
from collections.abc import Mapping
from html import escape

import pygraphviz

from confoundry.graphs.causal import CausalGraph, Pair
from confoundry.graphs.exports.drawing import INK, Drawing, node_attributes, plan_drawing

FONT_SIZE = 12
LINE_HEIGHT = 14
POINTS_PER_INCH = 72
# Layers read best, but the time to arrange them climbs steeply with the number of edges.
MAX_LAYERED_EDGES = 450
# In points. A wider picture is also tried from left to right, since pages scroll downwards.
PAGE_WIDTH = 1100
# Fitting many parts into each other's gaps takes far longer than laying them out.
MAX_TIGHTLY_PACKED = 250

_LAYERS_DOWN = {"nodesep": 0.2, "ranksep": 0.5, "nslimit": 5, "mclimit": 0.5}
_LAYERS_ACROSS = _LAYERS_DOWN | {"rankdir": "LR", "nodesep": 0.12}
_SPRINGS = {
    "mode": "sgd",
    "maxiter": 15,
    "overlap": "vpsc",
    "sep": "+12",
    "outputorder": "edgesfirst",
}

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_NODE = re.compile(r"<title>(\d+)</title>(.*?)</g>", re.DOTALL)
_EDGE_TITLE = re.compile(r"<title>\d+&#45;&gt;\d+</title>\n")


def to_svg(graph: CausalGraph, edge_colours: Mapping[Pair, str] | None = None) -> str:
    """The picture that `to_dot` describes, as one `<svg>` element for a file or a page."""
    return draw(plan_drawing(graph, edge_colours))


def draw(drawing: Drawing) -> str:
    """Lay a drawing out, and return its `<svg>` element."""
    names = [_NOT_XML.sub("\ufffd", name) for name in drawing.names]
    labels = [textwrap.wrap(name, 24, max_lines=3, placeholder="…") or [""] for name in names]
    shapes = _lay_out(drawing, labels)

    def name_node(match: re.Match[str]) -> str:
        node = int(match[1])
        x, y = map(float, shapes.get_node(node).attr["pos"].split(","))
        text = _text(labels[node], x, -y)
        return f"<title>{escape(names[node])}</title>{match[2]}{text}</g>"

    svg = shapes.draw(format="svg").decode()
    return _NODE.sub(name_node, _EDGE_TITLE.sub("", svg[svg.index("<svg") :]))


def _lay_out(drawing: Drawing, labels: list[list[str]]) -> pygraphviz.AGraph:
    if len(drawing.strokes) > MAX_LAYERED_EDGES:
        return _shapes(drawing, labels, "neato", _SPRINGS)
    down = _shapes(drawing, labels, "dot", _LAYERS_DOWN)
    width, height = _size(down)
    if width <= max(PAGE_WIDTH, height):
        return down
    return min(down, _shapes(drawing, labels, "dot", _LAYERS_ACROSS), key=_size)


def _shapes(
    drawing: Drawing, labels: list[list[str]], engine: str, options: Mapping[str, object]
) -> pygraphviz.AGraph:
    shapes = pygraphviz.AGraph(directed=True, strict=False)
    # Packing keeps unconnected variables from stretching the picture into one long row.
    packing = "node" if len(labels) <= MAX_TIGHTLY_PACKED else "array"
    shapes.graph_attr.update(pack="14", packmode=packing, pad="0.15", **options)
    shapes.node_attr.update(label="", fixedsize="true")
    shapes.edge_attr.update(arrowsize="0.85", len="2.6")
    for node, lines in enumerate(labels):
        hidden = node >= drawing.n_observed
        width = max(map(_width, lines)) + (26 if hidden else 16)
        height = LINE_HEIGHT * len(lines) + (16 if hidden else 10)
        size = {"width": width / POINTS_PER_INCH, "height": height / POINTS_PER_INCH}
        shapes.add_node(node, **size, **node_attributes(hidden))
    for stroke in drawing.strokes:
        shapes.add_edge(stroke.source, stroke.target, **stroke.attributes())
    shapes.layout(engine)
    return shapes


def _size(shapes: pygraphviz.AGraph) -> tuple[float, float]:
    left, bottom, right, top = map(float, shapes.graph_attr["bb"].split(","))
    return right - left, top - bottom


def _width(line: str) -> float:
    """A generous estimate of a line's width in points."""
    wide = sum(unicodedata.east_asian_width(letter) in "WF" or letter in "MW@%" for letter in line)
    capitals = sum(letter.isupper() or letter == "m" for letter in line)
    return FONT_SIZE * (0.56 * len(line) + 0.44 * wide + 0.15 * capitals)


def _text(lines: list[str], x: float, y: float) -> str:
    top = y - LINE_HEIGHT * (len(lines) - 1) / 2 + 0.35 * FONT_SIZE
    return "".join(
        f'<text x="{x:.1f}" y="{top + LINE_HEIGHT * row:.1f}" text-anchor="middle" fill="{INK}" '
        f'font-family="Helvetica,Arial,sans-serif" font-size="{FONT_SIZE}">{escape(line)}</text>\n'
        for row, line in enumerate(lines)
    )
