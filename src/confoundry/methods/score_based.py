"""What our score-based methods share: the way from a task to a search, and back to a graph."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from numbers import Real

import numpy as np

from confoundry.data.constraints import Constraints
from confoundry.errors import InputError
from confoundry.graphs.build import from_dag
from confoundry.graphs.causal import CausalGraph
from confoundry.kernels.arrays import Ints
from confoundry.kernels.canonical import canonical_form
from confoundry.kernels.columns import make_columns
from confoundry.methods.protocol import Fit, Task
from confoundry.methods.warm_up import warm_up
from confoundry.search.blanks import fill_blanks
from confoundry.search.budget import Budget
from confoundry.search.order.parent_sets import MAX_CANDIDATES
from confoundry.search.structure import Problem, Structure

_MAX_REQUIRED_PARENTS = MAX_CANDIDATES // 2
_BLANKS_NOTE = (
    "Blanks ({share:.1%} of the cells) were filled with draws from a network learnt on the same "
    "table, so every row was used. This assumes that the recorded values explain why one is blank."
)


class ScoreBased(ABC):
    """A method that searches the canonical form of a complete table."""

    @abstractmethod
    def search_structure(self, problem: Problem) -> Structure:
        """The method itself."""

    def prepare(self) -> None:
        warm_up()

    def fit(self, task: Task) -> Fit:
        table = task.table
        canonical = canonical_form(table)
        constraints = _reordered(task.constraints, canonical.source)
        codes, notes = canonical.codes, []
        with Budget(task.jobs, task.time_limit, task.progress) as budget:
            if table.has_blanks:
                notes.append(_BLANKS_NOTE.format(share=(codes < 0).mean()))
                with budget.share(0.5):
                    codes = fill_blanks(codes, canonical.n_states, budget, task.seed)
            columns = make_columns(codes, canonical.n_states)
            structure = self.search_structure(Problem(columns, constraints, budget, task.seed))
        graph = self._to_graph(task, structure, canonical.source.tolist())
        return Fit(graph, tuple(notes), budget.was_cut_short, binned=bool(table.numbers))

    def _to_graph(self, task: Task, structure: Structure, source: list[int]) -> CausalGraph:
        def original(variables: Sequence[int]) -> tuple[int, ...]:
            return tuple(sorted(source[v] for v in variables))

        arcs = [(source[a], source[b]) for a, b in np.argwhere(structure.arcs).tolist()]
        hidden = [
            replace(
                variable, children=original(variable.children), parents=original(variable.parents)
            )
            for variable in sorted(structure.hidden, key=lambda variable: -(variable.evidence or 0))
        ]
        close_calls = [(min(pair), max(pair)) for pair in map(original, structure.close_calls)]
        return from_dag(task.table.names, arcs, hidden, close_calls, task.constraints)


def _reordered(constraints: Constraints | None, source: Ints) -> Constraints:
    if constraints is None:
        return Constraints.none(len(source))
    if constraints.required.sum(axis=0).max() > _MAX_REQUIRED_PARENTS:
        raise InputError(
            f"A variable can have at most {_MAX_REQUIRED_PARENTS} required parents. Require fewer."
        )
    grid = np.ix_(source, source)
    return Constraints(
        constraints.forbidden[grid], constraints.required[grid], constraints.tiers[source]
    )


def check_choice(name: str, value: object, choices: Sequence[object]) -> None:
    if not any(type(value) is type(choice) and value == choice for choice in choices):
        raise InputError(
            f"{name} cannot be {value!r}. Choose from: {', '.join(map(str, choices))}."
        )


def check_number(name: str, value: float, above: float = 0, below: float = math.inf) -> None:
    if isinstance(value, bool) or not (isinstance(value, Real) and above < value < below):
        bounds = f"above {above}" + (f" and below {below}" if below < math.inf else "")
        raise InputError(f"{name} must be a number {bounds}, not {value!r}.")
