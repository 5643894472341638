"""The two ways to make a `CausalGraph`: from a DAG with hidden nodes, or from a PAG alone."""

from collections.abc import Iterable

import numpy as np

from confoundry.graphs.causal import CausalGraph, Hidden, Pair
from confoundry.graphs.dag import parent_sets
from confoundry.graphs.knowledge import ArcKnowledge, with_knowledge
from confoundry.graphs.mag import mag_of
from confoundry.graphs.marks import ARROW, Marks
from confoundry.graphs.pag import pag_of


def from_dag(
    variables: Iterable[str],
    arcs: Iterable[Pair],
    hidden: Iterable[Hidden] = (),
    undecided: Iterable[Pair] = (),
    constraints: ArcKnowledge | None = None,
) -> CausalGraph:
    """A DAG with hidden nodes, together with its PAG.

    Parameters
    ----------
    variables
        The names of the observed variables.
    arcs, hidden, undecided
        As in `CausalGraph`. A cycle raises `graphlib.CycleError`.
    constraints
        Knowledge that the DAG obeys. It shows in the marks of the PAG.

    Examples
    --------
    >>> graph = from_dag("ABCD", [(2, 0), (3, 1)], [Hidden(children=(0, 1))])
    >>> bool(graph.pag[0, 1] == graph.pag[1, 0] == ARROW)
    True
    """
    variables, hidden, arcs = tuple(variables), tuple(hidden), _sorted_pairs(arcs)
    mag = mag_of(parent_sets(len(variables), arcs, hidden), len(variables))
    marks = pag_of(mag).to_marks()
    if constraints is not None:
        marks = with_knowledge(marks, constraints, mag)
    return CausalGraph(variables, arcs, hidden, marks, _sorted_pairs(undecided))


def from_pag(variables: Iterable[str], marks: Marks) -> CausalGraph:
    """A graph with no DAG, and one hidden variable for each bidirected edge.

    Examples
    --------
    >>> from_pag("AB", np.array([[0, ARROW], [ARROW, 0]])).hidden[0].children
    (0, 1)
    """
    marks = np.array(marks, np.int8)
    bidirected = np.argwhere(np.triu((marks == ARROW) & (marks.T == ARROW))).tolist()
    return CausalGraph(tuple(variables), None, tuple(Hidden((a, b)) for a, b in bidirected), marks)


def _sorted_pairs(pairs: Iterable[Pair]) -> tuple[Pair, ...]:
    return tuple(sorted({(int(a), int(b)) for a, b in pairs}))
