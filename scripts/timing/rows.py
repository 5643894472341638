"""The benchmark's results, as a Markdown table and in a CSV file."""

import csv
import math
import os
import platform
import re
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from timing.measurement import Measurement

LEGEND = (
    "One thread unless stated. `ratio` is our time over the peer's, so below 1 we are faster. "
    "`>` marks a run that was stopped at its cap, and `<` a ratio to such a run. Peak memory is "
    "the whole process's, with Python, the libraries and the input."
)
_COLUMNS = ("case", "subject", "seconds", "peak_mb", "peer", "peer_seconds", "peer_mb", "ratio")
_LIBRARIES = ("confoundry", "numpy", "numba", "pyagrum", "causal-learn")


@dataclass(frozen=True)
class Row:
    """`subject` beside `peer`, which is another tool or a reference run of our own."""

    case: str
    subject: str
    ours: Measurement
    peer: str = ""
    theirs: Measurement | None = None
    note: str = ""
    wrong: bool = False

    @property
    def failed(self) -> bool:
        return self.wrong or self.ours.failed or (self.theirs is not None and self.theirs.failed)

    def cells(self) -> dict[str, str]:
        values = (
            *(self.case, self.subject, *_figures(self.ours)),
            *(self.peer, *_figures(self.theirs), _ratio(self.ours, self.theirs)),
        )
        return dict(zip(_COLUMNS, values, strict=True)) | {"note": self.note}


def markdown(rows: Sequence[Row]) -> str:
    records = [row.cells() for row in rows]
    used = [column for column in records[0] if any(record[column] for record in records)]
    lines = [used, ["---"] * len(used), *([record[key] for key in used] for record in records)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def store(path: Path, section: str, rows: Sequence[Row], machine: str) -> None:
    """Replace the section's rows, and keep those of the other sections."""
    records = [{"section": section, **row.cells(), "hardware": machine} for row in rows]
    fields = list(records[0])
    if path.exists():
        earlier = csv.DictReader(path.read_text("utf-8").splitlines())
        if earlier.fieldnames not in (None, fields):
            raise SystemExit(f"{path} is not a table of this benchmark. Choose another --out.")
        records = [record for record in earlier if record["section"] != section] + records
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, fields, lineterminator="\n")
        writer.writeheader()
        writer.writerows(records)


def hardware() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    gigabytes = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    libraries = ", ".join(f"{name} {version(name)}" for name in _LIBRARIES)
    return (
        f"{model[1] if model else platform.machine()}, {len(os.sched_getaffinity(0))} cores, "
        f"{gigabytes:.0f} GB; {platform.system()}, Python {platform.python_version()}, {libraries}"
    )


def _figures(measurement: Measurement | None) -> tuple[str, str]:
    if measurement is None:
        return "", ""
    if measurement.failed:
        return "failed", ""
    bound, peak = ">" * measurement.stopped, measurement.peak_mb
    return bound + _rounded(measurement.seconds), "" if math.isnan(peak) else f"{bound}{peak:.0f}"


def _ratio(ours: Measurement, theirs: Measurement | None) -> str:
    if theirs is None or ours.failed or theirs.failed or (ours.stopped and theirs.stopped):
        return ""
    return ">" * ours.stopped + "<" * theirs.stopped + _rounded(ours.seconds / theirs.seconds)


def _rounded(number: float) -> str:
    return f"{number:.3g}" if number < 100 else f"{number:.0f}"
