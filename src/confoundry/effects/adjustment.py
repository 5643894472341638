"""Adjustment sets, by the criterion of Shpitser, VanderWeele and Robins."""

from confoundry.effects.diagram import Diagram
from confoundry.graphs.bitsets import members


class BackDoor:
    """The paths that bias the effect of a cause on one of its descendants."""

    def __init__(self, diagram: Diagram, cause: int, outcome: int) -> None:
        self.diagram, self.cause, self.outcome = diagram, cause, outcome
        affected = diagram.mediators(cause, outcome) | 1 << outcome
        self.forbidden = diagram.descendants(affected) | 1 << cause
        self._biasing = diagram.without_arcs(1 << cause, affected)

    def closed_by(self, covariates: int) -> bool:
        """Whether adjusting for this set gives the effect."""
        return not covariates & self.forbidden and self._biasing.separated(
            1 << self.cause, 1 << self.outcome, covariates
        )

    def optimal(self) -> int | None:
        """The set of least variance among the outcome's ancestors, or None if no set will do.

        It is the outcome's blanket once the mediators are hidden.
        """
        projected = self.diagram.hiding(self.diagram.mediators(self.cause, self.outcome))
        blanket = projected.blanket(self.outcome, projected.ancestors(1 << self.outcome))
        covariates = blanket & ~(1 << self.cause)
        return covariates if self.closed_by(covariates) else None

    def needed(self, covariates: int) -> int:
        """A part of a valid set of ancestors that is valid, and of which none can be spared."""
        for node in members(covariates):
            if self.closed_by(covariates & ~(1 << node)):
                covariates &= ~(1 << node)
        return covariates
