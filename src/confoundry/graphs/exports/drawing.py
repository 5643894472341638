"""Which edges a picture shows, and how."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np

from confoundry.graphs.causal import CausalGraph, Pair
from confoundry.graphs.document import hidden_names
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
            "penwidth": "1.1" if self.colour in (INK, FAINT) else "1.8",
        }


@dataclass(frozen=True)
class Drawing:
    """The nodes, observed ones first, and the edges between them."""

    names: tuple[str, ...]
    n_observed: int
    strokes: tuple[Stroke, ...]


def plan_drawing(
    graph: CausalGraph,
    edge_colours: Mapping[Pair, str] | None = None,
    faint: Collection[Pair] = (),
) -> Drawing:
    """Choose what to draw. Pairs are given with the smaller index first.

    Where there is a DAG, each hidden variable is a node, which stands for the PAG edges that it
    implies. `edge_colours` compares PAGs, so with it the PAG is drawn edge for edge instead.
    """
    n_observed = len(graph.variables)
    as_nodes = graph.arcs is not None and edge_colours is None
    undecided = {(min(pair), max(pair)) for pair in graph.undecided}
    adjacent = {(a, b) for a, b in np.argwhere(np.triu(graph.pag)).tolist()}
    if as_nodes:
        adjacent &= {(min(arc), max(arc)) for arc in graph.arcs or ()}
    if edge_colours is not None:
        undecided = set()

    arcs = set(graph.arcs or ())
    strokes = []
    for a, b in sorted(adjacent | undecided):
        at_a, at_b = int(graph.pag[b, a]) or CIRCLE, int(graph.pag[a, b]) or CIRCLE
        if edge_colours is not None:
            look = edge_colours.get((a, b), INK), "solid"
        elif (a, b) in undecided:
            look = UNDECIDED, "dotted"
        elif at_a == at_b == ARROW:
            look = CONFOUNDED, "dashed"
        else:
            look = FAINT if (a, b) in faint else INK, "solid"
        backwards = at_a == ARROW != at_b or ((b, a) in arcs and at_b != ARROW)
        strokes.append(
            Stroke(b, a, at_b, at_a, *look) if backwards else Stroke(a, b, at_a, at_b, *look)
        )
    if not as_nodes:
        return Drawing(graph.variables, n_observed, tuple(strokes))
    strokes += [Stroke(*arc, TAIL, ARROW, CONFOUNDED, "dashed") for arc in hidden_arcs(graph)]
    return Drawing(graph.variables + hidden_names(graph), n_observed, tuple(strokes))


def hidden_arcs(graph: CausalGraph) -> list[Pair]:
    """The arcs into and out of the hidden variables."""
    arcs = []
    for node, hidden in enumerate(graph.hidden, len(graph.variables)):
        arcs += [(parent, node) for parent in hidden.parents]
        arcs += [(node, child) for child in hidden.children]
    return list(dict.fromkeys(arcs))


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
