"""Running a grid: take what is stored, make the rest, and write runs.csv."""

import logging
import sys
import threading
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any

import yaml
from tqdm import tqdm
from tqdm.contrib.logging import logging_redirect_tqdm

from confoundry.bench.execution.backends import check_backend, perform_all
from confoundry.bench.execution.limits import Limits, Outcome
from confoundry.bench.execution.worker import Job
from confoundry.bench.grid import Grid, Run, make_grid
from confoundry.bench.manifest import describe
from confoundry.bench.own_metrics import load_metrics
from confoundry.bench.resuming import recall, scored
from confoundry.bench.settings import Settings, read_settings
from confoundry.errors import InputError
from confoundry.store.folder import CONFIG, check_folder, save_manifest
from confoundry.store.own_metrics import Metric, measure
from confoundry.store.reading import result_folders
from confoundry.store.records import Record, Store, write_text
from confoundry.store.table import EFFECT_METRICS, RUNS, write_table

_ATTEMPTS_WITHOUT_PROGRESS = 2

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Plan:
    """A grid that has passed every check."""

    config: dict[str, Any]
    settings: Settings
    grid: Grid
    metrics: dict[str, Metric]

    @property
    def limits(self) -> Limits:
        return Limits(self.settings.timeout, self.settings.memory)


def make_plan(config: dict[str, Any]) -> Plan:
    """Check a resolved configuration and build its models. Nothing is run or written."""
    settings = read_settings(config)
    check_backend(settings.backend)
    check_folder(settings.out)
    for folder in settings.reuse:
        if folder.resolve() != settings.out.resolve():
            result_folders(folder)
    grid = make_grid(settings)
    taken = [*grid.swept.values(), *(EFFECT_METRICS if settings.effects else ())]
    return Plan(config, settings, grid, load_metrics(settings.metrics, taken))


def run_plan(plan: Plan, store: Store, others: list[Store]) -> Counter[str]:
    """Complete the grid in a store that the caller holds. Gives the count of each status."""
    metrics = [*plan.metrics, *(EFFECT_METRICS if plan.settings.effects else ())]
    manifest = describe(plan.config, plan.grid, metrics, plan.limits)
    for note in manifest["notes"]:
        logger.warning(note)
    for model, truth in {run.case.model: run.case.truth for run in plan.grid.runs}.items():
        store.save_truth(model, truth)
    results = _Results(plan, store)
    # Two cells may be one run: without latents, say, the mechanism plays no part.
    distinct = {run.key: run for run in plan.grid.runs}
    for key, run in distinct.items():
        if record := recall(run, [store, *others], plan.limits, plan.settings.retry):
            results.note(record)
        else:
            results.missing[key] = run
    logger.info(
        "%d runs: %d stored, %d to do.", len(distinct), len(results.cells), len(results.missing)
    )
    _complete(plan, results)
    rows = _rows(plan, results)
    # In this order, a kill cannot leave one grid's table beside another's manifest.
    (store.folder / RUNS).unlink(missing_ok=True)
    write_text(store.folder / CONFIG, yaml.safe_dump(plan.config, sort_keys=False))
    save_manifest(store.folder, **manifest)
    write_table(store.folder, rows)
    return Counter(row["status"] for row in rows)


@dataclass
class _Results:
    """The cells of the runs that have ended, and the runs that have not, both by key."""

    plan: Plan
    store: Store
    cells: dict[str, dict[str, Any]] = field(default_factory=dict)
    missing: dict[str, Run] = field(default_factory=dict)
    reported: set[tuple[str, str]] = field(default_factory=set)

    def note(self, record: Record) -> None:
        cells = {"status": record.status, "seconds": record.seconds, "binned": record.binned}
        self.cells[record.key] = cells | (record.counts or {})

    def add(self, key: str, outcome: Outcome) -> None:
        run = self.missing.pop(key)
        try:
            record = scored(_record(run, outcome, self.plan.limits), run)
        except InputError as error:  # what the method gave is no graph over its table
            failure = replace(outcome, status="error", value=None, detail=str(error))
            record = _record(run, failure, self.plan.limits)
        self.store.save(record)
        self.note(record)
        kind = (run.variant.label, record.status)
        if record.status != "ok" and kind not in self.reported:
            self.reported.add(kind)
            cause = record.detail.splitlines()[-1] if record.detail else "it passed the limit"
            where = f"{run.case.cells['network']}, {run.rows:,} rows"
            logger.warning("%s: %s on %s: %s\n  %s", *kind, where, cause, self.store.run_path(key))


def _rows(plan: Plan, results: _Results) -> list[dict[str, Any]]:
    finished = [key for key, cells in results.cells.items() if cells["status"] == "ok"]
    own: dict[str, Any] = measure(results.store, finished, plan.metrics)
    if most := plan.settings.effects:
        from confoundry.bench.effect_metrics import measure_effects  # SciPy is slow to import

        logger.info("Estimating effects from each graph.")
        runs = {run.key: run for run in plan.grid.runs}
        own |= measure_effects(
            results.store, map(runs.__getitem__, finished), most, plan.settings.jobs
        )
    return [
        plan.grid.cells(run)
        | results.cells[run.key]
        | {name: values.get(run.key) for name, values in own.items()}
        for run in plan.grid.runs
    ]


def _complete(plan: Plan, results: _Results) -> None:
    """Make the missing runs. If a worker is killed, start again with those that are left."""
    settings, fruitless = plan.settings, 0
    with _progress_bar(len(results.missing)) as bar, logging_redirect_tqdm():
        while left := len(results.missing):
            jobs = _jobs(list(results.missing.values()), plan.limits)
            try:
                with perform_all(jobs, left, settings.backend, settings.jobs) as outcomes:
                    for key, outcome in outcomes:
                        results.add(key, outcome)
                        bar.update()
            except BrokenExecutor as error:
                fruitless = fruitless + 1 if len(results.missing) == left else 0
                if fruitless == _ATTEMPTS_WITHOUT_PROGRESS:
                    raise InputError(
                        f"The workers keep failing: {error}\nFinished runs are stored, and the "
                        "same command goes on from there."
                    ) from error
                logger.warning("A worker was lost. Its runs are made again.")


def _progress_bar(total: int) -> Any:
    # tqdm's own lock is shared with forks, and one that is killed might never release it.
    tqdm.set_lock(threading.RLock())
    interval = 0.2 if sys.stderr.isatty() else 30  # a log file needs few lines
    return tqdm(
        total=total, unit="run", smoothing=0, miniters=1, mininterval=interval, disable=not total
    )


def _jobs(runs: list[Run], limits: Limits) -> Iterator[Job]:
    """The largest samples first, so that no worker is left with a long run at the end."""

    def sample_of(run: Run) -> tuple[int, int, str]:
        return -run.rows, -len(run.case.truth["pag"]), run.case.model

    for _, group in groupby(sorted(runs, key=sample_of), sample_of):
        together = list(group)
        table = together[0].case.sample(together[0].rows)
        for run in together:
            yield Job(run.key, run.variant, table, run.case.method_seed, run.global_seed, limits)


def _record(run: Run, outcome: Outcome, limits: Limits) -> Record:
    return Record(
        key=run.key,
        model=run.case.model,
        rows=run.rows,
        method=run.variant.identity,
        status=outcome.status,
        seconds=outcome.seconds,
        megabytes=round(outcome.megabytes, 1),
        timeout=limits.timeout,
        memory=limits.memory,
        detail=outcome.detail,
        **(outcome.value or {}),
    )
