"""What the folders of release 0.1.0 do not say, worked out from what they do."""

import math
from typing import Any

import pandas as pd

from confoundry.store.versions import digest

_LATER_COLUMNS: dict[str, Any] = {
    "columns": "labels",
    "errors": 0.0,
    "blanks": 0.0,
    "copies": 1,
    "placement": "apart",
    "binned": False,
    "part": None,
}
_LISTS = ("networks", "mechanisms", "latents", "states", "rows")


def with_later_columns(runs: pd.DataFrame) -> pd.DataFrame:
    """The runs, with each column that they lack at the one value that it could have."""
    runs = runs.assign(**{name: cell for name, cell in _LATER_COLUMNS.items() if name not in runs})
    if "unit" in runs:
        return runs
    seeded_by = ["network", "seed", "repeat", "latents", "mechanism", "states", "restricted"]
    return runs.assign(unit=[_unit(*cells) for cells in runs[seeded_by].to_numpy(object).tolist()])


def _unit(network: str, seed: int, repeat: int, latents: float, mechanism: str, *added: Any) -> str:
    """A hash of the cells that play a part in a model's draws."""
    hiding = [float(latents), mechanism, *(() if mechanism == "hide" else added)] if latents else []
    return digest([network, seed, repeat, *hiding])[:16]


def swept_by_family(config: dict[str, Any]) -> dict[str, list[str]]:
    """The methods that sweep each setting. Nothing else could be swept within a grid."""
    families: dict[str, list[str]] = {}
    for family in _distinct(config.get("methods")):
        for name, value in ((config.get("method") or {}).get(family) or {}).items():
            if isinstance(value, list) and name != "files":
                families.setdefault(name, []).append(family)
    return families


def count_runs(manifest: dict[str, Any]) -> int | None:
    """A grid was every combination of its lists."""
    config = manifest.get("config", {})
    if not config.keys() >= {*_LISTS, "repeats"}:
        return None
    cells = math.prod(len(_distinct(config[key])) for key in _LISTS)
    return cells * int(config["repeats"]) * len(manifest["methods"])


def _distinct(values: Any) -> list[Any]:
    return list(dict.fromkeys(values if isinstance(values, list) else [values]))
