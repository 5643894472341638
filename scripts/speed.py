"""Time every feature through every interface, beside a peer timed in the same run.

    python scripts/speed.py [SECTION ...] [--out FILE.csv] [--quick]

Run it on an idle Linux machine. The exit status is 1 if a case failed.
"""

import argparse
import inspect
import multiprocessing
import os
import sys
import time
from pathlib import Path
from pkgutil import resolve_name

from timing.rows import LEGEND, hardware, markdown, store

from confoundry.cli.main import THREAD_VARIABLES

SECTIONS = {
    "grid": "peers:standard",
    "kinds": "peers:kinds",
    "wide": "peers:wide",
    "rows": "growth:more_rows",
    "time_limit": "growth:time_limit",
    "api": "api:calls",
    "command": "commands:whole_processes",
    "harness": "commands:harness",
    "first_call": "commands:first_call",
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("sections", nargs="*", metavar="SECTION", help=f"{', '.join(SECTIONS)} (default: all)")
    add("--out", type=Path, metavar="FILE.csv", help="each section replaces its earlier rows here")
    add("--quick", action="store_true", help="tiny inputs, to check that the benchmark runs")
    arguments = parser.parse_intermixed_args()
    if unknown := [name for name in arguments.sections if name not in SECTIONS]:
        parser.error(f"unknown section {unknown[0]!r}; choose from {', '.join(SECTIONS)}")
    if arguments.quick and arguments.out and arguments.out.exists():
        parser.error(f"--quick would replace measurements in {arguments.out}; name a new file")
    return arguments


def run_section(name: str, quick: bool, out: Path | None, machine: str) -> None:
    started = time.perf_counter()
    section = resolve_name(f"timing.{SECTIONS[name]}")
    print(f"\n## {name}\n\n{inspect.getdoc(section)}\n", flush=True)
    rows = list(section(quick))
    print(f"{markdown(rows)}\n\nThis section took {time.perf_counter() - started:.0f} s.")
    if out:
        store(out, name, rows, machine)
    sys.exit(int(any(row.failed for row in rows)))


def main() -> None:
    arguments = parse_arguments()
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, "1"))  # read when NumPy is imported
    machine = hardware() + ("; quick run on tiny inputs" if arguments.quick else "")
    print(f"# Speed\n\n{machine}\n\n{LEGEND}", flush=True)
    failed = []
    for name in arguments.sections or SECTIONS:
        # In its own process, a section inherits no memory from the earlier ones.
        process = multiprocessing.get_context("fork").Process(
            target=run_section, args=(name, arguments.quick, arguments.out, machine)
        )
        process.start()
        process.join()
        if process.exitcode:
            failed.append(name)
    if failed:
        sys.exit(f"Failures in: {', '.join(failed)}")


if __name__ == "__main__":
    main()
