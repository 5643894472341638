"""A numeric child: an additive mean with normal noise, fitted from the Gram matrix.

The child is its values or their normal scores. A numeric parent is either of its lines, or the
first of its terms, however many pay. A label is all of its terms.
"""

import math
from typing import NamedTuple

import numpy as np

from confoundry.kernels.arrays import Floats, Ints
from confoundry.kernels.jit import inlined, inner, kernel
from confoundry.models.gram import Gram

# A term with less of its variance left than this adds nothing, and a fit is no closer than this.
NEGLIGIBLE = 1e-8


class Regression(NamedTuple):
    """A Cholesky factor that grows a row for each term. `along[i]` is the child's part on row i."""

    terms: Ints
    factor: Floats
    along: Floats


@inner
def add_term(matrix: Floats, fit: Regression, size: int, term: int, target: int) -> float:
    """Make the term row `size`, and return the variance of the target that it explains."""
    row, left, shared = fit.factor[size], matrix[term, term], matrix[term, target]
    for i in range(size):
        value = matrix[np.uint64(term), np.uint64(fit.terms[i])]
        for j in range(i):
            value -= row[j] * fit.factor[i, j]
        row[i] = value = value * fit.factor[i, i]
        left, shared = left - value * value, shared - value * fit.along[i]
    # The diagonal holds reciprocals, and 0 for a term that the earlier ones already span.
    row[size] = 1 / math.sqrt(left) if left > NEGLIGIBLE else 0.0
    fit.terms[size], fit.along[size] = term, shared * row[size]
    return fit.along[size] ** 2


@inner
def solve(fit: Regression, size: int, slopes: Floats) -> None:
    for i in range(size - 1, -1, -1):
        value = fit.along[i]
        for j in range(i + 1, size):
            value -= fit.factor[j, i] * slopes[j]
        slopes[i] = value * fit.factor[i, i]


@kernel
def empty_regression(room: int) -> Regression:
    return Regression(np.zeros(room, np.int64), np.zeros((room, room)), np.zeros(room))


@inner
def _score(gram: Gram, fit: Regression, n_terms: int, left: float, cost: float) -> float:
    """BIC, with Hurvich and Tsai's correction so that few rows cannot be fitted exactly."""
    if n_terms and n_terms + 2 >= gram.n_rows:
        return -np.inf
    price = cost * _paid(gram, fit, n_terms) * gram.n_rows / max(gram.n_rows - n_terms - 2, 1)
    return -gram.n_rows / 2 * math.log(max(left, NEGLIGIBLE)) - price


@inlined
def _paid(gram: Gram, fit: Regression, n_terms: int) -> float:
    """How many whole prices the first terms cost."""
    paid = float(n_terms)
    for i in range(n_terms):
        paid -= gram.discounts[np.uint64(fit.terms[i])]
    return paid


@inner
def _best_span(
    gram: Gram, fit: Regression, size: int, left: float, v: int, target: int, cost: float
) -> tuple[float, int, int]:
    """The best score with v as one more parent, and the terms of v that give it."""
    first, last = gram.starts[v], gram.starts[v + 1]
    best = (-np.inf, first, first)
    if gram.n_lines[v] == 2:
        explained = add_term(gram.matrix, fit, size, first + 1, target)
        best = (_score(gram, fit, size + 1, left - explained, cost), first + 1, first + 2)
    for term in range(first, last):
        left -= add_term(gram.matrix, fit, size + term - first, term, target)
        if gram.n_lines[v] or term == last - 1:
            score = _score(gram, fit, size + 1 + term - first, left, cost)
            best = (score, first, term + 1) if score > best[0] else best
    return best


@inner
def _regress(
    gram: Gram, fit: Regression, spans: Ints, skipped: int, target: int
) -> tuple[int, float]:
    """On the terms of all parents but one. Returns their number, and the variance left."""
    size, left = 0, 1.0
    for i in range(len(spans)):
        for term in range(spans[i, 0], spans[i, 1] if i != skipped else 0):
            left -= add_term(gram.matrix, fit, size, term, target)
            size += 1
    return size, left


@kernel
def select_terms(
    gram: Gram, target: int, parents: Ints, extras: Ints, cost: float, scores: Floats, sizes: Floats
) -> Ints:
    """Choose each parent's terms given the others', and return their spans.

    `scores[0]` gets the family's score, and `scores[1:]` that with each extra as one more parent.
    `sizes[0]` gets their numbers of terms, and `sizes[1]` how many whole prices those cost.
    """
    spans, room, widest = np.zeros((len(parents), 2), np.int64), 1, 0
    for i in range(len(parents)):
        first, last = gram.starts[parents[i]], gram.starts[parents[i] + 1]
        spans[i, 0], spans[i, 1] = first, first + 1 if gram.n_lines[parents[i]] else last
        room += last - first
    for v in extras:
        widest = max(widest, gram.starts[v + 1] - gram.starts[v])
    fit, unchanged = empty_regression(room + widest), 0
    for turn in range(2 * len(parents)):
        i = turn % len(parents)
        if unchanged == len(parents):
            break
        unchanged += 1
        if gram.n_lines[parents[i]]:
            size, left = _regress(gram, fit, spans, i, target)
            _, first, last = _best_span(gram, fit, size, left, parents[i], target, cost)
            if last > first and (first != spans[i, 0] or last != spans[i, 1]):
                spans[i, 0], spans[i, 1], unchanged = first, last, 1
    size, left = _regress(gram, fit, spans, -1, target)
    scores[0] = _score(gram, fit, size, left, cost)
    sizes[0, 0], sizes[1, 0] = size, _paid(gram, fit, size)
    for j in range(len(extras)):
        scores[1 + j], first, last = _best_span(gram, fit, size, left, extras[j], target, cost)
        sizes[0, 1 + j] = size + last - first
        sizes[1, 1 + j] = sizes[1, 0]
        for term in range(first, last):
            sizes[1, 1 + j] += 1 - gram.discounts[term]
    return spans
