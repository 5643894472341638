"""One run, on whichever machine it lands. It gets a sample and a method, never the truth."""

import gc
import random
import threading
import traceback
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from confoundry.bench.execution.compiling import compiling_in_turn
from confoundry.bench.execution.limits import Limits, Outcome, run_limited
from confoundry.bench.methods.variants import Variant, code_version
from confoundry.data.table import Table
from confoundry.graphs.document import to_document
from confoundry.methods.protocol import Fit, Task
from confoundry.store.versions import digest

_PREPARING = threading.Lock()
_prepared: set[str] = set()


@dataclass(frozen=True, eq=False)
class Job:
    """`seed` is handed to the method. `global_seed` seeds NumPy's and Python's own generators."""

    key: str
    variant: Variant
    table: Table
    seed: int
    global_seed: int
    limits: Limits


def perform(job: Job, abandoned: Callable[[], bool] | None = None) -> tuple[str, Outcome]:
    """The job's key and its outcome, whose value is the fields that the fit gives to a record."""
    try:
        _prepare(job.variant, job.table)
        outcome = run_limited(partial(_fit, job, _writable(job.table)), job.limits, abandoned)
        if outcome.status == "ok":
            fit = outcome.value
            value = {"graph": to_document(fit.graph), "notes": fit.notes, "binned": fit.binned}
            outcome = replace(outcome, value=value)
    except Exception:
        outcome = Outcome("error", 0.0, detail=traceback.format_exc())
    return job.key, outcome


def _writable(table: Table) -> Table:
    """A sample that came over a network is read-only, and Numba would compile anew for that."""
    own = partial(np.require, requirements=["C", "W"])
    numbers = {variable: own(values) for variable, values in table.numbers.items()}
    return replace(table, codes=own(table.codes), numbers=numbers)


def _fit(job: Job, table: Table) -> Fit:
    # In a fork, NumPy's generator starts where the worker's stands, and Python's from the clock.
    np.random.seed(job.global_seed)
    random.seed(job.global_seed)
    return job.variant.method.fit(Task(table, seed=job.seed))


def _prepare(variant: Variant, table: Table) -> None:
    """Import and compile once in this process, so that no fork does it or is timed for it."""
    with _PREPARING:
        identity = digest(
            [variant.identity, repr(variant.method), bool(table.numbers or table.scales)]
        )
        if identity in _prepared:
            return
        _check_version(variant.identity, type(variant.method).__module__)
        with compiling_in_turn():
            variant.method.prepare(table)
        threadpool_limits(1)
        # A collection in a fork would visit, and so copy, every page that holds an object.
        gc.freeze()
        _prepared.add(identity)


def _check_version(identity: dict[str, Any], module: str) -> None:
    if "base" in identity and not code_version(module).items() <= identity.items():
        raise RuntimeError(
            f"The worker has another version of {identity['base']} than the command started with: "
            f"{code_version(module)}. Install the same releases everywhere, and run it again."
        )
