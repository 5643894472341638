"""The `confoundry` command, timed from the start of its process to the end."""

import math
import os
import sys
import sysconfig
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from timing.api import asked_of
from timing.fits import warmed
from timing.inputs import CONFOUNDERS, SEED, dataset_of
from timing.measurement import Measurement
from timing.processes import interrupt, run, run_median
from timing.rows import Row

_CONFOUNDRY = Path(sysconfig.get_path("scripts"), "confoundry")
_PC_SCRIPT = Path(__file__).with_name("pc_script.py")


def whole_processes(quick: bool) -> Iterator[Row]:
    """Whole processes, with every file that they write. Memory is that of the largest process."""
    for name in ("latent", "pc"):  # compiles, and reads the libraries from disk
        warmed(name)
    yield Row("--help", "confoundry", run_median([_CONFOUNDRY, "--help"]))
    options = ["--rows", 5000, "--latents", CONFOUNDERS, "--seed", SEED]
    yield Row("alarm, 5,000 rows", "simulate", run([_CONFOUNDRY, "simulate", "alarm", *options]))
    with tempfile.TemporaryDirectory() as folder:
        for kind in ("labels", "numbers"):
            yield from _learn_and_ask(Path(folder), kind, quick)
        yield _ctrl_c(Path(folder), quick)


def first_call(quick: bool) -> Iterator[Row]:
    """`confoundry learn` on labels with an empty cache, then again, and then on numbers."""
    rows = 300 if quick else 5000
    with tempfile.TemporaryDirectory() as folder:
        env = os.environ | {"XDG_CACHE_HOME": str(Path(folder, "cache"))}
        env.pop("NUMBA_CACHE_DIR", None)
        for kind, call, should_compile in (
            ("labels", "first call", True),
            ("labels", "second call", False),
            ("numbers", "first call on numbers, after labels", None),
        ):
            measurement = run(_learn_command(_saved(Path(folder), kind, rows)), env)
            told = "Compiling" in measurement.value
            note = "says that it compiles" if told else "no word of compiling"
            wrong = should_compile not in (None, told)
            yield Row(f"{kind}, alarm, {rows:,} rows", call, measurement, note=note, wrong=wrong)


def harness(quick: bool) -> Iterator[Row]:
    """`confoundry bench` beside the time that its methods take, and `confoundry report`."""
    warmed("latent")
    grid = ["methods=[latent,miic]", f"seed={SEED}", "report=false"]
    grid += ["networks=[child]", "rows=[300]", "repeats=1"] if quick else ["rows=[5000]"]
    with tempfile.TemporaryDirectory() as folder:
        outs = {jobs: Path(folder, str(jobs)) for jobs in (1, 2)}
        one, two = (
            run([_CONFOUNDRY, "bench", *grid, f"jobs={jobs}", f"out='{out}'"])
            for jobs, out in outs.items()
        )
        if not (one.finished and two.finished):
            yield Row("bench", "jobs=2", two, "jobs=1", one)
            return
        runs, parallel_runs = (pd.read_csv(out / "runs.csv") for out in outs.values())
        case, own = f"bench: {len(runs)} runs", Measurement(runs["seconds"].sum(), math.nan)
        for subject, ours, peer, theirs, stored in (
            ("jobs=1", one, "its methods", own, runs),
            ("jobs=2", two, "jobs=1", one, parallel_runs),
        ):
            bad = int((stored["status"] != "ok").sum())
            yield Row(case, subject, ours, peer, theirs, f"{bad} RUNS FAILED" * (bad > 0), bad > 0)
        yield Row(case, "report", run([_CONFOUNDRY, "report", outs[1]]))


def _learn_and_ask(folder: Path, kind: str, quick: bool) -> Iterator[Row]:
    rows = 300 if quick else 5000
    case, table, learnt = f"{kind}, alarm, {rows:,} rows", _saved(folder, kind, rows), folder / kind
    ours = run(_learn_command(table, "--out", learnt))
    yield Row(case, "learn", ours, "PC script", run([sys.executable, _PC_SCRIPT, table]))
    cause, outcome = asked_of(dataset_of(kind, "alarm", rows))
    question = ["--cause", cause, "--outcome", outcome, "--graph", learnt]
    yield Row(case, "effect --graph", run([_CONFOUNDRY, "effect", table, *question]))


def _ctrl_c(folder: Path, quick: bool) -> Row:
    """The signal waits for a progress bar, so that it arrives in the middle of the work."""
    rows, delay = (300, 0.0) if quick else (5000, 2.0)
    table = _saved(folder, "labels", rows)
    command = _learn_command(table, "--progress", "--bootstrap", 1000, jobs=2)
    latency = interrupt(command, "bootstrap:", delay)
    crashed = latency.value is False
    case = f"labels, alarm, {rows:,} rows, bootstrap=1000, jobs=2"
    return Row(case, "Ctrl-C to exit", latency, note="ENDED WITH AN ERROR" * crashed, wrong=crashed)


def _learn_command(table: Path, *options: object, jobs: int = 1) -> list[object]:
    return [_CONFOUNDRY, "learn", table, "--jobs", jobs, *options]


def _saved(folder: Path, kind: str, rows: int) -> Path:
    path = folder / f"{kind}.csv"
    dataset_of(kind, "alarm", rows).data.to_csv(path, index=False)
    return path
