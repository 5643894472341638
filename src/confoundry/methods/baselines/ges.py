"""The baseline GES: causal-learn's search, over scores that take any columns."""

import math
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from numbers import Real
from types import FunctionType
from typing import TYPE_CHECKING, Any

import numpy as np

from confoundry.data.table import Table
from confoundry.errors import InputError
from confoundry.graphs.marks import Marks
from confoundry.methods.baselines.baseline import Baseline
from confoundry.methods.baselines.patterns import (
    NOTHING_HIDDEN,
    knowledge_notes,
    marks_of,
    pattern_graph,
)
from confoundry.methods.protocol import Fit, Task

if TYPE_CHECKING:
    from confoundry.methods.baselines.ges_scores import Gain

_LINEAR_NOTE = "GES used the Gaussian BIC, which can miss a curved dependence."
_BLANKS_NOTE = (
    "GES cannot take blanks, so each step was scored on the rows that are complete in the "
    "variables of that step."
)


@dataclass(frozen=True)
class Ges(Baseline):
    """Greedy equivalence search, which assumes that nothing is hidden.

    Parameters
    ----------
    score
        "bdeu" for labels, or "bic", the linear Gaussian one, in which labels are indicators.
        "auto" takes "bic" if any column is numeric.
    prior_rows
        BDeu's equivalent sample size.
    penalty
        The multiple of BIC's price for a parameter.
    normal_scores
        Whether "bic" sees the normal scores of a numeric column, or its values.
    """

    score: str = "auto"
    prior_rows: float = 1.0
    penalty: float = 2.0
    normal_scores: bool = True

    def __post_init__(self) -> None:
        self._check_choice("score", ("auto", "bdeu", "bic"))
        self._check_flag("normal_scores")
        for name, value in (("prior_rows", self.prior_rows), ("penalty", self.penalty)):
            if not (isinstance(value, Real) and 0 < value < math.inf):
                raise InputError(f"{name} must be a number above 0, not {value!r}.")

    def prepare(self, table: Table) -> None:
        import_module("causallearn.search.ScoreBased.GES")
        import_module("confoundry.methods.baselines.ges_scores")

    def _learn(self, task: Task) -> Fit:
        from confoundry.methods.baselines.ges_scores import bdeu_gain, bic_gain

        table, notes = task.table, []
        linear = bool(table.numbers) if self.score == "auto" else self.score == "bic"
        if linear:
            gain = bic_gain(table, self.penalty, self.normal_scores)
            notes.append(_LINEAR_NOTE)
        else:
            gain = bdeu_gain(table, self.prior_rows)
        if table.has_blanks:
            notes.append(_BLANKS_NOTE)
        return Fit(
            pattern_graph(task, search_cpdag(table.n_variables, gain), confounded=None),
            (*notes, *knowledge_notes("GES", task), NOTHING_HIDDEN.format("GES")),
            binned=not linear and bool(table.numbers),
        )


def search_cpdag(n_variables: int, gain: Gain) -> Marks:
    """Run the library's `ges` with this score.

    It has no hook for one, and its own take no blanks or mixed columns. So we call a copy of the
    function, in which the names that judge a step are ours. The library itself is not touched.
    """
    from causallearn.search.ScoreBased.GES import ges

    gain = cache(gain)

    def insertion(_: Any, a: int, b: int, turned: Any, shared: Any, parents: Any, *__: Any) -> Any:
        return gain(b, a, tuple(sorted({*shared, *turned, *parents}))), [a, b, turned], None

    def deletion(_: Any, a: int, b: int, turned: Any, shared: Any, parents: Any, *__: Any) -> Any:
        others = {*shared, *parents} - {*turned, a}
        return -gain(b, a, tuple(sorted(others))), [a, b, turned], None

    ours = {
        "insert_changed_score_fast": insertion,
        "delete_changed_score_fast": deletion,
        "insert_vc2_fast": _is_blocked,
    }
    if not ours.keys() <= set(ges.__code__.co_names):
        raise RuntimeError(
            "This causal-learn judges the steps of GES in another way. Install 0.1.4.8."
        )
    search = FunctionType(ges.__code__, ges.__globals__ | ours, argdefs=ges.__defaults__)
    # The covariance gives the number of variables, and the score from which the steps count.
    return marks_of(search(cov=np.eye(n_variables), n=1)["G"])


def _is_blocked(start: int, goal: int, blockers: set[int], steps: dict[int, set[int]]) -> bool:
    """Whether every path meets a blocker. The library lists them all, in exponential time."""
    seen, frontier = blockers | {start}, {start}
    while frontier and goal not in frontier:
        frontier = {onward for node in frontier for onward in steps[node]} - seen
        seen |= frontier
    return not frontier
