"""The picture of a graph as SVG.

Graphviz places and draws empty shapes, and the names are written into them here. So a name is never
read as markup, and the layout does not depend on the fonts of the machine or wait for them to load.
"""

import re
import unicodedata
from collections.abc import Sequence
from html import escape

from confoundry.graphs.exports.badges import Box, badge_svg, place_badges
from confoundry.graphs.exports.drawing import INK, Drawing, Stroke
from confoundry.graphs.exports.labels import Label
from confoundry.graphs.exports.layout import Size, lay_out

FONT_SIZE = 12
LINE_HEIGHT = 14

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_NODE = re.compile(r"<title>(\d+)</title>(.*?)</g>", re.DOTALL)
_EDGE = re.compile(r'<g id="edge(\d+)" class="edge">\n<title>.*?</title>(.*?)</g>', re.DOTALL)
_SPLINE = re.compile(r' d="M(.*?)"')


def draw(drawing: Drawing) -> str:
    """Lay a drawing out, and return its `<svg>` element."""
    sizes = [_size(label, node >= drawing.n_observed) for node, label in enumerate(drawing.labels)]
    shapes = lay_out(drawing, sizes)
    positions = (shapes.get_node(node).attr["pos"] for node in range(len(sizes)))
    centres = [_point(position).conjugate() for position in positions]  # in SVG, y points down
    boxes = [(centre, complex(*size)) for centre, size in zip(centres, sizes, strict=True)]

    def name_node(match: re.Match[str]) -> str:
        node = int(match[1])
        text = _text(drawing.labels[node], centres[node].real, centres[node].imag)
        return f"{_title(drawing.names[node])}{match[2]}{text}</g>"

    def explain_edge(match: re.Match[str]) -> str:
        return f'<g class="edge">{_title(drawing.strokes[int(match[1])].tooltip)}{match[2]}</g>'

    svg = shapes.draw(format="svg").decode()
    # Badges come last, so that no edge is drawn over one.
    body, end = svg[svg.index("<svg") :].rsplit("</g>", 1)
    named = _EDGE.sub(explain_edge, _NODE.sub(name_node, body))
    return _NOT_XML.sub("\ufffd", f"{named}{_badges(drawing.strokes, boxes, body)}</g>{end}")


def _point(text: str) -> complex:
    return complex(*map(float, text.split(",")))


def _badges(strokes: Sequence[Stroke], boxes: Sequence[Box], svg: str) -> str:
    badges = {edge: stroke.badge for edge, stroke in enumerate(strokes) if stroke.badge}
    if not badges:
        return ""
    splines = {
        int(edge): [_point(point) for point in re.split("[C ]", path[1])]
        for edge, markup in _EDGE.findall(svg)
        if (path := _SPLINE.search(markup))
    }
    return "".join(
        f"<g>{_title(strokes[edge].tooltip)}{badge_svg(badges[edge], strokes[edge].colour, at)}</g>"
        for edge, at in sorted(place_badges(badges, splines, boxes).items())
    )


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
