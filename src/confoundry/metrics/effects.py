"""How near the effects that a learnt graph gives come to a simulated model's own."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from statistics import fmean, median

import numpy as np

from confoundry.data.table import Table
from confoundry.effects.analysis import analyse, crude
from confoundry.effects.diagram import Diagram
from confoundry.effects.question import Question
from confoundry.graphs.bitsets import members, union
from confoundry.graphs.causal import CausalGraph, Pair
from confoundry.graphs.dag import parent_sets
from confoundry.simulate.ancestral import Column, draw_columns
from confoundry.simulate.interventions import intervened
from confoundry.simulate.model import Model

TRUTH_ROWS = 100_000


@dataclass(frozen=True)
class KnownEffect:
    """A question with its true answer. `confounded` says that the two share a hidden cause."""

    question: Question
    truth: float
    confounded: bool


@dataclass(frozen=True)
class Verdict:
    """How one answer fared. Each figure is None where the answer lacks what it needs."""

    confounded: bool
    error: float | None
    crude_error: float | None
    covered: bool | None
    width: float | None


def known_effects(model: Model, most: int) -> list[KnownEffect]:
    """At most `most` questions on confounded pairs, and as many on causes one or two arcs away."""
    network, rng = model.network, np.random.default_rng(model.sample_seed)
    seed = int(rng.integers(2**63))  # other rows than the learner's
    natural = draw_columns(network, TRUTH_ROWS, seed)

    @cache
    def under(cause: int, value: float) -> list[float]:
        labels = network.labels[cause]
        changed = intervened(network, network.names[cause], labels[int(value)] if labels else value)
        columns = draw_columns(changed, TRUTH_ROWS, seed)
        return [
            float(np.mean(column if state is None else column == state))
            for column, state in zip(columns, states, strict=True)
        ]

    states = [
        _commonest(c)[0] if labels else None
        for c, labels in zip(natural, network.labels, strict=True)
    ]
    effects = []
    for confounded, pairs in enumerate(_pairs(model.truth)):
        for index in sorted(rng.permutation(len(pairs))[:most]):
            cause, outcome = pairs[index]
            numeric = not network.labels[cause]
            values = (
                np.quantile(natural[cause], [0.25, 0.75])
                if numeric
                else _commonest(natural[cause])[:2]
            )
            if len(values) == 2:
                low, high = sorted(map(float, values))
                truth = under(cause, high)[outcome] - under(cause, low)[outcome]
                question = Question(cause, outcome, (low, high), numeric, states[outcome])
                effects.append(KnownEffect(question, truth, bool(confounded)))
    return effects


def _commonest(column: Column) -> list[int]:
    counts = np.bincount(column)
    return np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].tolist()


def _pairs(truth: CausalGraph) -> tuple[list[Pair], list[Pair]]:
    """The near pairs and the confounded ones. No outcome is an ancestor of its cause."""
    n_observed = len(truth.variables)
    diagram = Diagram.of(parent_sets(n_observed, truth.arcs or (), truth.hidden), n_observed)
    near, confounded = [], []
    for cause in range(n_observed):
        children, spouses = diagram.children[cause], diagram.spouses[cause]
        close = children | union(diagram.children, children)
        near += [(cause, outcome) for outcome in members(close & ~spouses)]
        confounded += [
            (cause, outcome) for outcome in members(spouses & ~diagram.ancestors(1 << cause))
        ]
    return near, confounded


def judge(graph: CausalGraph, table: Table, known: KnownEffect) -> Verdict:
    analysis, plain = analyse(graph, table, known.question), crude(table, known.question)
    estimate, interval = analysis.estimate, analysis.interval
    return Verdict(
        known.confounded,
        None if estimate is None else abs(estimate - known.truth),
        None if estimate is None or plain is None else abs(plain.value - known.truth),
        None if interval is None else interval[0] <= known.truth <= interval[1],
        None if interval is None else interval[1] - interval[0],
    )


def effect_metrics(verdicts: Sequence[Verdict]) -> dict[str, float | None]:
    """Each figure is over the questions that have it, and None if none has."""
    columns: dict[str, list[float | None]] = {
        "effect_answered": [v.error is not None for v in verdicts],
        "effect_coverage": [v.covered for v in verdicts],
        "effect_width": [v.width for v in verdicts],
        "effect_error": [v.error for v in verdicts],
        "effect_crude_error": [v.crude_error for v in verdicts],
        "effect_confounded_error": [v.error for v in verdicts if v.confounded],
    }
    metrics = {}
    for name, column in columns.items():
        values = [float(value) for value in column if value is not None]
        metrics[name] = (median if name == "effect_width" else fmean)(values) if values else None
    return metrics
