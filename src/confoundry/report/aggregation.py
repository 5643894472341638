"""From runs to one row for each method in each group of cases.

A case is one data set: a simulated model at one sample size. Samples of one model overlap, so
counts are summed by model first, and the bootstrap draws whole models.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from confoundry.metrics.rates import COUNTS, rates
from confoundry.report.inference import Floats, percentile_interval, resampled_sums
from confoundry.report.measures import MEANS, MEASURES

FAILURES = ("timeout", "memory", "crash", "error")
_SUMMED = list(dict.fromkeys([*COUNTS, *MEANS]))
STATUSES = ["ok", *FAILURES]

Indices = NDArray[np.integer]


@dataclass(frozen=True)
class RunArrays:
    """Runs with their labels as integer codes: pandas is too slow for thousands of small groups."""

    method: Indices
    model: Indices
    case: Indices
    status: Indices
    values: Floats

    @classmethod
    def of(cls, runs: pd.DataFrame) -> "RunArrays":
        return cls(
            runs["method"].cat.codes.to_numpy(np.intp),
            runs.groupby("model").ngroup().to_numpy(),
            runs.groupby(["model", "rows"]).ngroup().to_numpy(),
            pd.Index(STATUSES).get_indexer(pd.Index(runs["status"])),
            runs[_SUMMED].to_numpy(float, na_value=np.nan),
        )

    def distinct(self, members: Indices) -> Indices:
        """One run for each method and case, a finished one if there is any.

        A grid lists a model twice when an axis plays no part in it, as `states` with no latents.
        """
        members = members[np.argsort(self.status[members], kind="stable")]
        pairs = self.case[members] * (self.method[members].max() + 1) + self.method[members]
        return members[np.unique(pairs, return_index=True)[1]]

    def comparable(self, members: Indices) -> tuple[Indices, bool]:
        """The runs among `members` that the values rest on, and whether they share their cases.

        These are the cases that every method finished. A method that finished none does not count
        here. If no such case is left, each method keeps its own finished runs.
        """
        finished = members[self.status[members] == 0]
        _, case, n_finishers = np.unique(
            self.case[finished], return_inverse=True, return_counts=True
        )
        shared = finished[n_finishers[case] == len(np.unique(self.method[finished]))]
        return (shared, True) if len(shared) or not len(finished) else (finished, False)

    def sums_by_model(self, members: Indices, methods: Indices) -> Floats:
        """Shape (models, methods, columns). The last column counts the runs."""
        models, model = np.unique(self.model[members], return_inverse=True)
        sums = np.zeros((len(models), len(methods), len(_SUMMED) + 1))
        values = np.column_stack([self.values[members], np.ones(len(members))])
        np.add.at(sums, (model, np.searchsorted(methods, self.method[members])), values)
        return sums


def pooled(sums: Floats) -> dict[str, Floats]:
    """Every measure, from sums whose last axis is that of `sums_by_model`. 0/0 is NaN."""
    *columns, n_runs = np.moveaxis(sums, -1, 0)
    totals = dict(zip(_SUMMED, columns, strict=True))
    with np.errstate(invalid="ignore"):
        found = {**rates(totals), **{name: totals[name] / n_runs for name in MEANS}}
    return {name: np.asarray(found[name]) for name in MEASURES}


def summarise(runs: pd.DataFrame, by: Sequence[str]) -> pd.DataFrame:
    """One row for each method in each group of the columns `by`, in sorted order.

    Each measure comes with `_low` and `_high`, its bootstrap interval, and each mean with `_sd`.
    """
    arrays = RunArrays.of(runs)
    group = runs.groupby(list(by), dropna=False).ngroup().to_numpy()
    groups = np.split(np.argsort(group, kind="stable"), np.cumsum(np.bincount(group))[:-1])
    parts = [_summarise_group(arrays, arrays.distinct(members)) for members in groups]
    columns = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    labels = runs[[*by, "method"]].iloc[columns.pop("example")].reset_index(drop=True)
    return pd.concat([labels, pd.DataFrame(columns)], axis=1)


def _summarise_group(arrays: RunArrays, members: Indices) -> dict[str, np.ndarray]:
    methods, first, method = np.unique(
        arrays.method[members], return_index=True, return_inverse=True
    )
    statuses = np.zeros((len(methods), len(STATUSES)), int)
    np.add.at(statuses, (method, arrays.status[members]), 1)
    compared, same_cases = arrays.comparable(members)
    sums = arrays.sums_by_model(compared, methods)
    n_models = np.count_nonzero(sums[:, :, -1], axis=0)
    columns = {
        "example": members[first],
        "attempted": statuses.sum(axis=1),
        **dict(zip(["finished", *FAILURES], statuses.T, strict=True)),
        "compared": sums[:, :, -1].sum(axis=0).astype(int),
        "models": n_models,
        "same_cases": np.full(len(methods), same_cases),
    }
    values = pooled(sums.sum(axis=0))
    low, high = np.where(n_models > 1, _intervals(sums), np.nan)
    deviations = _deviations(arrays, compared, methods, values)
    for index, name in enumerate(MEASURES):
        columns |= {name: values[name], f"{name}_low": low[index], f"{name}_high": high[index]}
        if name in deviations:
            columns[f"{name}_sd"] = deviations[name]
    return columns


def _intervals(sums: Floats) -> Floats:
    """Shape (2, measures, methods)."""
    if len(sums) < 2:
        return np.full((2, len(MEASURES), sums.shape[1]), np.nan)
    resampled = resampled_sums(sums.reshape(len(sums), -1)).reshape(-1, *sums.shape[1:])
    return percentile_interval(np.stack([values.T for values in pooled(resampled).values()]))


def _deviations(
    arrays: RunArrays, members: Indices, methods: Indices, means: dict[str, Floats]
) -> dict[str, Floats]:
    """The standard deviation of each averaged measure over the data sets, by method."""
    method = np.searchsorted(methods, arrays.method[members])
    n_runs = np.bincount(method, minlength=len(methods))
    freedom = np.where(n_runs > 1, n_runs - 1, np.nan)
    deviations = {}
    for name in MEANS:
        errors = arrays.values[members, _SUMMED.index(name)] - means[name][method]
        deviations[name] = np.sqrt(np.bincount(method, errors**2, len(methods)) / freedom)
    return deviations
