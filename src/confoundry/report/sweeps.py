"""Swept settings as columns, whether they vary within a grid or only between folders."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any

import pandas as pd

from confoundry.report.kinds import SPREADS
from confoundry.report.sources import RESERVED, Source
from confoundry.store.table import CONSTANTS, FIXED, numbers_or_text, setting_column, written

METHOD, SIMULATION = "method", "simulation"


def with_settings(runs: pd.DataFrame, sources: list[Source]) -> tuple[pd.DataFrame, dict[str, str]]:
    """The runs of all sources with a column for each swept setting, and each column's owner."""
    owners = {column: owner for source in sources for column, owner in source.swept.items()}
    cells = {column: runs[column].map(written, na_action="ignore") for column in owners}
    for name, values in _constants(runs, sources):
        if owners.get(name) == SIMULATION:
            cells[name] = cells[name].astype(object).fillna(values)
        elif values.nunique() > 1:
            column = setting_column(name, SIMULATION, owners)
            owners[column], cells[column] = SIMULATION, values
    taken = {*RESERVED, *CONSTANTS, *(name for source in sources for name in source.own_metrics)}
    for name, values in _method_settings(runs, sources):
        column = setting_column(name, METHOD, taken)
        owners[column], cells[column] = METHOD, values.fillna(cells.get(column, values))
    columns = {column: numbers_or_text(cells[column].astype("str")) for column in owners}
    return runs.assign(**columns), owners


def series_names(methods: pd.DataFrame, settings: Collection[str]) -> pd.Series:
    """Each method's name without `settings`. The variants along their sweep share it.

    `methods` is indexed by label, and has `family`, `version` and the methods' swept settings.
    """
    others = methods.columns.difference(["family", "version", *settings])
    names = {}
    for label, method in methods.iterrows():
        shown = ", ".join(
            f"{key}={written(value)}" for key, value in method[others].dropna().items()
        )
        name = f"{method['family']}({shown})" if shown else method["family"]
        names[label] = name + method["version"] if method[list(settings)].notna().any() else label
    return pd.Series(names)


def in_order(values: pd.Series) -> list[Any]:
    """The distinct values: numbers from small to large, then words."""

    def place(value: Any) -> tuple[bool, Any]:
        with suppress(ValueError):
            return False, float(value)
        return True, value

    return sorted(values.dropna().unique().tolist(), key=place)


def _constants(runs: pd.DataFrame, sources: list[Source]) -> Iterator[tuple[str, pd.Series]]:
    """The value that each run's folder gives to each constant, where that plays a part."""
    faults = {setting: fault for fault, setting in SPREADS.items()}
    given = [CONSTANTS | (source.manifest["config"].get("simulation") or {}) for source in sources]
    for name in CONSTANTS:
        single = {
            index: written(given[index][name])
            for index, source in enumerate(sources)
            if name not in source.swept and not isinstance(given[index][name], list)
        }
        values = runs["source"].map(single).where(runs["mechanism"] != FIXED)
        if name in faults:
            values = values.where(runs[faults[name]] > 0)
        if len(set(single.values())) > 1:
            # It plays no part under a mechanism whose models are all the same at another value.
            unchanged = values.groupby(runs["model"]).transform("nunique") > 1
            values = values.mask(
                unchanged.groupby([runs["mechanism"], runs["latents"]]).transform("all")
            )
        yield name, values


def _method_settings(runs: pd.DataFrame, sources: list[Source]) -> Iterator[tuple[str, pd.Series]]:
    """Each setting that has several values within a family, for the runs of such families."""
    variants = runs.groupby(["source", "method", "family"])
    keys = variants.size().index
    identities = [sources[source].manifest["methods"][label] for source, label, _ in keys]
    settings = pd.DataFrame(
        [{name: written(v) for name, v in each["settings"].items()} for each in identities], keys
    )
    for name, values in settings.items():
        swept = values.where(values.groupby("family").transform("nunique") > 1)
        if swept.notna().any():
            yield str(name), pd.Series(swept.to_numpy()[variants.ngroup()], runs.index)
