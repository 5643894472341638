"""Which ways of grouping the runs say something about this grid."""

import re

import pandas as pd

from confoundry.report.measures import HIDDEN, MAIN, STRUCTURE
from confoundry.report.merging import Results
from confoundry.simulate.spec import HIDE, REMOVE
from confoundry.store.table import FIXED

MAX_NETWORK_PANELS = 6
FAULTS = ("errors", "blanks", "copies")
_NAMES = ("network", "mechanism", "seed", "kind")
_CONDITIONS = ("network", "mechanism", "confounded", "rows", "columns", "placement", *FAULTS)


def runs_with(runs: pd.DataFrame, column: str) -> pd.DataFrame:
    """The runs for which `column` has a meaning. Only added confounders have a state count."""
    if column in _NAMES:
        return runs
    applies = runs[column].notna() & (runs["mechanism"] != FIXED)
    if column in ("states", "placement"):
        applies &= runs["confounded"] & ~runs["mechanism"].isin([HIDE, REMOVE])
    return runs[applies]


def runs_along(runs: pd.DataFrame, *columns: str) -> pd.DataFrame:
    """The runs that show the effect of these axes or settings, and of nothing else.

    In a union of grids, only some conditions were run at every value. Pooling the others too would
    credit the axis with the difference between conditions.
    """
    for column in columns:
        runs = runs_with(runs, column)
    if runs.empty or set(columns) <= set(_NAMES):
        return runs
    tied = ["confounded"] * ("latents" in columns)
    conditions = [runs[name] for name in _CONDITIONS if name not in (*columns, *tied)]
    n_values = runs.groupby(list(columns)).ngroup().groupby(conditions).transform("nunique")
    if columns == ("rows",) and not has_many_networks(runs):  # each has its own panel
        return runs[n_values == n_values.groupby(runs["network"]).transform("max")]
    return runs[(n_values == n_values.max()) & ((n_values > 1) | (columns == ("rows",)))]


def varies(runs: pd.DataFrame, column: str) -> bool:
    return runs_along(runs, column)[column].nunique() > 1


def has_many_networks(runs: pd.DataFrame) -> bool:
    return runs["network"].nunique() > MAX_NETWORK_PANELS


def lists_networks(runs: pd.DataFrame) -> bool:
    """Whether curves against rows, a panel for each network, would leave some network unseen."""
    return has_many_networks(runs) or bool((runs["mechanism"] == FIXED).any())


def file_name(*words: str) -> str:
    return re.sub(r"[^\w-]", "_", "_".join(words))


def table_groupings(results: Results) -> dict[str, tuple[list[str], pd.DataFrame]]:
    """The columns to group by and the runs to group, under the table's name."""
    runs = results.runs
    groupings: dict[str, tuple[list[str], pd.DataFrame]] = {"overall": ([], runs)}
    if varies(runs, "kind"):
        groupings["by_kind"] = ["kind", "confounded"], runs
    optional = ["latents", "states", "mechanism", "seed", "columns", "placement", *FAULTS]
    for column in ["network", "rows", *optional, *results.simulation_settings]:
        along = runs_along(runs, column)
        if along[column].nunique() > (column not in ("network", "rows")):
            groupings[file_name("by", column)] = [column], along
    if varies(runs, "network") and varies(runs, "rows"):
        groupings["by_network_and_rows"] = ["network", "rows"], runs_along(runs, "rows")
    return groupings


def measure_sets(results: Results) -> dict[str, tuple[str, ...]]:
    """The measures that share a table, under the ending of its name."""
    hidden = {"_hidden": HIDDEN} if results.runs["hidden_true"].any() else {}
    own = {"_own": results.own_metrics} if results.own_metrics else {}
    return {"": MAIN, **hidden, **own, "_structure": STRUCTURE}
