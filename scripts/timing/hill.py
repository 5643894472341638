"""Our hill climbing against pyAgrum's, in time and in the score reached."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from scipy.special import xlogy

from confoundry.data.table import Table
from confoundry.graphs.causal import Pair
from confoundry.simulate.sampling import sample
from timing.fits import time_fit, time_pyagrum_hill, warmed
from timing.inputs import NETWORKS, model_of
from timing.measurement import Measurement, total
from timing.rows import Row

_CAP = 15.0

Case = tuple[Table, Measurement, Measurement]


def climbing(quick: bool) -> Iterator[Row]:
    """Hill climbing with BIC on 3 models of each network. pyAgrum is capped at 15 s."""
    rows, repeats = (500, 1) if quick else (20_000, 3)
    method = warmed("dag", search="hill", score="bic")
    everything = []
    for network in NETWORKS:
        tables = [sample(model_of(network, repeat=repeat), rows) for repeat in range(repeats)]
        cases = [(t, time_fit(method, t), time_pyagrum_hill(t, _CAP)) for t in tables]
        everything += cases
        yield _row(f"{network}, {rows:,} rows", cases)
    yield _row("all", everything)


def _row(label: str, cases: Sequence[Case]) -> Row:
    _, ours, theirs = zip(*cases, strict=True)
    note = f"sum of {len(cases)}"
    if all(measurement.finished for measurement in ours + theirs):
        our_bic = np.mean([_bic(table, fit.value.arcs) for table, fit, _ in cases])
        their_bic = np.mean([_bic(table, fit.value) for table, _, fit in cases])
        note += f"; mean BIC {our_bic:,.0f} against {their_bic:,.0f} (nats, higher is better)"
    return Row(label, "dag, search=hill", total(ours), "pyAgrum hill", total(theirs), note)


def _bic(table: Table, arcs: Sequence[Pair]) -> float:
    """Plain NumPy, so that neither side is judged by its own scorer."""
    states = [len(np.unique(column)) for column in table.codes]

    def n_log_n(variables: list[int]) -> float:
        cells = np.zeros(table.n_rows, np.int64)
        for variable in variables:
            cells = cells * table.n_states[variable] + table.codes[variable]
        counts = np.unique(cells, return_counts=True)[1]
        return float(xlogy(counts, counts).sum())

    score = 0.0
    for child in range(table.n_variables):
        parents = [a for a, b in arcs if b == child]
        free = (states[child] - 1) * math.prod(states[parent] for parent in parents)
        score += n_log_n([*parents, child]) - n_log_n(parents) - free * math.log(table.n_rows) / 2
    return score
