"""The page that explains a learnt graph."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from confoundry.data.encoding.readings import reading_lines
from confoundry.graphs.exports import drawing
from confoundry.graphs.exports.badges import badge_svg
from confoundry.graphs.exports.edges import (
    KINDS,
    MODERATE_NATS,
    STRONG_NATS,
    Edge,
    close_calls,
    list_edges,
)
from confoundry.graphs.exports.meanings import EdgeMeanings
from confoundry.graphs.exports.picture import draw
from confoundry.graphs.marks import ARROW
from confoundry.graphs.shape import Form
from confoundry.learning.outputs import plots
from confoundry.learning.outputs.claims import list_claims
from confoundry.learning.outputs.picture import plan_close_ups, plan_picture
from confoundry.learning.outputs.summary import headline
from confoundry.learning.record import Record
from confoundry.pages import render

# The picture shrinks to fit the page only as far as its names stay legible; then it scrolls.
MIN_SCALE = 0.55
MAX_PLOTS = 120
MAX_IMPLIED_EDGES = 2000  # they grow with the square of a hidden variable's children


def render_page(record: Record, svg: str, has_posterior: bool) -> str:
    """The self-contained `report.html`, around the picture `svg`."""
    graph, edges = record.graph, list_edges(record.graph)
    drawn = [edge for edge in edges if edge.direct is not False]
    implied = [edge for edge in edges if edge.direct is False]
    picture = plan_picture(record)
    return render(
        "learnt.html",
        result=record,
        headline=headline(record, edges),
        svg=svg,
        min_width=round(MIN_SCALE * int(re.findall(r'width="(\d+)pt"', svg)[0])),
        has_dag=graph.arcs is not None,
        has_posterior=has_posterior,
        colours=drawing,
        kinds=_legend(drawn),
        badges=_badge_legend(record),
        n_unsure=sum(edge.direction_barely_wins for edge in drawn),
        has_captions=any(record.axes[v].high_state for arc in record.shapes for v in arc),
        claims=list_claims(record),
        close_calls=[[graph.variables[v] for v in pair] for pair in close_calls(graph)],
        close_ups=list(map(draw, plan_close_ups(graph, picture))),
        moderate_nats=MODERATE_NATS,
        strong_nats=STRONG_NATS,
        edges=_edge_rows(record, drawn),
        implied=_edge_rows(record, implied[:MAX_IMPLIED_EDGES]),
        n_implied=len(implied),
        absent=_absent_pairs(record),
        plots=_plots(record, drawn),
        plot_size=(plots.WIDTH, plots.HEIGHT),
        readings=reading_lines(record.columns),
    )


def _edge_rows(record: Record, edges: Sequence[Edge]) -> list[dict[str, Any]]:
    names, meanings, stability = (
        record.graph.variables,
        EdgeMeanings(record.graph),
        record.stability,
    )
    return [
        {
            "a": names[edge.source],
            "b": names[edge.target],
            "symbol": edge.kind.symbol,
            "unsure": edge.direction_barely_wins,
            "meaning": meanings.of(edge),
            "margins": edge.margins,
            "shape": record.shapes.get((edge.source, edge.target)),
            "found": stability.edges.get(edge.pair) if stability else None,
            "marked": stability.marks.get(edge.pair) if stability else None,
        }
        for edge in edges
    ]


def _absent_pairs(record: Record) -> list[tuple[str, str, float]]:
    """The pairs that most resamples join, and the graph does not."""
    names, shares = record.graph.variables, record.stability.edges if record.stability else {}
    return [(names[a], names[b], n) for (a, b), n in shares.items() if not record.graph.pag[a, b]]


def _legend(edges: Sequence[Edge]) -> list[dict[str, Any]]:
    """The kinds of edge that the picture shows."""
    counts = Counter(
        edge.kind for edge in edges if not (edge.direction_barely_wins or edge.is_close_call)
    )
    return [
        {
            "marks": [drawing.ARROW_SHAPES[mark] for mark in marks],
            "confounded": marks == (ARROW, ARROW),
            "meaning": kind.meaning.format(a="A", b="B"),
            "count": counts[kind],
        }
        for marks, kind in KINDS.items()
        if counts[kind]
    ]


def _badge_legend(record: Record) -> list[dict[str, Any]]:
    counts = Counter((shape.sign, shape.form) for shape in record.shapes.values())
    return [
        {
            "svg": badge_svg(drawing.Badge.of(sign, form), drawing.INK, 48 + 10j),
            "meaning": form.worded("A", "B", sign),
            "count": counts[sign, form],
        }
        for sign, form in sorted(counts, key=lambda key: (list(Form).index(key[1]), str(key[0])))
    ]


def _plots(record: Record, edges: Sequence[Edge]) -> list[dict[str, Any]]:
    """Those of the arcs with the most evidence."""

    def evidence(edge: Edge) -> float:
        return math.inf if edge.margins is None or edge.margins.arc is None else edge.margins.arc

    arcs = [(edge.source, edge.target) for edge in sorted(edges, key=evidence, reverse=True)]
    return [
        {
            "a": record.graph.variables[a],
            "b": record.axes[b].title,
            "trend": record.trend((a, b)),
            "plot": plots.plot(record.shapes[a, b], record.axes[a], record.axes[b]),
        }
        for a, b in [arc for arc in arcs if arc in record.shapes][:MAX_PLOTS]
    ]
