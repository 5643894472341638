"""runs.csv: one row for each run of a grid."""

from pathlib import Path
from typing import Any

import pandas as pd

from confoundry.errors import InputError
from confoundry.metrics.rates import COUNTS, RATES, rates
from confoundry.spreadsheet import as_text
from confoundry.store.records import write_text
from confoundry.store.scoring import COUNT_COLUMNS, DISTANCES

RUNS = "runs.csv"
_LEADING = {
    "network": "str",
    "mechanism": "str",
    "latents": "int64",
    "states": "int64",
    "rows": "int64",
    "repeat": "int64",
    "method": "str",
    "status": "str",
    "seconds": "float64",
}
_TRAILING = {"seed": "int64", "restricted": "bool", "model": "str", "key": "str", "family": "str"}
COLUMNS = (*_LEADING, *RATES, *DISTANCES, *COUNTS, *_TRAILING)
_USER_TEXT = ("network", "method", "family")


def with_rates(runs: pd.DataFrame) -> pd.DataFrame:
    """All the columns in their order, with the rates worked out from the counts."""
    runs = runs.reindex(columns=COLUMNS).astype(dict.fromkeys(COUNT_COLUMNS, "float64"))
    return runs.assign(**rates(runs))


def write_table(folder: Path, rows: list[dict[str, Any]]) -> None:
    runs = with_rates(pd.DataFrame(rows)).astype(dict.fromkeys(COUNT_COLUMNS, "Int64"))
    runs = runs.assign(**{column: runs[column].map(as_text) for column in _USER_TEXT})
    write_text(folder / RUNS, runs.to_csv(index=False, float_format="%.6g", lineterminator="\n"))


def read_table(folder: Path) -> pd.DataFrame:
    path = folder / RUNS
    types = _LEADING | _TRAILING
    try:
        # Only an empty cell is missing: a network may be called None.
        runs = pd.read_csv(path, dtype=types, keep_default_na=False, na_values=[""])
        runs = with_rates(runs.astype(types))  # astype also refuses a missing column
    except (OSError, ValueError, KeyError) as error:
        raise InputError(
            f"Cannot read {path}: {error}. The same `confoundry bench` command writes it anew."
        ) from error
    for column in _USER_TEXT:
        names = runs[column].dropna().unique()
        runs[column] = runs[column].replace(
            {name: name[1:] for name in names if as_text(name[1:]) == name}
        )
    return runs
