"""From runs to one row for each method in each group of cases."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from confoundry.kernels.arrays import Floats
from confoundry.report.comparison import Indices, RunArrays
from confoundry.report.intervals import (
    Limits,
    jackknife_margin,
    positive_interval,
    rate_interval,
    symmetric_interval,
)
from confoundry.report.measures import MEASURES, Measure, Measures
from confoundry.store.records import FAILURES, STATUSES

TALLIES = ("attempted", "finished", *FAILURES, "compared", "models", "same_cases", "binned")


def summarise(runs: pd.DataFrame, by: Sequence[str], measures: Measures = MEASURES) -> pd.DataFrame:
    """One row for each method in each group of the columns `by`, in sorted order.

    Each measure comes with `_low` and `_high`, its interval, and each mean with `_sd`.
    """
    arrays = RunArrays.of(runs, measures)
    group = runs.groupby(list(by), dropna=False).ngroup().to_numpy()
    groups = np.split(np.argsort(group, kind="stable"), np.cumsum(np.bincount(group))[:-1])
    with np.errstate(invalid="ignore", divide="ignore"):
        parts = [_summarise_group(arrays, arrays.distinct(group), measures) for group in groups]
    columns = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    labels = runs[[*by, "method"]].iloc[columns.pop("example")].reset_index(drop=True)
    return pd.concat([labels, pd.DataFrame(columns)], axis=1)


def _summarise_group(
    arrays: RunArrays, members: Indices, measures: Measures
) -> dict[str, np.ndarray]:
    methods, first, method = np.unique(
        arrays.method[members], return_index=True, return_inverse=True
    )
    statuses = np.zeros((len(methods), len(STATUSES)), int)
    np.add.at(statuses, (method, arrays.status[members]), 1)
    compared, apart = arrays.comparable(members)
    place = np.searchsorted(methods, arrays.method[compared])
    sums = arrays.by_unit(compared, methods)
    n_units = np.count_nonzero(sums.any(axis=-1), axis=0)
    counts = [
        *(statuses.sum(axis=1), *statuses.T, np.bincount(place, minlength=len(methods)), n_units),
        ~np.isin(methods, apart),
        np.bincount(place[arrays.binned[compared]], minlength=len(methods)),
    ]
    columns = {"example": members[first], **dict(zip(TALLIES, counts, strict=True))}
    values = arrays.pooled(sums.sum(axis=0))
    limits = _intervals(arrays, sums, arrays.by_unit(compared, methods, np.maximum), measures)
    totals, has = arrays.split(arrays.values[compared])
    for name in measures:
        low, high = np.where((n_units > 1) & ~np.isnan(values[name]), limits[name], np.nan)
        columns |= {name: values[name], f"{name}_low": low, f"{name}_high": high}
        if name in has:
            columns[f"{name}_sd"] = _deviation(
                totals[name] - values[name][place], has[name], place, len(methods)
            )
    return columns


def _intervals(
    arrays: RunArrays, sums: Floats, largest: Floats, measures: Measures
) -> dict[str, Limits]:
    """`largest` holds each unit's largest counts: its data sets mostly repeat the same trials."""
    total = sums.sum(axis=0)
    values, left_out = arrays.pooled(total), arrays.pooled(total - sums)
    (totals, n_runs), (distinct, _) = arrays.split(sums), arrays.split(largest.sum(axis=0))

    def interval(measure: Measure) -> Limits:
        name = measure.name
        if measure.is_rate:
            trials = np.mean([totals[count] for count in measure.trials], axis=0)
            n_distinct = np.mean([distinct[count] for count in measure.trials], axis=0)
            margin = jackknife_margin(left_out[name], trials > 0)
            return rate_interval(values[name], margin, trials, n_distinct)
        present = n_runs[name] > 0
        margin = jackknife_margin(left_out[name], present)
        if measure.form == "own":
            return symmetric_interval(values[name], margin)
        n_counts = present.sum(axis=0, dtype=float) if measure.form == "count" else np.inf
        return positive_interval(values[name], margin, n_counts)

    return {name: interval(measure) for name, measure in measures.items()}


def _deviation(errors: Floats, has: Floats, method: Indices, n_methods: int) -> Floats:
    """The standard deviation over the data sets that have a value, by method."""
    n_runs = np.bincount(method, has, n_methods)
    squares = np.bincount(method, has * errors**2, n_methods)
    return np.sqrt(squares / np.where(n_runs > 1, n_runs - 1, np.nan))
