"""Learning again on resampled rows."""

import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

import numpy as np
from joblib import Parallel, delayed

from confoundry.errors import InputError
from confoundry.graphs.causal import CausalGraph
from confoundry.methods.protocol import Method, Task

# These spend their time in kernels that release the GIL. The baselines hold it, so threads would
# only make them take turns.
THREADED_METHODS = ("latent", "triangle", "dag")
# Worker processes take seconds to start, which only this much work repays.
SECONDS_WORTH_PROCESSES = 12.0


def choose_workers(method_name: str, jobs: int, expected_seconds: float) -> tuple[str, int]:
    """The joblib back end and number of workers for this much work on one core."""
    if expected_seconds >= SECONDS_WORTH_PROCESSES:
        return "loky", jobs
    return "threading", jobs if method_name in THREADED_METHODS else 1


def resampled_graphs(
    method: Method, task: Task, count: int, deadline: float | None, workers: tuple[str, int]
) -> Iterator[CausalGraph | None]:
    """The graph of each resample, or None where it did not finish.

    The task's rows must be independent ones, as `independent_rows` gives them.
    `deadline` is a value of `time.time()`, the one clock that all processes share.
    """
    task = replace(task, jobs=1, progress=None)
    started = takewhile(lambda _: deadline is None or time.time() < deadline, range(count))
    backend, jobs = workers
    with Parallel(min(jobs, count), backend, return_as="generator_unordered") as parallel:
        yield from parallel(delayed(_refit)(method, task, index, deadline) for index in started)


def _refit(method: Method, task: Task, index: int, deadline: float | None) -> CausalGraph | None:
    time_left = None if deadline is None else deadline - time.time()
    if time_left is not None and time_left <= 0:
        return None
    # A resample depends on its number alone, never on the worker that draws it.
    generator = np.random.default_rng([task.seed, index])
    # A row drawn twice counts once. Repeats pass for dependence: they double the arcs of a
    # resample, and bury its confounders under them.
    rows = np.unique(generator.integers(task.table.n_rows, size=task.table.n_rows))
    try:
        fit = method.fit(replace(task, table=task.table.take(rows), time_limit=time_left))
    except InputError:  # a resample can lack what a method needs, such as complete rows
        return None
    # A search that was cut short lacks edges for want of time, not for want of support.
    return None if fit.cut_short else fit.graph
