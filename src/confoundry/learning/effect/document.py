"""An effect by name and in plain values: the content of `effect.json`, but for its sentences."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any, NamedTuple

from confoundry.effects.analysis import Analysis, Group, crude
from confoundry.effects.answer import Answer, Route
from confoundry.effects.diagram import Diagram
from confoundry.effects.sensitivity import e_value, is_vouched_for, robustness_value
from confoundry.graphs.causal import CausalGraph, Pair
from confoundry.graphs.document import hidden_names
from confoundry.learning.effect.question import Asked

FORMAT = 1
type Document = dict[str, Any]


def effect_document(graph: CausalGraph, asked: Asked, analysis: Analysis) -> Document:
    values = [group.first.value for group in analysis.groups if group.first.value is not None]
    interval, several = analysis.interval, len(analysis.groups) > 1
    plain, notation = crude(asked.table, asked.question), asked.outcome.notation
    pairs = _open_pairs(graph, analysis)
    in_days = asked.state is None and notation is not None and notation.is_date
    return {
        "format": FORMAT,
        "cause": asked.cause.name,
        "outcome": asked.outcome.name,
        "values": list(asked.values),
        "state": asked.state,
        "unit": "probability" if asked.state is not None else "days" if in_days else None,
        "status": "none" if interval is None else "several" if several else "one",
        "estimate": analysis.estimate,
        "interval": interval and list(interval),
        "range": [min(values), max(values)] if interval and several else None,
        "crude": plain
        and {
            "estimate": plain.value,
            "interval": [plain.value - plain.margin, plain.value + plain.margin],
        },
        "rows": asked.table.n_rows,
        "answers": [_answer(graph, asked, group, pairs) for group in analysis.groups],
        "open": [_open_point(graph, analysis, pair) for pair in pairs],
    }


def _names(graph: CausalGraph, nodes: Iterable[int]) -> list[str]:
    n_observed = len(graph.variables)
    return [
        graph.variables[v] if v < n_observed else hidden_names(graph)[v - n_observed] for v in nodes
    ]


def _answer(graph: CausalGraph, asked: Asked, group: Group, pairs: list[Pair]) -> Document:
    answer, question = group.first, asked.question
    structure, estimate = answer.structure, answer.estimate
    diagram = Diagram.of(structure.parents, len(graph.variables))
    intervals = [each.interval for each in group.answers if each.interval]
    shown = estimate if answer.route is not Route.NO_PATH else None
    return {
        "estimate": answer.value,
        "interval": [min(min(intervals)), max(map(max, intervals))] if intervals else None,
        "weight": group.weight,
        "assumes": _conditions(graph, group, pairs),
        "route": answer.route.value,
        "obstacle": answer.obstacle,
        "path": answer.path,
        "hidden_cause_of": _names(
            graph, _confounded_with_cause(diagram, question.cause, question.outcome)
        ),
        "adjusted_for": {
            why: _names(graph, nodes) for why, nodes in asdict(answer.covariates).items()
        },
        "through": _names(graph, answer.through),
        "vouched_for": is_vouched_for(graph.pag, diagram, question.cause, question.outcome),
        "levels": shown and list(shown.levels),
        "rows": estimate and estimate.rows,
        "rare": shown and list(shown.rare),
        "sensitivity": _sensitivity(answer, asked) if shown else None,
    }


def _confounded_with_cause(diagram: Diagram, cause: int, outcome: int) -> list[int]:
    """The outcome and its ancestors, as far as they share a hidden cause with the cause."""
    nodes = diagram.spouses[cause] & diagram.ancestors(1 << outcome, within=~(1 << cause))
    return [v for v in diagram.order if nodes >> v & 1]


def _sensitivity(answer: Answer, asked: Asked) -> Document | None:
    estimate = answer.estimate
    if estimate is None or estimate.fragility is None or answer.route is Route.EXPERIMENT:
        return None
    size, of_chances = abs(estimate.value), asked.state is not None
    return {
        "to_zero": robustness_value(size, estimate.fragility),
        "to_doubt": robustness_value(size - estimate.margin, estimate.fragility),
        "e_value": e_value(estimate) if of_chances and answer.route is Route.ADJUSTMENT else None,
    }


class _Link(NamedTuple):
    """How a DAG joins a pair: by an arc, by a hidden cause, or by both."""

    arc: Pair | None
    confounded: bool


def _link(graph: CausalGraph, answer: Answer, pair: Pair) -> _Link:
    parents = answer.structure.parents
    arc = next(((a, b) for a, b in (pair, pair[::-1]) if parents[b] >> a & 1), None)
    return _Link(arc, bool((parents[pair[0]] & parents[pair[1]]) >> len(graph.variables)))


def _open_pairs(graph: CausalGraph, analysis: Analysis) -> list[Pair]:
    """The pairs on which the different answers part ways."""
    answers = [group.first for group in analysis.groups]
    pairs: dict[frozenset[int], Pair] = {}
    for structure in (answer.structure for answer in answers):
        for pair in filter(None, (*structure.arcs, structure.confounded)):
            if len({_link(graph, answer, pair) for answer in answers}) > 1:
                pairs.setdefault(frozenset(pair), pair)
    return list(pairs.values())


def _conditions(graph: CausalGraph, group: Group, pairs: list[Pair]) -> Document:
    """What all of the group's DAGs say of the open pairs or, if that is nothing, its first."""
    shared = [p for p in pairs if len({_link(graph, answer, p) for answer in group.answers}) == 1]
    links = {pair: _link(graph, group.first, pair) for pair in shared or pairs}
    return {
        "arcs": [_names(graph, link.arc) for link in links.values() if link.arc],
        "confounded": [_names(graph, pair) for pair, link in links.items() if link.confounded],
    }


def _open_point(graph: CausalGraph, analysis: Analysis, pair: Pair) -> Document:
    arcs = {_link(graph, group.first, pair).arc for group in analysis.groups}
    if len(arcs) == 1 or max(pair) >= len(graph.variables):
        doubt = "hidden cause"
    else:
        doubt = "arc or hidden cause" if None in arcs else "direction"
    return {"pair": _names(graph, pair), "doubt": doubt}
