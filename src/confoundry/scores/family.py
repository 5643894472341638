"""Scores of a variable given its parents, in nats, higher being better.

Each score is a sum of terms over the cells of the family's table, less a sum over its rows.
`dirichlet` works out four such sums, under priors from near-deterministic to flat, and averages
the four marginal likelihoods.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from confoundry.kernels.arrays import Floats, Ints
from confoundry.kernels.columns import Columns
from confoundry.kernels.counting import count_extensions, group_rows
from confoundry.kernels.jit import allocating, inlined, inner, kernel
from confoundry.scores.requests import Requests

SCORES = ("bic", "bdeu", "dirichlet")
_BIC, _BDEU, _DIRICHLET = range(3)
PSEUDO_COUNTS = (0.05, 1 / 6, 0.5, 2.0)
_N_PRIORS = len(PSEUDO_COUNTS)
_CACHED_COUNTS = 2048
_MAX_DENSE_COUNTS = 1 << 18
_MAX_DENSE_MEAN_STATES = 24

_Terms = tuple[float, float, float, float]


class Score(NamedTuple):
    """`terms[t, n]` caches the term of a count n: n log n, or a log-gamma under `priors[t]`.

    t is 0 for a cell, and `row_prior[v]` for a row of the table of v.
    """

    kind: int
    parameter_cost: float
    arc_cost: float
    priors: Floats
    terms: Floats
    row_prior: Ints


def make_score(columns: Columns, name: str, penalty: float = 1.0) -> Score:
    """`penalty` scales BIC's cost of a parameter, and the cost of an arc under the others."""
    kind = SCORES.index(name)
    parameter_cost = 0.5 * penalty * math.log(columns.n_rows) if kind == _BIC else 0.0
    arc_cost = (0.0, penalty - 1, penalty)[kind] * math.log(columns.n_variables)
    return Score(kind, parameter_cost, arc_cost, *_tables(kind, columns))


def _tables(kind: int, columns: Columns) -> tuple[Floats, Floats, Ints]:
    sizes, row_prior = np.unique(columns.n_states, return_inverse=True)
    terms = np.stack([_terms(kind, size) for size in sizes.tolist()])
    return np.outer(sizes, PSEUDO_COUNTS), terms, row_prior


@lru_cache(maxsize=64)
def _terms(kind: int, n_states: int) -> Floats:
    terms, counts = np.zeros((_CACHED_COUNTS, _N_PRIORS)), np.arange(1.0, _CACHED_COUNTS)
    if kind == _BIC:
        terms[1:, 0] = counts * np.log(counts)
    else:
        priors = n_states * np.array(PSEUDO_COUNTS)
        terms[1:] = np.log(priors + (counts - 1)[:, None]).cumsum(axis=0)
    return terms


@kernel
def score_extensions(
    columns: Columns, score: Score, child: int, parents: Ints, extras: Ints
) -> Floats:
    """The score of `child` given `parents` and one of `extras`, for each of them."""
    n_states = columns.n_states
    family = np.zeros(len(parents) + 1, np.int64)
    n_configurations, n_lanes = 1.0, 0
    for i in range(len(parents)):
        family[i] = parents[i]
        n_configurations *= n_states[parents[i]]
    family[-1] = child
    for extra in extras:
        n_lanes += n_states[extra]
    sums = np.zeros((len(extras), _N_PRIORS))
    size = n_configurations * n_states[child] * n_lanes
    if size <= max(_MAX_DENSE_COUNTS, 64 * n_lanes) and n_lanes <= _MAX_DENSE_MEAN_STATES * len(
        extras
    ):
        counts = count_extensions(columns, family, extras)
        _sum_dense(columns, score, child, extras, counts, sums)
    else:
        _sum_sparse(columns, score, family, extras, n_configurations, sums)
    scores = np.zeros(len(extras))
    for i in range(len(extras)):
        n_parameters = n_configurations * n_states[extras[i]] * (n_states[child] - 1)
        n_arcs = len(parents) + (extras[i] != len(n_states) - 1)
        scores[i] = _combine(score, sums[i])
        scores[i] -= score.parameter_cost * n_parameters + score.arc_cost * n_arcs
    return scores


@inner
def _combine(score: Score, sums: Floats) -> float:
    if score.kind != _DIRICHLET:
        return sums[0]
    best = max(max(sums[0], sums[1]), max(sums[2], sums[3]))
    total = 0.0
    for prior in range(_N_PRIORS):
        total += math.exp(sums[prior] - best)
    return best + math.log(total / _N_PRIORS)


@inlined
def _term(score: Score, table: int, count: int, n_cells: float) -> _Terms:
    """The term of one count under each prior. BDeu spreads one pseudo-row over `n_cells`."""
    cached = score.terms[np.uint64(table), np.uint64(min(count, _CACHED_COUNTS - 1))]
    terms = cached[0], cached[1], cached[2], cached[3]
    if count < _CACHED_COUNTS and score.kind != _BDEU:
        return terms
    return _uncached_term(score.kind, score.priors[table], terms, count, n_cells)


