"""The true PAG beside the learnt ones, in one layout, with the errors coloured."""

from collections.abc import Iterator, Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PatchCollection, PolyCollection
from matplotlib.patches import FancyBboxPatch

from confoundry.graphs.causal import CausalGraph, Pair
from confoundry.graphs.exports.drawing import INK
from confoundry.graphs.exports.edges import adjacent_pairs
from confoundry.graphs.marks import ARROW, CIRCLE, TAIL
from confoundry.kernels.arrays import Floats
from confoundry.report.fonts import printable
from confoundry.report.graph_layout import Layout, lay_out
from confoundry.report.styles import (
    PAGE_WIDTH,
    Picture,
    Style,
    box,
    figure_with_legend,
    finish,
)
from confoundry.report.wrong_edges import Fault, wrong_edges

_RIGHT, _BIDIRECTED = "right", "right, bidirected"
_STYLES: dict[str, Style] = {
    _RIGHT: {"color": "#7d838b", "linewidth": 0.6, "linestyle": "-"},
    _BIDIRECTED: {"color": INK, "linewidth": 1.2, "linestyle": "-"},
    Fault.WRONG_MARK: {"color": "#e69f00", "linewidth": 1.1, "linestyle": "-"},
    Fault.EXTRA: {"color": "#b2182b", "linewidth": 1.1, "linestyle": "-"},
    Fault.MISSING: {"color": "#3a9ad9", "linewidth": 0.9, "linestyle": "--"},
}
_TITLE = 16  # points

# A pair, the marks at its two ends, and the name of its style.
_Stroke = tuple[Pair, tuple[int, int], str]


def side_by_side(
    name: str, caption: str, truth: CausalGraph, learnt: Mapping[str, CausalGraph]
) -> Picture:
    """The truth first, then a panel for each method."""
    panels = [("Truth", truth)] + [
        (f"{printable(label)[:48]}: SHD {len(wrong_edges(truth, graph))}", graph)
        for label, graph in learnt.items()
    ]
    layout = lay_out(truth)
    routes = layout.routes(pair for _, graph in panels for pair in adjacent_pairs(graph))
    width, height = layout.size
    across = round(PAGE_WIDTH * 72 / width)
    n_rows = -(-len(panels) // across)
    figure = figure_with_legend(PAGE_WIDTH, n_rows * (height + _TITLE) / 72, _STYLES)
    for index, (title, graph) in enumerate(panels):
        row, column = divmod(index, across)
        corner = column * width, (n_rows - 1 - row) * (height + _TITLE)
        axes = figure.add_axes(box(figure, *np.array([*corner, width, height]) / 72))
        axes.set(xlim=(0, width), ylim=(0, height))
        axes.set_title(title, fontweight="bold", pad=2)
        axes.set_axis_off()
        _draw_edges(axes, _strokes(truth, graph), routes, layout.font_size)
        _draw_boxes(axes, layout)
    return finish(figure, name, caption)


def _strokes(truth: CausalGraph, graph: CausalGraph) -> Iterator[_Stroke]:
    faults = wrong_edges(truth, graph)
    for a, b in adjacent_pairs(graph):
        marks = graph.pag[b, a], graph.pag[a, b]
        yield (a, b), marks, faults.get((a, b), _BIDIRECTED if marks == (ARROW, ARROW) else _RIGHT)
    for pair, fault in faults.items():
        if fault == Fault.MISSING:
            yield pair, (TAIL, TAIL), fault


def _draw_boxes(axes: Axes, layout: Layout) -> None:
    shape = f"round,pad=0,rounding_size={layout.font_size / 3}"
    boxes = [
        FancyBboxPatch(place - half, 2 * half[0], 2 * half[1], boxstyle=shape)
        for place, half in zip(layout.places, layout.halves, strict=True)
    ]
    axes.add_collection(PatchCollection(boxes, fc="#f6f8fa", ec="#57606a", lw=0.35, zorder=2))
    for label, (x, y) in zip(layout.labels, layout.places, strict=True):
        axes.text(x, y, label, size=layout.font_size, ha="center", va="center", linespacing=1.05)


def _draw_edges(
    axes: Axes, strokes: Iterator[_Stroke], routes: Mapping[Pair, Floats], scale: float
) -> None:
    lines: dict[str, list[Floats]] = {style: [] for style in _STYLES}
    heads, circles = [], []
    for pair, marks, style in strokes:
        points, colour = routes[pair].copy(), _STYLES[style]["color"]
        for end, mark in zip((points, points[::-1]), marks, strict=True):
            tip, inward = end[0].copy(), end[2] - end[0]
            inward *= scale / max(np.hypot(*inward), 1e-9)
            if mark == ARROW:
                base, side = tip + 0.8 * inward, 0.3 * np.array([-inward[1], inward[0]])
                heads.append(([tip, base + side, base - side], colour))
                # The line stops inside the head, which would otherwise be blunt.
                end[np.hypot(*(end - tip).T) < 0.5 * scale] = tip + 0.5 * inward
            elif mark == CIRCLE:
                circles.append((*(tip + 0.3 * inward), colour))
        lines[style].append(points)
    for style, curves in lines.items():
        axes.add_collection(LineCollection(curves, **_STYLES[style], zorder=1))
    if heads:
        corners, colours = zip(*heads, strict=True)
        axes.add_collection(PolyCollection(corners, facecolors=colours, linewidths=0, zorder=2.5))
    if circles:
        x, y, colours = zip(*circles, strict=True)
        axes.scatter(x, y, (0.5 * scale) ** 2, "white", edgecolors=colours, lw=0.6, zorder=2.5)
