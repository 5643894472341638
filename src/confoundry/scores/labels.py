"""Scores of the families that hold only labels."""

import numpy as np

from confoundry.kernels.arrays import Floats
from confoundry.kernels.columns import Columns
from confoundry.models.families.tables import BLEND, SHIFT
from confoundry.scores.dependence import N_LOG_N, label_dependence
from confoundry.scores.family import make_score, score_extensions, score_requests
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

    def sparing(self, requests: Requests) -> Floats:
        """The extras may also enter as shifts."""
        values = self.full(requests)
        for i in np.flatnonzero(requests.n_parents > 1).tolist():
            child, parents, _ = requests.row(i)
            values[i, 0] = self._base(child, tuple(sorted(parents)))
        raise_by_sparing(self.columns, requests, self.arc_cost, SHIFT, values)
        return values

    def family(self, child: int, parents: tuple[int, ...]) -> float:
        """The score under the best of all forms."""
        if (child, parents) not in self._families:
            score = self._as_table(child, parents)
            if len(parents) > 1:
                rests = [parents[:i] + parents[i + 1 :] for i in range(len(parents))]
                each = requests_of(
                    (child, rest, (v,)) for rest, v in zip(rests, parents, strict=True)
                )
                values = np.array([(self._base(child, rest), score) for rest in rests])
                raise_by_sparing(self.columns, each, self.arc_cost, BLEND, values)
                score = max(values[:, 1].tolist())
            self._families[child, parents] = score
        return self._families[child, parents]

    def _base(self, child: int, parents: tuple[int, ...]) -> float:
        """The score of the family to which a sparing parent is added."""
        is_small = len(parents) < _MOST_SPARING_PARENTS
        return self.family(child, parents) if is_small else self._as_table(child, parents)

    def _as_table(self, child: int, parents: tuple[int, ...]) -> float:
        family, constant = np.array(parents, np.int64), np.array([self.columns.n_variables])
        return float(score_extensions(self.columns, self._score, child, family, constant)[0])

    def dependence(self, requests: Requests) -> Floats:
        gains = np.zeros(requests.variables.shape)
        label_dependence(self.columns, requests, N_LOG_N, gains)
        return gains