@inner
def _uncached_term(kind: int, priors: Floats, cached: _Terms, count: int, n_cells: float) -> _Terms:
    if kind == _BDEU:
        return math.lgamma(count + 1 / n_cells) - math.lgamma(1 / n_cells), 0.0, 0.0, 0.0
    if kind == _BIC:
        return count * math.log(count), 0.0, 0.0, 0.0
    last = _CACHED_COUNTS - 1
    return (
        cached[0] + _stirling(count + priors[0]) - _stirling(last + priors[0]),
        cached[1] + _stirling(count + priors[1]) - _stirling(last + priors[1]),
        cached[2] + _stirling(count + priors[2]) - _stirling(last + priors[2]),
        cached[3] + _stirling(count + priors[3]) - _stirling(last + priors[3]),
    )


@inner
def _stirling(x: float) -> float:
    """lgamma(x) up to a constant, exact to rounding for x past the cached counts."""
    return (x - 0.5) * math.log(x) - x + 1 / (12 * x)


@inner
def _sum_dense(
    columns: Columns, score: Score, child: int, extras: Ints, counts: Ints, sums: Floats
) -> None:
    n_states = columns.n_states[child]
    row_prior, n_configurations = score.row_prior[child], len(counts) // n_states
    for cell in range(0, len(counts), n_states):
        seen = 0
        for state in range(n_states):
            for lane in range(columns.n_states[extras[0]]):
                seen += counts[cell + state, lane]
        if seen == 0:
            continue
        start = 0
        for i in range(len(extras)):
            width = columns.n_states[extras[i]]
            n_rows = float(n_configurations * width)
            s0 = s1 = s2 = s3 = 0.0
            for lane in range(start, start + width):
                total = 0
                for state in range(n_states):
                    count = counts[np.uint64(cell + state), np.uint64(lane)]
                    total += count
                    t0, t1, t2, t3 = _term(score, 0, count, n_rows * n_states)
                    s0, s1, s2, s3 = s0 + t0, s1 + t1, s2 + t2, s3 + t3
                t0, t1, t2, t3 = _term(score, row_prior, total, n_rows)
                s0, s1, s2, s3 = s0 - t0, s1 - t1, s2 - t2, s3 - t3
            _add(sums[i], (s0, s1, s2, s3), 1.0)
            start += width


@inner
def _add(sums: Floats, terms: _Terms, sign: float) -> None:
    sums[0] += sign * terms[0]
    sums[1] += sign * terms[1]
    sums[2] += sign * terms[2]
    sums[3] += sign * terms[3]


@allocating
def _sum_sparse(
    columns: Columns, score: Score, family: Ints, extras: Ints, n_rows: float, sums: Floats
) -> None:
    """The same sums over the non-empty cells alone: first the cells, then the table's rows."""
    child = family[-1]
    for variables, sign in ((family, 1.0), (family[:-1], -1.0)):
        prior = 0 if sign > 0 else score.row_prior[child]
        groups, _, sizes = group_rows(columns.codes, columns.n_states, variables)
        ends, rows = np.zeros(len(sizes), np.int64), np.zeros(len(groups), np.int64)
        for group in range(1, len(sizes)):
            ends[group] = ends[group - 1] + sizes[group - 1]
        for row in range(len(groups)):
            rows[ends[groups[row]]] = row
            ends[groups[row]] += 1
        for i in range(len(extras)):
            column, width = columns.codes[extras[i]], columns.n_states[extras[i]]
            n_cells = n_rows * width * (columns.n_states[child] if sign > 0 else 1)
            counts = np.zeros(width, np.int64)
            for group in range(len(sizes)):
                members = rows[ends[group] - sizes[group] : ends[group]]
                _add_group(score, prior, n_cells, sign, column, members, counts, sums[i])


@inlined
def _add_group(
    score: Score,
    prior: int,
    n_cells: float,
    sign: float,
    column: Ints,
    rows: Ints,
    counts: Ints,
    sums: Floats,
) -> None:
    for row in rows:
        counts[np.uint64(column[np.uint64(row)])] += 1
    s0 = s1 = s2 = s3 = 0.0
    for i in range(min(len(rows), len(counts))):
        state = column[rows[i]] if len(rows) < len(counts) else i
        t0, t1, t2, t3 = _term(score, prior, counts[state], n_cells)
        s0, s1, s2, s3 = s0 + t0, s1 + t1, s2 + t2, s3 + t3
        counts[state] = 0
    _add(sums, (s0, s1, s2, s3), sign)


@kernel
def score_requests(columns: Columns, score: Score, requests: Requests, values: Floats) -> None:
    for i in range(len(values)):
        row, n_parents = requests.variables[i], requests.n_parents[i]
        extras = np.full(1 + requests.n_extras[i], len(columns.n_states) - 1)
        for j in range(1, len(extras)):
            extras[j] = row[n_parents + j]
        scores = score_extensions(columns, score, row[0], row[1 : 1 + n_parents], extras)
        for j in range(len(extras)):
            values[i, j] = scores[j]
