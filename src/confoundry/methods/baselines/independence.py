"""The independence tests of FCI and PC, added to causal-learn through its own hook.

Each test uses the rows that are complete in its variables. Without blanks, gsq, chisq and fisherz
give the library's p-values.
"""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from causallearn.utils.cit import Chisq_or_Gsq, CIT_Base, register_ci_test
from scipy.special import chdtrc

from confoundry.data.table import MISSING, Table
from confoundry.methods.baselines.gaussian import LinearModel

HOOK = "confoundry"

# The p-value of two variables given others, or None where the rows are too few for a test.
PValue = Callable[[int, int, list[int]], float | None]


class CachedTest(CIT_Base):
    def __init__(self, data: Any, p_value: PValue) -> None:
        super().__init__(data)
        self.method, self._p_value = HOOK, p_value

    def __call__(self, x: int, y: int, condition_set: Iterable[int] | None = None) -> float:
        (a,), (b,), given, key = self.get_formatted_XYZ_and_cachekey(x, y, condition_set)
        if key not in self.pvalue_cache:
            p_value = self._p_value(a, b, given)
            # No rows can neither join a pair nor explain away a dependence already seen.
            self.pvalue_cache[key] = float(not given) if p_value is None else p_value
        return float(self.pvalue_cache[key])

    def __deepcopy__(self, _memo: Any) -> CachedTest:
        """PC copies its graph, test and all, at each stage."""
        return self


register_ci_test(HOOK, CachedTest)


def counting_test(table: Table, statistic: str) -> PValue:
    """The library's G-squared or chi-square test."""
    # The blanks stay a state of their own there, but no test is given a row that has one.
    library = Chisq_or_Gsq(table.codes.T, method_name=statistic)
    codes = np.ascontiguousarray(library.data.T)
    present = table.codes != MISSING if table.has_blanks else None

    def p_value(a: int, b: int, given: list[int]) -> float | None:
        columns = [*given, a, b]
        complete = codes[columns]
        if present is not None:
            complete = complete.compress(present[columns].all(axis=0), axis=1)
        if not complete.size:
            return None
        states = library.cardinalities[columns]
        return float(library.chisq_or_gsq_test(complete, states, statistic == "gsq"))

    return p_value


def linear_test(table: Table, normal_scores: bool) -> PValue:
    """Fisher's z between two terms, and Bartlett's test of Wilks' lambda between more.

    The library's own z test raises on a column that is a sum of others, and takes no labels.
    """
    model = LinearModel(table, normal_scores)

    def p_value(a: int, b: int, given: list[int]) -> float | None:
        found = model.dependence(a, b, given)
        rows = found.rows - found.given_rank
        if rows <= max(sum(found.ranks) + 1, 3):
            return None
        if found.degrees == 0:
            return 1.0
        if found.degrees == 1:
            return float(chdtrc(1, (rows - 3) * np.arctanh(found.correlations[0]) ** 2))
        return float(chdtrc(found.degrees, (2 * rows - sum(found.ranks) - 3) * found.information))

    return p_value
