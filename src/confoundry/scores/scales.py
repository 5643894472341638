"""Which columns of whole numbers are quantities, and which are codes for categories.

Each is set against the columns that it depends on most, once as free categories and once as a
quantity, and the scores decide.
"""

import math
from collections import defaultdict

import numpy as np

from confoundry.data.table import Table
from confoundry.kernels.arrays import Codes, Floats
from confoundry.kernels.columns import make_columns
from confoundry.scores.labels import LabelScorer
from confoundry.scores.requests import requests_of

# With fewer states a table is as sparing as a line, and exact.
_FEWEST_STATES = 4
_COARSE_STATES = 10
_PARTNERS = 3
# Real scales are never quite smooth, so a quantity need earn only this share of what codes do.
_ENOUGH = 0.85


def find_quantities(table: Table) -> frozenset[int]:
    """Columns on one scale, such as the items of a questionnaire, are decided together, but for
    any that plainly holds codes."""
    sizes = {v: len(np.unique(table.codes[v][table.codes[v] >= 0])) for v in table.scales}
    open_to = [v for v, size in sizes.items() if size >= _FEWEST_STATES]
    found, undecided = (
        {v for v in open_to if v in table.ordinal},
        [v for v in open_to if v not in table.ordinal],
    )
    if not undecided:
        return frozenset(found)
    coarse = np.stack(
        [_coarse(table, v) if v in sizes else table.codes[v] for v in range(table.n_variables)]
    )
    columns = make_columns(coarse + np.int16(1), coarse.max(axis=1).astype(np.int64) + 2)
    others = [[u for u in range(table.n_variables) if u != v] for v in undecided]
    told = LabelScorer(columns, "bic", 1.0).dependence(
        requests_of((v, (), us) for v, us in zip(undecided, others, strict=True))
    )
    groups: dict[bytes, dict[int, Floats]] = defaultdict(dict)
    for v, listed, gains in zip(undecided, others, told, strict=True):
        partners = [listed[j] for j in np.argsort(-gains[1:], kind="stable")[:_PARTNERS]]
        scores = sum((_scores(table, v, coarse[v], coarse[u]) for u in partners), np.zeros(2))
        groups[table.scales[v].tobytes()][v] = scores
    for group in groups.values():
        as_codes, as_quantity = sum(group.values(), np.zeros(2))
        for v, own in group.items():
            is_likelier = as_quantity > _ENOUGH * as_codes or (
                not as_codes and sizes[v] > _COARSE_STATES
            )
            if is_likelier and own[1] >= own[0] / 2:
                found.add(v)
    return frozenset(found)


def _coarse(table: Table, v: int) -> Codes:
    """The states in the order of the scale, and many of them merged into a few even groups."""
    order, codes = np.argsort(table.scales[v]), table.codes[v]
    counts = np.bincount(codes[codes >= 0], minlength=len(order))[order]
    groups = np.full(len(order) + 1, -1, np.int16)
    middles = (counts.cumsum() - counts / 2) / max(int(counts.sum()), 1)
    groups[order] = (
        np.arange(len(order)) if len(order) <= _COARSE_STATES else middles * _COARSE_STATES
    )
    return groups[codes]


def _scores(table: Table, v: int, coarse: Codes, partner: Codes) -> Floats:
    """What the partner gains, by BIC, on v as categories and on v as a quantity."""
    seen = (coarse >= 0) & (partner >= 0)
    free, merged = (_cross(codes[seen], partner[seen]) for codes in (table.codes[v], coarse))
    if min(merged.shape) < 2:
        return np.zeros(2)
    cost = math.log(seen.sum()) / 2 * (len(free) - 1)
    smooth = _gain_by_shifts(merged) - cost
    if len(table.scales[v]) > _COARSE_STATES:
        smooth = max(smooth, _gain(merged, merged) - cost * (merged.shape[1] - 1))
    return np.maximum([_gain(free, free) - cost * (free.shape[1] - 1), smooth], 0)


def _cross(own: Codes, partner: Codes) -> Floats:
    """A row for each state of the partner that occurs, and a column for each of one's own."""
    width, height = int(own.max(initial=0)) + 1, int(partner.max(initial=0)) + 1
    counts = np.bincount(partner.astype(np.intp) * width + own, minlength=width * height).reshape(
        height, width
    )
    return counts[np.ix_(counts.any(axis=1), counts.any(axis=0))].astype(float)


def _gain(counts: Floats, fitted: Floats) -> float:
    """The log-likelihood of the fitted rows, over that of independence."""
    ratios = fitted / fitted.sum(axis=1, keepdims=True) / (counts.sum(axis=0) / counts.sum())
    return float(counts[counts > 0] @ np.log(np.maximum(ratios[counts > 0], 1e-300)))


def _gain_by_shifts(counts: Floats) -> float:
    """Each row tilts one distribution along the scale, as a shift of its mean tilts a normal."""
    steps = np.arange(counts.shape[1]) - counts.shape[1] / 2
    sizes, fitted = counts.sum(axis=1, keepdims=True), np.ones(counts.shape)
    for _ in range(30):
        fitted *= counts.sum(axis=0) / fitted.sum(axis=0)
        fitted /= fitted.sum(axis=1, keepdims=True)
        means = fitted @ steps
        tilts = (counts @ steps / sizes[:, 0] - means) / (fitted @ steps**2 - means**2 + 1e-3)
        fitted *= np.exp(np.outer(np.clip(tilts, -1, 1), steps))
        fitted *= sizes / fitted.sum(axis=1, keepdims=True)
    return _gain(counts, fitted)
