"""Which ways of grouping the runs say something about this grid."""

import pandas as pd

from confoundry.report.measures import HIDDEN, MAIN, STRUCTURE

CELL = ["network", "mechanism", "latents", "states", "rows", "seed", "restricted"]


def runs_along(runs: pd.DataFrame, column: str) -> pd.DataFrame:
    """The runs for which `column` has a meaning. Only added confounders have a state count."""
    if column != "states":
        return runs
    return runs[(runs["latents"] > 0) & ~runs["mechanism"].str.match(r"hide\b")]


def varies(runs: pd.DataFrame, column: str) -> bool:
    return runs_along(runs, column)[column].nunique() > 1


def table_groupings(runs: pd.DataFrame) -> dict[str, list[str]]:
    """The columns to group by, under the table's name."""
    optional = [name for name in ("latents", "states", "mechanism", "seed") if varies(runs, name)]
    groupings = {"overall": [], **{f"by_{name}": [name] for name in ["network", "rows", *optional]}}
    if varies(runs, "network") and varies(runs, "rows"):
        groupings["by_network_and_rows"] = ["network", "rows"]
    return groupings


def measure_sets(runs: pd.DataFrame) -> dict[str, tuple[str, ...]]:
    """The measures that share a table, under the ending of its name."""
    hidden = {"_hidden": HIDDEN} if runs["hidden_true"].any() else {}
    return {"": MAIN, **hidden, "_structure": STRUCTURE}
