import pytest
from scipy import stats

from confoundry.scores import independence
from confoundry.scores.independence import IndependenceTests, as_normal
from tests.scores.naive import contingency, random_columns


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
