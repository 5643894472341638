"""Checking all the grids of a command, and running them here or through a Hydra launcher."""

import logging
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from types import FrameType
from typing import Any

from hydra._internal.callbacks import Callbacks
from hydra.core.hydra_config import HydraConfig
from hydra.core.plugins import Plugins
from hydra.errors import HydraException
from hydra.types import HydraContext
from joblib import cpu_count, effective_n_jobs
from omegaconf import DictConfig

from confoundry.bench.runner import Plan, make_plan, run_plan
from confoundry.cli.config import Sweep
from confoundry.cli.loading import loading_libraries
from confoundry.cli.overrides import in_quotes, key_of
from confoundry.errors import InputError
from confoundry.methods.registry import METHODS
from confoundry.store.folder import hold, result_folders_in
from confoundry.store.records import Store

logger = logging.getLogger(__name__)


def launch(sweep: Sweep) -> None:
    """Run every grid, once all of them have passed their checks."""
    launcher = sweep.master.hydra.runtime.choices["hydra/launcher"]
    with _as_command():
        plans = [make_plan(point.config) for point in sweep.points]
        _check_settings_are_used(sweep, plans)
        folders = [plan.settings.out for plan in plans]
        if launcher != "basic" and sweep.multirun:
            print("\n".join(_through_launcher(sweep, folders)))
            return
        if launcher != "basic":
            logger.warning("A launcher starts the grids of a sweep. Without -m it is not used.")
        for number, (plan, point) in enumerate(zip(plans, sweep.points, strict=True)):
            print(_run_grid(plan, point.root, folders[:number]))


def _check_settings_are_used(sweep: Sweep, plans: list[Plan]) -> None:
    """Typed settings of a method that does not run are a slip. An inherited file's may not be."""
    parts = [part for plan in plans for part in plan.settings.parts.values()]
    idle = {name for part in parts for name in part.method}
    idle -= {name for part in parts for name in part.methods}
    typed = {key_of(override) for point in sweep.points for override in point.overrides}
    for name in sorted(idle):
        if keys := sorted(key for key in typed if f"{key}.".startswith(f"method.{name}.")):
            raise InputError(
                f"{keys[0]} would have no effect, as {name} is not among the methods. "
                f"Add it to them: methods=[{','.join([*parts[0].methods, name])}]"
            )
        if name in METHODS and "methods" not in typed:
            logger.warning("The settings of %s are not used: it is not among the methods.", name)


def _run_grid(plan: Plan, root: Path, siblings: list[Path]) -> str:
    """Gives the text to print. Runs are taken from all that earlier sweeps left under `root`."""
    out, lines = plan.settings.out, []
    try:
        with hold(out) as store:
            places = (*plan.settings.reuse, *siblings, root)
            folders = [folder for place in places for folder in (place, *result_folders_in(place))]
            others = [Store(folder) for folder in dict.fromkeys(folders) if folder != out]
            statuses = run_plan(plan, store, others)
            if plan.settings.report:
                with loading_libraries():
                    from confoundry.report.build import write_report

                lines.append(write_report([out], out))
            elif (out / "report.html").exists():
                lines.append(
                    f"The report there is of an earlier grid; renew it: confoundry report {out}"
                )
    except OSError as error:
        raise InputError(
            f"Cannot write to {out}: {error}. Put that right and run it again."
        ) from error
    tally = ", ".join(f"{count} {status}" for status, count in statuses.most_common())
    return "\n".join([*lines, f"Runs: {tally}. Results are in {out}"])


@dataclass(frozen=True)
class _LaunchedGrid:
    """The task of a launcher's jobs. It runs the configuration that was checked, by job number."""

    configs: list[dict[str, Any]]
    roots: list[Path]
    folders: list[Path]
    working_folder: Path
    neighbours: int

    def __call__(self, _: DictConfig) -> str:
        os.chdir(self.working_folder)
        number = HydraConfig.get().job.num
        config = self.configs[number]
        if config["jobs"] == -1:  # runs that share a core would be timed wrongly
            config = config | {"jobs": max(1, cpu_count() // self.neighbours)}
        with _as_command():
            return _run_grid(make_plan(config), self.roots[number], self.folders)


def _through_launcher(sweep: Sweep, folders: list[Path]) -> list[str]:
    master, points = sweep.master, sweep.points
    # Hydra keeps the sweep's files under its root, and each job's log beside its results.
    master.hydra.sweep.dir = str(points[0].root.absolute())
    jobs = [
        [*point.overrides, f"hydra.sweep.subdir={in_quotes(str(folder.absolute()))}"]
        for point, folder in zip(points, folders, strict=True)
    ]
    context = HydraContext(config_loader=sweep.loader, callbacks=Callbacks(master))
    try:
        task = _LaunchedGrid(
            configs=[point.config for point in points],
            roots=[point.root for point in points],
            folders=folders,
            working_folder=Path.cwd(),
            neighbours=_jobs_on_one_machine(master.hydra.launcher, len(points)),
        )
        launcher = Plugins.instance().instantiate_launcher(
            hydra_context=context, task_function=task, config=master
        )
        ended = launcher.launch(jobs, initial_job_idx=0)
    except (HydraException, RuntimeError, OSError, ValueError) as error:
        raise InputError(
            f"The launcher failed: {error}\nFinished runs are stored, and the same command goes "
            "on from there."
        ) from error
    return [job.return_value for job in ended]


def _jobs_on_one_machine(launcher: DictConfig, n_grids: int) -> int:
    if launcher._target_.endswith(".JoblibLauncher"):
        return min(n_grids, int(effective_n_jobs(launcher.n_jobs)))
    return n_grids if launcher._target_.endswith(".LocalLauncher") else 1


@contextmanager
def _as_command() -> Iterator[None]:
    """Show our messages, and let SIGTERM unwind as Ctrl-C does, so that the workers are stopped."""
    logging.basicConfig(format="%(message)s")
    logging.getLogger("confoundry").setLevel(logging.INFO)
    previous = signal.signal(signal.SIGTERM, _exit)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous)


def _exit(number: int, _frame: FrameType | None) -> None:
    sys.exit(128 + number)
