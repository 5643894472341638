"""The edges of a PAG as a list, and the arcs of the hidden variables."""

from dataclasses import dataclass

from confoundry.graphs.causal import CausalGraph, Margins, Pair
from confoundry.graphs.cpdag import cpdag_of
from confoundry.graphs.document import joined_pairs
from confoundry.graphs.marks import ARROW, CIRCLE, TAIL

# Evidence below the first is weak, and above the second it may be strong.
MODERATE_NATS, STRONG_NATS = 3, 10


@dataclass(frozen=True)
class EdgeKind:
    """A pair of marks. `meaning` has the fields `a` and `b`, for the first and the second end."""

    name: str
    symbol: str
    meaning: str


KINDS = {
    (TAIL, ARROW): EdgeKind("directed", "-->", "{a} is a cause of {b}."),
    (ARROW, ARROW): EdgeKind(
        "bidirected", "<->", "{a} and {b} share a hidden cause, and neither causes the other."
    ),
    (CIRCLE, ARROW): EdgeKind(
        "partly directed",
        "o->",
        "{b} does not cause {a}. Either {a} causes {b}, or they share a hidden cause, or both.",
    ),
    (CIRCLE, CIRCLE): EdgeKind(
        "nondirected",
        "o-o",
        "{a} and {b} are linked. Either may cause the other, or they may share a hidden cause.",
    ),
    (TAIL, CIRCLE): EdgeKind(
        "partly undirected", "--o", "{a} causes {b}, or affects which rows entered the table."
    ),
    (TAIL, TAIL): EdgeKind(
        "undirected", "---", "{a} and {b} both seem to affect which rows entered the table."
    ),
}


@dataclass(frozen=True)
class Edge:
    """An edge of the PAG, written so that a single arrowhead is at `target`.

    `direct` says whether the DAG has an arc here. If not, hidden variables explain the edge.
    It is None where there is no DAG.
    """

    source: int
    target: int
    at_source: int
    at_target: int
    direct: bool | None
    undecided: bool
    margins: Margins | None

    @property
    def pair(self) -> Pair:
        return ordered((self.source, self.target))

    @property
    def kind(self) -> EdgeKind:
        return KINDS[self.at_source, self.at_target]

    @property
    def is_close_call(self) -> bool:
        """Undecided, though its marks do not say so: a circle at the source says as much."""
        return self.undecided and self.at_source != CIRCLE

    @property
    def direction_barely_wins(self) -> bool:
        """Whether it has an arrowhead that a model nearly as good would turn."""
        return self.at_target == ARROW and _barely_wins(self.margins)


def _barely_wins(margins: Margins | None) -> bool:
    margin = margins.direction if margins else None
    return margin is not None and margin < MODERATE_NATS


def ordered(pair: Pair) -> Pair:
    """The pair with its smaller index first."""
    return min(pair), max(pair)


def adjacent_pairs(graph: CausalGraph) -> list[Pair]:
    """The pairs that the PAG joins, each with its smaller index first."""
    return joined_pairs(graph.pag)


def list_edges(graph: CausalGraph) -> list[Edge]:
    """Every edge of the PAG, once."""
    arcs = set(graph.arcs or ())
    undecided = set(map(ordered, graph.undecided))
    edges = []
    for pair in adjacent_pairs(graph):
        a, b = pair[::-1] if pair[::-1] in arcs else pair
        if (graph.pag[b, a], graph.pag[a, b]) not in KINDS:
            a, b = b, a
        direct = None if graph.arcs is None else (a, b) in arcs or (b, a) in arcs
        marks = int(graph.pag[b, a]), int(graph.pag[a, b])
        edges.append(Edge(a, b, *marks, direct, pair in undecided, graph.margins.get((a, b))))
    return edges


def close_calls(graph: CausalGraph) -> list[Pair]:
    """The undecided pairs that the PAG shows with a definite edge, or with none."""
    circled = {edge.pair for edge in list_edges(graph) if not edge.is_close_call}
    return sorted(set(map(ordered, graph.undecided)) - circled)


def hidden_arcs(graph: CausalGraph) -> list[Pair]:
    """The arcs into and out of the hidden variables."""
    arcs = []
    for node, hidden in enumerate(graph.hidden, len(graph.variables)):
        arcs += [(parent, node) for parent in hidden.parents]
        arcs += [(node, child) for child in hidden.children]
    return list(dict.fromkeys(arcs))


def correlated_factors(graph: CausalGraph) -> set[Pair]:
    """The arcs between continuous hidden variables. They stand for a correlation and no more."""
    factors = {
        v for v, hidden in enumerate(graph.hidden, len(graph.variables)) if hidden.continuous
    }
    return {arc for arc in hidden_arcs(graph) if factors.issuperset(arc)}


def reversible_parents(graph: CausalGraph) -> set[Pair]:
    """The arcs into hidden variables that the data fit about as well when they are turned."""
    inward = [(a, b) for a, b in hidden_arcs(graph) if b >= len(graph.variables)]
    if not inward:
        return set()
    cpdag = cpdag_of(graph)
    return {arc for arc in inward if cpdag[arc] != ARROW or _barely_wins(graph.margins.get(arc))}
