"""The picture of a graph as SVG.

Graphviz places and draws empty shapes, and the names are written into them here. So a name is never
read as markup, and the layout does not depend on the fonts of the machine or wait for them to load.
"""

import re
import unicodedata
from collections.abc import Mapping
from html import escape

from confoundry.graphs.causal import CausalGraph, Pair
from confoundry.graphs.exports.badges import BadgePlacer
from confoundry.graphs.exports.drawing import INK, Drawing, plan_drawing
from confoundry.graphs.exports.labels import Label
from confoundry.graphs.exports.layout import Size, lay_out

FONT_SIZE = 12
LINE_HEIGHT = 14

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_NODE = re.compile(r"<title>(\d+)</title>(.*?)</g>", re.DOTALL)
_EDGE = re.compile(r'<g id="edge(\d+)" class="edge">\n<title>.*?</title>(.*?)</g>', re.DOTALL)
_SPLINE = re.compile(r' d="M(.*?)"')


def to_svg(graph: CausalGraph, edge_colours: Mapping[Pair, str] | None = None) -> str:
    """The picture that `to_dot` describes, as one `<svg>` element for a file or a page."""
    return draw(plan_drawing(graph, edge_colours))


def draw(drawing: Drawing) -> str:
    """Lay a drawing out, and return its `<svg>` element."""
    sizes = [_size(label, node >= drawing.n_observed) for node, label in enumerate(drawing.labels)]
    shapes = lay_out(drawing, sizes)
    placer, badges = BadgePlacer(), []

    def name_node(match: re.Match[str]) -> str:
        node = int(match[1])
        x, y = map(float, shapes.get_node(node).attr["pos"].split(","))
        return f"{_title(drawing.names[node])}{match[2]}{_text(drawing.labels[node], x, -y)}</g>"

    def explain_edge(match: re.Match[str]) -> str:
        stroke = drawing.strokes[int(match[1])]
        if stroke.badge and (spline := _SPLINE.search(match[2])):
            points = [complex(*map(float, p.split(","))) for p in re.split("[C ]", spline[1])]
            badge = placer.place(stroke.badge, stroke.colour, points)
            badges.append(f"<g>{_title(stroke.tooltip)}{badge}</g>\n")
        return f'<g class="edge">{_title(stroke.tooltip)}{match[2]}</g>'

    svg = shapes.draw(format="svg").decode()
    svg = _EDGE.sub(explain_edge, _NODE.sub(name_node, svg[svg.index("<svg") :]))
    end = svg.rindex("</g>")  # badges come last, so that no edge crosses one
    return _NOT_XML.sub("\ufffd", svg[:end] + "".join(badges) + svg[end:])


def _size(label: Label, hidden: bool) -> Size:
    return (
        max(map(_width, label)) + (26 if hidden else 16),
        LINE_HEIGHT * len(label) + (16 if hidden else 10),
    )


def _width(line: str) -> float:
    """A generous estimate of a line's width in points."""
    wide = sum(unicodedata.east_asian_width(sign) in "WF" or sign in "MW@%…" for sign in line)
    broad = sum(letter.isupper() + 2 * (letter in "mw") for letter in line)
    return FONT_SIZE * (0.56 * len(line) + 0.44 * wide + 0.15 * broad)


def _title(text: str) -> str:
    return f"<title>{escape(text)}</title>" if text else ""


def _text(label: Label, x: float, y: float) -> str:
    top = y - LINE_HEIGHT * (len(label) - 1) / 2 + 0.35 * FONT_SIZE
    return "".join(
        f'<text x="{x:.1f}" y="{top + LINE_HEIGHT * row:.1f}" text-anchor="middle" fill="{INK}" '
        f'font-family="Helvetica,Arial,sans-serif" font-size="{FONT_SIZE}">{escape(line)}</text>\n'
        for row, line in enumerate(label)
    )
