"""The page that explains a learnt graph, from the content of its `graph.json`."""

import re
from collections import Counter
from typing import Any

from confoundry.graphs.causal import CausalGraph
from confoundry.graphs.document import from_document
from confoundry.graphs.exports import drawing
from confoundry.graphs.exports.edges import KINDS, Edge, close_calls, list_edges
from confoundry.graphs.exports.picture import draw
from confoundry.graphs.marks import ARROW
from confoundry.learning.outputs.summary import headline, parents_of, strength
from confoundry.pages import render

# From this size on a hidden variable is hard to spot in the whole picture, so it gets its own.
MANY_VARIABLES = 15
MAX_CLOSE_UPS = 24
# The picture shrinks to fit the page only as far as its names stay legible; then it scrolls.
MIN_SCALE = 0.55


def render_page(document: dict[str, Any], svg: str, has_posterior: bool) -> str:
    """The self-contained `report.html`, around the picture `svg`."""
    graph = from_document(document)
    edges = list_edges(graph)
    resampled = document["bootstrap"]["edges"] if document["bootstrap"] else []
    frequencies = {frozenset((a, b)): shares for a, b, *shares in resampled}
    rows = [_edge_row(edge, graph.variables, frequencies) for edge in edges]
    joined = {frozenset(edge[:2]) for edge in document["pag"]}
    return render(
        "learnt.html",
        result=document,
        headline=headline(document),
        svg=svg,
        min_width=_min_width(svg),
        has_dag=graph.arcs is not None,
        has_posterior=has_posterior,
        strength=strength,
        parents_of=parents_of,
        close_calls=[[graph.variables[v] for v in pair] for pair in close_calls(graph)],
        close_ups=_close_ups(graph),
        kinds=_legend(edges),
        edges=[row for row, edge in zip(rows, edges, strict=True) if edge.direct is not False],
        implied=[row for row, edge in zip(rows, edges, strict=True) if edge.direct is False],
        absent=[row for row in resampled if frozenset(row[:2]) not in joined],
        colours=drawing,
    )


def _min_width(svg: str) -> int:
    """In points."""
    return round(MIN_SCALE * int(re.findall(r'width="(\d+)pt"', svg)[0]))


def _edge_row(
    edge: Edge, names: tuple[str, ...], frequencies: dict[frozenset[str], list[float]]
) -> dict[str, Any]:
    a, b = names[edge.source], names[edge.target]
    return {
        "a": a,
        "b": b,
        "symbol": edge.kind.symbol,
        "meaning": edge.kind.meaning.format(a=a, b=b),
        "frequencies": frequencies.get(frozenset((a, b)), ()),
    }


def _legend(edges: list[Edge]) -> list[dict[str, Any]]:
    """The kinds of edge that the picture shows."""
    counts = Counter(edge.kind for edge in edges if edge.direct is not False)
    return [
        {
            "marks": [drawing.ARROW_SHAPES[mark] for mark in marks],
            "confounded": marks == (ARROW, ARROW),
            "symbol": kind.symbol,
            "meaning": kind.meaning.format(a="A", b="B"),
            "count": counts[kind],
        }
        for marks, kind in KINDS.items()
        if counts[kind]
    ]


def _close_ups(graph: CausalGraph) -> list[str]:
    """A picture of each hidden variable with its children and their other parents."""
    if graph.arcs is None or len(graph.variables) < MANY_VARIABLES:
        return []
    whole = drawing.plan_drawing(graph)
    pictures = []
    for node, hidden in enumerate(graph.hidden[:MAX_CLOSE_UPS], len(graph.variables)):
        other_parents = [parent for parent, child in graph.arcs if child in hidden.children]
        pictures.append(
            draw(whole.among({node, *hidden.children, *hidden.parents, *other_parents}))
        )
    return pictures
