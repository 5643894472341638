"""causal-learn's discrete tests with test-wise deletion, added through its own hook."""

from collections.abc import Iterable

import numpy as np
from causallearn.utils.cit import Chisq_or_Gsq, register_ci_test
from numpy.typing import NDArray

from confoundry.data.table import MISSING

TESTWISE_DELETION = "confoundry_testwise_deletion"


class _TestwiseDeletion(Chisq_or_Gsq):
    def __init__(self, data: NDArray[np.int16], statistic: str) -> None:
        # The blanks stay a state of their own there, but no test is given a row that has one.
        super().__init__(data, method_name=statistic)
        self._present = (data != MISSING).T

    def __call__(self, x: int, y: int, condition_set: Iterable[int] | None = None) -> float:
        xs, ys, given, key = self.get_formatted_XYZ_and_cachekey(x, y, condition_set)
        if key not in self.pvalue_cache:
            columns = given + xs + ys
            complete = self.data[:, columns][self._present[columns].all(axis=0)].T
            if complete.size:
                states = self.cardinalities[columns]
                p_value = self.chisq_or_gsq_test(complete, states, self.method == "gsq")
            else:
                # No rows can neither join a pair nor explain away a dependence already seen.
                p_value = 0.0 if given else 1.0
            self.pvalue_cache[key] = p_value
        return float(self.pvalue_cache[key])


register_ci_test(TESTWISE_DELETION, _TestwiseDeletion)
