"""Pairs that a DAG leaves unjoined, though they still look associated."""

import numpy as np

from confoundry.kernels.arrays import Flags, Ints
from confoundry.scores.leftovers import leftover_association
from confoundry.search.order.search import Ordering, OrderSearch

_STANDARD_DEVIATIONS = 3.0
# On a wide table chance alone nominates many pairs; each variable keeps its strongest few.
_MOST_PER_VARIABLE = 3
_MAX_JOINT_STATES = 2500


class Nominations:
    """Tests each family once, however often it is asked."""

    def __init__(self, search: OrderSearch) -> None:
        self._search = search
        n = len(search.variables)
        self._tested = np.full(n, -1)
        self._statistics = np.zeros((n, n))
        n_states = search.columns.n_states[:-1]
        joint_states = np.outer(n_states, n_states)
        varies = n_states > 1
        self.testable = (joint_states <= _MAX_JOINT_STATES) & varies & varies[:, None]

    def pairs(self, ordering: Ordering) -> Flags:
        """A symmetric matrix of the nominated pairs."""
        search = self._search

        def test(children: Ints) -> None:
            for child in children:
                if not search.budget.spent():
                    self._statistics[child] = leftover_association(
                        search.columns, child, search.parents(ordering, child), search.variables
                    )

        stale = np.flatnonzero(ordering.masks != self._tested)
        search.budget.in_batches(test, stale, search.columns.codes.size)
        self._tested = ordering.masks
        # Descendants are associated with a variable whatever its parents.
        below = np.array([search.descendants(ordering, v) for v in search.variables.tolist()])
        statistics = np.where(below | ~self.testable, 0.0, self._statistics)
        strongest = np.sort(statistics, axis=1)[:, -min(_MOST_PER_VARIABLE, len(below)), None]
        nominated = (statistics > _STANDARD_DEVIATIONS) & (statistics >= strongest)
        return nominated | nominated.T
