"""Reading a result folder."""

import logging
import math
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd

from confoundry.errors import InputError
from confoundry.graphs.causal import CausalGraph
from confoundry.store.folder import MANIFEST, is_result_folder, load_manifest, result_folders_in
from confoundry.store.migration import count_runs, swept_by_family
from confoundry.store.own_metrics import Metric, measure
from confoundry.store.records import STORE, Store
from confoundry.store.recovery import recover_manifest
from confoundry.store.scoring import COUNT_COLUMNS, metrics_version, named_graphs, score
from confoundry.store.table import (
    RUNS,
    numbers_or_text,
    read_table,
    setting_column,
    with_rates,
    written,
)

logger = logging.getLogger(__name__)


def result_folders(path: str | Path) -> list[Path]:
    """The folder itself if it holds results, or else the grids of a multirun under it."""
    path = Path(path)
    folders = [path] if is_result_folder(path) else result_folders_in(path)
    if not folders:
        raise _no_results(path)
    return folders


def read_manifest(folder: str | Path) -> dict[str, Any]:
    """What made the results: `config`, library `versions`, `methods`, `machine` and `notes`."""
    folder = Path(folder)
    if (manifest := load_manifest(folder)) is not None:
        return manifest
    if not is_result_folder(folder):
        raise _no_results(folder)
    return recover_manifest(folder)


def swept_settings(folder: str | Path) -> dict[str, str]:
    """The columns that hold a swept setting, each with its owner: "method" or "simulation"."""
    manifest = read_manifest(folder)
    if "swept" in manifest:
        return dict(manifest["swept"])
    names = swept_by_family(manifest.get("config", {}))
    return {setting_column(name, "method"): "method" for name in names}


def own_metrics(folder: str | Path) -> list[str]:
    """The columns that hold the user's own metrics."""
    return list(read_manifest(folder).get("own_metrics", ()))


def read_runs(folder: str | Path, metrics: Mapping[str, Metric] | None = None) -> pd.DataFrame:
    """The runs of the last grid that ended in this folder, one row each.

    Counts and rates are NaN for a run that failed. If the metric code has changed since the grid
    ran, they are worked out again from the stored graphs.

    Parameters
    ----------
    folder
        The `out` folder of a `confoundry bench` command.
    metrics
        Further columns by name. Each function takes the true and the learnt graph, as the content
        of graph.json, and gives a number.

    Examples
    --------
    >>> read_runs("outputs/default").groupby("method")["shd"].mean()  # doctest: +SKIP
    """
    folder = Path(folder)
    manifest = read_manifest(folder)
    if not (folder / RUNS).exists():
        raise InputError(
            f"The grid in {folder} has not ended. Run the same `confoundry bench` command again: "
            "it does only the runs that are missing."
        )
    further = [*manifest.get("swept", ()), *manifest.get("own_metrics", ())]
    runs = read_table(folder, further, manifest.get("runs") or count_runs(manifest))
    if "swept" not in manifest:
        runs = _with_swept_settings(runs, manifest)
    if manifest.get("metrics") != metrics_version():
        runs = _scored_again(runs, Store(folder))
    values = measure(Store(folder), runs.loc[runs["status"] == "ok", "key"], metrics or {})
    return runs.assign(**{name: runs["key"].map(values[name]).astype(float) for name in values})


def read_graphs(folder: str | Path, key: str) -> tuple[CausalGraph, CausalGraph]:
    """The true and the learnt graph of a finished run. `InputError` if they are not stored.

    The variables have their real names, or v0, v1, ... in a folder that does not keep those.
    """
    return named_graphs(*Store(Path(folder)).load_graphs(key))


def _no_results(folder: Path) -> InputError:
    return InputError(
        f"{folder} holds no results (no {MANIFEST}). Give the `out` folder of a "
        "`confoundry bench` command."
    )


def _with_swept_settings(runs: pd.DataFrame, manifest: dict[str, Any]) -> pd.DataFrame:
    for name, families in swept_by_family(manifest.get("config", {})).items():
        values = {
            label: written(identity["settings"][name])
            for label, identity in manifest["methods"].items()
            if name in identity["settings"]
        }
        cells = runs["method"].map(values).where(runs["family"].isin(families))
        runs[setting_column(name, "method")] = numbers_or_text(cells)
    return runs


def _scored_again(runs: pd.DataFrame, store: Store) -> pd.DataFrame:
    finished, counts = runs.loc[runs["status"] == "ok", "key"], {}
    for row, key in finished.items():
        with suppress(InputError):
            counts[row] = score(*store.load_graphs(key))
    if len(counts) < len(finished):
        logger.warning(
            "The metrics of %d runs in %s come from another version of confoundry, and are used "
            "as they are, since its %s/ lacks the graphs to work them out again.",
            *(len(finished) - len(counts), store.folder, STORE),
        )
    runs.loc[runs["status"] != "ok", list(COUNT_COLUMNS)] = math.nan
    runs.update(pd.DataFrame.from_dict(counts, orient="index", dtype="float64"))
    return with_rates(runs)
