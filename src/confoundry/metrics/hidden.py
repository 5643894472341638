"""Hidden variables, matched between two graphs by their observed children."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from confoundry.graphs.causal import CausalGraph, Pair
from confoundry.graphs.cpdag import cpdag_of
from confoundry.graphs.dag import observed_children
from confoundry.metrics.structure import shd
from confoundry.metrics.tally import Tally

MANY_CHILDREN = 3
_LEAST_OVERLAP = 0.5


def hidden_variables(truth: CausalGraph, learnt: CausalGraph) -> Tally:
    """Those with three or more children on either side, matched against all on the other."""
    true, claimed = _families(truth), _families(learnt)
    large_true, large_claimed = (
        [children for children in side if children.bit_count() >= MANY_CHILDREN]
        for side in (true, claimed)
    )
    correct, found = _match(true, large_claimed), _match(large_true, claimed)
    return Tally(len(large_claimed), len(correct), len(large_true), len(found))


def false_hidden(truth: CausalGraph, learnt: CausalGraph) -> int:
    """Claimed hidden variables whose children match no true one's and lie within none."""
    families = [children for children in _families(truth) if children.bit_count() > 1]
    return sum(
        not any(_overlap(true, claim) >= _LEAST_OVERLAP or not claim & ~true for true in families)
        for claim in _families(learnt)
    )


def cpdag_shd(truth: CausalGraph, learnt: CausalGraph) -> int:
    """SHD between the CPDAGs. Every edge of a hidden node that has no match counts."""
    n_observed, n_true = len(truth.variables), len(truth.variables) + len(truth.hidden)
    size = n_true + len(learnt.hidden)
    places = np.r_[:n_observed, n_true:size]
    for true, claimed in _match(_families(truth), _families(learnt)):
        places[n_observed + claimed] = n_observed + true
    true_marks, learnt_marks = np.zeros((2, size, size), np.int8)
    true_marks[:n_true, :n_true] = cpdag_of(truth)
    learnt_marks[np.ix_(places, places)] = cpdag_of(learnt)
    return shd(true_marks, learnt_marks)


def _families(graph: CausalGraph) -> list[int]:
    return observed_children(len(graph.variables), graph.hidden)


def _overlap(a: int, b: int) -> float:
    return 1.0 if a == b else (a & b).bit_count() / (a | b).bit_count()


def _match(true: list[int], claimed: list[int]) -> list[Pair]:
    """The most one-to-one pairs that share half of their union or more; the closest on a tie."""
    overlap = np.reshape([_overlap(a, b) for a in true for b in claimed], (len(true), len(claimed)))
    worth = np.where(overlap >= _LEAST_OVERLAP, len(true) + overlap, 0)
    rows, columns = linear_sum_assignment(worth, maximize=True)
    return [(int(a), int(b)) for a, b in zip(rows, columns, strict=True) if worth[a, b]]
