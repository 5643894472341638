"""What continuous hidden variables add to the scores of their children's families.

Where all children are numbers, that is a factor model. Where some are labels, the children are
taken in turn, and each is also regressed on what the residuals of the earlier ones say of the
hidden variable. That too is one likelihood, by the chain rule.
"""

import math
from dataclasses import dataclass

import numpy as np

from confoundry.kernels.arrays import Floats, Rows
from confoundry.models.factors import Equation, Factors, fit_factors
from confoundry.models.families.logit import design_of, fit_logit
from confoundry.models.structure import District, Family, children_in
from confoundry.models.terms import spline_terms
from confoundry.scores.regressions import Regressions

# Of a curve in a standardised residual.
_KNOTS = np.array([0.0, -1.0, 1.0, -2.0, 2.0])
_RARE = 0.05
_ROWS_AT_ONCE = 4096  # so that they stay in the processor's cache


@dataclass(frozen=True, eq=False)
class ContinuousFit:
    """`gain` is the log-likelihood that the hidden variables add, less their parameters' price."""

    district: District
    gain: float
    factors: Factors | None = None

    def loadings(self, node: int) -> tuple[float, ...] | None:
        """The standardised effect on each observed child, where the data determine it."""
        children = [
            place for place in children_in(self.district, node) if self.district[place].node >= 0
        ]
        if self.factors is None or len(children) < 3:
            return None
        return tuple(
            self.factors.slopes[children, [f.node for f in self.district].index(node)].tolist()
        )


def fit_continuous(
    district: District, regressions: Regressions, ranks: Floats, needed: float = -math.inf
) -> ContinuousFit:
    """`ranks` is an order of the variables in which each comes after its parents. A gain
    under what is `needed` may be understated."""
    hidden = [family for family in district if family.node < 0]
    children = district[len(hidden) :]
    # A pair shows only the product of its two loadings.
    n_parameters = -sum(len(children_in(district, h.node)) == 2 and not h.parents for h in hidden)
    n_parameters += sum(parent < 0 for family in district for parent in family.parents)
    straight = ContinuousFit(district, -math.inf)
    if all(regressions.sample.is_numeric[family.node] for family in children):
        equations = [equation_of(family, regressions) for family in district]
        n_parameters += sum(term >= 0 for e in equations[: len(hidden)] for term in e.terms)
        price = regressions.cost * n_parameters
        factors = fit_factors(regressions.gram, equations, len(hidden), needed + price)
        straight = ContinuousFit(district, factors.gain - price, factors)
        if len(district) > 3:
            return straight
    if any(family.parents for family in hidden):
        return straight
    left = {family.node: _whitened_residuals(family, regressions) for family in children}
    n_parameters += sum((len(left[f.node]) - 1) * sum(p < 0 for p in f.parents) for f in children)
    signs = {
        h.node: _signs(left, [f.node for f in children if h.node in f.parents]) for h in hidden
    }
    # A number's residual is its own noise, which any other child may share. A label's also
    # depends on its parents, so it can tell only of later variables.
    numbers = [family for family in children if regressions.sample.is_numeric[family.node]]
    labels = sorted(set(children) - set(numbers), key=lambda family: ranks[family.node])
    orders = dict.fromkeys([(*numbers, *labels), (*numbers[::-1], *labels)])
    gain = max(_in_turn(order, signs, regressions) for order in orders)
    return ContinuousFit(
        district, max(gain - regressions.cost * n_parameters, straight.gain), straight.factors
    )


def equation_of(family: Family, regressions: Regressions) -> Equation:
    hidden = tuple(parent for parent in family.parents if parent < 0)
    if family.node < 0:
        return Equation(
            family.node, sum(map(regressions.plainest, family.observed_parents), hidden)
        )
    form = regressions.form(family.node, family.observed_parents)
    return Equation(form.target, hidden + form.terms)


def _whitened_residuals(family: Family, regressions: Regressions) -> Floats:
    form = regressions.form(family.node, family.observed_parents)
    left = regressions.residuals(family.node, form)
    spread = left @ left.T / left.shape[1] + 1e-6 * np.eye(len(left))
    return np.linalg.inv(np.linalg.cholesky(spread)).astype(np.float32) @ left


def _signs(left: dict[int, Floats], children: list[int]) -> dict[int, Floats]:
    """For each child, the mix of its residuals that goes most with those of the others."""
    stacked = np.concatenate([left[child] for child in children])
    axis = np.linalg.eigh(stacked @ stacked.T)[1][:, -1]
    parts = np.split(axis, np.cumsum([len(left[child]) for child in children])[:-1])
    return {child: part @ left[child] for child, part in zip(children, parts, strict=True)}


def _in_turn(
    order: tuple[Family, ...], signs: dict[int, dict[int, Floats]], regressions: Regressions
) -> float:
    gain, curves = 0.0, not any(one.is_line for one in regressions.sample.quantities.values())
    told: dict[int, Floats] = {}
    for family in order:
        if news := [told[parent] for parent in family.parents if parent in told]:
            gain += _gain_from(np.array(news), family, regressions, curves)
        # A curve could pick a common value out of its residual, and so read its parents.
        curves = curves and regressions.sample.commonest[family.node] < _RARE
        for parent in family.parents:
            if parent < 0:
                told[parent] = told.get(parent, 0) + signs[parent][family.node]
    return gain


def _gain_from(news: Floats, family: Family, regressions: Regressions, curves: bool) -> float:
    form = regressions.form(family.node, family.observed_parents)
    own = regressions.rows([-1, *form.terms])
    news = news / (news.std(axis=1, keepdims=True) + 1e-9)
    if form.logit is None:
        return _gain_of_number(
            own, news, regressions.rows([form.target])[0], regressions.cost if curves else math.inf
        )
    design = design_of(np.concatenate([own, news]), regressions.sample.levels[family.node])
    start = np.pad(form.logit.slopes, ((0, 0), (0, len(news))))
    logit = fit_logit(design, start)
    return logit.log_likelihood - form.logit.log_likelihood


def _gain_of_number(own: Rows, news: Rows, target: Rows, cost: float) -> float:
    """A hidden variable may act through curves. The news then do too, with as many terms as pay."""
    size = len(own) + len(news) + len(_KNOTS) + 2
    moments = np.zeros((size, size))
    for first in range(0, len(target), _ROWS_AT_ONCE):
        rows = slice(first, first + _ROWS_AT_ONCE)
        curve = spline_terms(news[0, rows], (-3.5, 3.5), _KNOTS)
        terms = np.concatenate(
            [own[:, rows], news[:, rows], curve, target[None, rows]], dtype=float
        )
        moments += terms @ terms.T
    along = np.linalg.cholesky(moments / len(target) + 1e-7 * np.eye(size))[-1]
    left = np.cumsum(along[::-1] ** 2)[::-1]
    gains = len(target) / 2 * np.log(left[len(own)] / left[len(own) + len(news) :])
    return float(max(gains[0], *(gains[1:] - cost * np.arange(1, len(gains)))))
