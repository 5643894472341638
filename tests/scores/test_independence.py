import numpy as np
import pytest
from scipy import stats

from confoundry.scores import independence
from confoundry.scores.independence import IndependenceTests
from confoundry.scores.leftovers import as_normal, leftover_association
from tests.methods.worlds import columns_of, draw
from tests.scores.naive import contingency, ints, random_columns


@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize("given", [(), (2,), (2, 3)])
@pytest.mark.parametrize("copying", [0, 0.03])
def test_g_tests_equal_scipys(monkeypatch, copying, given, sparse):
    if sparse:
        monkeypatch.setattr(independence, "_MAX_DENSE_CELLS", 0)
    columns = random_columns(0, [3, 4, 2, 3], 3000, copying)
    tests = [
        stats.chi2_contingency(stratum, correction=False, lambda_="log-likelihood")
        for stratum in contingency(columns, [*given, 0, 1]).reshape(-1, 3, 4)
    ]
    statistic, freedom = sum(test.statistic for test in tests), sum(test.dof for test in tests)
    dependence = IndependenceTests(columns).dependence(0, 1, frozenset(given))
    assert dependence == pytest.approx(as_normal(statistic, freedom), abs=1e-6)
    assert stats.norm.sf(dependence) == pytest.approx(stats.chi2.sf(statistic, freedom), abs=0.005)


@pytest.mark.parametrize("parents", [(), (1,), (1, 2, 3)])
@pytest.mark.parametrize("n_states", [2, 5])
def test_leftovers_of_independent_variables_are_near_normal(n_states, parents):
    columns = random_columns(0, [n_states] * 600, 1000, copying=0)
    statistics = leftover_association(columns, 0, ints(*parents), np.arange(4, 600))
    assert abs(statistics.mean()) < 0.7
    assert 0.5 < statistics.std() < 1.2
    assert (statistics > 3).mean() < 0.01


def test_leftovers_vanish_given_the_variable_in_between():
    columns = columns_of(draw({"A": "", "B": "A", "C": "B"}, 3000))
    assert leftover_association(columns, 2, ints(), ints(0))[0] > 10
    assert leftover_association(columns, 2, ints(1), ints(0))[0] < 3
