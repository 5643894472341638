"""What our score-based methods share: the way from a task to a search, and back to a graph."""

import math
from abc import ABC, abstractmethod
from dataclasses import replace
from functools import cache
from importlib import import_module
from statistics import median

import numpy as np
from numba.core import event

from confoundry.data.constraints import Constraints
from confoundry.data.rows import independent_rows
from confoundry.data.table import Table
from confoundry.errors import InputError
from confoundry.kernels.arrays import Ints
from confoundry.kernels.jit import CompileNotice
from confoundry.methods.protocol import Fit, Task
from confoundry.methods.translation import to_graph, to_tables
from confoundry.methods.warm_up import toy_tables
from confoundry.models.sample import Sample, make_sample
from confoundry.scores.scales import find_quantities
from confoundry.search.budget import Budget
from confoundry.search.completion import Completion
from confoundry.search.order.parent_sets import MAX_CANDIDATES
from confoundry.search.structure import Problem, Structure

_MAX_REQUIRED_PARENTS = MAX_CANDIDATES // 2
_PILOT_ROWS = 2_000
_SHARE_FOR_NUMBERS = 0.2
_BLANKS_NOTE = (
    "Blanks ({share:.1%} of the cells) were filled with draws from a network learnt on the same "
    "table, so every row was used. This assumes that the recorded values explain why one is blank."
)
_ERRORS_NOTE = (
    "About {rate:.1%} of the labels seem to be recorded wrongly, each independently of the others. "
    "The graph is that of the true values behind them."
)
_OUTLIERS_NOTE = (
    "About {share:.1%} of the numbers lie far from what the rest of their row suggests, as wrongly "
    "recorded ones would. The graph was learnt with likelier values in their place."
)
_DISPERSION_NOTE = (
    "The numbers have small dependences that no sparse graph explains. An edge therefore had "
    "to gain {factor:.1f} times as much as usual, and the weakest are left out."
)


class ScoreBased(ABC):
    """A method that searches a complete sample of independent rows, in canonical form."""

    @abstractmethod
    def search_structure(self, problem: Problem) -> Structure:
        """The method itself."""

    @property
    def takes_numbers(self) -> bool:
        """If not, it sees their bins."""
        return True

    @property
    def finds_errors(self) -> bool:
        return False

    def prepare(self, table: Table) -> None:
        _warm_up(self, self.takes_numbers and bool(table.numbers or table.scales))

    def fit(self, task: Task) -> Fit:
        with event.install_listener("numba:compile", CompileNotice()):
            return self._fit(task)

    def _fit(self, task: Task) -> Fit:
        with Budget(task.jobs, task.time_limit, task.progress) as budget:
            table, notes = independent_rows(task.table, task.seed)
            quantities = find_quantities(table) if self.takes_numbers else frozenset()
            canonical, seen = make_sample(table, quantities if self.takes_numbers else None)
            constraints = _reordered(task.constraints, canonical.source)
            seen, row_notes = _within_time(seen, budget)
            notes += row_notes
            with budget.share(0.5):
                completion = Completion(seen, self.finds_errors, budget, task.seed)
            structure = completion.best_structure(
                lambda one: self.search_structure(Problem(one, constraints, budget, task.seed))
            )
        rates = completion.rates
        if table.has_blanks:
            notes += (_BLANKS_NOTE.format(share=(table.codes < 0).mean()),)
        if rates:
            notes += (_ERRORS_NOTE.format(rate=median(rates.values())),)
        if structure.outliers:
            notes += (_OUTLIERS_NOTE.format(share=structure.outliers),)
        if structure.dispersion > 1:
            notes += (_DISPERSION_NOTE.format(factor=structure.dispersion),)
        source = canonical.source.tolist()
        return Fit(
            to_graph(structure, source, table, task.constraints),
            notes,
            budget.was_cut_short or bool(row_notes),
            binned=bool(table.numbers) and not self.takes_numbers,
            quantities=quantities,
            error_rates={source[v]: rate for v, rate in rates.items()},
            # A network describes the cells as they were recorded.
            tables={} if rates else to_tables(structure, canonical, table),
        )


def _within_time(seen: Sample, budget: Budget) -> tuple[Sample, tuple[str, ...]]:
    """Numbers need one pass that cannot be cut short, so a time limit may leave out rows."""
    most = seen.n_rows // _PILOT_ROWS
    if not seen.quantities or most < 2:
        return seen, ()

    def every(step: int) -> Sample:
        return seen.take(np.arange(0, seen.n_rows, step))

    n_pilots = budget.affordable(lambda: every(most).gram, _SHARE_FOR_NUMBERS)
    if n_pilots >= most:
        return seen, ()
    fewer = every(math.ceil(most / max(n_pilots, 1)))
    return fewer, (f"The time limit allowed only {fewer.n_rows:,} of the rows to be used.",)


@cache
def _warm_up(method: ScoreBased, with_numbers: bool) -> None:
    if with_numbers:
        import_module("networkx")  # no toy has enough items to need it
    for toy in toy_tables(with_numbers):
        method.fit(Task(toy))


def _reordered(constraints: Constraints | None, source: Ints) -> Constraints:
    if constraints is None:
        return Constraints.none(len(source))
    if constraints.required.sum(axis=0).max() > _MAX_REQUIRED_PARENTS:
        raise InputError(
            f"A variable can have at most {_MAX_REQUIRED_PARENTS} required parents. Require fewer."
        )
    grid = np.ix_(source, source)
    return replace(
        constraints,
        forbidden=constraints.forbidden[grid],
        required=constraints.required[grid],
        tiers=constraints.tiers[source],
    )
