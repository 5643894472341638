"""`confoundry report`: tables, tests and figures from stored results."""

import argparse
from pathlib import Path

from confoundry.cli.loading import loading_libraries


def run(argv: list[str]) -> None:
    parser = argparse.ArgumentParser(
        prog="confoundry report",
        description="Make tables, paired tests, figures and report.html from stored results.",
    )
    add = parser.add_argument
    add("folders", nargs="+", type=Path, metavar="DIR", help="`out` of a grid or of a multirun")
    add("--out", type=Path, metavar="DIR", help="default: the one folder; for several, ./report")
    options = parser.parse_intermixed_args(argv)
    folders = [folder.expanduser() for folder in options.folders]
    out = (options.out or (folders[0] if len(folders) == 1 else Path("report"))).expanduser()

    with loading_libraries():
        from confoundry.report.build import write_report

    print(write_report(folders, out))
    print(f"\nReport: {out / 'report.html'}")
