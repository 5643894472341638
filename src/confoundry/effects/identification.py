"""Effects that no adjustment gives: the front door, and the general algorithm of Tian and Pearl."""

from dataclasses import dataclass

from confoundry.effects.diagram import Diagram
from confoundry.graphs.bitsets import members

type Steps = tuple[tuple[int, int], ...]


@dataclass(frozen=True)
class FrontDoor:
    """Given the covariates, the effect passes wholly through mediators that nothing confounds."""

    mediators: int
    covariates: int


@dataclass(frozen=True)
class Formula:
    """The distribution under the intervention, as a product of `factors` of the observed one.

    Each factor starts from the joint distribution of the variables in `order`. A step (kept,
    district) sums out all but `kept`, and multiplies the conditionals of the district's variables.
    """

    order: tuple[int, ...]
    factors: tuple[Steps, ...]


def front_door(diagram: Diagram, cause: int, outcome: int) -> FrontDoor | None:
    """Try the first mediators and all of them, with the earlier ancestors and without."""
    between = diagram.mediators(cause, outcome)
    earlier = diagram.ancestors(1 << outcome) & ~diagram.descendants(1 << cause)
    for mediators in (between & diagram.children[cause], between & ~diagram.district(1 << cause)):
        for covariates in (earlier, 0):
            if _is_front_door(diagram, cause, outcome, FrontDoor(mediators, covariates)):
                # The outcome's parents stay, since they sharpen the estimate.
                for node in members(covariates & ~diagram.parents[outcome]):
                    fewer = FrontDoor(mediators, covariates & ~(1 << node))
                    if _is_front_door(diagram, cause, outcome, fewer):
                        covariates = fewer.covariates
                return FrontDoor(mediators, covariates)
    return None


def _is_front_door(diagram: Diagram, cause: int, outcome: int, door: FrontDoor) -> bool:
    mediators, given = door.mediators, door.covariates
    return (
        not diagram.ancestors(1 << outcome, within=~mediators) >> cause & 1
        and diagram.without_arcs(1 << cause).separated(1 << cause, mediators, given)
        and diagram.without_arcs(mediators).separated(mediators, 1 << outcome, given | 1 << cause)
    )


def identify(diagram: Diagram, cause: int, outcome: int) -> Formula | None:
    """A formula in as few variables as hiding one at a time allows. None if there is no formula."""
    diagram = diagram.hiding(diagram.nodes & ~diagram.ancestors(1 << outcome | 1 << cause))
    if _factors(diagram, cause, outcome) is None:
        return None
    others = [node for node in diagram.order if node not in (cause, outcome)]
    for node in others:
        if _factors(smaller := diagram.hiding(1 << node), cause, outcome) is not None:
            diagram = smaller
    return Formula(tuple(diagram.order), _factors(diagram, cause, outcome) or ())


def _factors(diagram: Diagram, cause: int, outcome: int) -> tuple[Steps, ...] | None:
    left = diagram.ancestors(1 << outcome, within=~(1 << cause))
    factors = []
    while left:
        goal = diagram.district(left & -left, within=left)
        steps, held = [], diagram.nodes
        while held != goal:
            kept = diagram.ancestors(goal, within=held)
            district = diagram.district(goal, within=kept)
            if district == held:
                return None
            steps.append((kept, district))
            held = district
        factors.append(tuple(steps))
        left &= ~goal
    return tuple(factors)
