import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import xlogy

from confoundry.scores.coupling import fit_coupling
from confoundry.scores.pair import PairScore
from confoundry.scores.pair_table import evidence_against_arc, pair_table, saturated_gain
from tests.methods.worlds import PATTERN, columns_of, draw, make_table
from tests.scores.naive import contingency, ints, random_columns

A, B, C, D = range(4)
ARC = {"A": "C", "B": "AD", "C": "", "D": ""}


def table_of(columns, first=(C, A), second=(D, B)):
    return pair_table(columns.codes, columns.n_states, ints(*first), ints(*second))


def shares(counts):
    return counts / counts.sum(axis=-1, keepdims=True)


def best_coupling_gain(columns, additive):
    """Maximise over the shared table, with every stratum scaled exactly to its margins."""
    counts = contingency(columns, [C, D, A, B])
    p = shares(contingency(columns, [C, A]))[:, None, :, None]
    q = shares(contingency(columns, [D, B]))[None, :, None, :]

    def loss(free):
        shared = np.pad(free.reshape(counts.shape[2] - 1, -1), (0, 1))
        if additive:
            shared[-1] = -shared.sum(axis=0)
            shared[:, -1] = -shared.sum(axis=1)
            fitted = np.maximum(p * q + shared / 100, 1e-12)
        else:
            fitted = p * q * np.exp(shared)
        for _ in range(12):
            fitted *= p / fitted.sum(axis=3, keepdims=True)
            fitted *= q / fitted.sum(axis=2, keepdims=True)
        return -xlogy(counts, fitted / (p * q)).sum()

    start = np.full((counts.shape[2] - 1) * (counts.shape[3] - 1), 0.5)
    return -minimize(loss, start, method="Nelder-Mead", tol=0.005).fun


def shared_covariance_table(seed):
    """Each child copies its own parent, or the hidden cause, or is noise."""
    rng = np.random.default_rng(seed)
    c, d, cause, *noise = rng.integers(3, size=(5, 4000))
    a, b = (rng.integers(3, size=4000).choose([v, cause, noise[i]]) for i, v in enumerate((c, d)))
    return make_table([a, b, c, d])


@pytest.mark.parametrize("additive", [False, True])
@pytest.mark.parametrize("seed", range(2))
def test_coupling_nears_the_best_fit_that_keeps_the_margins(seed, additive):
    columns = columns_of(shared_covariance_table(seed))
    gain, best = fit_coupling(table_of(columns), additive)[0], best_coupling_gain(columns, additive)
    assert best > 20
    assert 0.95 * best < gain < best + 0.5


def test_covariances_that_differ_by_stratum_are_not_overrated():
    """The fit matches pooled counts, so here it may fall far below the best likelihood."""
    columns = columns_of(draw(PATTERN, 4000, noise=0.5))
    assert fit_coupling(table_of(columns), True)[0] < best_coupling_gain(columns, True) + 0.5


@pytest.mark.parametrize("additive", [False, True])
def test_without_parents_a_coupling_gains_the_mutual_information(additive):
    columns = random_columns(0, [3, 4], 3000)
    joint = contingency(columns, [A, B]) / 3000
    information = 3000 * xlogy(joint, joint / np.outer(joint.sum(1), joint.sum(0))).sum()
    table = table_of(columns, (A,), (B,))
    assert saturated_gain(table) == pytest.approx(information)
    assert fit_coupling(table, additive)[0] == pytest.approx(information, abs=0.5)


@pytest.mark.parametrize("additive", [False, True])
@pytest.mark.parametrize("seed", range(12))
def test_no_coupling_beats_a_free_table(seed, additive):
    columns = random_columns(seed, [3, 4, 2, 5], 10 * 2**seed, copying=0.3 + 0.05 * seed)
    table = table_of(columns)
    assert -np.inf < fit_coupling(table, additive)[0] <= saturated_gain(table) + 1e-6


@pytest.mark.parametrize(("world", "sign"), [(PATTERN, 1), (ARC, -1)])
def test_evidence_against_an_arc_equals_its_formula_and_has_the_right_sign(world, sign):
    columns = columns_of(draw(world, 5000))
    table = table_of(columns)
    implied = np.einsum(
        "ca,dab->cdb", shares(contingency(columns, [C, A])), shares(contingency(columns, [D, A, B]))
    )
    ratio = shares(contingency(columns, [D, B])) / implied
    evidence = evidence_against_arc(table.weights, table.first, table.second)
    assert evidence == pytest.approx((contingency(columns, [C, D, B]) * np.log(ratio)).sum(), 1e-5)
    assert sign * evidence > 5


def test_a_pair_gains_only_if_it_is_associated():
    confounded = PairScore(columns_of(draw(PATTERN, 5000)), ints(C, A), ints(D, B))
    apart = PairScore(columns_of(draw(ARC | {"B": "D"}, 5000)), ints(C, A), ints(D, B))
    assert apart.gain < 0 < confounded.gain
    assert confounded.n_states == 2
