"""The score-based method of Gonzales and Valizadeh."""

from dataclasses import dataclass, replace

from confoundry.methods.dag import Dag
from confoundry.methods.settings import check_choice, check_number
from confoundry.search.structure import Problem, Structure
from confoundry.search.triangles import TriangleSearch


@dataclass(frozen=True)
class Triangle(Dag):
    """Learn a DAG, then replace the triangles that a confounder would leave.

    Parameters
    ----------
    search, score, penalty
        As for `Dag`.
    alpha
        A set separates two variables if their G-test given it has a p-value above this.
    collider_alpha
        With the third variable of the triangle added, the p-value must fall below this.
    max_separator
        The most variables in a separating set.
    both_sides
        Also demand the pattern around the other child. Our addition to the authors' method.
    restore_arcs
        Point the observed parents' edges at the two children again. Our addition too.
    """

    alpha: float = 0.1
    collider_alpha: float = 0.0005
    max_separator: int = 3
    both_sides: bool = True
    restore_arcs: bool = True

    def __post_init__(self) -> None:
        super().__post_init__()
        check_number("alpha", self.alpha, below=1)
        check_number("collider_alpha", self.collider_alpha, below=1)
        check_choice("max_separator", self.max_separator, range(11))
        check_choice("both_sides", self.both_sides, (True, False))
        check_choice("restore_arcs", self.restore_arcs, (True, False))

    @property
    def takes_numbers(self) -> bool:
        return False

    def search_structure(self, problem: Problem) -> Structure:
        triangles = TriangleSearch(
            problem,
            self.alpha,
            self.collider_alpha,
            self.max_separator,
            self.both_sides,
            self.restore_arcs,
        )
        arcs = super().search_structure(problem).arcs
        forbidden = problem.constraints.forbidden
        barred = forbidden & forbidden.T
        if not barred.any():
            return triangles.run(arcs)
        # A confounder shows only as an edge, so a pair that is forbidden both ways may hold one in
        # a second search. The edges of such pairs that no confounder explains are then removed.
        relaxed = replace(problem.constraints, forbidden=forbidden & ~barred)
        found = triangles.run(super().search_structure(replace(problem, constraints=relaxed)).arcs)
        if any(barred[variable.children] for variable in found.hidden):
            return replace(found, arcs=found.arcs & ~barred)
        return triangles.run(arcs)
