"""Which edges a picture shows, and how."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from confoundry.graphs.causal import CausalGraph, Pair
from confoundry.graphs.cpdag import cpdag_of
from confoundry.graphs.document import hidden_names
from confoundry.graphs.exports.edges import Edge, hidden_arcs, list_edges
from confoundry.graphs.marks import ARROW, CIRCLE, TAIL

INK, CONFOUNDED, UNDECIDED, FAINT = "#1c2128", "#c44e00", "#0072b2", "#aab2bb"
ARROW_SHAPES = {CIRCLE: "odot", ARROW: "normal", TAIL: "none"}


@dataclass(frozen=True)
class Stroke:
    """One drawn edge. The layout puts `source` before `target`."""

    source: int
    target: int
    at_source: int
    at_target: int
    colour: str = INK
    style: str = "solid"

    def attributes(self) -> dict[str, str]:
        """The Graphviz attributes of the edge."""
        return {
            "dir": "both",
            "arrowtail": ARROW_SHAPES[self.at_source],
            "arrowhead": ARROW_SHAPES[self.at_target],
            "color": self.colour,
            "style": self.style,
            "penwidth": "1.1" if self.colour in (INK, FAINT, UNDECIDED) else "1.8",
        }


@dataclass(frozen=True)
class Drawing:
    """The nodes, observed ones first, and the edges between them."""

    names: tuple[str, ...]
    n_observed: int
    strokes: tuple[Stroke, ...]

    def among(self, nodes: Collection[int]) -> "Drawing":
        """The part made of these nodes."""
        place = {node: index for index, node in enumerate(sorted(nodes))}
        strokes = tuple(
            replace(stroke, source=place[stroke.source], target=place[stroke.target])
            for stroke in self.strokes
            if stroke.source in place and stroke.target in place
        )
        n_observed = sum(node < self.n_observed for node in place)
        return Drawing(tuple(self.names[node] for node in place), n_observed, strokes)


def plan_drawing(
    graph: CausalGraph,
    edge_colours: Mapping[Pair, str] | None = None,
    faint: Collection[Pair] = (),
) -> Drawing:
    """Choose what to draw. Pairs are given with the smaller index first.

    Where there is a DAG, each hidden variable is a node, which stands for the PAG edges that it
    implies. `edge_colours` compares PAGs, so with it the PAG is drawn edge for edge instead.
    """
    edges = list_edges(graph)
    n_observed = len(graph.variables)
    if edge_colours is not None:
        coloured = [_stroke(edge, edge_colours.get(edge.pair, INK)) for edge in edges]
        return Drawing(graph.variables, n_observed, tuple(coloured))

    strokes = [
        _stroke(edge, *_look(edge, edge.pair in faint))
        for edge in edges
        if edge.direct is not False or edge.is_close_call
    ]
    strokes += [
        Stroke(a, b, CIRCLE, CIRCLE, UNDECIDED, "dashed")
        for a, b in graph.undecided
        if not graph.pag[a, b]
    ]
    if graph.arcs is None:
        return Drawing(graph.variables, n_observed, tuple(strokes))
    strokes += _hidden_strokes(graph)
    return Drawing(graph.variables + hidden_names(graph), n_observed, tuple(strokes))


def _hidden_strokes(graph: CausalGraph) -> list[Stroke]:
    """An arc into a hidden variable gets circles if the data fit as well with it reversed."""
    cpdag = cpdag_of(graph)
    strokes = []
    for a, b in hidden_arcs(graph):
        is_open = b >= len(graph.variables) and cpdag[a, b] != ARROW
        marks = (CIRCLE, CIRCLE) if is_open else (TAIL, ARROW)
        strokes.append(Stroke(a, b, *marks, CONFOUNDED, "dashed"))
    return strokes


def _stroke(edge: Edge, colour: str, style: str = "solid") -> Stroke:
    return Stroke(edge.source, edge.target, edge.at_source, edge.at_target, colour, style)


def _look(edge: Edge, faint: bool) -> tuple[str, str]:
    if edge.is_close_call:
        return FAINT if faint else UNDECIDED, "dashed"
    if edge.at_source == edge.at_target == ARROW:
        return CONFOUNDED, "dashed"
    return FAINT if faint else INK, "solid"


def node_attributes(hidden: bool) -> dict[str, str]:
    """The Graphviz attributes of a node: a box if it is observed, a dashed ellipse if hidden."""
    if hidden:
        return {
            "shape": "ellipse",
            "style": "dashed,filled",
            "color": CONFOUNDED,
            "fillcolor": "#fff1e6",
            "penwidth": "1.8",
        }
    return {"shape": "box", "style": "rounded,filled", "color": "#57606a", "fillcolor": "#f6f8fa"}
