"""Reading a result folder."""

import logging
from pathlib import Path
from typing import Any

import pandas as pd

from confoundry.errors import InputError
from confoundry.graphs.causal import CausalGraph
from confoundry.graphs.document import from_document
from confoundry.store.folder import MANIFEST, load_manifest
from confoundry.store.records import STORE, Store
from confoundry.store.scoring import COUNT_COLUMNS, metrics_version, score
from confoundry.store.table import RUNS, read_table, with_rates

logger = logging.getLogger(__name__)


def read_manifest(folder: str | Path) -> dict[str, Any]:
    """What made the results: `config`, library `versions`, `methods`, `machine` and `notes`."""
    manifest = load_manifest(Path(folder))
    if manifest is None:
        raise InputError(
            f"{folder} holds no results (no {MANIFEST}). Give the `out` folder of a "
            "`confoundry bench` command."
        )
    return manifest


def read_runs(folder: str | Path) -> pd.DataFrame:
    """The runs of the last grid that ended in this folder, one row each.

    Counts and rates are NaN for a run that failed. If the metric code has changed since the grid
    ran, they are worked out again from the stored graphs.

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
    runs = read_table(folder)
    if manifest.get("metrics") == metrics_version():
        return runs
    try:
        return _scored_again(runs, Store(folder))
    except InputError:
        logger.warning(
            "The metrics in %s come from another version of confoundry, and are used as they are, "
            "since its %s/ lacks the graphs to work them out again.",
            folder,
            STORE,
        )
        return runs


def read_graphs(folder: str | Path, key: str) -> tuple[CausalGraph, CausalGraph]:
    """The true and the learnt graph of a finished run. `InputError` if they are not stored."""
    truth, learnt = _documents(Store(Path(folder)), key)
    return from_document(truth), from_document(learnt)


def _documents(store: Store, key: str) -> tuple[dict[str, Any], dict[str, Any]]:
    record = store.load(key)
    if record is None or record.graph is None or not (truth := store.load_truth(record.model)):
        raise InputError(f"{store.folder} holds no graph for the run {key}.")
    return truth, record.graph


def _scored_again(runs: pd.DataFrame, store: Store) -> pd.DataFrame:
    finished = runs.loc[runs["status"] == "ok", "key"]
    counts = pd.DataFrame([score(*_documents(store, key)) for key in finished], finished.index)
    return with_rates(runs.drop(columns=list(COUNT_COLUMNS)).join(counts))
