"""Nearly exact linear relations among columns of numbers."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.float64]

MAX_UNEXPLAINED = 0.005  # of a column's variance: what coarse rounding leaves
MAX_PARTS = 200
_ROUNDS, _LATER_ROWS = 4, 1500
_FAR = 5  # standard deviations of a residual
_RIDGE = 1e-11
_MIN_SQUARED_T = 25


@dataclass(frozen=True, eq=False)
class Relation:
    """The members times the coefficients add up to a constant. The last coefficient is -1."""

    members: list[int]
    coefficients: Floats


def linear_relations(
    values: Floats, wanted: NDArray[np.bool_], usable: NDArray[np.bool_]
) -> Iterator[Relation]:
    """For each `wanted` row of `values` that earlier rows explain, the few that do.

    The caller may clear `usable` on the way, for a row that is to explain no other.
    """
    kept, complete = _complete_part(np.isnan(values))
    sample, met = values[np.ix_(kept, np.flatnonzero(complete))], set()
    # A few mistyped cells hide a relation, so each round goes without the last one's outliers.
    for _ in range(_ROUNDS if sample.size else 0):
        spreads, n_rows = sample.std(axis=1), sample.shape[1]
        varies = (spreads > 0) & (np.ptp(sample, axis=1) > 0)
        kept, sample, spreads = kept[varies], sample[varies], spreads[varies]
        if len(kept) < 2:
            return
        standard = (sample - sample.mean(axis=1)[:, None]) / spreads[:, None]
        correlations = standard @ standard.T / n_rows
        # The factor's diagonal holds what all earlier rows together leave unexplained of each.
        factor = np.linalg.cholesky(correlations + _RIDGE * len(kept) * np.eye(len(kept)))
        explained = (factor.diagonal() ** 2 < MAX_UNEXPLAINED) & wanted[kept]
        explained[n_rows - 1 : -20] = False  # with so few rows, anything is explained
        for last in np.flatnonzero(explained).tolist():
            parts = _select(correlations, last, np.flatnonzero(usable[kept[:last]]), n_rows)
            members = kept[[*parts, last]].tolist()
            if parts and usable[kept[last]] and frozenset(members) not in met:
                met.add(frozenset(members))
                among = correlations[np.ix_(parts, parts)]
                solution = np.linalg.solve(among, correlations[parts, last])
                yield Relation(members, np.append(solution * spreads[last] / spreads[parts], -1))
        residuals = np.linalg.inv(factor)[(wanted & usable)[kept]] @ standard
        far = (np.abs(residuals) > _FAR).any(axis=0)
        if not 0 < far.mean() < 0.5:
            return
        sample = sample[:, np.flatnonzero(~far)[: _LATER_ROWS + 2 * len(kept)]]


def _complete_part(blank: NDArray[np.bool_]) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
    """As many variables as leave enough complete rows, and those rows."""
    enough = min(blank.shape[1] / 2, 2 * len(blank) + 50)
    kept, complete = [], np.ones(blank.shape[1], bool)
    for variable in np.argsort(blank.sum(axis=1), kind="stable"):
        if np.count_nonzero(complete & ~blank[variable]) >= enough:
            kept.append(variable)
            complete &= ~blank[variable]
    return np.sort(np.array(kept, np.intp)), complete


def _select(correlations: Floats, target: int, others: NDArray[np.intp], n_rows: int) -> list[int]:
    """Forward selection, less the early choices that later ones made needless."""
    chosen: list[int] = []
    shared, own, left = correlations[others, target], np.ones(len(others)), 1.0
    directions = np.empty((0, len(others)))
    while len(chosen) < min(len(others), MAX_PARTS, (n_rows - 10) // 3):
        gains = np.where(own > 1e-8, shared**2 / np.maximum(own, 1e-8), 0)
        best = int(gains.argmax())
        if gains[best] <= max(_RIDGE, left * _MIN_SQUARED_T / n_rows * (left < MAX_UNEXPLAINED)):
            break
        direction = correlations[others[best], others] - directions[:, best] @ directions
        direction /= np.sqrt(own[best])
        shared = shared - direction * shared[best] / np.sqrt(own[best])
        own, left = own - direction**2, left - gains[best]
        directions = np.vstack([directions, direction])
        chosen.append(int(others[best]))
    if left >= MAX_UNEXPLAINED:
        return []
    inverse = np.linalg.inv(correlations[np.ix_(chosen, chosen)])
    losses = (inverse @ correlations[chosen, target]) ** 2 / inverse.diagonal()
    needed = losses > max(_RIDGE, left * _MIN_SQUARED_T / n_rows)
    return np.array(chosen)[needed].tolist()
