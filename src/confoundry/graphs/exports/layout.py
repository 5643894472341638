"""Where the nodes and edges of a drawing go. Graphviz sees only empty shapes of a given size."""

import math
from collections.abc import Mapping, Sequence

import pygraphviz

from confoundry.graphs.exports.drawing import Drawing, node_attributes

POINTS_PER_INCH = 72
# Layers read best, but the time to arrange them climbs steeply with the number of edges.
MAX_LAYERED_EDGES = 450
# Springs, and pushing their boxes apart, take time that grows with the square of the nodes.
MAX_SPRUNG_NODES = 700
# In points. A wider picture is also tried from left to right, since pages scroll downwards.
PAGE_WIDTH = 1100
# Fitting many parts into each other's gaps takes far longer than laying them out.
MAX_TIGHTLY_PACKED = 250
GRID_GAP = 36

_LAYERS_DOWN = {"nodesep": 0.25, "ranksep": 0.65, "nslimit": 5, "mclimit": 0.5}
_LAYERS_ACROSS = _LAYERS_DOWN | {"rankdir": "LR", "nodesep": 0.14, "ranksep": 0.9}
_SPRINGS = {
    "mode": "sgd",
    "maxiter": 15,
    "overlap": "vpsc",
    "sep": "+12",
    "outputorder": "edgesfirst",
}

Size = tuple[float, float]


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
    """Columns of equal length, filled in the order of a depth-first walk, down and up in turn."""
    width, height = (max(side) + GRID_GAP for side in zip(*sizes, strict=True))
    n_rows = math.ceil(math.sqrt(len(sizes) * width / height))
    shapes = _shapes(drawing, sizes)
    for place, node in enumerate(_walk(drawing)):
        column, row = divmod(place, n_rows)
        row = row if column % 2 else n_rows - 1 - row
        # Staggered, so that an edge along a column does not run through the boxes between.
        x = (column + 0.5) * width + GRID_GAP / 3 * (row % 3 - 1)
        shapes.get_node(node).attr["pos"] = f"{x},{(row + 0.5) * height}"
    shapes.graph_attr.update(outputorder="edgesfirst")
    shapes.layout("nop")
    return shapes


def _walk(drawing: Drawing) -> list[int]:
    """Every node, most of them right after a neighbour. Those without an edge come last."""
    neighbours: list[list[int]] = [[] for _ in drawing.names]
    for stroke in drawing.strokes:
        neighbours[stroke.source].append(stroke.target)
        neighbours[stroke.target].append(stroke.source)
    order: dict[int, None] = {}
    waiting = sorted(range(len(neighbours)), key=lambda node: (bool(neighbours[node]), -node))
    while waiting:
        if (node := waiting.pop()) not in order:
            order[node] = None
            waiting += sorted(neighbours[node], key=lambda other: -len(neighbours[other]))
    return list(order)


def _size(shapes: pygraphviz.AGraph) -> Size:
    left, bottom, right, top = map(float, shapes.graph_attr["bb"].split(","))
    return right - left, top - bottom
