"""From a user's table to a result."""

import os
import time
from collections.abc import Collection, Mapping
from dataclasses import asdict, replace
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import pandas as pd

from confoundry.data.constraints import Constraints
from confoundry.data.declarations import Declarations, Kind
from confoundry.data.encoding.cleaning import Cleaned, clean
from confoundry.data.encoding.columns import ColumnRecord
from confoundry.data.knowledge import Knowledge
from confoundry.data.rows import independent_rows
from confoundry.errors import InputError
from confoundry.learning.confirmation import confirm, worth_confirming
from confoundry.learning.progress import bootstrap_progress, fit_progress
from confoundry.learning.result import Result, Training
from confoundry.learning.stability import measure_stability
from confoundry.learning.time_limit import seconds_to_search
from confoundry.methods.protocol import Fit, Method, Task
from confoundry.methods.registry import make_method

MAX_RESAMPLES = 100_000
MAX_SEED = 2**32 - 1
_UNCONFIRMED_NOTE = "The time limit left no time to confirm the hidden variables on other rows."


def learn(
    frame: pd.DataFrame | str | os.PathLike[str],
    method: str = "latent",
    *,
    seed: int = 0,
    knowledge: Knowledge | Mapping[str, Any] | str | os.PathLike[str] | None = None,
    columns: Mapping[str, Any] | None = None,
    missing: Any = None,
    variables: Collection[str] = (),
    bootstrap: int = 0,
    time_limit: float | None = None,
    jobs: int | None = None,
    bins: int | None = None,
    progress: bool | None = None,
    **settings: Any,
) -> Result:
    """Learn a causal graph, with its hidden confounders, from a table.

    Parameters
    ----------
    frame
        A DataFrame with one row an observation, or the path of a file for `read_table`.
    method
        "latent", "triangle", "dag", "fci", "miic", "pc" or "ges".
    seed
        Fixes the search and the resamples.
    knowledge
        Forbidden arcs, required arcs and time tiers: a `Knowledge`, a dict or a YAML file's path.
        It may also hold `columns` and `missing`.
    columns
        The kind of any column: "category", "ordinal" (or its labels as a list, lowest first),
        "number", "ignore", "count", "weight", "subject", "condition" or "intervened".
    missing
        Codes for a missing value: a list for all columns, such as `[-99]`, or a dict by column.
        An empty list says that there are none.
    variables
        Columns that stay variables even if others define them, as those in the knowledge do.
    bootstrap
        The number of resamples from which each edge and confounder gets its frequency.
    time_limit
        Seconds for the whole call. The result says if it was cut short.
    jobs
        The number of cores to use; all by default. It does not change the result.
    bins
        Cut each numeric column into so many quantile bins. By default numbers stay numbers.
    progress
        Whether to show progress bars; by default on a terminal and in a notebook.
    **settings
        The method's own, such as `penalty=2.0`, or `alpha=0.01` for "fci".

    Raises
    ------
    InputError
        If the table, the knowledge or an option cannot be used.

    Examples
    --------
    >>> frame = pd.DataFrame({"rain": ["yes", "no"] * 50, "road": ["wet", "dry"] * 50})
    >>> learn(frame, "dag").to_dict()["pag"]
    [['rain', 'road', 'circle', 'circle']]
    """
    called = time.time()
    jobs = _all_cores() if jobs is None else _whole("jobs", jobs, 1, 4096)
    seed = _whole("seed", seed, 0, MAX_SEED)
    bootstrap = _whole("bootstrap", bootstrap, 0, MAX_RESAMPLES)
    if time_limit is not None and not (isinstance(time_limit, Real) and time_limit > 0):
        raise InputError(f"The time limit must be a number of seconds above 0, not {time_limit!r}.")
    learner = make_method(method, **settings)
    knowledge = _as_knowledge(knowledge)
    known = knowledge or Knowledge()
    declared = known.declarations | Declarations.of(columns, missing)
    frame, source, notes = _as_frame(frame)
    kept = [variables] if isinstance(variables, str) else map(str, variables)
    cleaned = clean(frame, bins, declared, (*known.variables, *kept))
    table, row_notes = independent_rows(cleaned.table, seed)
    task = Task(table, _constraints(known, cleaned), seed, jobs)

    if time_limit is not None or bootstrap:  # compiling must not pass for the search's time
        learner.prepare(table)
    started = time.time()
    allowed = None if time_limit is None else seconds_to_search(time_limit, started - called)
    with fit_progress(progress) as report_progress:
        fit = learner.fit(replace(task, time_limit=allowed, progress=report_progress))
    fit_seconds = time.time() - started
    # Where the first fit lacked time, no further one could finish in what it left.
    deadline = None if allowed is None else started + (0 if fit.cut_short else allowed)
    result = Result(
        fit.graph,
        method=method,
        settings=asdict(learner),  # type: ignore[call-overload]
        seed=seed,
        rows=table.n_rows,
        columns=_as_learnt(cleaned.columns, fit),
        knowledge=knowledge,
        notes=notes + row_notes + fit.notes,
        cut_short=fit.cut_short,
        confirmed=confirm(fit.graph, learner, task, deadline),
        # A lazy copy, which the caller's later edits do not reach.
        training=Training(frame.copy(deep=False), cleaned.table, source, fit.tables),
    )
    if deadline is not None and not result.confirmed and any(worth_confirming(fit.graph)):
        result = replace(result, notes=(*result.notes, _UNCONFIRMED_NOTE), cut_short=True)
    if not bootstrap:
        return result
    return _bootstrapped(result, learner, task, bootstrap, fit_seconds, deadline, progress)


