"""runs.csv: one row for each run of a grid."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import fields
from io import BytesIO
from pathlib import Path
from typing import Any

import pandas as pd

from confoundry.errors import InputError
from confoundry.metrics.rates import COUNTS, RATES, rates
from confoundry.simulate.spec import ModelSpec
from confoundry.spreadsheet import as_text
from confoundry.store.migration import with_later_columns
from confoundry.store.records import write_text
from confoundry.store.scoring import COUNT_COLUMNS, DISTANCES

RUNS = "runs.csv"
FIXED = "fixed"  # the `mechanism` of a user's own data set
_LEADING = {
    "network": "str",
    "mechanism": "str",
    "latents": "float64",
    "states": "int64",
    "rows": "int64",
    "repeat": "int64",
    "method": "str",
    "status": "str",
    "seconds": "float64",
}
_TRAILING = {
    "seed": "int64",
    "restricted": "bool",
    "model": "str",
    "key": "str",
    "family": "str",
    "columns": "str",
    "errors": "float64",
    "blanks": "float64",
    "copies": "int64",
    "placement": "str",
    "unit": "str",
    "binned": "bool",
    "part": "str",
}
COLUMNS = (*_LEADING, *RATES, *DISTANCES, *COUNTS, *_TRAILING)
# The settings of the simulation that have a column only where they are swept, with their defaults.
CONSTANTS = {field.name: field.default for field in fields(ModelSpec) if field.name not in COLUMNS}
# Only where the key `effects` asks for them.
EFFECT_METRICS = (
    *("effect_answered", "effect_coverage", "effect_width"),
    *("effect_error", "effect_crude_error", "effect_confounded_error"),
)
_USER_TEXT = ("network", "method", "family", "part")
_SHARES = ("latents", "errors", "blanks")


def setting_column(name: str, owner: str, taken: Collection[str] = ()) -> str:
    """A swept setting's column: its own name or, if that is taken, OWNER_NAME."""
    return f"{owner}_{name}" if name in COLUMNS or name in taken else name


def written(value: Any) -> str:
    """A setting as labels and cells show it."""
    if isinstance(value, bool):
        return str(value).lower()
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def with_rates(runs: pd.DataFrame) -> pd.DataFrame:
    """Our columns in their order and then any others, with the rates worked out from the counts."""
    runs = runs.reindex(columns=list(dict.fromkeys([*COLUMNS, *runs.columns])))
    runs = runs.astype(dict.fromkeys(COUNT_COLUMNS, "float64"))
    return runs.assign(**rates(runs))


def write_table(folder: Path, rows: list[dict[str, Any]]) -> None:
    """A row's keys beyond `COLUMNS` are swept settings and users' metrics, and keep every digit."""
    runs = with_rates(with_later_columns(pd.DataFrame(rows)))
    runs = runs.astype(dict.fromkeys(COUNT_COLUMNS, "Int64"))
    for column in (*_USER_TEXT, *_SHARES, *runs.columns[len(COLUMNS) :]):
        runs[column] = runs[column].map(lambda cell: as_text(written(cell)), na_action="ignore")
    runs = runs.rename(columns=as_text)
    write_text(folder / RUNS, runs.to_csv(index=False, float_format="%.6g", lineterminator="\n"))


def read_table(folder: Path, further: Collection[str], n_runs: int | None) -> pd.DataFrame:
    """`COLUMNS` and those of `further` that the file has. It must be whole, with `n_runs` rows."""
    path = folder / RUNS
    types = _LEADING | _TRAILING
    as_typed = types | dict.fromkeys(map(as_text, further), "str")
    try:
        content = path.read_bytes()
        if not content.endswith((b"\n", b"\r")):
            raise ValueError("its end is cut off")
        # Only an empty cell is missing: a network may be called None.
        runs = pd.read_csv(BytesIO(content), dtype=as_typed, keep_default_na=False, na_values=[""])
        runs = with_later_columns(runs).astype(types)  # astype also refuses a missing column
        if n_runs not in (None, len(runs)):
            raise ValueError(f"it has {len(runs):,} runs, and its grid had {n_runs:,}")
        runs = runs.rename(columns={as_text(name): name for name in further})
        further = [name for name in further if name in runs]
        runs = with_rates(runs)[[*COLUMNS, *further]]
    except (OSError, ValueError, KeyError) as error:
        raise InputError(
            f"Cannot read {path}: {error}. The same `confoundry bench` command writes it anew, "
            "from the stored runs."
        ) from error
    for column in (*_USER_TEXT, *further):
        names = runs[column].dropna().unique()
        runs[column] = runs[column].replace(
            {name: name[1:] for name in names if as_text(name[1:]) == name != ""}
        )
    if (runs["latents"] % 1 == 0).all():
        runs = runs.astype({"latents": "int64"})
    return runs.assign(**{name: numbers_or_text(runs[name]) for name in further})


def numbers_or_text(cells: pd.Series) -> pd.Series:
    with suppress(ValueError):
        return cells.astype("float64")
    return cells
