"""Choosing one stored run by the cells of its row."""

import shlex
from collections.abc import Sequence
from typing import Any

import pandas as pd

from confoundry.data.declarations import suggestion
from confoundry.errors import InputError
from confoundry.escaping import one_line
from confoundry.report.merging import CELL, Results
from confoundry.report.sweeps import in_order
from confoundry.store.table import written

_MOST_VALUES = 12


def select_run(results: Results, conditions: Sequence[str]) -> tuple[dict[Any, Any], str]:
    """The first run that meets each KEY=VALUE, a finished one if any, and a word on the others."""
    runs = results.runs
    known = [name for name in runs.columns if name not in ("source", "version")]
    for place, condition in enumerate(conditions):
        column, value = _parse(condition, known)
        matches = runs[_matches(runs, column, value)]
        if matches.empty:
            among = f" with {' '.join(conditions[:place])}" * bool(place)
            raise InputError(f"No run{among} has {condition}. They have {_choices(runs, column)}")
        runs = matches
    runs = runs.drop_duplicates("key")  # a grid may list one run in several cells
    chosen = runs.sort_values("status", key=lambda cells: cells != "ok", kind="stable").iloc[0]
    if len(runs) == 1:
        return chosen.to_dict(), ""
    keys = ["method", *CELL, *results.simulation_settings, "repeat"]
    differing = [column for column in keys if runs[column].nunique() > 1] or ["key"]
    lines = [f"{len(runs):,} runs match, and this is the first. To see another, add keys:"]
    return chosen.to_dict(), "\n  ".join(lines + [_choices(runs, name) for name in differing])


def _parse(condition: str, known: list[str]) -> tuple[str, str]:
    """`bench`'s own spellings are taken too: `networks=[alarm]`, `method.fci.alpha=0.1`."""
    key, equals, value = (part.strip() for part in condition.partition("="))
    if not equals:
        raise InputError(f"Write {condition!r} as KEY=VALUE, such as network=alarm.")
    if value.startswith("[") and value.endswith("]"):
        value = value[1:-1]
    for column in (key, key.removesuffix("s"), key.rpartition(".")[2]):
        if column in known:
            return column, value
    raise InputError(
        f"Unknown key {key!r}.{suggestion(key, known)} Any column of runs.csv will do, such as "
        f"method, repeat, {', '.join(CELL)}."
    )


def _matches(runs: pd.DataFrame, column: str, value: str) -> pd.Series:
    cells = runs[column]
    if pd.api.types.is_bool_dtype(cells):
        return cells.map(written) == value.lower()
    if pd.api.types.is_numeric_dtype(cells):
        return cells == pd.to_numeric(value.replace(",", "").replace("_", ""), errors="coerce")
    if column == "key":
        return cells.str.startswith(value)
    found = cells.astype("str").str.replace(" ", "") == value.replace(" ", "")
    return runs["family"] == value if column == "method" and not found.any() else found


def _choices(runs: pd.DataFrame, column: str) -> str:
    """Each value as it can be typed."""
    values = [shlex.quote(one_line(written(value))) for value in in_order(runs[column])]
    more = f" and {len(values) - _MOST_VALUES:,} more" * (len(values) > _MOST_VALUES)
    return f"{column}: {', '.join(values[:_MOST_VALUES]) or 'none'}{more}"
