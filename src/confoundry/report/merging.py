"""Result folders as one table of runs, with a note wherever they are not alike."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from confoundry.errors import InputError
from confoundry.report.aggregation import STATUSES
from confoundry.store.reading import read_manifest, read_runs

_MODEL_DESCRIPTION = ["network", "mechanism", "latents", "states", "repeat", "seed", "restricted"]


@dataclass(frozen=True)
class Source:
    """A result folder. `name` is as much of the end of its path as tells it from the others."""

    folder: Path
    name: str
    manifest: dict[str, Any]


@dataclass(frozen=True)
class Results:
    """In `runs`, `method` is a categorical in the order shown and `source` indexes `sources`."""

    runs: pd.DataFrame
    sources: list[Source]
    notes: list[str]


def merge(folders: Sequence[str | Path]) -> Results:
    """Read the folders. A run that is in several counts once."""
    sources = _sources(folders)
    frames = [_read(source).assign(source=index) for index, source in enumerate(sources)]
    notes = _separate_methods(frames, sources) + _separate_simulations(frames, sources)
    every = pd.concat(frames, ignore_index=True)
    # A finished copy wins over one that failed, say under a tighter limit.
    finished_first = every.sort_values("status", key=lambda status: status != "ok", kind="stable")
    runs = finished_first.drop_duplicates(
        [*_MODEL_DESCRIPTION, "model", "rows", "method"]
    ).sort_index()
    if len(runs) < len(every):
        notes.append(
            f"Runs that were stored more than once count once: {len(every) - len(runs):,} left out."
        )
    runs = runs.assign(method=pd.Categorical(runs["method"], _method_order(runs)))
    return Results(runs.reset_index(drop=True), sources, notes + _pooling_notes(runs, sources))


def _sources(folders: Sequence[str | Path]) -> list[Source]:
    manifests = {Path(folder).resolve(): read_manifest(folder) for folder in folders}
    if not manifests:
        raise InputError("Give at least one result folder.")
    root = os.path.commonpath([folder.parent for folder in manifests])
    distinct = len({folder.name for folder in manifests}) == len(manifests)
    return [
        Source(folder, folder.name if distinct else folder.relative_to(root).as_posix(), manifest)
        for folder, manifest in manifests.items()
    ]


def _read(source: Source) -> pd.DataFrame:
    runs = read_runs(source.folder)
    labels = runs[["network", "mechanism", "method", "family", "model"]]
    finished = runs.loc[runs["status"] == "ok", ["shd", "seconds"]]
    broken = labels.isna().any(axis=None) or finished.isna().any(axis=None)
    described = runs["method"].isin(list(source.manifest.get("methods", {}))).all()
    if runs.empty or broken or not described or not runs["status"].isin(STATUSES).all():
        raise InputError(
            f"The table of runs in {source.folder} is damaged, or does not match its manifest. "
            "Run the same `confoundry bench` command to write it anew."
        )
    return runs


def _separate_methods(frames: list[pd.DataFrame], sources: list[Source]) -> list[str]:
    """Where one label stands for different settings or code, add the folder's name to it."""
    identities = [
        {label: source.manifest["methods"][label] for label in frame["method"].unique()}
        for frame, source in zip(frames, sources, strict=True)
    ]
    return [
        f"{label} differs between the folders in its settings or code. "
        "Each version is a method of its own, named after its folder."
        for label in _rename_variants(frames, sources, "method", identities)
    ]


def _separate_simulations(frames: list[pd.DataFrame], sources: list[Source]) -> list[str]:
    constants = [
        dict.fromkeys(frame["mechanism"].unique(), source.manifest["config"]["simulation"])
        for frame, source in zip(frames, sources, strict=True)
    ]
    return [
        f"The folders simulate {mechanism} with different constants. Each version is a mechanism "
        "of its own, named after its folder; the table by mechanism keeps them apart."
        for mechanism in _rename_variants(frames, sources, "mechanism", constants)
    ]


def _rename_variants(
    frames: list[pd.DataFrame],
    sources: list[Source],
    column: str,
    meanings: Sequence[Mapping[str, Any]],
) -> list[str]:
    """Rename in place the labels that mean different things in different frames; return them."""
    spelt = [{key: json.dumps(value, sort_keys=True) for key, value in m.items()} for m in meanings]
    first_seen: dict[str, dict[str, str]] = {}
    for source, meaning in zip(sources, spelt, strict=True):
        for label, text in meaning.items():
            first_seen.setdefault(label, {}).setdefault(text, source.name)
    ambiguous = [label for label, variants in first_seen.items() if len(variants) > 1]
    for frame, meaning in zip(frames, spelt, strict=True):
        names = {
            label: f"{label} [{first_seen[label][text]}]" if label in ambiguous else label
            for label, text in meaning.items()
        }
        frame[column] = frame[column].map(names)
    return ambiguous


def _method_order(runs: pd.DataFrame) -> list[str]:
    """Families as the grids list them, and the values of a sweep from small to large."""

    def numerically(label: str) -> list[Any]:
        parts = re.split(r"(?<==)(-?[0-9]+\.?[0-9]*(?:e[+-]?[0-9]+)?)", label)
        return [float(part) if index % 2 else part for index, part in enumerate(parts)]

    families = runs.groupby("family", sort=False)["method"].unique()
    labels = (label for labels in families for label in sorted(labels, key=numerically))
    return list(dict.fromkeys(labels))


def _pooling_notes(runs: pd.DataFrame, sources: list[Source]) -> list[str]:
    notes = []
    if len(seeds := sorted(runs["seed"].unique())) > 1:
        notes.append(
            f"Seeds {', '.join(map(str, seeds))} are pooled as further repeats; "
            "the table by seed keeps them apart."
        )
    if runs["restricted"].nunique() > 1:
        notes.append("Restricted and unrestricted confounders are shown apart and never pooled.")
    if (runs.groupby(_MODEL_DESCRIPTION)["model"].nunique() > 1).any():
        notes.append(
            "The folders hold different models under one description, so a network's file or the "
            "simulator has changed. They are pooled as further repeats."
        )
    if any(source.manifest["machine"] != sources[0].manifest["machine"] for source in sources):
        notes.append("The folders come from different machines, so their times may not compare.")
    return notes
