"""From the pattern that a library found to a graph that obeys the user's knowledge."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from confoundry.data.constraints import Constraints
from confoundry.graphs.build import from_dag
from confoundry.graphs.causal import CausalGraph, Hidden, Pair
from confoundry.graphs.extension import nearest_dag, pattern_of, permitted_dag
from confoundry.graphs.marks import ARROW, CIRCLE, NO_EDGE, TAIL, Marks
from confoundry.methods.protocol import Task

NOTHING_HIDDEN = "{} assumes that no common cause is hidden, and does not look for one."


def marks_of(graph: Any) -> Marks:
    """causal-learn keeps the mark at a in [a, b], as -1 (tail), 0, 1 (arrow) or 2 (circle)."""
    return np.array([TAIL, NO_EDGE, ARROW, CIRCLE], np.int8)[graph.graph.T + 1]


def pattern_graph(task: Task, pattern: Marks, confounded: Sequence[Pair] | None) -> CausalGraph:
    """One DAG of the pattern's class. `confounded` is None if the method assumes nothing hidden.

    An edge that the knowledge rules out in both directions becomes a confounder, or is dropped.
    """
    n_variables, pairs = len(pattern), list(confounded or ())
    known = task.constraints or Constraints.none(n_variables)
    # The hidden nodes take part, so that no edge is directed into a new collider with one.
    from_hidden = [(v, child) for v, pair in enumerate(pairs, n_variables) for child in pair]
    marks = pattern_of(n_variables + len(pairs), from_hidden)
    barred = known.forbidden | known.required.T
    settled = (pattern != NO_EDGE) & barred.T & ~barred
    marks[:n_variables, :n_variables] = np.select([settled, settled.T], [ARROW, TAIL], pattern)
    arcs = [arc for arc in nearest_dag(marks) if max(arc) < n_variables]
    # Where a path would break the knowledge, it is an open edge that gives way.
    arcs.sort(key=lambda arc: marks[arc] != ARROW)
    dag, refused = permitted_dag(arcs, known)
    hidden = [] if confounded is None else [Hidden(pair) for pair in pairs + refused]
    return from_dag(task.table.names, dag, hidden, constraints=task.constraints)


def knowledge_notes(method: str, task: Task) -> tuple[str, ...]:
    if task.constraints is None:
        return ()
    return (
        f"{method} searched without the knowledge. It was then imposed on the graph, and wins "
        "where the two clash.",
    )
