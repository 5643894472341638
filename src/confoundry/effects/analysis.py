"""The answers under all the DAGs that a graph leaves open, and what they come to together."""

import math
from dataclasses import dataclass
from functools import cached_property

from confoundry.data.constraints import Constraints
from confoundry.data.table import Table
from confoundry.effects.answer import Answer, Answerer
from confoundry.effects.doubly_robust import adjusted
from confoundry.effects.question import Estimate, Question, TooLittleData
from confoundry.effects.rows import among, left_alone
from confoundry.effects.structures import NEAR, structures
from confoundry.effects.terms import seen
from confoundry.graphs.bitsets import as_set
from confoundry.graphs.causal import CausalGraph

MOST = 0.667  # of the weight of all the answers: better than two to one


@dataclass(frozen=True)
class Group:
    """Answers that agree with the first. `weight` is their part of the weight of all."""

    answers: tuple[Answer, ...]
    weight: float

    @property
    def first(self) -> Answer:
        return self.answers[0]


@dataclass(frozen=True)
class Analysis:
    """There are no `answers` if too many DAGs are open."""

    answers: tuple[Answer, ...]

    @cached_property
    def groups(self) -> list[Group]:
        """The answers that differ by more than chance, the weightiest first."""
        total = sum(map(_weight, self.answers))
        left, groups = sorted(self.answers, key=_weight, reverse=True), []
        while left:
            alike = tuple(answer for answer in left if agree(left[0], answer))
            groups.append(Group(alike, sum(map(_weight, alike)) / total))
            left = [answer for answer in left if not agree(alike[0], answer)]
        return sorted(groups, key=lambda group: -group.weight)

    @property
    def interval(self) -> tuple[float, float] | None:
        """It spans those of all the answers. None if a DAG that fits as well has no answer."""
        if not self.answers or any(a.interval is None for a in self.answers if a.structure.tied):
            return None
        ends = [end for answer in self.answers for end in answer.interval or ()]
        return min(ends), max(ends)

    @property
    def estimate(self) -> float | None:
        """The answer that has most of the weight, if there is one.

        "No effect" must be the only answer that is near in score. A root cause with one child is a
        root in few DAGs of its class, and is just what people ask about.
        """
        if self.interval is None:
            return None
        leading, *others = self.groups
        near = [a for group in others for a in group.answers if a.structure.behind < NEAR]
        counted = all(answer.structure.share is not None for answer in self.answers)
        if leading.weight < MOST or (near and not (leading.first.path and counted)):
            return None
        return leading.first.value


def _weight(answer: Answer) -> float:
    """Every DAG is taken as equally likely before the data."""
    share = answer.structure.share
    return (1.0 if share is None else share) * math.exp(-answer.structure.behind)


def agree(one: Answer, other: Answer) -> bool:
    if one.value is None or other.value is None:
        return one.value is other.value
    margins = [answer.estimate.margin for answer in (one, other) if answer.estimate]
    return abs(one.value - other.value) <= max(margins, default=0.0)


def analyse(
    graph: CausalGraph, table: Table, question: Question, knowledge: Constraints | None = None
) -> Analysis:
    knowledge = knowledge or Constraints.none(table.n_variables)
    open_dags = structures(
        graph, question.cause, question.outcome, knowledge, as_set(table.intervened)
    )
    return Analysis(tuple(map(Answerer(table, question, knowledge).answer, open_dags)))


def crude(table: Table, question: Question) -> Estimate | None:
    """The plain comparison, with nothing adjusted for."""
    try:
        table = left_alone(table, 0)
        rows = seen(table, question.cause) & seen(table, question.outcome)
        return adjusted(among(table, rows), question, (), ())
    except TooLittleData:
        return None
