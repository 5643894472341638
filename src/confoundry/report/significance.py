"""Paired tests between methods, with one pair of values for each simulated model."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from confoundry.report.aggregation import RunArrays, pooled
from confoundry.report.inference import Floats, holm, signed_rank_p
from confoundry.report.measures import MEASURES

_COLUMNS = [
    *("restricted", "metric", "method", "other"),
    *("models", "difference", "better", "tied", "worse", "p"),
]


def paired_tests(runs: pd.DataFrame, measures: Sequence[str]) -> pd.DataFrame:
    """Test each pair of methods on each measure, on the cases of the overall table.

    `difference` is the mean over models of `method` minus `other`. `p_holm` corrects for all the
    tests in the result.
    """
    arrays, labels = RunArrays.of(runs), runs["method"].cat.categories
    tests = []
    for restricted in np.unique(runs["restricted"]):
        members = arrays.distinct(np.flatnonzero(runs["restricted"] == restricted))
        compared, same_cases = arrays.comparable(members)
        if not same_cases:
            continue
        methods = np.unique(arrays.method[compared])
        by_model = pooled(arrays.sums_by_model(compared, methods))
        for name in measures:
            for a, b in combinations(range(len(methods)), 2):
                differences = by_model[name][:, a] - by_model[name][:, b]
                if not np.isnan(differences).all():
                    outcome = _outcome(differences, MEASURES[name].is_rate)
                    tests.append((restricted, name, *labels[methods[[a, b]]], *outcome))
    frame = pd.DataFrame(tests, columns=_COLUMNS)
    return frame.assign(p_holm=holm(frame["p"].to_numpy(float)))


def _outcome(differences: Floats, higher_is_better: bool) -> tuple[float, ...]:
    # Rounding lets 2/3 - 1/3 tie with 1 - 2/3.
    differences = differences[~np.isnan(differences)].round(12)
    gains = differences if higher_is_better else -differences
    tally = (gains > 0).sum(), (gains == 0).sum(), (gains < 0).sum()
    return len(differences), differences.mean(), *tally, signed_rank_p(differences)
