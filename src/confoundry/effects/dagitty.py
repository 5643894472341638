"""A graph in dagitty's text format."""

import re

from confoundry.effects.diagram import one_dag
from confoundry.escaping import one_line, renamed
from confoundry.graphs.bitsets import members
from confoundry.graphs.causal import CausalGraph
from confoundry.graphs.document import hidden_names


def to_dagitty(graph: CausalGraph, cause: int | None = None, outcome: int | None = None) -> str:
    """One DAG of the class, with the hidden variables marked as latent.

    Examples
    --------
    >>> from confoundry.graphs.build import from_dag
    >>> to_dagitty(from_dag(["rain", "wet road"], [(0, 1)]), cause=0).splitlines()
    ['dag {', 'rain [exposure]', '"wet road"', 'rain -> "wet road"', '}']
    """
    names = [_quoted(name) for name in renamed(graph.variables + hidden_names(graph), _permitted)]
    roles = {cause: " [exposure]", outcome: " [outcome]"}
    roles |= dict.fromkeys(range(len(graph.variables), len(names)), " [latent]")
    nodes = [name + roles.get(node, "") for node, name in enumerate(names)]
    arcs = [
        f"{names[parent]} -> {names[child]}"
        for child, parents in enumerate(one_dag(graph))
        for parent in members(parents)
    ]
    return "\n".join(["dag {", *nodes, *arcs, "}"]) + "\n"


def _permitted(name: str) -> str:
    """dagitty reserves two names, and cannot escape a backslash."""
    return f"{name}_" if name in ("graph", "node") else one_line(name).replace("\\", "/")


def _quoted(name: str) -> str:
    plain = re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name)
    return name if plain else '"' + name.replace('"', '\\"') + '"'
