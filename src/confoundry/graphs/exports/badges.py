"""The small plates on a picture's edges, which hold a sign, a sketch of a curve or a loading."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from html import escape
from itertools import pairwise, product

from confoundry.graphs.exports.drawing import Badge
from confoundry.graphs.exports.layout import MAX_LAYERED_EDGES
from confoundry.graphs.shape import Form

HEIGHT = 13
_LETTER_WIDTH, _SKETCH_WIDTH = 5.6, 12
# Places along an edge, in order of preference.
_SHARES = (0.55, 0.45, 0.65, 0.35, 0.75, 0.25, 0.85, 0.15)
_CELL = 4  # points
# Around the origin, and rising where they have a sign. In SVG, y points down.
_SKETCHES = {
    Form.SATURATING: "M-4.5 3.5Q-3.5 -3.5 4.5 -3.5",
    Form.ACCELERATING: "M-4.5 3.5Q3.5 3.5 4.5 -3.5",
    Form.S_SHAPED: "M-4.5 3.5C3 3.5 -3 -3.5 4.5 -3.5",
    Form.U_SHAPED: "M-4.5 -3.5Q0 10.5 4.5 -3.5",
    Form.HUMP_SHAPED: "M-4.5 3.5Q0 -10.5 4.5 3.5",
    Form.WAVY: "M-4.5 2.5C-1 -12 1 12 4.5 -2.5",
}

Point = complex
type Box = tuple[Point, Point]  # the centre and the size
type Cell = tuple[int, int]


def place_badges(
    badges: Mapping[int, Badge], splines: Mapping[int, Sequence[Point]], boxes: Iterable[Box]
) -> dict[int, Point]:
    """A centre for each edge's badge, as clear as it can be of boxes, badges and other edges.

    An edge is given by the control points of its cubic Bézier spline.
    """
    traces = {edge: _trace(spline) for edge, spline in splines.items()}
    crossing: defaultdict[Cell, set[int]] = defaultdict(set)
    for edge, points in traces.items() if len(traces) <= MAX_LAYERED_EDGES else ():
        for cell in _cells_along(points):
            crossing[cell].add(edge)
    taken = {cell for box in boxes for cell in _cells_under(box)}
    centres = {}
    # Short edges have the least choice.
    for edge in sorted(badges.keys() & traces.keys(), key=lambda edge: _length(traces[edge])):
        options = []
        for share in _SHARES:
            centre = _along(traces[edge], share)
            cells = _cells_under((centre, complex(_width(badges[edge]), HEIGHT)))
            others = set().union(*(crossing[cell] for cell in cells & crossing.keys())) - {edge}
            options.append(((len(cells & taken), len(others)), centre, cells))
            if options[-1][0] == (0, 0):
                break
        _, centres[edge], cells = min(options, key=lambda option: option[0])
        taken |= cells
    return centres


def badge_svg(badge: Badge, colour: str, centre: Point) -> str:
    """A `<g>` element centred on the point."""
    width = _width(badge)
    parts = [
        f'<rect x="{-width / 2:.1f}" y="{-HEIGHT / 2}" width="{width:.1f}" height="{HEIGHT}" '
        f'rx="{HEIGHT / 2}" fill="#fff" stroke="{colour}" stroke-width="0.5"/>'
    ]
    shift = _SKETCH_WIDTH / 2 if badge.form in _SKETCHES else 0
    if badge.text:
        size = 12 if len(badge.text) == 1 else 10
        parts.append(
            f'<text x="{-shift}" y="{0.35 * size:.1f}" text-anchor="middle" font-size="{size}" '
            f'font-family="Helvetica,Arial,sans-serif" fill="{colour}">{escape(badge.text)}</text>'
        )
    if badge.form in _SKETCHES:
        parts.append(
            f'<path d="{_SKETCHES[badge.form]}" fill="none" stroke="{colour}" stroke-width="1.3" '
            f'transform="translate({4 if badge.text else 0}) scale(1 {-1 if badge.falls else 1})"/>'
        )
    move = f"translate({centre.real:.1f} {centre.imag:.1f})"
    return f'<g class="badge" transform="{move}">{"".join(parts)}</g>'


def _width(badge: Badge) -> float:
    return 7.4 + _LETTER_WIDTH * len(badge.text) + _SKETCH_WIDTH * (badge.form in _SKETCHES)


def _trace(spline: Sequence[Point]) -> list[Point]:
    points = [spline[0]]
    for start in range(0, len(spline) - 3, 3):
        a, b, c, d = spline[start : start + 4]
        for t in (0.2, 0.4, 0.6, 0.8, 1):
            s = 1 - t
            points.append(s**3 * a + 3 * s * t * (s * b + t * c) + t**3 * d)
    return points


def _length(points: Sequence[Point]) -> float:
    return sum(abs(b - a) for a, b in pairwise(points))


def _along(points: Sequence[Point], share: float) -> Point:
    left = share * _length(points)
    for a, b in pairwise(points):
        if left < abs(b - a):
            return a + (b - a) * left / abs(b - a)
        left -= abs(b - a)
    return points[-1]


def _cell(point: Point) -> Cell:
    return round(point.real / _CELL), round(point.imag / _CELL)


def _cells_along(points: Sequence[Point]) -> Iterator[Cell]:
    for a, b in pairwise(points):
        steps = int(abs(b - a) / _CELL) + 1
        yield from (_cell(a + (b - a) * step / steps) for step in range(steps))


def _cells_under(box: Box) -> set[Cell]:
    centre, corner = box[0], box[1] / 2
    (left, top), (right, bottom) = _cell(centre - corner), _cell(centre + corner)
    return set(product(range(left, right + 1), range(top, bottom + 1)))
