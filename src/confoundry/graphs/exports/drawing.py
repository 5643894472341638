"""Which edges a picture shows, and how."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from confoundry.graphs.causal import CausalGraph, Pair
from confoundry.graphs.document import hidden_names
from confoundry.graphs.exports.edges import (
    Edge,
    correlated_factors,
    hidden_arcs,
    list_edges,
    reversible_parents,
)
from confoundry.graphs.exports.labels import Label, box_labels
from confoundry.graphs.exports.meanings import EdgeMeanings
from confoundry.graphs.marks import ARROW, CIRCLE, TAIL
from confoundry.graphs.shape import Form, Shape, Sign

INK, CONFOUNDED, UNDECIDED, FAINT = "#1c2128", "#c44e00", "#0072b2", "#aab2bb"
ARROW_SHAPES = {CIRCLE: "odot", ARROW: "normal", TAIL: "none"}
MINUS = "\N{MINUS SIGN}"


@dataclass(frozen=True)
class Badge:
    """What is written on an edge: a sign or a loading, and the form of the arc's curve."""

    text: str
    form: Form | None = None

    @classmethod
    def of(cls, sign: Sign | None, form: Form) -> Badge:
        return cls({Sign.POSITIVE: "+", Sign.NEGATIVE: MINUS, None: ""}[sign], form)

    @property
    def falls(self) -> bool:
        return self.text == MINUS

    def __str__(self) -> str:
        plain = self.form in (None, Form.RISING, Form.FALLING)
        return self.text if plain else f"{self.text} {self.form}".strip()


@dataclass(frozen=True)
class Stroke:
    """One drawn edge. The layout puts `source` before `target`, unless it is `level`.

    An `unsure` one has a hollow arrowhead.
    """

    source: int
    target: int
    at_source: int
    at_target: int
    colour: str = INK
    style: str = "solid"
    unsure: bool = False
    level: bool = False
    badge: Badge | None = None
    tooltip: str = ""

    def attributes(self) -> dict[str, str]:
        """The Graphviz attributes of the edge."""
        return {
            "dir": "both",
            "arrowtail": ARROW_SHAPES[self.at_source],
            "arrowhead": "empty" if self.unsure else ARROW_SHAPES[self.at_target],
            "color": self.colour,
            "style": self.style,
            "penwidth": "1.1" if self.colour in (INK, FAINT, UNDECIDED) else "1.8",
        } | ({"minlen": "0"} if self.level else {})


@dataclass(frozen=True)
class Drawing:
    """The nodes, observed ones first, each with the lines in its box, and the edges."""

    names: tuple[str, ...]
    labels: tuple[Label, ...]
    n_observed: int
    strokes: tuple[Stroke, ...]

    def among(self, nodes: Collection[int]) -> Drawing:
        """The part made of these nodes."""
        place = {node: index for index, node in enumerate(sorted(nodes))}
        strokes = tuple(
            replace(stroke, source=place[stroke.source], target=place[stroke.target])
            for stroke in self.strokes
            if stroke.source in place and stroke.target in place
        )
        return Drawing(
            tuple(self.names[node] for node in place),
            tuple(self.labels[node] for node in place),
            sum(node < self.n_observed for node in place),
            strokes,
        )

    def captioned(self, captions: Mapping[int, str]) -> Drawing:
        """The drawing with a further line under the names of these nodes."""
        labels = tuple(
            (*label, captions[node]) if node in captions else label
            for node, label in enumerate(self.labels)
        )
        return replace(self, labels=labels)


def plan_drawing(
    graph: CausalGraph,
    faint: Collection[Pair] = (),
    shapes: Mapping[Pair, Shape] | None = None,
) -> Drawing:
    """Choose what to draw. Pairs have the smaller index first, but for the arcs of `shapes`.

    Where there is a DAG, each hidden variable is a node, which stands for the PAG edges that it
    implies.
    """
    names, strokes = graph.variables, _observed_strokes(graph, faint, shapes or {})
    if graph.arcs is not None:
        names += hidden_names(graph)
        strokes += _hidden_strokes(graph)
    return Drawing(names, box_labels(names), len(graph.variables), tuple(strokes))


def _observed_strokes(
    graph: CausalGraph, faint: Collection[Pair], shapes: Mapping[Pair, Shape]
) -> list[Stroke]:
    meanings, strokes = EdgeMeanings(graph), []
    for edge in list_edges(graph):
        if edge.direct is not False or edge.is_close_call:
            shape = shapes.get((edge.source, edge.target))
            stroke = Stroke(
                *(edge.source, edge.target, edge.at_source, edge.at_target),
                *_look(edge, edge.pair in faint),
                unsure=edge.direction_barely_wins,
                badge=Badge.of(shape.sign, shape.form) if shape else None,
                tooltip=meanings.of(edge),
            )
            strokes.append(stroke)
    unjoined = [(a, b) for a, b in graph.undecided if not graph.pag[a, b]]
    return strokes + [Stroke(a, b, CIRCLE, CIRCLE, UNDECIDED, "dashed") for a, b in unjoined]


def _hidden_strokes(graph: CausalGraph) -> list[Stroke]:
    """An arc into a hidden variable gets circles if the data fit as well with it reversed."""
    correlated, reversible = correlated_factors(graph), reversible_parents(graph)
    badges = {
        (node, child): Badge(f"{loading:.2f}".replace("-", MINUS))
        for node, hidden in enumerate(graph.hidden, len(graph.variables))
        for child, loading in zip(hidden.children, hidden.loadings or (), strict=False)
        if loading is not None
    }
    strokes = []
    for arc in hidden_arcs(graph):
        marks = (CIRCLE, CIRCLE) if arc in reversible or arc in correlated else (TAIL, ARROW)
        style = "solid" if arc in correlated else "dashed"
        stroke = Stroke(*arc, *marks, CONFOUNDED, style, badge=badges.get(arc))
        strokes.append(replace(stroke, level=arc in correlated))
    return strokes


def _look(edge: Edge, faint: bool) -> tuple[str, str]:
    if edge.is_close_call:
        return FAINT if faint else UNDECIDED, "dashed"
    if edge.at_source == edge.at_target == ARROW:
        return CONFOUNDED, "dashed"
    return FAINT if faint else INK, "dashed" if edge.direction_barely_wins else "solid"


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
