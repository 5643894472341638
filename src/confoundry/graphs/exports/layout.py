"""Where the nodes and edges of a drawing go. Graphviz sees only empty shapes of a given size."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
import pygraphviz
from numpy.typing import NDArray

from confoundry.graphs.exports.drawing import Drawing, node_attributes

POINTS_PER_INCH = 72
# Layers read best, but the time to arrange them climbs steeply with the number of edges.
MAX_LAYERED_EDGES = 450
# Springs, and pushing their boxes apart, take time that grows with the square of the nodes.
MAX_SPRUNG_NODES = 1000
# In points. A wider picture is also tried from left to right, since pages scroll downwards.
PAGE_WIDTH = 1100
# Fitting many parts into each other's gaps takes far longer than laying them out.
MAX_TIGHTLY_PACKED = 250
GRID_GAP = 60
_PULLS = np.geomspace(100, 1, 40).astype(int)  # fewer in each round, so that the detail comes last

_LAYERS_DOWN = {"nodesep": 0.25, "ranksep": 0.65, "nslimit": 5, "mclimit": 0.5}
_LAYERS_ACROSS = _LAYERS_DOWN | {"rankdir": "LR", "nodesep": 0.14, "ranksep": 1.3}
_SPRINGS = {
    "mode": "sgd",
    "maxiter": 15,
    "overlap": "vpsc",
    "sep": "+12",
    "outputorder": "edgesfirst",
}

type Size = tuple[float, float]


def lay_out(drawing: Drawing, sizes: Sequence[Size]) -> pygraphviz.AGraph:
    """The drawing with its positions. `sizes` are each node's width and height in points."""
    if len(sizes) > MAX_SPRUNG_NODES:
        return _on_a_grid(drawing, sizes)
    if len(drawing.strokes) > MAX_LAYERED_EDGES:
        return _arranged(drawing, sizes, "neato", _SPRINGS)
    down = _arranged(drawing, sizes, "dot", _LAYERS_DOWN)
    width, height = _size(down)
    if width <= max(PAGE_WIDTH, height):
        return down
    return min(down, _arranged(drawing, sizes, "dot", _LAYERS_ACROSS), key=_size)


def _shapes(drawing: Drawing, sizes: Sequence[Size]) -> pygraphviz.AGraph:
    shapes = pygraphviz.AGraph(directed=True, strict=False)
    # Rendering lays the graph out once more, and would shift it away from its positions.
    shapes.graph_attr.update(pad="0.15", notranslate="true")
    shapes.node_attr.update(label="", fixedsize="true")
    shapes.edge_attr.update(arrowsize="0.85", len="2.6")
    for node, (width, height) in enumerate(sizes):
        size = {"width": width / POINTS_PER_INCH, "height": height / POINTS_PER_INCH}
        shapes.add_node(node, **size, **node_attributes(hidden=node >= drawing.n_observed))
    for index, stroke in enumerate(drawing.strokes):
        shapes.add_edge(stroke.source, stroke.target, id=f"edge{index}", **stroke.attributes())
    return shapes


def _arranged(
    drawing: Drawing, sizes: Sequence[Size], engine: str, options: Mapping[str, object]
) -> pygraphviz.AGraph:
    shapes = _shapes(drawing, sizes)
    # Packing keeps unconnected variables from stretching the picture into one long row.
    packing = "node" if len(sizes) <= MAX_TIGHTLY_PACKED else "array"
    shapes.graph_attr.update(pack="14", packmode=packing, **options)
    shapes.layout(engine)
    return shapes


def _on_a_grid(drawing: Drawing, sizes: Sequence[Size]) -> pygraphviz.AGraph:
    cell, rng = np.max(sizes, axis=0) + GRID_GAP, np.random.default_rng(0)
    places = (_grid_places(drawing, rng) + 0.5) * cell
    # Out of line, so that the edges along a row or a column do not hide each other.
    places += rng.uniform(0, 0.75 * GRID_GAP, places.shape)
    shapes = _shapes(drawing, sizes)
    for node, (x, y) in enumerate(places.tolist()):
        shapes.get_node(node).attr["pos"] = f"{x:.1f},{y:.1f}"
    shapes.graph_attr.update(outputorder="edgesfirst")
    shapes.layout("nop")
    return shapes


def _grid_places(drawing: Drawing, rng: np.random.Generator) -> NDArray[np.float64]:
    """A cell for each node: in turn, pull nodes to their neighbours and sort them back apart."""
    nodes = np.arange(len(drawing.names))
    sources = np.array([stroke.source for stroke in drawing.strokes], int)
    targets = np.array([stroke.target for stroke in drawing.strokes], int)
    pulled, pulling = np.r_[nodes, sources, targets], np.r_[nodes, targets, sources]
    counts, side = np.bincount(pulled), math.ceil(math.sqrt(len(nodes)))
    x, y = rng.random((2, len(nodes)))
    for steps in _PULLS:
        for _ in range(steps):
            x, y = (np.bincount(pulled, place[pulling]) / counts for place in (x, y))
        order = np.lexsort((y, x.argsort(kind="stable").argsort() // side))
        x[order], y[order] = np.divmod(nodes, side)
        x, y = y, x  # rows and columns take turns
    return np.column_stack([x, y])


def _size(shapes: pygraphviz.AGraph) -> Size:
    left, bottom, right, top = map(float, shapes.graph_attr["bb"].split(","))
    return right - left, top - bottom
