"""Nearly exact linear relations among columns of numbers."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

MAX_UNEXPLAINED = 0.005  # of a column's variance: what coarse rounding leaves
MAX_PARTS = 200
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
    spreads = values[np.ix_(kept, complete)].std(axis=1) if complete.any() else np.zeros(len(kept))
    kept, n_rows = kept[spreads > 0], int(complete.sum())
    if len(kept) < 2:
        return
    spreads = spreads[spreads > 0]
    correlations = np.asarray(np.corrcoef(values[np.ix_(kept, complete)]))
    # The factor's diagonal holds what all earlier rows together leave unexplained of each.
    factor = np.linalg.cholesky(correlations + _RIDGE * len(kept) * np.eye(len(kept)))
    for last in np.flatnonzero((factor.diagonal() ** 2 < MAX_UNEXPLAINED) & wanted[kept]).tolist():
        if last >= n_rows - 1 and last < len(kept) - 20:  # with so few rows, anything is explained
            continue
        parts = _select(correlations, last, np.flatnonzero(usable[kept[:last]]), n_rows)
        if parts and usable[kept[last]]:
            solution = np.linalg.solve(
                correlations[np.ix_(parts, parts)], correlations[parts, last]
            )
            coefficients = np.append(solution * spreads[last] / spreads[parts], -1)
            yield Relation(kept[[*parts, last]].tolist(), coefficients)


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
