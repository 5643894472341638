"""Which figures a grid gets."""

import logging
import re
from collections.abc import Iterator, Sequence

import pandas as pd

from confoundry.errors import InputError
from confoundry.report.aggregation import summarise
from confoundry.report.breakdowns import measure_sets, runs_along, varies
from confoundry.report.measures import MAIN
from confoundry.report.merging import Results, Source
from confoundry.report.plots import AXIS_TITLES, Plotter
from confoundry.report.side_by_side import side_by_side
from confoundry.report.styles import Picture, house_style, method_styles
from confoundry.store.reading import read_graphs

MAX_GRAPH_PANELS = 7
_EXAMPLE = (
    "True and learnt PAGs for {run[network]}: {run[mechanism]}, {run[latents]} hidden, "
    "{run[rows]:,} rows, repeat {run[repeat]}."
)
_LAST_NUMBER = re.compile(r"(.*=)-?[0-9.]+(?:e[+-]?[0-9]+)?([,)].*)")

logger = logging.getLogger(__name__)


def draw_figures(results: Results) -> dict[str, list[Picture]]:
    """The figures, under the titles of the page's sections."""
    sections: dict[str, list[Picture]] = {}
    styles = method_styles(results.runs)
    with house_style():
        for restricted in (True, False):
            runs = results.runs[results.runs["restricted"] == restricted]
            if not (runs["status"] == "ok").any():
                continue
            plotter = Plotter(styles, "" if restricted else "_unrestricted")
            examples = _examples(runs, results.sources, plotter.suffix)
            for section, picture in [
                *_curves(runs, plotter),
                *_trade_offs(runs, plotter),
                *examples,
            ]:
                sections.setdefault(section, []).append(picture)
    return sections


def sweeps(labels: Sequence[str]) -> list[list[str]]:
    """The groups of labels that differ only in their last numeric setting."""
    groups: dict[tuple[str, ...], list[str]] = {}
    for label in labels:
        if match := _LAST_NUMBER.fullmatch(label):
            groups.setdefault(match.groups(), []).append(label)
    return [group for group in groups.values() if len(group) > 1]


def _curves(runs: pd.DataFrame, plotter: Plotter) -> Iterator[tuple[str, Picture]]:
    for axis, title in AXIS_TITLES.items():
        if axis != "rows" and not varies(runs, axis):
            continue
        summary = summarise(runs_along(runs, axis), ["network", axis])
        if axis == "rows":
            found = _defined(summary, ["confounder_recall"])
            shown = ["confounder_precision", *found] if found else ["false_confounders"]
            yield "Overview", plotter.curves("overview", summary, axis, [*shown, "shd"])
        contents: dict[str, Sequence[str]] = {name: [name] for name in MAIN}
        contents |= {ending[1:]: names for ending, names in measure_sets(runs).items() if ending}
        for name, measures in contents.items():
            if shown := _defined(summary, measures):
                picture = plotter.curves(f"{name}_by_{axis}", summary, axis, shown)
                yield f"Against {title.lower()}", picture


def _trade_offs(runs: pd.DataFrame, plotter: Plotter) -> Iterator[tuple[str, Picture]]:
    summary = summarise(runs, ["network"])
    for name, x, y in (
        ("precision_against_recall", "confounder_recall", "confounder_precision"),
        ("f1_against_seconds", "seconds", "confounder_f1"),
        ("shd_against_seconds", "seconds", "shd"),
    ):
        if len(_defined(summary, [x, y])) == 2:
            yield "Trade-offs", plotter.trade_off(name, summary, x, y, sweeps(list(plotter.styles)))


def _defined(summary: pd.DataFrame, measures: Sequence[str]) -> list[str]:
    return [name for name in measures if summary[name].notna().any()]


def _examples(
    runs: pd.DataFrame, sources: list[Source], suffix: str
) -> Iterator[tuple[str, Picture]]:
    finished = runs[runs["status"] == "ok"].drop_duplicates(["network", "model", "rows", "method"])
    for number, (network, group) in enumerate(finished.groupby("network"), 1):
        chosen = _example_runs(group).to_dict("records")
        try:
            graphs = {
                run["method"]: read_graphs(sources[run["source"]].folder, run["key"])
                for run in chosen
            }
        except InputError as error:
            logger.warning("No graphs are drawn for %s: %s", network, error)
            continue
        caption = _EXAMPLE.format(run=chosen[0]) + " Unrestricted confounders." * bool(suffix)
        plain = re.fullmatch(r"[a-z][a-z0-9-]{0,40}", str(network))
        name = f"graphs_{plain[0] if plain else number}{suffix}"
        learnt = {label: graph for label, (_, graph) in graphs.items()}
        truth, _ = graphs[chosen[0]["method"]]
        yield "True and learnt graphs", side_by_side(name, caption, truth, learnt)


def _example_runs(finished: pd.DataFrame) -> pd.DataFrame:
    """One case's runs, chosen without a look at the scores."""
    ranked = finished.assign(
        n_methods=finished.groupby(["model", "rows"])["method"].transform("size"),
        confounded=finished["latents"] > 0,
    ).sort_values(["n_methods", "confounded", "rows"], ascending=False, kind="stable")
    first = ranked.iloc[0]
    case = ranked[(ranked["model"] == first["model"]) & (ranked["rows"] == first["rows"])]
    case = case.sort_values("method")
    if len(case) > MAX_GRAPH_PANELS:
        case = case.drop_duplicates("family")
    return case.head(MAX_GRAPH_PANELS)
