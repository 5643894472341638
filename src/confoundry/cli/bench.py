"""`confoundry bench`: compare methods on simulated data."""

import argparse
import logging
import os
import signal
import sys
from pathlib import Path
from types import FrameType
from typing import TYPE_CHECKING, Any

from confoundry.errors import InputError

if TYPE_CHECKING:
    from confoundry.bench.runner import Plan

_EPILOG = """\
examples:
  confoundry bench
  confoundry bench experiment=standard jobs=4
  confoundry bench networks=[alarm] rows=[1000,5000] methods=[latent,fci] out=mine
  confoundry bench methods=[fci] method.fci.alpha=[0.01,0.05]
  confoundry bench -m seed=1,2,3

In zsh, put quotes around an argument that has brackets.
"""


def run(argv: list[str]) -> None:
    parser = _parser()
    arguments = parser.parse_intermixed_args(argv)
    if not hasattr(os, "fork"):
        raise InputError("This system cannot limit a run's time or memory. On Windows, use WSL.")
    # Imported late, so that a mistyped option is answered at once.
    from confoundry.cli.config import CONF, load_configs, shelf_of

    shelf = shelf_of(arguments.config_dir)
    if arguments.help:
        print(parser.format_help())
        print(f"experiments: {', '.join(shelf.options('experiment'))}\n\nkeys and defaults:")
        print((CONF / "config.yaml").read_text("utf-8").partition("\n\n")[2], end="")
        return
    configs = load_configs(arguments.overrides, shelf, arguments.config_name, arguments.multirun)
    if arguments.cfg:
        import yaml

        print(yaml.safe_dump_all(configs, sort_keys=False), end="")
    else:
        _run_grids(configs)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="confoundry bench",
        description="Compare methods on simulated data. The same command again does only the "
        "runs that\nare missing or failed.",
        epilog=_EPILOG,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        add_help=False,
    )
    add = parser.add_argument
    add("overrides", nargs="*", metavar="KEY=VALUE", help="a key below, or experiment=NAME")
    add("-h", "--help", action="store_true", help="show this, with every key")
    add("-m", "--multirun", action="store_true", help="one grid for each value in KEY=A,B")
    add("-cd", "--config-dir", type=Path, action="append", default=[], metavar="DIR",
        help="look for YAML files here as well as in ./conf")  # fmt: skip
    add("-cn", "--config-name", default="config", metavar="NAME", help="start from NAME.yaml")
    add("-c", "--cfg", choices=["job"], help="print the configuration, and run nothing")
    return parser


def _run_grids(configs: list[dict[str, Any]]) -> None:
    logging.basicConfig(format="%(message)s")
    logging.getLogger("confoundry").setLevel(logging.INFO)
    previous = signal.signal(signal.SIGTERM, _exit)
    try:
        from confoundry.bench.runner import make_plan

        plans = [make_plan(config) for config in configs]
        for number, plan in enumerate(plans):
            _run_grid(plan, [earlier.settings.out for earlier in plans[:number]])
    finally:
        signal.signal(signal.SIGTERM, previous)


def _run_grid(plan: "Plan", earlier: list[Path]) -> None:
    from confoundry.bench.runner import run_plan
    from confoundry.store.folder import hold
    from confoundry.store.records import Store

    out = plan.settings.out
    try:
        with hold(out) as store:
            others = [Store(folder) for folder in (*plan.settings.reuse, *earlier)]
            statuses = run_plan(plan, store, others)
            if plan.settings.report:
                from confoundry.report.build import write_report

                print(write_report([out], out))
            elif (out / "report.html").exists():
                print(f"The report there is of an earlier grid; renew it: confoundry report {out}")
    except OSError as error:
        raise InputError(
            f"Cannot write to {out}: {error}. Put that right and run it again."
        ) from error
    tally = ", ".join(f"{count} {status}" for status, count in statuses.most_common())
    print(f"Runs: {tally}. Results are in {out}")


def _exit(number: int, _frame: FrameType | None) -> None:
    """Unwind as for Ctrl-C, so that the workers and their runs are stopped."""
    sys.exit(128 + number)
