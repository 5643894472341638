"""The true PAG beside the learnt ones, in one layout, with the errors coloured."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pygraphviz
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection

from confoundry.graphs.causal import CausalGraph, Pair
from confoundry.graphs.exports.drawing import INK, Stroke, plan_drawing
from confoundry.graphs.marks import ARROW, CIRCLE, TAIL
from confoundry.report.inference import Floats
from confoundry.report.styles import (
    PAGE_WIDTH,
    Look,
    Picture,
    box,
    figure_with_legend,
    finish,
    printable,
)

RIGHT, WRONG_MARK, EXTRA, MISSING = "#8a8f96", "#e69f00", "#b2182b", "#56b4e9"
_LOOKS: dict[str, Look] = {
    "right": {"color": RIGHT, "linewidth": 0.7, "linestyle": "-"},
    "right, bidirected": {"color": INK, "linewidth": 1.3, "linestyle": "-"},
    "wrong mark": {"color": WRONG_MARK, "linewidth": 1.3, "linestyle": "-"},
    "extra": {"color": EXTRA, "linewidth": 1.3, "linestyle": "-"},
    "missing": {"color": MISSING, "linewidth": 1.1, "linestyle": "--"},
}
_LOOK_OF = {look["color"]: look for look in _LOOKS.values()}
# Panels are drawn in points.
_WIDTH, _HEIGHT, _TITLE = PAGE_WIDTH * 36, 205, 14
_MAX_NAMED = 60
_BENDS = np.array([0, 1, -1, 2, -2, 3, -3, 4.5, -4.5])  # in node radii


def edge_errors(truth: CausalGraph, learnt: CausalGraph) -> dict[Pair, str]:
    """The colour of each pair that is adjacent in either PAG. SHD counts all but `RIGHT`."""
    colours = {}
    for a, b in np.argwhere(np.triu(truth.pag | learnt.pag)).tolist():
        if not learnt.pag[a, b]:
            colours[a, b] = MISSING
        elif not truth.pag[a, b]:
            colours[a, b] = EXTRA
        else:
            same = truth.pag[a, b] == learnt.pag[a, b] and truth.pag[b, a] == learnt.pag[b, a]
            colours[a, b] = RIGHT if same else WRONG_MARK
    return colours


def side_by_side(
    name: str, caption: str, truth: CausalGraph, learnt: Mapping[str, CausalGraph]
) -> Picture:
    """The truth first, then a panel for each method, two across."""
    panels = [("Truth", truth, edge_errors(truth, truth))]
    for label, graph in learnt.items():
        colours = edge_errors(truth, graph)
        n_errors = sum(colour != RIGHT for colour in colours.values())
        panels.append((f"{printable(label)[:48]}: SHD {n_errors}", graph, colours))
    n_rows = -(-len(panels) // 2)
    figure = figure_with_legend(PAGE_WIDTH, n_rows * (_HEIGHT + _TITLE) / 72, _LOOKS)
    radius = min(5.6, 36 / np.sqrt(len(truth.variables)))
    places = _lay_out(truth, radius)
    for index, (title, graph, colours) in enumerate(panels):
        row, column = divmod(index, 2)
        corner = column * _WIDTH, (n_rows - 1 - row) * (_HEIGHT + _TITLE)
        axes = figure.add_axes(box(figure, *np.array([*corner, _WIDTH, _HEIGHT]) / 72))
        axes.set(xlim=(0, _WIDTH), ylim=(0, _HEIGHT))
        axes.set_title(title, fontweight="bold", pad=0)
        axes.set_axis_off()
        _draw_edges(axes, _strokes(graph, colours), places, radius)
        axes.scatter(
            places[:, 0],
            places[:, 1],
            s=4 * radius**2,
            c="#f6f8fa",
            edgecolors="#57606a",
            lw=0.4,
            zorder=3,
        )
        if len(places) <= _MAX_NAMED:
            for variable, (x, y) in zip(truth.variables, places, strict=True):
                number = printable(variable.removeprefix("v"))
                axes.text(x, y, number, size=radius + 0.4, ha="center", va="center_baseline")
    return finish(figure, name, caption)


def _strokes(graph: CausalGraph, colours: Mapping[Pair, str]) -> list[Stroke]:
    drawn = [
        replace(edge, colour=INK)
        if edge.colour == RIGHT and edge.at_source == edge.at_target == ARROW
        else edge
        for edge in plan_drawing(graph, colours).strokes
    ]
    missing = [pair for pair, colour in colours.items() if colour == MISSING]
    return drawn + [Stroke(*pair, TAIL, TAIL, MISSING) for pair in missing]


def _lay_out(truth: CausalGraph, radius: float) -> Floats:
    graph = pygraphviz.AGraph(pack="true")
    graph.node_attr.update(label="", shape="point")
    graph.add_nodes_from(range(len(truth.variables)))
    graph.add_edges_from(np.argwhere(np.triu(truth.pag)).tolist())
    graph.layout("neato")
    places = np.array([node.attr["pos"].split(",") for node in graph.nodes()], float)
    places -= places.mean(axis=0)
    places = places @ np.linalg.svd(places, full_matrices=False)[2].T  # the long side across
    margin = radius + 6
    size = np.array([_WIDTH, _HEIGHT]) - 2 * margin
    places = (places - places.min(axis=0)) / np.maximum(np.ptp(places, axis=0), 1) * size
    return margin + _spread(places, size, 4.2 * radius)


def _spread(places: Floats, size: Floats, room: float) -> Floats:
    """Push apart the nodes that are too close for an edge and its two marks."""
    for _ in range(40):
        apart = places[:, None] - places[None]
        distance = np.maximum(np.linalg.norm(apart, axis=-1, keepdims=True), 1e-9)
        pushes = apart / distance * np.maximum(room - distance, 0)
        places = np.clip(places + pushes.sum(axis=1) / 4, 0, size)
    return places


def _route(stroke: Stroke, places: Floats, radius: float) -> Floats:
    """Points from rim to rim, on the straightest curve that keeps clear of the other nodes."""
    start, end = places[stroke.source], places[stroke.target]
    along = end - start
    length = max(np.hypot(*along), 3 * radius)
    steps = np.linspace(radius / length, 1 - radius / length, 30)[:, None]
    # The side must not depend on the edge's direction, so that it looks the same in every panel.
    side = np.sign(stroke.target - stroke.source) * np.array([-along[1], along[0]]) / length
    curves = start + steps * along + _BENDS[:, None, None] * 4 * steps * (1 - steps) * side * radius
    others = np.delete(places, [stroke.source, stroke.target], axis=0)
    others = others[np.hypot(*(others - (start + end) / 2).T) < length / 2 + 6 * radius]
    distances = np.linalg.norm(curves[:, :, None] - others, axis=-1)
    clearance = distances.min(axis=(1, 2), initial=1.35 * radius)
    inside = ((curves > 0) & (curves < [_WIDTH, _HEIGHT])).all(axis=(1, 2))
    return curves[np.argmax(clearance * inside)]


def _draw_edges(axes: Axes, strokes: list[Stroke], places: Floats, radius: float) -> None:
    lines: dict[str, list[Floats]] = {colour: [] for colour in _LOOK_OF}
    heads, circles = [], []
    for stroke in strokes:
        route = _route(stroke, places, radius)
        for end, mark in ((route, stroke.at_source), (route[::-1], stroke.at_target)):
            tip, inward = end[0].copy(), end[2] - end[0]
            inward *= radius / max(np.hypot(*inward), 1e-9)
            if mark == ARROW:
                base, side = tip + 0.8 * inward, 0.3 * np.array([-inward[1], inward[0]])
                heads.append(([tip, base + side, base - side], stroke.colour))
                # The line stops inside the head, which would otherwise be blunt.
                end[np.hypot(*(end - tip).T) < 0.5 * radius] = tip + 0.5 * inward
            elif mark == CIRCLE:
                circles.append((*(tip + 0.3 * inward), stroke.colour))
        lines[stroke.colour].append(route)
    for colour, routes in lines.items():
        axes.add_collection(LineCollection(routes, **_LOOK_OF[colour], zorder=1))
    if heads:
        corners, colours = zip(*heads, strict=True)
        axes.add_collection(PolyCollection(corners, facecolors=colours, linewidths=0, zorder=2))
    if circles:
        x, y, colours = zip(*circles, strict=True)
        axes.scatter(x, y, (0.55 * radius) ** 2, "white", edgecolors=colours, lw=0.7, zorder=2)
