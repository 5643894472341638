"""Places for named boxes in a panel, and curves between them. Lengths are in points."""

import textwrap
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import product

import numpy as np
import pygraphviz
from scipy.spatial import KDTree

from confoundry.graphs.causal import CausalGraph, Pair
from confoundry.kernels.arrays import Floats
from confoundry.report.fonts import printable
from confoundry.report.styles import PAGE_WIDTH, text_width

_LARGEST_FONT, _SMALLEST_FONT = 6.0, 4.8
_LETTERS_A_LINE = 18
# In font sizes: the padding of a box, and the gap that an edge needs for its two marks.
_PADDING, _GAP = np.array([0.55, 0.4]), 3.4
_BORDER = np.array([6, 3])
_FILL = 0.86  # the share of a panel that boxes and their gaps can take
# Ever wider choices of curves, in font sizes. The first that holds a clear way is enough.
_BENDS = [
    np.zeros((1, 2)),
    np.repeat([-4.5, -3, -1.5, 1.5, 3, 4.5], 2).reshape(-1, 2),
    np.array(list(product([-12, -8, -5, -2.5, 0, 2.5, 5, 8, 12], repeat=2))),
]
_N_STEPS = 32


@dataclass(frozen=True)
class Layout:
    """`places` are the centres of the boxes and `halves` their half widths and half heights."""

    size: Floats
    font_size: float
    labels: list[str]
    places: Floats
    halves: Floats

    def routes(self, pairs: Iterable[Pair]) -> dict[Pair, Floats]:
        """Points from rim to rim for each pair. Earlier pairs get the better ways."""
        routes: dict[Pair, Floats] = {}
        tips = np.empty((0, 2))
        for pair in dict.fromkeys(pairs):
            for bends in _BENDS:
                curves = self._curves(pair, bends)
                faults = self._crowding(pair, curves, tips)
                if not faults.all():
                    break
            length = np.hypot(*np.diff(self.places[list(pair)], axis=0)[0]) / self.font_size
            routes[pair] = curves[np.argmin(faults + np.abs(bends).sum(axis=1) / max(length, 1))]
            tips = np.vstack([tips, routes[pair][[0, -1]]])
        return routes

    def _curves(self, pair: Pair, bends: Floats) -> Floats:
        """Shape (bends, steps, 2): Bézier curves whose two inner points are moved sideways."""
        start, end = self.places[list(pair)]
        along = end - start
        side = np.array([-along[1], along[0]]) / max(np.hypot(*along), 1e-9) * self.font_size

        def at(steps: Floats) -> Floats:
            swing = 3 * steps * (1 - steps) * (bends[:, :1] * (1 - steps) + bends[:, 1:] * steps)
            return start + steps[..., None] * along + swing[..., None] * side

        fine = np.linspace(0, 1, 200)
        points = at(fine)
        first, last = (
            fine[(np.abs(way - self.places[node]) > self.halves[node]).any(axis=2).argmax(axis=1)]
            for node, way in zip(pair, (points, points[:, ::-1]), strict=True)
        )
        return at(np.linspace(first, 1 - last, _N_STEPS, axis=1))

    def _crowding(self, pair: Pair, curves: Floats, tips: Floats) -> Floats:
        """How much each curve runs into other boxes, other edges' marks and the panel's border."""
        low, high = curves.min(axis=(0, 1)), curves.max(axis=(0, 1))
        near = _distances((low + high) / 2 - self.places, self.halves + (high - low) / 2) < 4
        near[list(pair)] = False
        gaps = _distances(curves[:, :, None] - self.places[near], self.halves[near])
        boxes = np.maximum(0.5 - gaps / self.font_size, 0).sum(axis=(1, 2))
        tips = tips[((tips > low - self.font_size) & (tips < high + self.font_size)).all(axis=1)]
        apart = np.linalg.norm(curves[:, [0, -1], None] - tips, axis=-1) / self.font_size
        marks = np.maximum(0.8 - apart, 0).sum(axis=(1, 2))
        return 2 * boxes + 3 * marks + ((curves < 0) | (curves > self.size)).sum(axis=(1, 2))


def lay_out(truth: CausalGraph) -> Layout:
    """A panel of half the page if the names can be read in it, else of the whole width."""
    labels = [_wrapped(printable(name)) for name in truth.variables]
    extents = np.array([_extent(label) for label in labels]) + _PADDING
    area = (extents + _GAP).prod(axis=1).sum() / _FILL
    width = PAGE_WIDTH * 36
    if area * _SMALLEST_FONT**2 > width**2:
        width *= 2
    height = np.clip(area * _LARGEST_FONT**2 / width, 0.45 * width, width)
    size = np.array([width, height])
    font_size = min(_LARGEST_FONT, np.sqrt(size.prod() / area))
    halves = extents / 2 * font_size
    low, high = halves + _BORDER, size - halves - _BORDER
    places = low + _unit_places(truth) * (high - low)
    return Layout(size, font_size, labels, _spread(places, halves, font_size, low, high), halves)


def _wrapped(name: str) -> str:
    n_lines = -(-len(name) // _LETTERS_A_LINE) or 1
    return "\n".join(textwrap.wrap(name, -(-len(name) // n_lines) + 2 * (n_lines > 1) or 1))


def _extent(label: str) -> tuple[float, float]:
    """Width and height in font sizes."""
    return max(1.0, text_width(label, 72)), 1.1 * (label.count("\n") + 1)


def _unit_places(truth: CausalGraph) -> Floats:
    """Graphviz's spring layout, with its long side across, in the unit square."""
    graph = pygraphviz.AGraph(pack="true", mode="sgd")
    graph.node_attr.update(label="", shape="point")
    graph.add_nodes_from(range(len(truth.variables)))
    graph.add_edges_from(np.argwhere(np.triu(truth.pag)).tolist())
    graph.layout("neato")
    places = np.array([node.attr["pos"].split(",") for node in graph.nodes()], float)
    places -= places.mean(axis=0)
    places = places @ np.linalg.svd(places.T @ places)[2].T
    middle = (places.min(axis=0) + places.max(axis=0)) / 2
    return 0.5 + (places - middle) / np.maximum(np.ptp(places, axis=0), 1)


def _spread(places: Floats, halves: Floats, font_size: float, low: Floats, high: Floats) -> Floats:
    """Push apart the boxes that are too close for an edge and its two marks."""
    gap = _GAP * font_size
    for _ in range(200):
        near = KDTree(places / (2 * halves.max(axis=0) + gap)).query_pairs(
            1, np.inf, output_type="ndarray"
        )
        a, b = near.T
        apart, reach = places[a] - places[b], halves[a] + halves[b]
        away = apart / (reach + gap) ** 2
        away /= np.maximum(np.linalg.norm(away, axis=1, keepdims=True), 1e-12)
        push = away * np.maximum(gap - _distances(apart, reach), 0)[:, None] / 4
        np.add.at(places, a, push)
        np.subtract.at(places, b, push)
        places = np.clip(places, low, high)
    return places


def _distances(offsets: Floats, halves: Floats) -> Floats:
    """From the rim of a box to points at these offsets from its centre; negative inside it."""
    beyond = np.abs(offsets) - halves
    across, up = beyond[..., 0], beyond[..., 1]
    return np.where((across > 0) & (up > 0), np.hypot(across, up), np.maximum(across, up))
