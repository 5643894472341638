"""Paired tests and ranks of methods, from one value for each method and independent unit."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from confoundry.kernels.arrays import Floats
from confoundry.report.comparison import Indices, RunArrays
from confoundry.report.inference import critical_difference, holm, mean_ranks, signed_rank_p
from confoundry.report.measures import MEASURES, Measure, Measures

_COLUMNS = [
    *("restricted", "metric", "method", "other"),
    *("models", "difference", "better", "tied", "worse", "p"),
]
_DECIMALS = 12  # rounding lets 2/3 - 1/3 tie with 1 - 2/3


@dataclass(frozen=True)
class Ranking:
    """Mean ranks by label, best first. `left_out` names the methods that could not be ranked."""

    measure: Measure
    ranks: dict[str, float]
    n_units: int
    n_cases: int
    left_out: list[str]

    @property
    def critical_difference(self) -> float:
        return critical_difference(len(self.ranks), self.n_units)

    def cliques(self) -> list[tuple[float, float]]:
        """The first and last rank of each largest group that the test cannot tell apart."""
        ranks = np.array(list(self.ranks.values()))
        last = np.searchsorted(ranks, ranks + self.critical_difference, side="right") - 1
        largest = (last > np.arange(len(ranks))) & (np.diff(last, prepend=-1) > 0)
        return list(zip(ranks[largest], ranks[last[largest]], strict=True))


def paired_tests(
    runs: pd.DataFrame, names: Sequence[str], measures: Measures = MEASURES
) -> pd.DataFrame:
    """Test each pair of methods on each measure, on the cases that both finished.

    `difference` is the mean over units of `method` minus `other`. `p_holm` corrects for all the
    tests in the result.
    """
    arrays, labels = RunArrays.of(runs, measures), runs["method"].cat.categories
    tests = []
    for restricted in np.unique(runs["restricted"]):
        members = arrays.distinct(np.flatnonzero(runs["restricted"] == restricted))
        finished = members[arrays.status[members] == 0]
        own = {code: finished[arrays.method[finished] == code] for code in range(len(labels))}
        pairs = {(a, b): _differences(arrays, own[a], own[b]) for a, b in combinations(own, 2)}
        for name in names:
            for (a, b), differences in pairs.items():
                if not np.isnan(differences[name]).all():
                    outcome = _outcome(differences[name], measures[name].direction)
                    tests.append((restricted, name, labels[a], labels[b], *outcome))
    frame = pd.DataFrame(tests, columns=_COLUMNS).astype({"better": "Int64", "worse": "Int64"})
    return frame.assign(p_holm=holm(frame["p"].to_numpy(float)))


def rank_methods(runs: pd.DataFrame, measure: Measure) -> Ranking | None:
    """On the cases that all ranked methods finished. None without two methods and two units."""
    arrays, labels = RunArrays.of(runs, MEASURES), runs["method"].cat.categories
    compared, apart = arrays.comparable(arrays.distinct(np.arange(len(runs))), every_kind=False)
    compared = compared[~np.isin(arrays.method[compared], apart)]
    methods = np.unique(arrays.method[compared])
    values = arrays.pooled(arrays.by_unit(compared, methods))[measure.name]
    values = values[~np.isnan(values).any(axis=1)].round(_DECIMALS)
    if min(values.shape) < 2:
        return None
    ranks = mean_ranks(-measure.direction * values)
    best_first = {labels[methods[i]]: ranks[i] for i in np.argsort(ranks, kind="stable")}
    left_out = labels[np.setdiff1d(arrays.method, methods)]
    return Ranking(measure, best_first, len(values), len(compared) // len(methods), list(left_out))


def _differences(arrays: RunArrays, first: Indices, second: Indices) -> dict[str, Floats]:
    _, *shared = np.intersect1d(arrays.case[first], arrays.case[second], return_indices=True)
    both = np.concatenate([first[shared[0]], second[shared[1]]])
    by_unit = arrays.pooled(arrays.by_unit(both, np.unique(arrays.method[both])))
    return {name: -np.diff(values).ravel() for name, values in by_unit.items()}


def _outcome(differences: Floats, direction: int) -> tuple[float | None, ...]:
    differences = differences[~np.isnan(differences)].round(_DECIMALS)
    gains = direction * differences
    better, worse = (int((gains > 0).sum()), int((gains < 0).sum())) if direction else (None, None)
    tied = int((differences == 0).sum())
    return len(differences), differences.mean(), better, tied, worse, signed_rank_p(differences)
