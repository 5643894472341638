"""A result folder as a report reads it."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from confoundry.errors import InputError
from confoundry.report.aggregation import TALLIES
from confoundry.report.measures import MEASURES
from confoundry.store.reading import (
    own_metrics,
    read_manifest,
    read_runs,
    result_folders,
    swept_settings,
)
from confoundry.store.records import STATUSES

# The columns that a report adds. A user's setting or metric of such a name gives way.
RESERVED = {
    *("source", "kind", "confounded", "version", "example", *TALLIES),
    *(f"{name}_{end}" for name in MEASURES for end in ("low", "high", "sd")),
}


@dataclass(frozen=True)
class Source:
    """A result folder. `name` is as much of the end of its path as tells it from the others.

    `swept` gives the owner of each setting that is a column of `runs`.
    """

    folder: Path
    name: str
    manifest: dict[str, Any]
    runs: pd.DataFrame
    swept: dict[str, str]
    own_metrics: list[str]


def read_sources(paths: Sequence[str | Path]) -> list[Source]:
    """Each folder once. That of a multirun stands for its grids."""
    folders = {folder.resolve(): None for path in paths for folder in result_folders(path)}
    if not folders:
        raise InputError("Give at least one result folder.")
    root = os.path.commonpath([folder.parent for folder in folders])
    distinct = len({folder.name for folder in folders}) == len(folders)
    return [
        _read(folder, folder.name if distinct else folder.relative_to(root).as_posix())
        for folder in folders
    ]


def _read(folder: Path, name: str) -> Source:
    manifest, runs = read_manifest(folder), read_runs(folder)
    labels = runs[["network", "mechanism", "method", "family", "model", "unit"]]
    finished = runs.loc[runs["status"] == "ok", ["shd", "seconds"]]
    broken = labels.isna().any(axis=None) or finished.isna().any(axis=None)
    described = runs["method"].isin(list(manifest.get("methods", {}))).all()
    if runs.empty or broken or not described or not runs["status"].isin(STATUSES).all():
        raise InputError(
            f"The table of runs in {folder} is damaged, or does not match its manifest. "
            "Run the same `confoundry bench` command to write it anew."
        )
    owners = swept_settings(folder) | dict.fromkeys(own_metrics(folder), "own")
    owners = {column: owner for column, owner in owners.items() if column in runs}
    names = {old: f"{owner}_{old}" if old in RESERVED else old for old, owner in owners.items()}
    swept = {names[old]: owner for old, owner in owners.items() if owner != "own"}
    own = [new for new in names.values() if new not in swept]
    return Source(folder, name, manifest, runs.rename(columns=names), swept, own)
