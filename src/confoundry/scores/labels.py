"""Scores of the families that hold only labels."""

import numpy as np

from confoundry.kernels.arrays import Floats
from confoundry.kernels.columns import Columns
from confoundry.models.families.tables import BLEND, SHIFT
from confoundry.scores.dependence import N_LOG_N, label_dependence
from confoundry.scores.family import make_score, score_requests
from confoundry.scores.requests import Requests, requests_of
from confoundry.scores.sparing import raise_by_sparing

# A family has twice the sparing forms with each further parent. Past this many, one is sparing.
_MOST_SPARING_PARENTS = 5


class LabelScorer:
    """A family's score is that of its full table or, if better, that of the family without one
    of its parents, plus what that parent gains in a sparing form."""

    def __init__(self, columns: Columns, name: str, penalty: float) -> None:
        self.columns, self._score = columns, make_score(columns, name, penalty)
        self.arc_cost = self._score.arc_cost
        self._families: dict[tuple[int, tuple[int, ...]], float] = {}

    def full(self, requests: Requests) -> Floats:
        values = np.full(requests.variables.shape, -np.inf)
        score_requests(self.columns, self._score, requests, values)
        return values

    def sparing(self, requests: Requests, last_form: int = SHIFT) -> Floats:
        """The extras may also enter in the forms up to `last_form`."""
        values = self.full(requests)
        bases = values[:, 0].copy()
        for i in np.flatnonzero(requests.n_parents > 1).tolist():
            child, *parents = requests.variables[i, : 1 + requests.n_parents[i]].tolist()
            if len(parents) < _MOST_SPARING_PARENTS:
                bases[i] = self.family(child, tuple(sorted(parents)))
        raise_by_sparing(self.columns, requests, self.arc_cost, last_form, bases, values)
        values[:, 0] = bases
        return values

    def family(self, child: int, parents: tuple[int, ...]) -> float:
        """The score under the best of all forms."""
        if (child, parents) not in self._families:
            each = [(child, [v for v in parents if v != last], [last]) for last in parents]
            values = self.sparing(requests_of(each or [(child, (), ())]), BLEND)
            self._families[child, parents] = float(values[:, min(len(parents), 1)].max())
        return self._families[child, parents]

    def dependence(self, requests: Requests) -> Floats:
        gains = np.zeros(requests.variables.shape)
        label_dependence(self.columns, requests, N_LOG_N, gains)
        return gains
