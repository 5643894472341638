"""Scores of the families that hold a number: by BIC, less the cost of each arc."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial

import numpy as np

from confoundry.kernels.arrays import Floats, Ints, Rows
from confoundry.kernels.jit import kernel
from confoundry.kernels.rows import dot_rows
from confoundry.kernels.vectors import BLOCK, add_to, empty_rows, load
from confoundry.models.families.gaussian import add_term, empty_regression, select_terms
from confoundry.models.families.logit import Design, Logit, fit_logit, padded_states, residuals
from confoundry.models.gram import MOST_DISCOUNT, Gram
from confoundry.models.sample import Sample
from confoundry.scores.dependence import CHANCE_GAIN
from confoundry.scores.requests import Requests

type Terms = tuple[int, ...]
_IDLE_TERMS = 3  # once so many terms of a curve have not paid, finer ones are not tested


@dataclass(frozen=True, eq=False)
class Form:
    """A family's terms, and its score before the cost of arcs.

    A number is regressed as its term `target`. A label has a `logit`, and its score is the gain
    over having no parents.
    """

    terms: Terms
    score: float
    target: int = -1
    logit: Logit | None = None


class Regressions:
    def __init__(self, sample: Sample, penalty: float) -> None:
        self.sample, self.gram = sample, sample.gram
        self.cost = penalty * math.log(max(sample.n_rows, 2)) / 2
        self._rows = empty_rows(len(self.gram.matrix) + 1, sample.n_rows)
        self._rows[-1, : sample.n_rows], self._known = 1.0, {-1}
        self._starts: list[int] = self.gram.starts.tolist()
        self._states: dict[int, Rows] = {}
        self._prices = cache(partial(_logit_prices, self.gram, self.cost))
        self._forms: dict[tuple[int, Terms], Form] = {}
        self._logits: dict[tuple[int, Terms], Form] = {}

    def score_numbers(self, requests: Requests, unpriced: bool = False) -> Floats:
        """For numeric children. If `unpriced`, a term costs only what chance would gain."""
        values = np.full(requests.variables.shape, -np.inf)
        _score_numbers(self.gram, requests, self.cost, unpriced, values)
        return values

    def score_label(
        self, child: int, parents: Terms, extras: Terms, unpriced: bool = False
    ) -> list[float]:
        """The same for a label. Only the extras that pass a score test are fitted."""
        base, width = self.form(child, parents), self.sample.n_levels[child] - 1

        def refund(terms: Terms) -> float:
            return self._price(child, terms) - CHANCE_GAIN * width * len(terms) if unpriced else 0.0

        values = [base.score + refund(base.terms)]
        for v, (gain, terms) in zip(extras, self._score_tests(child, base, extras), strict=True):
            if gain > 0:
                form = self.form(child, tuple(sorted((*parents, v))), base)
                values.append(form.score + refund(form.terms))
            else:
                values.append(values[0] + gain + refund(terms))
        return values

    def form(self, child: int, parents: Terms, near: Form | None = None) -> Form:
        """`near` is another form of a label, from which its fit may start."""
        if (child, parents) not in self._forms:
            is_numeric = self.sample.is_numeric[child]
            found = (
                self._number(child, parents) if is_numeric else self._label(child, parents, near)
            )
            self._forms[child, parents] = found
        return self._forms[child, parents]

    def residuals(self, child: int, form: Form) -> Rows:
        """By rows: those of a number, or of each of a label's indicators."""
        if form.logit is not None:
            return residuals(form.logit.slopes, self.design(child, form.terms))[
                :, : self.sample.n_rows
            ]
        weights = np.append(-self.slopes(form), 1).astype(np.float32)
        return weights[None] @ self.rows([*form.terms, form.target])

    def slopes(self, form: Form) -> Rows:
        """Those of a number."""
        moments = self.gram.matrix[[*form.terms]][:, [*form.terms, form.target]]
        return np.linalg.solve(moments[:, :-1] + 1e-7 * np.eye(len(moments)), moments[:, -1])

    def plainest(self, v: int) -> Terms:
        first, last = self._starts[v : v + 2]
        return (first,) if self.gram.n_lines[v] else tuple(range(first, last))

    def design(self, child: int, terms: Terms) -> Design:
        """For a logit on the constant and these terms."""
        self._work_out(terms)
        if child not in self._states:
            self._states[child] = padded_states(self.sample.levels[child])
        listed = np.array([len(self._rows) - 1, *terms])
        moments = _moments(self.gram.matrix, listed)
        return Design(self._rows, listed, moments, self._states[child], self.sample.n_rows)

    def rows(self, terms: Sequence[int]) -> Rows:
        """These terms by rows, standardised. The term -1 is the constant."""
        self._work_out(terms)
        return self._rows[list(terms), : self.sample.n_rows]

    def _work_out(self, terms: Sequence[int]) -> None:
        """Only what is asked for, since all terms take ten times the table's memory."""
        gram, sample = self.gram, self.sample
        if self._known.issuperset(terms):
            return
        for term in sorted(terms, reverse=True):
            if term not in self._known:
                v = int(np.searchsorted(gram.starts, term, "right")) - 1
                own = slice(gram.starts[v], term + 1)
                values = sample.terms(v, sample.levels[v], own.stop - own.start)
                centred = values[: own.stop - own.start] - gram.means[own, None]
                self._rows[own, : sample.n_rows] = centred / gram.spreads[own, None]
                self._known.update(range(own.start, own.stop))

    @cached_property
    def _margins(self) -> dict[int, tuple[Floats, float]]:
        """Each label's log-odds and log-likelihood without parents."""
        sample, margins = self.sample, {}
        for v in np.flatnonzero(~sample.is_numeric).tolist():
            counts = np.bincount(sample.levels[v], minlength=sample.n_levels[v]) + 1e-3
            margins[v] = np.log(counts[:-1] / counts[-1]), counts @ np.log(counts / counts.sum())
        return margins

    def _number(self, child: int, parents: Terms) -> Form:
        gram, listed, forms = self.gram, np.array(parents, np.int64), []
        scores, sizes = np.zeros(1), np.zeros((2, 1))
        for line in range(gram.n_lines[child]):
            target = int(gram.starts[child]) + line
            spans = select_terms(gram, target, listed, listed[:0], self.cost, scores, sizes)
            terms = tuple(term for span in spans.tolist() for term in range(*span))
            forms.append(Form(terms, scores[0] + gram.skews[child] * (line == 0), target))
        return max(forms, key=lambda form: form.score)

    def _label(self, child: int, parents: Terms, near: Form | None) -> Form:
        """Each number starts as a line, and becomes a curve if a score test says that it pays."""
        chosen = {v: self.plainest(v) for v in parents}
        best = self._logit(child, sum(chosen.values(), ()), near)
        starts = self._starts
        numbers = tuple(v for v in parents if len(chosen[v]) < starts[v + 1] - starts[v])
        for v, (gain, terms) in zip(numbers, self._score_tests(child, best, numbers), strict=True):
            if gain > 0:
                options = [chosen[v] + terms] + [terms[:1]] * int(self.gram.n_lines[v] - 1)
                for option in options:
                    form = self._logit(child, sum((chosen | {v: option}).values(), ()), best)
                    if form.score > best.score:
                        best, chosen[v] = form, option
        return best

    def _logit(self, child: int, terms: Terms, near: Form | None) -> Form:
        if (child, terms) not in self._logits:
            log_odds, apart = self._margins[child]
            start = np.zeros((len(log_odds), 1 + len(terms)))
            start[:, 0] = log_odds
            if near is not None and near.logit is not None and set(near.terms) <= set(terms):
                start[:, [0, *(1 + terms.index(term) for term in near.terms)]] = near.logit.slopes
            logit = fit_logit(self.design(child, terms), start)
            gain = logit.log_likelihood - apart
            self._logits[child, terms] = Form(terms, gain - self._price(child, terms), logit=logit)
        return self._logits[child, terms]

    def _price(self, child: int, terms: Terms) -> float:
        prices = self._prices(child)
        return sum([prices.item(term) for term in terms])

    def _score_tests(self, child: int, base: Form, others: Terms) -> list[tuple[float, Terms]]:
        """For each of `others`, about what its best further terms would gain, and those terms."""
        if not others:
            return []
        assert base.logit is not None
        design, starts = self.design(child, base.terms), self._starts
        self._work_out([starts[v + 1] - 1 for v in others])
        left = residuals(base.logit.slopes, design)
        gains, lasts = np.zeros(len(others)), np.zeros(len(others), np.int64)
        listed = design.listed[1:], np.array(others)
        _test_terms(self.gram, self._rows, *listed, left, self._prices(child), gains, lasts)
        return [
            (gain, tuple(term for term in range(starts[v], last) if term not in base.terms))
            for gain, v, last in zip(gains.tolist(), others, lasts.tolist(), strict=True)
        ]


