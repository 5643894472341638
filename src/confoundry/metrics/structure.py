"""Adjacencies, arrowheads and whole edges of a learnt graph against the true one."""

import numpy as np
from numpy.typing import NDArray

from confoundry.graphs.marks import ARROW, NO_EDGE, Marks
from confoundry.metrics.tally import Tally


def adjacencies(truth: Marks, learnt: Marks) -> Tally:
    return _tally(np.triu(truth != NO_EDGE), np.triu(learnt != NO_EDGE))


def arrowheads(truth: Marks, learnt: Marks) -> Tally:
    return _tally(truth == ARROW, learnt == ARROW)


def edges(truth: Marks, learnt: Marks) -> Tally:
    """An edge is right when both of its marks are."""
    true, claimed = np.triu(truth != NO_EDGE), np.triu(learnt != NO_EDGE)
    return _tally(true, claimed, ~_differs(truth, learnt))


def shd(truth: Marks, learnt: Marks) -> int:
    """The number of pairs whose edge differs, in presence or in either mark."""
    return int(np.triu(_differs(truth, learnt)).sum())


def _differs(truth: Marks, learnt: Marks) -> NDArray[np.bool_]:
    return (truth != learnt) | (truth != learnt).T


def _tally(
    true: NDArray[np.bool_], claimed: NDArray[np.bool_], alike: NDArray[np.bool_] | bool = True
) -> Tally:
    shared = int((true & claimed & alike).sum())
    return Tally(int(claimed.sum()), shared, int(true.sum()), shared)
