"""What the pictures of a result show: the whole graph, and each hidden variable close up."""

import textwrap
from dataclasses import replace

from confoundry.graphs.causal import CausalGraph
from confoundry.graphs.exports.drawing import Drawing, plan_drawing
from confoundry.graphs.exports.labels import LINE_LETTERS
from confoundry.learning.record import Record

# From this size on a hidden variable is hard to spot in the whole picture, so it gets its own.
MANY_VARIABLES = 15
MAX_CLOSE_UPS = 24


def plan_picture(record: Record) -> Drawing:
    """A binary variable names the state that its arcs' signs take as high."""
    faint = record.stability.rare if record.stability else ()
    signed = {node for arc in record.shapes for node in arc}
    captions = {
        node: f"({textwrap.wrap(state, LINE_LETTERS)[0]})"
        for node in signed
        if (state := record.axes[node].high_state)
    }
    drawing = plan_drawing(record.graph, faint=faint, shapes=record.shapes).captioned(captions)
    strokes = (
        replace(stroke, tooltip=f"{stroke.tooltip} {record.trend(arc)}")
        if (arc := (stroke.source, stroke.target)) in record.shapes
        else stroke
        for stroke in drawing.strokes
    )
    return replace(drawing, strokes=tuple(strokes))


def plan_close_ups(graph: CausalGraph, whole: Drawing) -> list[Drawing]:
    """Each hidden variable with its children and their other observed parents."""
    if graph.arcs is None or len(graph.variables) < MANY_VARIABLES:
        return []
    drawings = []
    for node, hidden in enumerate(graph.hidden[:MAX_CLOSE_UPS], len(graph.variables)):
        parents = [parent for parent, child in graph.arcs if child in hidden.children]
        observed = {v for v in (*hidden.children, *hidden.parents) if v < len(graph.variables)}
        drawings.append(whole.among({node, *observed, *parents}))
    return drawings
