"""Learning again on resampled rows."""

import time
from collections.abc import Iterator
from itertools import takewhile

import numpy as np
from joblib import Parallel, delayed

from confoundry.graphs.causal import CausalGraph
from confoundry.kernels.arrays import Ints
from confoundry.learning.refit import refit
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
    started = takewhile(lambda _: deadline is None or time.time() < deadline, range(count))
    backend, jobs = workers
    with Parallel(min(jobs, count), backend, return_as="generator_unordered") as parallel:
        yield from parallel(
            delayed(refit)(method, task, _resample(task, index), deadline) for index in started
        )


def _resample(task: Task, index: int) -> Ints:
    """It depends on its number alone, and a row drawn twice counts once.

    Repeats pass for dependence: they double the arcs of a resample, and bury its confounders.
    """
    generator = np.random.default_rng([task.seed, index])
    return np.unique(generator.integers(task.table.n_rows, size=task.table.n_rows))
