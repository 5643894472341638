"""A DAG search with no step for hidden variables."""

from dataclasses import dataclass

from confoundry.methods.score_based import ScoreBased
from confoundry.methods.settings import check_choice, check_number
from confoundry.scores.family import SCORES
from confoundry.scores.scorer import Scorer, Settings
from confoundry.search.hill import HillClimbing
from confoundry.search.order.search import OrderSearch
from confoundry.search.structure import Problem, Structure


@dataclass(frozen=True)
class Dag(ScoreBased):
    """The best DAG over the observed variables.

    Parameters
    ----------
    search
        "order" searches over orders of the variables; "hill" climbs greedily, with a tabu list,
        and takes numbers as bins.
    score
        "bic", "bdeu" or "dirichlet".
    penalty
        Higher values give fewer arcs.
    """

    search: str = "order"
    score: str = "bic"
    penalty: float = 1.0

    def __post_init__(self) -> None:
        check_choice("search", self.search, ("order", "hill"))
        check_choice("score", self.score, SCORES)
        check_number("penalty", self.penalty)

    @property
    def takes_numbers(self) -> bool:
        return self.search == "order"

    def search_structure(self, problem: Problem) -> Structure:
        if self.search == "hill":
            return Structure(HillClimbing(problem, self.score, self.penalty).run())
        scorer = Scorer(problem.sample, Settings(self.score, self.penalty))
        search = OrderSearch(scorer, problem.constraints, problem.budget, problem.seed)
        return Structure(search.arcs(search.run()), uses_interventions=True)
