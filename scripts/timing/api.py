"""The functions that users call from Python."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import pandas as pd

from confoundry import learn
from confoundry.metrics.compare import compare
from confoundry.simulate.model import true_graph
from timing.forked import measure
from timing.inputs import OUR_METHODS, dataset_of, model_of, true_knowledge, with_blanks
from timing.measurement import Measurement
from timing.rows import Row


def calls(quick: bool) -> Iterator[Row]:
    """`learn` on a DataFrame of strings, `simulate`, the true PAG and the metrics."""
    yield from _learning(*((300, 2) if quick else (5000, 20)))
    large = "hepar2" if quick else "link"
    sizes = [("alarm", 5000), ("alarm", 1_000_000), (large, 10_000)]
    for network, rows in [("alarm", 300), (large, 300)] if quick else sizes:
        yield _simulating(network, rows)
    for network in ("alarm", large):
        yield from _scoring(network)


def _learning(rows: int, resamples: int) -> Iterator[Row]:
    def timed(frame: pd.DataFrame, method: str, jobs: int = 1, **options: Any) -> Measurement:
        return measure(partial(learn, frame, method, jobs=jobs, progress=False, **options))

    dataset, case = dataset_of("alarm", rows), f"learn: alarm, {rows:,} rows"
    frame = dataset.data.astype(str)
    for method in (*OUR_METHODS, "miic"):  # imports and compilation are not timed
        learn(frame.iloc[:200, :5], method, jobs=1, progress=False, bootstrap=1)
    variants: dict[str, tuple[pd.DataFrame, dict[str, Any]]] = {
        "": (frame, {}),
        ", 5 % blanks": (with_blanks(frame), {}),
        ", knowledge": (frame, {"knowledge": true_knowledge(dataset)}),
    }
    for variant, (data, options) in variants.items():
        theirs = timed(data, "miic", **options)
        for method in OUR_METHODS:
            yield Row(case + variant, method, timed(data, method, **options), "miic", theirs)
    case += f", bootstrap={resamples}"
    theirs = timed(frame, "miic", bootstrap=resamples)
    for method in OUR_METHODS:
        one, two = (timed(frame, method, jobs, bootstrap=resamples) for jobs in (1, 2))
        yield Row(case, method, one, "miic", theirs)
        yield Row(case, f"{method}, jobs=2", two, "jobs=1", one)


def _simulating(network: str, rows: int) -> Row:
    dataset_of(network, 1)  # a network's file is parsed once, and then cached
    measurement = measure(lambda: dataset_of(network, rows).data)
    return Row(f"{network}, {rows:,} rows", "simulate", measurement)


def _scoring(network: str) -> Iterator[Row]:
    model = model_of(network)
    n_observed = len(model.truth.variables)
    yield Row(network, "true PAG", measure(partial(true_graph, model.network, n_observed)))
    other = model_of(network, repeat=1).truth
    metrics = measure(partial(compare, model.truth, other))
    yield Row(network, "metrics", metrics, note="against an unrelated graph of the same size")
