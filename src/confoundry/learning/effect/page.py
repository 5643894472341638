"""The page of an effect: its sentences, a plot of the figures and a picture of the paths."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from confoundry.effects.answer import Answer
from confoundry.effects.paths import biasing_arcs, causal_arcs
from confoundry.effects.question import Question
from confoundry.graphs.bitsets import members
from confoundry.graphs.causal import CausalGraph, Pair
from confoundry.graphs.exports.drawing import CONFOUNDED, FAINT, Stroke, plan_drawing
from confoundry.graphs.exports.picture import draw
from confoundry.graphs.marks import ARROW, TAIL
from confoundry.learning.effect.document import Document
from confoundry.learning.effect.wording import MAX_ANSWERS, Wording
from confoundry.pages import render

CAUSAL, BIASING, OTHER = "#00795a", CONFOUNDED, FAINT


@dataclass(frozen=True)
class Bar:
    """One row of the plot. The places are percentages of its width."""

    label: str
    figure: str
    kind: str
    low: float
    high: float
    point: float | None


def effect_page(
    effect: Document, graph: CausalGraph, question: Question, shown: Answer | None
) -> str:
    """`shown` is the answer whose DAG is drawn."""
    wording = Wording(effect)
    picture, colours = _picture(graph, question, shown) if shown else ("", set())
    return render(
        "effect.html",
        effect=effect,
        wording=wording,
        plot=_plot(wording),
        picture=picture,
        drawn=colours,
        colours={"causal": CAUSAL, "biasing": BIASING, "other": OTHER},
    )


def _plot(wording: Wording) -> dict[str, Any] | None:
    effect = wording.effect
    if effect["status"] == "none":
        return None
    several = effect["status"] == "several"
    rows = [("All that the data allow" if several else "The effect", "effect", effect)]
    if several:
        answers = [answer for answer in effect["answers"][:MAX_ANSWERS] if answer["interval"]]
        rows += [(f"If {wording.condition(answer)}", "case", answer) for answer in answers]
    if effect["crude"]:
        rows.append(("Plain comparison, nothing adjusted for", "crude", effect["crude"]))
    ends = [0.0, *(end for _, _, part in rows for end in part["interval"])]
    room = (max(ends) - min(ends)) * 0.08 or 1.0
    start, stop = min(ends) - room, max(ends) + room

    def place(value: float) -> float:
        return round(100 * (value - start) / (stop - start), 2)

    bars = []
    for label, kind, part in rows:
        estimate, (low, high) = part["estimate"], part["interval"]
        figure = "" if estimate is None else wording.number(estimate)
        figure += f" ({wording.span((low, high))})" * (low < high)
        point = None if estimate is None else place(estimate)
        bars.append(Bar(label, figure, kind, place(low), place(high), point))
    ticks = _ticks(start * wording.scale, stop * wording.scale)
    marks = [(place(tick / wording.scale), f"{tick:+,.10g}" if tick else "0") for tick in ticks]
    return {"bars": bars, "ticks": marks, "zero": place(0)}


def _ticks(start: float, stop: float) -> list[float]:
    power = 10.0 ** math.floor(math.log10((stop - start) / 5))
    step = next(size * power for size in (1, 2, 5, 10) if (stop - start) / (size * power) <= 6)
    return [n * step for n in range(math.ceil(start / step), math.floor(stop / step) + 1)]


def _picture(graph: CausalGraph, question: Question, answer: Answer) -> tuple[str, set[str]]:
    """The part of the DAG that bears on the question, and the keys of the legend that it needs."""
    cause, outcome, structure = question.cause, question.outcome, answer.structure
    causal = causal_arcs(structure.parents, cause, outcome)
    biasing = biasing_arcs(structure.parents, cause, outcome)
    adjusted = answer.covariates.all if answer.estimate else ()
    nodes = {cause, outcome, *adjusted, *answer.through}
    nodes.update(*causal, *biasing, *structure.arcs)
    arcs = [(a, b) for b in sorted(nodes) for a in members(structure.parents[b]) if a in nodes]
    # Arcs among the covariates alone would crowd the picture, and play no part.
    arcs = [arc for arc in arcs if arc in biasing or not set(arc) <= set(adjusted)]
    nodes = {cause, outcome}.union(*arcs)

    def colour(arc: Pair) -> str:
        return CAUSAL if arc in causal else BIASING if arc in biasing else OTHER

    strokes = tuple(
        Stroke(*arc, TAIL, ARROW, colour(arc), "dashed" if arc in structure.arcs else "solid")
        for arc in arcs
    )
    bare = replace(graph, arcs=(), pag=np.zeros_like(graph.pag), undecided=(), margins={})
    captions = dict.fromkeys(adjusted, "(adjusted for)") | {cause: "CAUSE", outcome: "OUTCOME"}
    captions |= dict.fromkeys(answer.through, "(passes the effect on)")
    hidden = [node for node in nodes if node >= len(graph.variables)]
    captions |= dict.fromkeys(hidden, "(not measured)")
    drawing = replace(plan_drawing(bare), strokes=strokes).captioned(captions).among(nodes)
    keys = {stroke.colour for stroke in strokes} | {stroke.style for stroke in strokes}
    return draw(drawing), keys | ({"hidden"} if hidden else set())
