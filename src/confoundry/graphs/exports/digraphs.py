"""A causal graph in networkx."""

import networkx as nx

from confoundry.graphs.causal import CausalGraph
from confoundry.graphs.document import hidden_names
from confoundry.graphs.exports.edges import hidden_arcs, list_edges
from confoundry.graphs.marks import MARK_NAMES


def pag_digraph(graph: CausalGraph) -> nx.DiGraph:
    """The PAG. An edge with the same mark at both ends is there in both directions."""
    names = graph.variables
    digraph = nx.DiGraph()
    digraph.add_nodes_from(names, hidden=False)
    for edge in list_edges(graph):
        a, b = names[edge.source], names[edge.target]
        digraph.add_edges_from(
            [(a, b), (b, a)] if edge.at_source == edge.at_target else [(a, b)],
            kind=edge.kind.name,
            mark_from=MARK_NAMES[edge.at_source],
            mark_to=MARK_NAMES[edge.at_target],
        )
    return digraph


def dag_digraph(graph: CausalGraph) -> nx.DiGraph:
    """The DAG, with a node for each hidden variable."""
    names = graph.variables + hidden_names(graph)
    digraph = nx.DiGraph()
    digraph.add_nodes_from(graph.variables, hidden=False)
    digraph.add_nodes_from(hidden_names(graph), hidden=True)
    arcs = [*(graph.arcs or ()), *hidden_arcs(graph)]
    digraph.add_edges_from((names[a], names[b]) for a, b in arcs)
    return digraph
