"""Our method: score each hidden variable itself."""

from dataclasses import dataclass, replace

from confoundry.graphs.marks import TAIL
from confoundry.methods.protocol import Fit, Task
from confoundry.methods.score_based import ScoreBased
from confoundry.methods.settings import check_choice, check_number
from confoundry.scores.scorer import Scorer, Settings
from confoundry.search.hidden.findings import find_structure
from confoundry.search.structure import Problem, Structure


@dataclass(frozen=True)
class Latent(ScoreBased):
    """Search the DAGs with hidden variables under one marginal score.

    Parameters
    ----------
    penalty
        Scales the prior cost of an arc or a confounded pair. Higher values give fewer.
    min_evidence
        The nats by which a confounder must beat its closest rival to be claimed.
    weak_arcs
        Also look for arcs too weak to pay for a full probability table.
    many_children
        Also look for hidden variables with three or more children, which may have parents.
    errors
        Also look for recording errors in the labels, and for outliers among the numbers.
    """

    penalty: float = 1.0
    min_evidence: float = 1.0
    weak_arcs: bool = True
    many_children: bool = True
    errors: bool = True

    def __post_init__(self) -> None:
        check_number("penalty", self.penalty)
        check_number("min_evidence", self.min_evidence)
        check_choice("weak_arcs", self.weak_arcs, (True, False))
        check_choice("errors", self.errors, (True, False))
        check_choice("many_children", self.many_children, (True, False))

    @property
    def finds_errors(self) -> bool:
        return self.errors

    def search_structure(self, problem: Problem) -> Structure:
        scorer = Scorer(problem.sample, Settings("dirichlet", self.penalty, self.weak_arcs))
        return find_structure(problem, scorer, self.min_evidence, self.many_children, self.errors)

    def fit(self, task: Task) -> Fit:
        """Beside the close calls, an arc is undecided if the PAG gives neither end a tail."""
        fit = super().fit(task)
        pag = fit.graph.pag
        open_arcs = [(min(arc), max(arc)) for arc in fit.graph.arcs or () if pag[arc[::-1]] != TAIL]
        undecided = tuple(sorted({*fit.graph.undecided, *open_arcs}))
        return replace(fit, graph=replace(fit.graph, undecided=undecided))