def _constraints(knowledge: Knowledge, cleaned: Cleaned) -> Constraints | None:
    if knowledge.variables or any(column.kind is Kind.CONDITION for column in cleaned.columns):
        return knowledge.resolve(cleaned.table.names, cleaned.columns)
    return None


def _as_learnt(columns: tuple[ColumnRecord, ...], fit: Fit) -> tuple[ColumnRecord, ...]:
    learnt = {
        column.name: column.as_learnt(variable in fit.quantities, fit.error_rates.get(variable))
        for variable, column in enumerate(column for column in columns if column.kept)
    }
    return tuple(learnt.get(column.name, column) for column in columns)


def _bootstrapped(
    result: Result,
    learner: Method,
    task: Task,
    count: int,
    fit_seconds: float,
    deadline: float | None,
    progress: bool | None,
) -> Result:
    from confoundry.learning.bootstrap import choose_workers, resampled_graphs

    expected_seconds = count * fit_seconds
    if deadline is not None:
        expected_seconds = min(expected_seconds, deadline - time.time())
    workers = choose_workers(str(result.method), task.jobs, expected_seconds)
    resampled = resampled_graphs(learner, task, count, deadline, workers)
    graphs = bootstrap_progress(resampled, count, progress)
    stability = measure_stability(result.graph, filter(None, graphs), count)
    finished = stability.finished if stability else 0
    if finished == count:
        return replace(result, stability=stability)
    out_of_time = deadline is not None
    reason = "the time limit stopped the bootstrap" if out_of_time else "the rest could not be used"
    return replace(
        result,
        stability=stability,
        notes=(*result.notes, f"Only {finished:,} of {count:,} resamples were learnt: {reason}."),
        cut_short=result.cut_short or out_of_time,
    )


def _whole(name: str, value: object, low: int, high: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise InputError(f"{name} must be a whole number from {low} to {high:,}, not {value!r}.")
    return int(value)


def _all_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _as_knowledge(given: Any) -> Knowledge | None:
    if given is None or isinstance(given, Knowledge):
        return given
    if isinstance(given, str | os.PathLike):
        return Knowledge.from_file(given)
    return Knowledge.from_dict(given)


def _as_frame(given: Any) -> tuple[pd.DataFrame, Path | None, tuple[str, ...]]:
    if not isinstance(given, str | os.PathLike):
        return given, None, ()
    from confoundry.data.reading.files import read_table

    frame, notes = read_table(given)
    return frame, Path(given).absolute(), notes
