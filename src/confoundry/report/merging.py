"""Result folders as one table of runs, with a note wherever they are not alike."""

import json
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from confoundry.report.aggregation import summarise
from confoundry.report.kinds import kinds_of
from confoundry.report.measures import MEASURES, Measure, Measures
from confoundry.report.sources import Source, read_sources
from confoundry.report.sweeps import METHOD, SIMULATION, with_settings

CELL = [
    *("network", "mechanism", "latents", "states", "rows", "seed", "restricted"),
    *("columns", "errors", "blanks", "copies", "placement"),
]


@dataclass(frozen=True)
class Results:
    """In `runs`, `method` and `kind` are categoricals in the order shown, `confounded` says whether
    anything is hidden, and `source` indexes `sources`. The settings are columns of `runs`.
    """

    runs: pd.DataFrame
    sources: list[Source]
    notes: list[str]
    measures: Measures
    method_settings: list[str]
    simulation_settings: list[str]

    @property
    def own_metrics(self) -> tuple[str, ...]:
        return tuple(name for name in self.measures if name not in MEASURES)

    @property
    def methods(self) -> pd.DataFrame:
        """The family, the version and the swept settings of each method, by label."""
        columns = ["family", "version", *self.method_settings]
        return self.runs.groupby("method")[columns].first()

    def among(self, runs: pd.DataFrame) -> Results:
        return replace(self, runs=runs)

    def summary(self, *by: str) -> pd.DataFrame:
        """The rows of `summarise`, with each method's swept settings after its name."""
        summary = summarise(self.runs, by, self.measures)
        methods = self.methods.loc[summary["method"]]
        for place, name in enumerate(self.method_settings, len(by) + 1):
            summary.insert(place, name, methods[name].array)
        return summary


def merge(folders: Sequence[str | Path]) -> Results:
    """Read the folders. A run that is in several counts once."""
    sources = read_sources(folders)
    frames = [source.runs.assign(source=index) for index, source in enumerate(sources)]
    every, owners = with_settings(pd.concat(frames, ignore_index=True), sources)
    of_methods, of_simulation = (
        [name for name in owners if owners[name] == owner] for owner in (METHOD, SIMULATION)
    )
    every, notes = _separate_methods(every, sources)
    # A finished copy wins over one that failed, say under a tighter limit.
    finished_first = every.sort_values("status", key=lambda status: status != "ok", kind="stable")
    description = [*CELL, *of_simulation, "repeat"]
    runs = finished_first.drop_duplicates([*description, "model", "method"]).sort_index()
    if len(runs) < len(every):
        notes.append(
            f"Runs that were stored more than once count once: {len(every) - len(runs):,} left out."
        )
    runs = runs.reset_index(drop=True)
    runs = runs.assign(
        method=pd.Categorical(runs["method"], _method_order(runs, of_methods)),
        kind=kinds_of(runs),
        confounded=runs["latents"] > 0,
        # Folders of different releases may name the unit of one model differently.
        unit=runs.groupby("model")["unit"].transform("first"),
    )
    own = {name: _own_measure(name, runs) for source in sources for name in source.own_metrics}
    notes += _pooling_notes(runs, sources, description, of_simulation)
    return Results(runs, sources, notes, {**MEASURES, **own}, of_methods, of_simulation)


def _own_measure(name: str, runs: pd.DataFrame) -> Measure:
    """With three digits for a value of the usual size."""
    size = runs[name].abs().mean()
    return Measure(name, name, "own", max(0, 2 - math.floor(math.log10(size))) if size > 0 else 2)


def _separate_methods(runs: pd.DataFrame, sources: list[Source]) -> tuple[pd.DataFrame, list[str]]:
    """Where one label stands for different settings or code, add the folder's name to it.

    `version` is that ending for a family whose code differs, which no sweep may join.
    """
    variants = runs.groupby(["source", "method", "family"])
    keys = variants.size().index.to_frame(index=False)
    identities = [sources[index].manifest["methods"][label] for index, label, _ in keys.to_numpy()]
    keys["folder"] = [f" [{sources[index].name}]" for index in keys["source"]]
    endings = _endings(keys, "method", identities)
    versions = _endings(keys, "family", [{**each, "settings": None} for each in identities])
    variant = variants.ngroup().to_numpy()
    return runs.assign(
        method=(keys["method"] + endings).array[variant], version=versions.array[variant]
    ), [
        f"{label} differs between the folders in its settings or code. "
        "Each version is a method of its own, named after its folder."
        for label in keys.loc[endings != "", "method"].unique()
    ]


def _endings(keys: pd.DataFrame, column: str, meanings: Sequence[Mapping[str, Any]]) -> pd.Series:
    """Where a name in `column` has several meanings, the first folder that gave it this one."""
    keys = keys.assign(meaning=[json.dumps(meaning, sort_keys=True) for meaning in meanings])
    first = keys.groupby([column, "meaning"])["folder"].transform("first")
    return first.where(keys.groupby(column)["meaning"].transform("nunique") > 1, "")


def _method_order(runs: pd.DataFrame, settings: list[str]) -> list[str]:
    """Families as the grids list them, and the values of a sweep from small to large."""

    def numerically(label: str) -> list[Any]:
        parts = re.split(r"(?<==)(-?[0-9]+\.?[0-9]*(?:e[+-]?[0-9]+)?)", label)
        return [float(part) if index % 2 else part for index, part in enumerate(parts)]

    methods = runs.drop_duplicates("method").set_index("method")
    methods = methods.assign(family=methods["family"].factorize()[0])
    methods = methods.loc[sorted(methods.index, key=numerically)]
    return list(methods.sort_values(["family", *sorted(settings)], kind="stable").index)


def _pooling_notes(
    runs: pd.DataFrame, sources: list[Source], description: list[str], settings: list[str]
) -> list[str]:
    notes = []
    if len(seeds := sorted(runs["seed"].unique())) > 1:
        notes.append(
            f"Seeds {', '.join(map(str, seeds))} are pooled as further repeats; "
            "the table by seed keeps them apart."
        )
    if runs["restricted"].nunique() > 1:
        notes.append("Restricted and unrestricted confounders are shown apart and never pooled.")
    notes += [
        f"The values of {name} are pooled; the table by {name} keeps them apart. "
        "The variants of one model count as one model."
        for name in settings
        if runs[name].nunique() > 1
    ]
    if (runs.groupby(description, dropna=False)["model"].nunique() > 1).any():
        notes.append(
            "The folders hold different models under one description, so a network's file or the "
            "simulator has changed. They are pooled."
        )
    if any(source.manifest["machine"] != sources[0].manifest["machine"] for source in sources):
        notes.append("The folders come from different machines, so their times may not compare.")
    return notes
