"""Each hidden variable by name, with all that is to be said about it."""

from dataclasses import dataclass

from confoundry.graphs.causal import Hidden
from confoundry.graphs.document import hidden_names
from confoundry.graphs.exports.edges import correlated_factors, hidden_arcs, reversible_parents
from confoundry.graphs.exports.meanings import EdgeMeanings
from confoundry.learning.record import Record


@dataclass(frozen=True)
class Claim:
    """`children` maps names to loadings. `path` is a causal path between two of them, if any."""

    name: str
    hidden: Hidden
    children: dict[str, float | None]
    parents: list[str]
    correlated: list[str]
    path: list[str]
    verdict: str
    identifiable: bool | None
    frequency: float | None


def list_claims(record: Record) -> list[Claim]:
    """In the order of the graph. A parent whose arc could as well be turned bears a caution."""
    graph = record.graph
    names = graph.variables + hidden_names(graph)
    correlated, reversible = correlated_factors(graph), reversible_parents(graph)
    causal = [arc for arc in hidden_arcs(graph) if arc not in correlated]
    meanings, claims = EdgeMeanings(graph), []
    for index, hidden in enumerate(graph.hidden):
        node = len(graph.variables) + index
        loadings = dict(zip(hidden.children, hidden.loadings or (), strict=False))
        partners = sorted(a if b == node else b for a, b in correlated if node in (a, b))
        claim = Claim(
            names[node],
            hidden,
            children={names[b]: loadings.get(b) for a, b in causal if a == node},
            parents=[
                names[a] + " (or the reverse)" * ((a, b) in reversible)
                for a, b in causal
                if b == node
            ],
            correlated=[names[partner] for partner in partners],
            path=meanings.path_beside(index),
            verdict=_verdict(record, index),
            identifiable=None if graph.arcs is None else record.identifiable[index],
            frequency=record.stability.hidden[index] if record.stability else None,
        )
        claims.append(claim)
    return claims


def _verdict(record: Record, index: int) -> str:
    words = [record.strength(index)]
    if record.is_confirmed(index) is False:
        words.append("did not come back on other rows")
    if record.graph.hidden[index].by_knowledge:
        words.append("rests on the knowledge")
    return ", ".join(filter(None, words))