def _logit_prices(gram: Gram, cost: float, child: int) -> Floats:
    """What each term costs in the family of a label, all of whose states it has a slope for."""
    first, last = gram.starts[child : child + 2]
    discounts = gram.discounts + gram.discounts[first:last].max(initial=0)
    return cost * (last - first) * (1 - np.minimum(discounts, MOST_DISCOUNT))


@kernel
def _score_numbers(
    gram: Gram, requests: Requests, cost: float, unpriced: bool, values: Floats
) -> None:
    scores, sizes = np.zeros(values.shape[1]), np.zeros((2, values.shape[1]))
    for i in range(len(values)):
        row, n_parents, n_extras = (
            requests.variables[i],
            requests.n_parents[i],
            requests.n_extras[i],
        )
        parents, extras = row[1 : 1 + n_parents], row[1 + n_parents : 1 + n_parents + n_extras]
        values[i, 0] = -np.inf if gram.n_lines[row[0]] else 0.0
        for line in range(gram.n_lines[row[0]]):
            select_terms(gram, gram.starts[row[0]] + line, parents, extras, cost, scores, sizes)
            for j in range(1 + n_extras):
                score = scores[j] + gram.skews[row[0]] * (line == 0)
                score += unpriced * (cost * sizes[1, j] - CHANCE_GAIN * sizes[0, j])
                values[i, j] = max(values[i, j], score)


