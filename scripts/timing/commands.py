"""The `confoundry` command, timed from the start of its process to the end."""

import math
import os
import sys
import sysconfig
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
import yaml

from timing.inputs import (
    CONFOUNDERS,
    OUR_METHODS,
    SEED,
    dataset_of,
    true_knowledge,
    with_blanks,
)
from timing.measurement import Measurement
from timing.processes import interrupt, run, run_median
from timing.rows import Row

_CONFOUNDRY = Path(sysconfig.get_path("scripts"), "confoundry")
_FCI_SCRIPT = Path(__file__).with_name("fci_script.py")


def whole_processes(quick: bool) -> Iterator[Row]:
    """Whole processes, with every file that they write. Memory is that of the largest process."""
    yield Row("--help", "confoundry", run_median([_CONFOUNDRY, "--help"]))
    for part in (_simulate, _learn, _learn_long, _bench, _ctrl_c):
        with tempfile.TemporaryDirectory() as folder:
            yield from part(Path(folder), quick)


def first_call(quick: bool) -> Iterator[Row]:
    """`confoundry learn` with an empty cache, when it compiles, and then again."""
    rows = 300 if quick else 5000
    with tempfile.TemporaryDirectory() as folder:
        env = os.environ | {"XDG_CACHE_HOME": str(Path(folder, "cache"))}
        env.pop("NUMBA_CACHE_DIR", None)
        command = _learn_command(_saved(dataset_of("alarm", rows).data, Path(folder, "alarm.csv")))
        for call, should_compile in (("first call", True), ("second call", False)):
            measurement = run(command, env)
            told = "Compiling" in measurement.value
            note = "says that it compiles" if told else "no word of compiling"
            case = f"learn: alarm, {rows:,} rows"
            yield Row(case, call, measurement, note=note, wrong=told != should_compile)


def _simulate(_: Path, quick: bool) -> Iterator[Row]:
    for rows in (300,) if quick else (5000, 1_000_000):
        options = ["--rows", rows, "--latents", CONFOUNDERS, "--seed", SEED]
        measurement = run_median([_CONFOUNDRY, "simulate", "alarm", *options])
        yield Row(f"alarm, {rows:,} rows", "simulate", measurement)


def _learn(folder: Path, quick: bool) -> Iterator[Row]:
    rows, resamples, short = (300, 2, 0.0) if quick else (5000, 20, 2.0)
    dataset, case = dataset_of("alarm", rows), f"learn: alarm, {rows:,} rows"
    table = _saved(dataset.data, folder / "alarm.csv")
    blanks = _saved(with_blanks(dataset.data), folder / "blanks.csv")
    knowledge = folder / "knowledge.yaml"
    knowledge.write_text(yaml.safe_dump(true_knowledge(dataset)))
    commands = {method: _learn_command(table, "--method", method) for method in OUR_METHODS} | {
        "latent, 5 % blanks": _learn_command(blanks),
        "latent, knowledge": _learn_command(table, "--knowledge", knowledge),
        f"latent, bootstrap={resamples}": _learn_command(table, "--bootstrap", resamples),
    }
    run(commands["latent"])  # compiles, if need be
    # Our warm-up read most of the peer's libraries from disk too, and this reads the rest.
    run([sys.executable, "-c", "import causallearn.search.ConstraintBased.FCI"])
    theirs = run_median([sys.executable, _FCI_SCRIPT, table], short)
    for subject, command in commands.items():
        yield Row(case, subject, run_median(command, short), "FCI script, plain table", theirs)


def _learn_long(folder: Path, quick: bool) -> Iterator[Row]:
    rows = 2000 if quick else 1_000_000
    dataset = dataset_of("alarm", rows)
    # Two of the confounders, as ordinary columns, bring alarm's 37 to 39.
    frame = dataset.data.join(dataset.hidden.iloc[:, :2])
    frame.insert(0, "patient", [f"P{row:07}" for row in range(rows)])
    table = _saved(frame, folder / "long.csv")
    case = f"learn: {rows:,} rows, {frame.shape[1]} columns, one an identifier"
    note = f"a file of {table.stat().st_size / 2**20:.0f} MB"
    yield Row(case, "latent", run(_learn_command(table)), note=note)


def _bench(folder: Path, quick: bool) -> Iterator[Row]:
    grid = ["methods=[latent,triangle,fci,miic]", f"seed={SEED}", "report=false"]
    grid += ["networks=[child]", "rows=[300]"] if quick else ["rows=[5000]"]
    grid += ["repeats=1" if quick else "repeats=3"]
    one, two = (
        run([_CONFOUNDRY, "bench", *grid, f"jobs={jobs}", f"out='{folder / str(jobs)}'"])
        for jobs in (1, 2)
    )
    if not (one.finished and two.finished):
        yield Row("bench", "jobs=2", two, "jobs=1", one)
        return
    runs, parallel_runs = (pd.read_csv(folder / jobs / "runs.csv") for jobs in "12")
    case, own = f"bench: {len(runs)} runs", Measurement(runs["seconds"].sum(), math.nan)
    for subject, ours, peer, theirs, stored, note in (
        ("jobs=1", one, "its methods", own, runs, f"overhead {one.seconds / own.seconds - 1:.1%}"),
        ("jobs=2", two, "jobs=1", one, parallel_runs, f"speed-up {one.seconds / two.seconds:.2f}"),
    ):
        bad = int((stored["status"] != "ok").sum())
        note += f"; {bad} RUNS FAILED" if bad else ""
        yield Row(case, subject, ours, peer, theirs, note, wrong=bad > 0)
    yield Row(case, "report", run([_CONFOUNDRY, "report", folder / "1"]))


def _ctrl_c(folder: Path, quick: bool) -> Iterator[Row]:
    """The signal waits for a progress bar, so that it arrives in the middle of the work."""
    rows, delay = (2000, 0.0) if quick else (10_000, 1.0)
    table = _saved(dataset_of("link", rows).data, folder / "link.csv")
    latency = interrupt(_learn_command(table, "--progress"), "%|", delay)
    yield _interrupted(f"learn: link, {rows:,} rows", latency)
    table = _saved(dataset_of("alarm", rows).data, folder / "alarm.csv")
    command = _learn_command(table, "--progress", "--bootstrap", 1000, jobs=2)
    latency = interrupt(command, "bootstrap:", 3 * delay)
    yield _interrupted(f"learn: alarm, {rows:,} rows, bootstrap=1000, jobs=2", latency)


def _interrupted(case: str, latency: Measurement) -> Row:
    crashed = latency.value is False
    note = "ENDED WITH AN ERROR" if crashed else ""
    return Row(case, "Ctrl-C to exit", latency, note=note, wrong=crashed)


def _learn_command(table: Path, *options: object, jobs: int = 1) -> list[object]:
    return [_CONFOUNDRY, "learn", table, "--jobs", jobs, *options]


def _saved(frame: pd.DataFrame, path: Path) -> Path:
    frame.to_csv(path, index=False)
    return path
