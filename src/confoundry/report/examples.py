"""The data sets whose graphs a report draws."""

import logging
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

import pandas as pd

from confoundry.errors import InputError
from confoundry.report.breakdowns import MAX_NETWORK_PANELS, has_many_networks
from confoundry.report.kinds import CLEAN
from confoundry.report.merging import Results
from confoundry.report.side_by_side import side_by_side
from confoundry.report.styles import Picture
from confoundry.store.reading import read_graphs
from confoundry.store.table import FIXED

MAX_GRAPH_PANELS = 7

logger = logging.getLogger(__name__)


def example_graphs(results: Results) -> Iterator[Picture]:
    """A figure for each network or, of many, for the first few."""
    runs = results.runs
    finished = runs[runs["status"] == "ok"].drop_duplicates(["network", "model", "rows", "method"])
    n_drawn = MAX_NETWORK_PANELS // (1 + has_many_networks(runs))
    for number, (network, group) in enumerate(islice(finished.groupby("network"), n_drawn), 1):
        chosen = _example_runs(group).to_dict("records")
        try:
            graphs = {
                run["method"]: read_graphs(results.sources[run["source"]].folder, run["key"])
                for run in chosen
            }
        except InputError as error:
            logger.warning("No graphs are drawn for %s: %s", network, error)
            continue
        plain = re.fullmatch(r"[a-z][a-z0-9-]{0,40}", str(network))
        caption = f"True and learnt PAGs for {describe_case(chosen[0], results)}."
        learnt = {label: graph for label, (_, graph) in graphs.items()}
        truth, _ = graphs[chosen[0]["method"]]
        yield side_by_side(f"graphs_{plain[0] if plain else number}", caption, truth, learnt)


def describe_case(run: dict[Any, Any], results: Results) -> str:
    """Such as `alarm: linear numbers, redraw, 3 hidden, 5,000 rows, repeat 0`."""
    parts = [run["kind"]] * (run["kind"] != CLEAN)
    if simulated := run["mechanism"] != FIXED:
        parts += [run["mechanism"]] * (run["latents"] >= 1)
    parts += [f"{run['latents']:g} hidden"] * (run["latents"] % 1 == 0)
    parts += [f"{name}={run[name]}" for name in results.simulation_settings if pd.notna(run[name])]
    parts += [f"{run['rows']:,} rows"] + [f"repeat {run['repeat']}"] * simulated
    return f"{run['network']}: {', '.join(parts)}"


def _example_runs(finished: pd.DataFrame) -> pd.DataFrame:
    """One case's runs, chosen without a look at the scores."""
    ranked = finished.assign(
        n_methods=finished.groupby(["model", "rows"])["method"].transform("size")
    ).sort_values(
        ["n_methods", "confounded", "kind", "rows"],
        ascending=[False, False, True, False],
        kind="stable",
    )
    first = ranked.iloc[0]
    case = ranked[(ranked["model"] == first["model"]) & (ranked["rows"] == first["rows"])]
    case = case.sort_values("method")
    if len(case) > MAX_GRAPH_PANELS:
        case = case.drop_duplicates("family")
    return case.head(MAX_GRAPH_PANELS)
