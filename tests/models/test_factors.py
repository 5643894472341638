"""Factor models, against closed forms and SciPy's optimiser."""

import math

import numpy as np
import pytest
from scipy.optimize import minimize

from confoundry.models.structure import Family
from confoundry.scores.continuous import fit_continuous
from confoundry.scores.regressions import Regressions
from tests.scores.numeric_samples import left_over, sample_of_numbers

N_ROWS = 2000
# Each node's parents, with every node after its own. Variables 0 and 1 are causes, if not listed.
MODELS = {
    "five items": {-1: (), **dict.fromkeys(range(5), (-1,))},
    "items with parents": {-1: (), 2: (-1, 0), 3: (-1, 1), 4: (-1,), 5: (-1, 4)},
    "a factor with parents": {-1: (0, 1), **dict.fromkeys(range(2, 6), (-1,))},
    "a shared item": {-1: (), -2: (), 0: (-1,), 1: (-1,), 2: (-2, -1), 3: (-2,), 4: (-2,)},
    "correlated factors": {-1: (), -2: (-1,)} | {v: (-1 - v // 3,) for v in range(6)},
}


def fitted(parents, values):
    district = tuple(Family(node, parents[node]) for node in sorted(parents))
    regressions = Regressions(sample_of_numbers(*values), 1.0)
    return fit_continuous(district, regressions, np.arange(len(values), dtype=float))


def draw(parents, seed):
    """Six variables, and after them the two that the nodes -2 and -1 stand for."""
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(8, N_ROWS))
    for node, causes in parents.items():
        slopes = rng.uniform(0.6, 1.2, len(causes)) * rng.choice([-1, 1], len(causes))
        values[node] += slopes @ values[list(causes)]
    return values


def best_gain(parents, values):
    """Over the covariance matrices that the linear equations can give."""
    arcs = tuple(np.array([(v, cause) for v in parents for cause in parents[v]]).T)
    children = [v for v in parents if v >= 0]
    given = [v for v in range(6) if v not in children]
    seen = np.corrcoef(values[:6])

    def deviance(parameters):
        slopes, noise = np.zeros((8, 8)), np.eye(8)
        slopes[arcs] = parameters[len(children) :]
        noise[children, children] = np.exp(parameters[: len(children)])
        noise[np.ix_(given, given)] = seen[np.ix_(given, given)]
        paths = np.linalg.inv(np.eye(8) - slopes)[:6]
        implied = paths @ noise @ paths.T
        return np.linalg.slogdet(implied)[1] + np.trace(np.linalg.solve(implied, seen)) - 6

    starts = np.random.default_rng(0).normal(0, 0.5, (3, len(children) + len(arcs[0])))
    least = min(minimize(deviance, start).fun for start in starts)
    apart = np.linalg.slogdet(seen[np.ix_(given, given)])[1] + sum(
        math.log(left_over(values[v], *(values[p] for p in parents[v] if p >= 0))) for v in children
    )
    return N_ROWS / 2 * (apart - least)


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("seed", range(2))
def test_em_reaches_the_maximum_of_scipy(name, seed):
    values = draw(MODELS[name], seed)
    fit = fitted(MODELS[name], values[:6])
    assert fit.factors.gain == pytest.approx(best_gain(MODELS[name], values), abs=0.5)


@pytest.mark.parametrize("seed", range(3))
def test_three_items_have_spearmans_loadings_and_the_saturated_likelihood(seed):
    parents = {-1: (), 0: (-1,), 1: (-1,), 2: (-1,)}
    values = draw(parents, seed)[:3]
    fit, r = fitted(parents, values), np.corrcoef(values)
    saturated = -N_ROWS / 2 * np.linalg.slogdet(r)[1]
    assert fit.gain == pytest.approx(saturated - 3 * math.log(N_ROWS) / 2, abs=0.1)
    assert fit.factors.gain <= saturated
    first = math.sqrt(r[0, 1] * r[0, 2] / r[1, 2])
    loadings = np.array(fit.loadings(-1))
    expected = [first, r[0, 1] / first, r[0, 2] / first]
    np.testing.assert_allclose(loadings * np.sign(loadings[0]), expected, atol=0.01)
    np.testing.assert_allclose(fit.factors.weights[0], np.linalg.solve(r, loadings), atol=0.01)


@pytest.mark.parametrize("slope", [0.3, -1.0, 5.0])
def test_a_bare_pair_gains_what_an_arc_would_and_has_no_loadings(slope):
    cause, *noise = np.random.default_rng(0).normal(size=(3, N_ROWS))
    values = abs(slope) * cause + noise[0], slope * cause + noise[1]
    fit = fitted({-1: (), 0: (-1,), 1: (-1,)}, values)
    expected = -N_ROWS / 2 * math.log(left_over(*values)) - math.log(N_ROWS) / 2
    assert fit.gain == pytest.approx(expected, abs=0.1)
    assert fit.loadings(-1) is None


@pytest.mark.parametrize("name", MODELS)
def test_a_factor_does_not_pay_on_noise(name):
    assert fitted(MODELS[name], np.random.default_rng(0).normal(size=(6, N_ROWS))).gain < 0
