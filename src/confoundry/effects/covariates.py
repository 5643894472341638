"""What to adjust for: what the graph asks, and what would matter if it lacks a weak arc."""

from dataclasses import dataclass

import numpy as np

from confoundry.data.constraints import Constraints
from confoundry.data.table import Table
from confoundry.effects.adjustment import BackDoor
from confoundry.effects.question import Question
from confoundry.effects.residuals import related
from confoundry.effects.terms import seen
from confoundry.graphs.bitsets import as_set, members

MAX_EARLIER, _ROWS_PER_COVARIATE = 40, 15
_MAX_SUSPECTED, _LEVEL = 5, 0.01


@dataclass(frozen=True)
class Covariates:
    """By the reason for each.

    `needed` close the graph's biasing paths. `sharpening` are the outcome's other causes. `earlier`
    precede the cause by the user's knowledge. `suspected` precede it in the graph, and foretell the
    outcome better than the graph allows.
    """

    needed: tuple[int, ...] = ()
    sharpening: tuple[int, ...] = ()
    earlier: tuple[int, ...] = ()
    suspected: tuple[int, ...] = ()

    @property
    def all(self) -> tuple[int, ...]:
        return (*self.needed, *self.sharpening, *self.earlier, *self.suspected)


def choose_covariates(
    table: Table, question: Question, door: BackDoor, optimal: int, knowledge: Constraints
) -> Covariates:
    """`table` has no blank in the cause, the outcome or what `door` needs of the optimal set."""
    chosen = needed = door.needed(optimal)

    def admitted(candidates: list[int], most: int) -> tuple[int, ...]:
        nonlocal chosen
        taken: list[int] = []
        for v in candidates:
            if len(taken) < most and not chosen >> v & 1 and door.closed_by(chosen | 1 << v):
                chosen |= 1 << v
                taken.append(v)
        return tuple(sorted(taken))

    most = min(MAX_EARLIER, table.n_rows // _ROWS_PER_COVARIATE)
    sharpening = admitted([v for v in members(optimal) if seen(table, v).all()], most)
    response, known = question.response(table), known_earlier(knowledge, question.cause)
    candidates = list(members(known & ~chosen))
    if len(candidates) > most:
        candidates = list(related(table, response, candidates, [question.cause, *members(chosen)]))
    earlier = admitted(candidates, most)

    diagram, tier = door.diagram, knowledge.tiers[question.cause]
    alongside = as_set(np.flatnonzero(knowledge.tiers == tier).tolist()) if tier >= 0 else 0
    preceding = diagram.ancestors(1 << question.outcome) | alongside
    preceding &= ~diagram.descendants(1 << question.cause) & ~chosen & ~optimal
    p_values = related(
        table, response, list(members(preceding)), [question.cause, *members(chosen)]
    )
    suspected = admitted([v for v, p in p_values.items() if p < _LEVEL], min(most, _MAX_SUSPECTED))
    return Covariates(tuple(members(needed)), sharpening, earlier, suspected)


def known_earlier(knowledge: Constraints, variable: int) -> int:
    """The variables of earlier tiers, and those that nothing in the table may cause."""
    tiers = knowledge.tiers
    uncaused = (knowledge.forbidden | np.eye(len(tiers), dtype=bool)).all(axis=0)
    earlier = uncaused | (tiers >= 0) & (tiers < tiers[variable])
    return as_set(np.flatnonzero(earlier).tolist()) & ~(1 << variable)
