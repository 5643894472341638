"""The kind of table behind each run: every way in which it departs from clean labels."""

from typing import Any

import pandas as pd

from confoundry.networks.catalog import gaussian_networks, random_size
from confoundry.simulate.spec import APART, HIDE, LABELS, REMOVE
from confoundry.store.table import FIXED

CLEAN = "clean labels"
# The setting that says how each fault is spread.
SPREADS = {"errors": "error_kind", "blanks": "blank_kind"}

_AXES = ["network", "mechanism", "latents", "columns", "errors", "blanks", "copies", "placement"]
_COLUMNS = {
    "linear": "linear numbers",
    "skewed": "skewed numbers",
    "curved": "curved effects",
    "mixed": "mixed columns",
    "tangled": "tangled effects",
}
_PLACEMENTS = {"path": "beside a path", "arc": "on an arc"}

# A departure's place among the others, its size, and its words.
_Departure = tuple[int, float, str]


def kinds_of(runs: pd.DataFrame) -> pd.Categorical[str]:
    """Clean labels come first, then single departures, then their combinations."""
    cells = runs.groupby([*_AXES, *runs.columns.intersection(list(SPREADS.values()))], dropna=False)
    found = [_departures(cell) for cell in cells.size().index.to_frame().to_dict("records")]
    names = [", ".join(words for *_, words in departures) or CLEAN for departures in found]
    order = sorted(range(len(found)), key=lambda index: (len(found[index]), found[index]))
    categories = list(dict.fromkeys(names[index] for index in order))
    return pd.Categorical(names, categories)[cells.ngroup().to_numpy()]


def _percent(share: float) -> str:
    return f"{100 * share:g}%"


def _departures(cell: dict[Any, Any]) -> list[_Departure]:
    if cell["mechanism"] == FIXED:
        return [(9, 0, "fixed data")]
    found: list[_Departure] = []
    if (columns := cell["columns"]) != LABELS:
        found.append((0, [*_COLUMNS, columns].index(columns), _COLUMNS.get(columns, columns)))
    elif cell["network"] in gaussian_networks():
        found.append((1, 0, "Gaussian network"))
    for place, (fault, setting) in enumerate(SPREADS.items(), 2):
        if cell[fault]:
            spread = f" ({cell[setting]})" if pd.notna(cell.get(setting)) else ""
            found.append((place, cell[fault], f"{_percent(cell[fault])} {fault}{spread}"))
    if (copies := cell["copies"]) > 1:
        found.append((4, copies, "each row twice" if copies == 2 else f"each row {copies} times"))
    if (latents := cell["latents"]) and cell["mechanism"] == HIDE:
        found.append((6, 0, "common causes hidden"))
    elif latents and cell["mechanism"] == REMOVE:
        size = _percent(latents) if latents < 1 else f"{latents:g}"
        found.append((7, latents, f"{size} of variables removed"))
    elif latents and (placement := cell["placement"]) != APART:
        found.append((5, 0, f"confounders {_PLACEMENTS.get(placement, placement)}"))
    if random_size(cell["network"]) is not None:
        found.append((8, 0, "random DAGs"))
    return found
