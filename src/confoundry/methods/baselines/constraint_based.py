"""What FCI and PC share: their settings, and the choice of a test that fits the columns."""

from abc import abstractmethod
from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING

from confoundry.data.table import Table
from confoundry.errors import InputError
from confoundry.graphs.causal import CausalGraph
from confoundry.methods.baselines.baseline import Baseline
from confoundry.methods.baselines.patterns import knowledge_notes
from confoundry.methods.protocol import Fit, Task

if TYPE_CHECKING:
    from confoundry.methods.baselines.independence import PValue

_COUNTING = ("gsq", "chisq")
_LINEAR = {"fisherz": "Fisher's z test", "dg": "the degenerate Gaussian test"}


@dataclass(frozen=True)
class ConstraintBased(Baseline):
    """A search that is led by tests of independence.

    Parameters
    ----------
    test
        "gsq" (G-squared) or "chisq" (Pearson's chi-square) for labels, "fisherz" for numbers,
        or "dg" (degenerate Gaussian) for both. "auto" takes the first that fits the columns.
    alpha
        Its level.
    normal_scores
        Whether "fisherz" and "dg" see the normal scores of a numeric column, or its values.
    """

    test: str = "auto"
    alpha: float = 0.05
    normal_scores: bool = True

    def __post_init__(self) -> None:
        self._check_choice("test", ("auto", *_COUNTING, *_LINEAR))
        self._check_flag("normal_scores")
        if not (isinstance(self.alpha, Real) and 0 < self.alpha < 1):
            raise InputError(f"alpha must be a number between 0 and 1, not {self.alpha!r}.")

    @abstractmethod
    def _search(self, task: Task, p_value: PValue) -> CausalGraph: ...

    def _learn(self, task: Task) -> Fit:
        from confoundry.methods.baselines.independence import counting_test, linear_test

        table, test, name = task.table, self._test_for(task.table), self.name.upper()
        notes = []
        if test in _COUNTING:
            p_value = counting_test(table, test)
        else:
            p_value = linear_test(table, self.normal_scores)
            notes.append(f"{name} used {_LINEAR[test]}, which can miss a curved dependence.")
        if table.has_blanks:
            notes.append(
                f"{name} cannot take blanks, so each independence test used the rows that are "
                "complete in the variables of that test."
            )
        return Fit(
            self._search(task, p_value),
            (*notes, *knowledge_notes(name, task)),
            binned=test in _COUNTING and bool(table.numbers),
        )

    def _test_for(self, table: Table) -> str:
        labelled = [v for v in range(table.n_variables) if v not in table.numbers]
        if self.test == "auto":
            return "gsq" if not table.numbers else "dg" if labelled else "fisherz"
        if self.test == "fisherz" and labelled:
            raise InputError(
                f"The test fisherz needs numbers, and {self.name} is given the column "
                f"{table.names[labelled[0]]!r} as labels. Use the test auto, gsq or dg."
            )
        return self.test
