"""The two margins of a pair, joined by one table of association that all strata share.

The table holds either odds ratios or covariances. Whatever it holds, each stratum is scaled to
the two margins, so that neither variable depends on the other's parents.
"""

import math
from typing import NamedTuple

import numpy as np

from confoundry.kernels.arrays import Floats, Ints
from confoundry.kernels.jit import inner, kernel
from confoundry.scores.pair_table import PairTable, row_shares

_MAX_STEPS = 20
_MAX_SCALINGS = 8
_TOLERANCE = 0.03
_PRIOR_ROWS = 0.25
# A covariance may not take more than this share of a cell's probability.
_MOST_REMOVED = 0.97


class _Strata(NamedTuple):
    """Each stratum's size, its rows in the two margins, and its fitted table."""

    sizes: Floats
    rows: Ints
    a_shares: Floats
    b_shares: Floats
    b_scales: Floats
    fitted: Floats


@kernel
def fit_coupling(table: PairTable, additive: bool) -> tuple[float, Floats]:
    """Fit covariances if `additive`, else odds ratios, by iterative scaling.

    Returns the gain in log-likelihood over the margins alone, and the information that the data
    hold on each entry of the shared table.
    """
    first, second, n_strata = table.first, table.second, table.n_strata
    shape = first.counts.shape[1], second.counts.shape[1]
    strata = _Strata(
        np.zeros(n_strata),
        np.zeros((n_strata, 2), np.int64),
        row_shares(first.counts),
        row_shares(second.counts),
        np.zeros((n_strata, shape[1])),
        np.zeros((n_strata * shape[0], shape[1])),
    )
    observed, expected = np.zeros(shape), np.zeros(shape)
    shared, information = np.full(shape, 0.0 if additive else 1.0), np.zeros(shape)
    _summarise(table, strata, observed, expected, information)
    for _ in range(_MAX_STEPS):
        gain = _match_counts(observed, expected, shared, additive)
        _match_margins(strata, shared, additive, expected)
        if gain < _TOLERANCE:
            break
    gain = 0.0
    for cell in range(len(table.weights)):
        stratum, a, b = table.strata[cell], first.states[cell], second.states[cell]
        apart = (
            strata.a_shares[strata.rows[stratum, 0], a]
            * strata.b_shares[strata.rows[stratum, 1], b]
        )
        gain += table.weights[cell] * math.log(strata.fitted[stratum * shape[0] + a, b] / apart)
    return gain, information


@inner
def _summarise(
    table: PairTable, strata: _Strata, observed: Floats, expected: Floats, information: Floats
) -> None:
    for cell in range(len(table.weights)):
        stratum = table.strata[cell]
        strata.sizes[stratum] += table.weights[cell]
        strata.rows[stratum, 0] = table.first.configurations[cell]
        strata.rows[stratum, 1] = table.second.configurations[cell]
        observed[table.first.states[cell], table.second.states[cell]] += table.weights[cell]
    for stratum in range(table.n_strata):
        for b in range(observed.shape[1]):
            q = strata.b_shares[strata.rows[stratum, 1], b]
            strata.b_scales[stratum, b] = 1.0
            for a in range(observed.shape[0]):
                p = strata.a_shares[strata.rows[stratum, 0], a]
                expected[a, b] += strata.sizes[stratum] * p * q
                information[a, b] += strata.sizes[stratum] * p * (1 - p) * q * (1 - q)


@inner
def _match_counts(observed: Floats, expected: Floats, shared: Floats, additive: bool) -> float:
    """Move the shared table towards the pooled counts, and return roughly what that gains."""
    gain = total = 0.0
    for row in observed:
        for count in row:
            total += count
    for a in range(shared.shape[0]):
        for b in range(shared.shape[1]):
            seen, fitted = observed[a, b], expected[a, b]
            if additive:
                shared[a, b] += (seen - fitted) / total
            else:
                seen, fitted = seen + _PRIOR_ROWS, fitted + _PRIOR_ROWS * shared[a, b]
                shared[a, b] *= seen / fitted
            gain += (seen - fitted) ** 2 / (seen + fitted + 1)
            expected[a, b] = 0.0
    return gain


@inner
def _match_margins(strata: _Strata, shared: Floats, additive: bool, expected: Floats) -> None:
    """Scale each stratum to its two margins, and add up the counts that it then expects."""
    n_a, n_b = shared.shape
    for stratum in range(len(strata.sizes)):
        p, q = strata.a_shares[strata.rows[stratum, 0]], strata.b_shares[strata.rows[stratum, 1]]
        fitted, scales = (
            strata.fitted[stratum * n_a : (stratum + 1) * n_a],
            strata.b_scales[stratum],
        )
        for a in range(n_a):
            for b in range(n_b):
                joint = p[a] * q[b]
                if additive and joint > 0:
                    joint = max(joint + shared[a, b], (1 - _MOST_REMOVED) * joint)
                else:
                    joint *= shared[a, b]
                fitted[a, b] = joint * scales[b]
        for _ in range(_MAX_SCALINGS):
            if _scale(fitted, p, q, scales) * strata.sizes[stratum] < 0.3:
                break
        for a in range(n_a):
            for b in range(n_b):
                expected[a, b] += strata.sizes[stratum] * fitted[a, b]


@inner
def _scale(fitted: Floats, p: Floats, q: Floats, scales: Floats) -> float:
    """Scale the rows to p, then the columns to q. Return how far the columns were off."""
    for a in range(len(p)):
        total = 1e-300
        for b in range(len(q)):
            total += fitted[a, b]
        factor = p[a] / total
        for b in range(len(q)):
            fitted[a, b] *= factor
    shift = 0.0
    for b in range(len(q)):
        total = 1e-300
        for a in range(len(p)):
            total += fitted[a, b]
        shift += abs(total - q[b])
        factor = q[b] / total
        scales[b] *= factor
        for a in range(len(p)):
            fitted[a, b] *= factor
    return shift
