"""The edges of a graph in plain words."""

from collections.abc import Iterable
from itertools import permutations

from confoundry.graphs.bitsets import members
from confoundry.graphs.causal import CausalGraph
from confoundry.graphs.dag import ancestor_sets, parent_sets
from confoundry.graphs.document import hidden_names
from confoundry.graphs.exports.edges import MODERATE_NATS, Edge
from confoundry.graphs.marks import ARROW


class EdgeMeanings:
    """The marks say what all graphs of the class share; the DAG, what the learnt model adds."""

    def __init__(self, graph: CausalGraph) -> None:
        self._graph = graph
        self._n_observed = len(graph.variables)
        self._names = graph.variables + hidden_names(graph)
        self._parents = parent_sets(self._n_observed, graph.arcs or (), graph.hidden)
        self._ancestors = ancestor_sets(self._parents)

    def of(self, edge: Edge) -> str:
        """A sentence or two."""
        a, b = self._names[edge.source], self._names[edge.target]
        if edge.is_close_call:
            return f"The data cannot settle between an arc and a hidden cause of {a} and {b}."
        shared = (self._parents[edge.source] & self._parents[edge.target]) >> self._n_observed
        causes = self._listed(self._n_observed + index for index in members(shared))
        if edge.direct is False and edge.at_source != ARROW:
            sentences = [self._implied(edge, causes)]
        elif edge.direction_barely_wins:
            sentences = [f"{a} and {b} are linked. The direction from {a} to {b} barely wins."]
        else:
            sentences = [edge.kind.meaning.format(a=a, b=b)]
        if edge.direct and shared:
            sentences.append(f"Beside the arc, they share the hidden cause {causes}.")
        if edge.margins and edge.margins.arc is not None and edge.margins.arc < MODERATE_NATS:
            sentences.append("The evidence for the link is weak.")
        if any(self._graph.hidden[index].by_knowledge for index in members(shared)):
            sentences.append("The hidden cause rests on the knowledge that was given.")
        return " ".join(sentences)

    def path_beside(self, index: int) -> list[str]:
        """An indirect causal path between two observed children of a hidden variable, if any."""
        children = [v for v in self._graph.hidden[index].children if v < self._n_observed]
        paths = (self._path(a, b) for a, b in permutations(children, 2))
        return next((path for path in paths if len(path) > 2), [])

    def _implied(self, edge: Edge, causes: str) -> str:
        a, b = self._names[edge.source], self._names[edge.target]
        if causes:
            link = f"{a} and {b} share the hidden cause {causes}"
        else:
            link = f"Hidden variables account for this link between {a} and {b}"
        path = self._path(edge.source, edge.target) or self._path(edge.target, edge.source)
        indirect = f" The model also has the indirect path {' -> '.join(path)}." if path else ""
        return f"{link}; no arc is needed.{indirect}"

    def _path(self, cause: int, effect: int) -> list[str]:
        if not self._ancestors[effect] >> cause & 1:
            return []
        path = [effect]
        while not (parents := self._parents[path[-1]]) >> cause & 1:
            path.append(next(v for v in members(parents) if self._ancestors[v] >> cause & 1))
        return [self._names[node] for node in (cause, *reversed(path))]

    def _listed(self, nodes: Iterable[int]) -> str:
        return " and ".join(self._names[node] for node in nodes)
