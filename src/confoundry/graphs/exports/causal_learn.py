"""A PAG as causal-learn's graph."""

from causallearn.graph.Edge import Edge
from causallearn.graph.Endpoint import Endpoint
from causallearn.graph.GeneralGraph import GeneralGraph
from causallearn.graph.GraphNode import GraphNode

from confoundry.graphs.causal import CausalGraph
from confoundry.graphs.exports.edges import list_edges
from confoundry.graphs.marks import ARROW, CIRCLE, TAIL

_ENDPOINTS = {TAIL: Endpoint.TAIL, ARROW: Endpoint.ARROW, CIRCLE: Endpoint.CIRCLE}


def to_causallearn(graph: CausalGraph) -> GeneralGraph:
    """The PAG, with its nodes in the order of the variables."""
    nodes = [GraphNode(name) for name in graph.variables]
    pag = GeneralGraph(nodes)
    pag.set_pag(True)
    for edge in list_edges(graph):
        marks = _ENDPOINTS[edge.at_source], _ENDPOINTS[edge.at_target]
        pag.add_edge(Edge(nodes[edge.source], nodes[edge.target], *marks))
    return pag
