"""Which runs are compared with which, and their sums for each independent unit.

A case is one data set: a model at one sample size. The samples of one model overlap, and its
variants share their random draws, so all of them are one unit.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from confoundry.kernels.arrays import Floats
from confoundry.metrics.rates import COUNTS, rates
from confoundry.report.measures import Measures
from confoundry.store.records import STATUSES

type Indices = NDArray[np.integer]


@dataclass(frozen=True)
class RunArrays:
    """Runs with their labels as integer codes: pandas is too slow for thousands of small groups.

    The columns of `values` are `COUNTS`, each of `means`, and whether the run has each of those.
    """

    means: list[str]
    method: Indices
    unit: Indices
    case: Indices
    kind: Indices
    status: Indices
    binned: NDArray[np.bool_]
    values: Floats

    @classmethod
    def of(cls, runs: pd.DataFrame, measures: Measures) -> RunArrays:
        means = [name for name, measure in measures.items() if not measure.is_rate]
        values = runs[[*COUNTS, *means]].to_numpy(float, na_value=np.nan)
        return cls(
            means,
            runs["method"].cat.codes.to_numpy(np.intp),
            runs.groupby("unit").ngroup().to_numpy(),
            runs.groupby(["model", "rows", "seed"]).ngroup().to_numpy(),
            runs["kind"].cat.codes.to_numpy(np.intp),
            pd.Index(STATUSES).get_indexer(pd.Index(runs["status"])),
            runs["binned"].to_numpy(bool),
            np.column_stack([np.nan_to_num(values), ~np.isnan(values[:, len(COUNTS) :])]),
        )

    def distinct(self, members: Indices) -> Indices:
        """One run for each method and case, a finished one if there is any.

        A grid lists a model twice when an axis plays no part in it, as `states` with no latents.
        """
        members = members[np.argsort(self.status[members], kind="stable")]
        pairs = self.case[members] * (self.method[members].max() + 1) + self.method[members]
        return members[np.unique(pairs, return_index=True)[1]]

    def comparable(self, members: Indices, every_kind: bool = True) -> tuple[Indices, Indices]:
        """The runs among `members` that the values rest on, and the methods that stand apart.

        Methods are compared on the cases that all of them finished. One that would cost the others
        too many stands apart, with its own finished runs. `every_kind` is given up if no two
        methods could be compared under it.
        """
        finished = members[self.status[members] == 0]
        methods, method = np.unique(self.method[finished], return_inverse=True)
        cases, first, case = np.unique(self.case[finished], return_index=True, return_inverse=True)
        if len(finished) == len(methods) * len(cases):
            return finished, methods[:0]
        done = np.zeros((len(methods), len(cases)), bool)
        done[method, case] = True
        joined = _joining(done, self.kind[finished[first]] * every_kind)
        if joined.sum() == 1:
            joined = _joining(done, np.zeros(len(cases), int))
        shared = np.logical_and.reduce(done[joined])
        if joined.sum() == 1 and not shared.all():
            joined[:] = False
        return finished[shared[case] | ~joined[method]], methods[~joined]

    def by_unit(self, members: Indices, methods: Indices, combine: np.ufunc = np.add) -> Floats:
        """The runs' `values` combined, in the shape (units, methods, columns)."""
        units, unit = np.unique(self.unit[members], return_inverse=True)
        combined = np.zeros((len(units), len(methods), self.values.shape[1]))
        method = np.searchsorted(methods, self.method[members])
        combine.at(combined, (unit, method), self.values[members])
        return combined

    def split(self, sums: Floats) -> tuple[dict[str, Floats], dict[str, Floats]]:
        """The last axis of `sums` by name: the totals, and the number of runs behind each mean."""
        columns, names = np.moveaxis(sums, -1, 0), [*COUNTS, *self.means]
        return (
            dict(zip(names, columns[: len(names)], strict=True)),
            dict(zip(self.means, columns[len(names) :], strict=True)),
        )

    def pooled(self, sums: Floats) -> dict[str, Floats]:
        """Every measure, from sums of `values`. 0/0 is NaN."""
        totals, n_runs = self.split(sums)
        with np.errstate(invalid="ignore", divide="ignore"):
            return rates(totals) | {name: totals[name] / n_runs[name] for name in self.means}


def _joining(done: NDArray[np.bool_], kind: Indices) -> NDArray[np.bool_]:
    """From the method that finished most on, each joins unless the cases that they share would
    lose a whole kind, or fall under half of the first one's. `done` is by method and case.
    """
    order = np.argsort(-done.sum(axis=1), kind="stable")
    shared, joined = done[order[0]], np.zeros(len(done), bool)
    kinds, n_cases = set(kind[shared]), shared.sum()
    for method in order:
        left = shared & done[method]
        if 2 * left.sum() >= n_cases and set(kind[left]) == kinds:
            shared, joined[method] = left, True
    return joined