@kernel
def _moments(matrix: Floats, listed: Ints) -> Floats:
    """The means of the products of the listed terms, of which the first is the constant."""
    moments = np.zeros((len(listed), len(listed)))
    moments[0, 0] = 1.0
    for i in range(1, len(listed)):
        for j in range(1, len(listed)):
            moments[i, j] = matrix[listed[i], listed[j]]
    return moments


@kernel
def _test_terms(
    gram: Gram,
    rows: Rows,
    known: Ints,
    others: Ints,
    left: Rows,
    prices: Floats,
    gains: Floats,
    lasts: Ints,
) -> None:
    """`left` holds the residuals, which are first made orthonormal."""
    for k in range(len(left)):
        for earlier in range(k + 1):
            product = dot_rows(left, k, left, earlier)
            scale = -product if earlier < k else (product + 1) ** -0.5 - 1
            for first in range(0, left.shape[1], BLOCK):
                add_to(left, k, first, load(left, earlier, first) * scale)
    widest = 0
    for v in others:
        widest = max(widest, gram.starts[v + 1] - gram.starts[v])
    fit, parts = empty_regression(len(known) + widest), np.zeros((widest, len(left)))
    for size in range(len(known)):
        add_term(gram.matrix, fit, size, known[size], 0)
    for j in range(len(others)):
        first, last = gram.starts[others[j]], gram.starts[others[j] + 1]
        gain, gains[j], lasts[j] = 0.0, -np.inf, first
        for i in range(last - first):
            add_term(gram.matrix, fit, len(known) + i, first + i, 0)
            row = fit.factor[len(known) + i, len(known) :]
            for state in range(len(left)):
                part = dot_rows(rows, first + i, left, state)
                for earlier in range(i):
                    part -= row[earlier] * parts[earlier, state]
                parts[i, state] = part * row[i]
                gain += parts[i, state] ** 2 / 2
            gain -= prices[first + i] * (row[i] > 0)
            if gain > gains[j] and (gram.n_lines[others[j]] or first + i == last - 1):
                gains[j], lasts[j] = gain, first + i + 1
            if gain < gains[j] - _IDLE_TERMS * prices[first + i]:
                break
