"""The coordinates of the report's small plots, one for each arc that has a shape."""

from dataclasses import dataclass

import numpy as np

from confoundry.graphs.shape import Shape
from confoundry.kernels.arrays import Floats
from confoundry.learning.shapes.axes import Axis

# Of the area inside the axes, whose origin is its top left corner.
WIDTH, HEIGHT = 150, 70
_MARGIN = 8
_Z_95 = 1.96


@dataclass(frozen=True)
class Plot:
    """`line` and `band` are lists of points for SVG. The ticks run from low to high."""

    line: str
    band: str
    dots: list[tuple[float, float]]
    x_ticks: tuple[str, str]
    y_ticks: tuple[str, str]


def plot(shape: Shape, cause: Axis, effect: Axis) -> Plot:
    """The mean of the effect against the cause, in a band of 95 %."""
    x, y, reach = np.array(shape.x), np.array(shape.y), _Z_95 * np.array(shape.error)
    bottom, top, y_ticks = _range(float((y - reach).min()), float((y + reach).max()), effect)
    across = _MARGIN + (x - x[0]) / np.ptp(x) * (WIDTH - 2 * _MARGIN)

    def points(values: Floats) -> list[tuple[float, float]]:
        down = HEIGHT * np.clip((top - values) / (top - bottom), 0, 1)
        return list(zip(across.round(1).tolist(), down.round(1).tolist(), strict=True))

    return Plot(
        _listed(points(y)),
        _listed(points(y + reach) + points(y - reach)[::-1]),
        [] if cause.is_number else points(y),
        (cause.spelt(x[0], np.ptp(x)), cause.spelt(x[-1], np.ptp(x))),
        y_ticks,
    )


def _range(low: float, high: float, effect: Axis) -> tuple[float, float, tuple[str, str]]:
    """Shares start at 0 and scales end at states, so that a slight effect looks slight."""
    if effect.is_binary:
        top = min(np.ceil(high * 10), 10) / 10
        return 0, top, ("0%", f"{top:.0%}")
    if not effect.is_number:
        low, high = max(np.floor(low), 0), min(np.ceil(high), len(effect.column.labels) - 1)
    return low, high, (effect.spelt(low, high - low), effect.spelt(high, high - low))


def _listed(points: list[tuple[float, float]]) -> str:
    return " ".join(f"{x},{y}" for x, y in points)
