"""The baseline FCI, from causal-learn, unpatched."""

import io
import warnings
from contextlib import redirect_stdout
from dataclasses import dataclass
from importlib import import_module
from numbers import Real

import numpy as np

from confoundry.errors import InputError
from confoundry.graphs.build import from_pag
from confoundry.graphs.knowledge import with_knowledge
from confoundry.graphs.marks import ARROW, CIRCLE, NO_EDGE, TAIL, Marks
from confoundry.methods.baselines.time_limit import refuse_time_limit
from confoundry.methods.protocol import Fit, Task

_TESTS = ("gsq", "chisq")
_BLANKS_NOTE = (
    "FCI cannot take blanks, so each independence test used the rows that are complete in the "
    "variables of that test."
)
_KNOWLEDGE_NOTE = (
    "FCI searched without the knowledge, since causal-learn draws tails from it that do not "
    "follow. It was then imposed on the marks, and wins where the two clash."
)


class _NodeName(str):
    """X1, X2, ... with fixed hashes. FCI walks sets of nodes in the order of their names' hashes,
    and those of plain strings change from one process to the next."""

    def __hash__(self) -> int:
        return int(self[1:])


@dataclass(frozen=True)
class Fci:
    """Fast Causal Inference.

    Parameters
    ----------
    test
        The independence test: "gsq" (G-squared) or "chisq" (Pearson's chi-square).
    alpha
        Its level.
    """

    test: str = "gsq"
    alpha: float = 0.05

    def __post_init__(self) -> None:
        if self.test not in _TESTS:
            raise InputError(f"fci has no test {self.test!r}. Choose from: {', '.join(_TESTS)}.")
        if not (isinstance(self.alpha, Real) and 0 < self.alpha < 1):
            raise InputError(f"alpha must be a number between 0 and 1, not {self.alpha!r}.")

    def prepare(self) -> None:
        import_module("causallearn.search.ConstraintBased.FCI")

    def fit(self, task: Task) -> Fit:
        refuse_time_limit("fci", task)
        marks = self._search(task)
        notes = [_BLANKS_NOTE] if task.table.has_blanks else []
        if task.constraints is not None:
            marks = with_knowledge(marks, task.constraints)
            notes.append(_KNOWLEDGE_NOTE)
        return Fit(from_pag(task.table.names, marks), tuple(notes))

    def _search(self, task: Task) -> Marks:
        from causallearn.search.ConstraintBased.FCI import fci

        test, options = self.test, {}
        if task.table.has_blanks:
            from confoundry.methods.baselines.fci_blanks import TESTWISE_DELETION

            test, options = TESTWISE_DELETION, {"statistic": self.test}
        # It prints even when it is not verbose, and warns of tables wider than they are long.
        with redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
            rows, alpha = task.table.codes.T, float(self.alpha)
            names = [_NodeName(f"X{v + 1}") for v in range(task.table.n_variables)]
            graph, _ = fci(rows, test, alpha, show_progress=False, node_names=names, **options)
        # causal-learn keeps the mark at a in [a, b], as -1 (tail), 0, 1 (arrow) or 2 (circle).
        return np.array([TAIL, NO_EDGE, ARROW, CIRCLE], np.int8)[graph.graph.T + 1]
