"""A PAG in Tetrad's text format."""

import re

from confoundry.escaping import renamed
from confoundry.graphs.causal import CausalGraph
from confoundry.graphs.exports.edges import list_edges

# The format has no quoting: these separate names, or mark a latent node or a selection node.
_RESERVED = re.compile(r"[\s,;()\[\]]")


def to_tetrad(graph: CausalGraph) -> str:
    """The PAG as text. Characters that the format reserves become underscores."""
    names = renamed(graph.variables, lambda name: _RESERVED.sub("_", name))
    edges = [
        f"{number}. {names[edge.source]} {edge.kind.symbol} {names[edge.target]}"
        for number, edge in enumerate(list_edges(graph), 1)
    ]
    return "\n".join(["Graph Nodes:", ";".join(names), "", "Graph Edges:", *edges, ""])
