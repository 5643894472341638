"""Where a learnt PAG differs from the true one, edge by edge."""

from enum import StrEnum

import numpy as np

from confoundry.graphs.causal import CausalGraph, Pair


class Fault(StrEnum):
    MISSING = "missing"
    EXTRA = "extra"
    WRONG_MARK = "wrong mark"


def wrong_edges(truth: CausalGraph, learnt: CausalGraph) -> dict[Pair, Fault]:
    """The pairs that SHD counts, each with its smaller index first."""
    differs = truth.pag != learnt.pag
    faults = {}
    for a, b in np.argwhere(np.triu(differs | differs.T)).tolist():
        if not learnt.pag[a, b]:
            faults[a, b] = Fault.MISSING
        else:
            faults[a, b] = Fault.WRONG_MARK if truth.pag[a, b] else Fault.EXTRA
    return faults
