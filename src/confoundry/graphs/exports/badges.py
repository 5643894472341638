"""The small plates on a picture's edges, which hold a sign, a sketch of a curve or a loading."""

from collections.abc import Sequence
from html import escape

from confoundry.graphs.exports.drawing import Badge
from confoundry.graphs.shape import Form

HEIGHT = 13
_LETTER_WIDTH, _SKETCH_WIDTH = 5.6, 12
# Places along an edge, in order of preference.
_SHARES = (0.5, 0.38, 0.62, 0.26, 0.74, 0.15, 0.85)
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


class BadgePlacer:
    """Puts each badge as near the middle of its edge as the earlier ones allow."""

    def __init__(self) -> None:
        self._taken: set[tuple[int, int]] = set()

    def place(self, badge: Badge, colour: str, spline: Sequence[Point]) -> str:
        """The badge's SVG, on the cubic Bézier spline with these control points."""
        width, points = _width(badge), _trace(spline)
        choices = [_along(points, share) for share in _SHARES]
        centre = next((c for c in choices if self._taken.isdisjoint(_cells(c, width))), choices[0])
        self._taken.update(_cells(centre, width))
        return badge_svg(badge, colour, centre.real, centre.imag)


def badge_svg(badge: Badge, colour: str, x: float, y: float) -> str:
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
    return f'<g class="badge" transform="translate({x:.1f} {y:.1f})">{"".join(parts)}</g>'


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


def _along(points: Sequence[Point], share: float) -> Point:
    steps = [b - a for a, b in zip(points, points[1:], strict=False)]  # noqa: RUF007
    left = share * sum(map(abs, steps))
    for start, step in zip(points, steps, strict=False):
        if left < abs(step):
            return start + step * left / abs(step)
        left -= abs(step)
    return points[-1]


def _cells(centre: Point, width: float) -> list[tuple[int, int]]:
    xs = range(round((centre.real - width / 2) / _CELL), round((centre.real + width / 2) / _CELL))
    ys = range(round((centre.imag - HEIGHT / 2) / _CELL), round((centre.imag + HEIGHT / 2) / _CELL))
    return [(x, y) for x in xs for y in ys]
