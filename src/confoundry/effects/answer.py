"""The answer to a question under one DAG."""

from dataclasses import dataclass, field, replace
from enum import StrEnum

from confoundry.data.constraints import Constraints
from confoundry.data.table import Table
from confoundry.effects.adjustment import BackDoor
from confoundry.effects.basis import Basis
from confoundry.effects.covariates import Covariates, choose_covariates, known_earlier
from confoundry.effects.diagram import Diagram
from confoundry.effects.doubly_robust import adjusted, balance
from confoundry.effects.formula import by_formula, is_tabular
from confoundry.effects.front_door import through_mediators
from confoundry.effects.identification import front_door, identify
from confoundry.effects.question import Estimate, Question, TooLittleData
from confoundry.effects.rows import among, complete, left_alone
from confoundry.effects.structures import Structure
from confoundry.graphs.bitsets import members


class Route(StrEnum):
    """How the effect is reached."""

    ADJUSTMENT = "adjustment"
    FRONT_DOOR = "front door"
    FORMULA = "formula"
    LINEAR_FORMULA = "linear formula"
    EXPERIMENT = "experiment"
    LATER = "cause is later"
    NO_PATH = "no path"
    UNIDENTIFIED = "not identified"


@dataclass(frozen=True)
class Answer:
    """`path` says whether the DAG has a causal path. `through` are the mediators that were used.

    Without a path the value is 0, unless the cause is known to come first; an `estimate` then
    allows for a weak arc that the graph lacks. `obstacle` says why the rows gave no estimate.
    """

    structure: Structure
    route: Route
    path: bool = True
    value: float | None = None
    interval: tuple[float, float] | None = None
    estimate: Estimate | None = None
    covariates: Covariates = field(default_factory=Covariates)
    through: tuple[int, ...] = ()
    obstacle: str | None = None


@dataclass
class Answerer:
    """Answers one question under many DAGs, of which most call for the same few estimates."""

    table: Table
    question: Question
    knowledge: Constraints
    _adjusted: dict[tuple[object, ...], Estimate] = field(default_factory=dict)

    def answer(self, structure: Structure) -> Answer:
        cause, outcome = self.question.cause, self.question.outcome
        diagram = Diagram.of(structure.parents, self.table.n_variables)
        zero = Answer(structure, Route.NO_PATH, False, 0.0, (0.0, 0.0))
        earlier = diagram.ancestors(1 << cause) | known_earlier(self.knowledge, cause)
        if earlier >> outcome & 1:
            return replace(zero, route=Route.LATER)
        if diagram.ancestors(1 << outcome) >> cause & 1:
            return self._estimated(structure, diagram)
        parents = (nodes | (v == outcome) << cause for v, nodes in enumerate(diagram.parents))
        trial = self._estimated(structure, replace(diagram, parents=tuple(parents)))
        if trial.interval is None:
            return zero
        ordered = known_earlier(self.knowledge, outcome) >> cause & 1
        if ordered or trial.route is Route.EXPERIMENT:
            return replace(trial, path=False)
        interval = min(trial.interval[0], 0.0), max(trial.interval[1], 0.0)
        return replace(trial, route=Route.NO_PATH, path=False, value=0.0, interval=interval)

    def _estimated(self, structure: Structure, diagram: Diagram) -> Answer:
        answer = Answer(structure, Route.UNIDENTIFIED)
        try:
            answer = self._by_adjustment(answer, diagram) or self._otherwise(answer, diagram)
        except TooLittleData as error:
            return replace(answer, obstacle=str(error))
        if (estimate := answer.estimate) is None:
            return answer
        most = float("inf") if self.question.state is None else 1.0
        low, value, high = (
            min(max(estimate.value + side * estimate.margin, -most), most) for side in (-1, 0, 1)
        )
        return replace(answer, value=value, interval=(low, high))

    def _by_adjustment(self, answer: Answer, diagram: Diagram) -> Answer | None:
        cause, outcome = self.question.cause, self.question.outcome
        door = BackDoor(diagram, cause, outcome)
        if (optimal := door.optimal()) is None:
            return None
        table = left_alone(self.table, diagram.ancestors(1 << outcome) & ~(1 << cause))
        table = complete(table, [cause, outcome, *members(door.needed(optimal))])
        chosen = choose_covariates(table, self.question, door, optimal, self.knowledge)
        key = chosen.needed, frozenset(chosen.all), table.n_rows
        if key not in self._adjusted:
            self._adjusted[key] = adjusted(table, self.question, chosen.all, chosen.needed)
        estimate = self._adjusted[key]
        return replace(answer, route=Route.ADJUSTMENT, estimate=estimate, covariates=chosen)

    def _otherwise(self, answer: Answer, diagram: Diagram) -> Answer:
        question, cause, outcome = self.question, self.question.cause, self.question.outcome
        ancestors = diagram.ancestors(1 << outcome)
        if door := front_door(diagram, cause, outcome):
            through, given = tuple(members(door.mediators)), tuple(members(door.covariates))
            table = complete(left_alone(self.table, ancestors), [cause, outcome, *through, *given])
            route, estimate = Route.FRONT_DOOR, through_mediators(table, question, door)
        elif formula := identify(diagram, cause, outcome):
            between = diagram.mediators(cause, outcome)
            through = tuple(v for v in formula.order if between >> v & 1)
            given = tuple(v for v in formula.order if v not in (cause, outcome, *through))
            table = complete(left_alone(self.table, ancestors), formula.order)
            route = Route.FORMULA if is_tabular(table, question, formula) else Route.LINEAR_FORMULA
            _, rare = balance(table, question, Basis.of(table, given, apart=[cause]))
            estimate = replace(by_formula(table, question, formula), rare=rare)
        elif cause in self.table.intervened:
            table = among(self.table, self.table.intervened[cause])
            table = complete(left_alone(table, ancestors & ~(1 << cause)), [cause, outcome])
            route, estimate, through, given = (
                Route.EXPERIMENT,
                adjusted(table, question, (), ()),
                (),
                (),
            )
        else:
            return answer
        return replace(
            answer, route=route, estimate=estimate, covariates=Covariates(given), through=through
        )
