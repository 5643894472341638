"""Which figures a grid gets."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

import pandas as pd

from confoundry.report.breakdowns import (
    FAULTS,
    file_name,
    has_many_networks,
    lists_networks,
    measure_sets,
    runs_along,
    runs_with,
    varies,
)
from confoundry.report.dot_plots import DotPanel, dot_plot
from confoundry.report.examples import example_graphs
from confoundry.report.heat_maps import heat_map
from confoundry.report.measures import MAIN, MEASURES, Measure, listed
from confoundry.report.merging import Results
from confoundry.report.panels import BARS
from confoundry.report.plots import Axis, Plotter
from confoundry.report.rank_diagram import rank_diagram
from confoundry.report.significance import rank_methods
from confoundry.report.styles import Picture, Style, house_style, method_styles
from confoundry.report.sweeps import series_names

_TITLES = {
    "rows": "Rows",
    "latents": "Hidden variables",
    "states": "Hidden states",
    "errors": "Share of cells wrong",
    "blanks": "Share of cells blank",
    "copies": "Copies of each row",
}
_BETTER = {-1: "Lower is better", 1: "Higher is better"}
_MOST_LEVEL_LINES = 3  # for a family that is swept along another setting
_TRADE_OFFS = {
    "precision_against_recall": ("confounder_recall", "confounder_precision"),
    "f1_against_seconds": ("seconds", "confounder_f1"),
    "shd_against_seconds": ("seconds", "shd"),
}

# Each picture comes with the title of its section on the page.
type Pictures = Iterator[tuple[str, Picture]]
type Styles = dict[str, Style]


def draw_figures(results: Results) -> dict[str, list[Picture]]:
    """The figures, under the titles of the page's sections."""
    sections: dict[str, list[Picture]] = {}
    styles = method_styles(results.methods["family"])
    with house_style():
        for restricted in (True, False):
            runs = results.runs[results.runs["restricted"] == restricted]
            if not (runs["status"] == "ok").any():
                continue
            for section, picture in _figures(results.among(runs), styles):
                if not restricted:
                    caption = f"{picture.caption} Unrestricted confounders."
                    picture = replace(picture, name=f"{picture.name}_unrestricted", caption=caption)
                sections.setdefault(section, []).append(picture)
    return sections


def _figures(results: Results, styles: Styles) -> Pictures:
    yield from _dot_plots(results, styles)
    for column in _axes(results):
        yield from _curves(results, column, styles)
    for pair in combinations([*results.method_settings, *results.simulation_settings, *FAULTS], 2):
        yield from _heat_maps(results, *pair)
    for name in ("shd", "confounder_f1"):
        if ranking := rank_methods(results.runs, MEASURES[name]):
            yield "Ranks", rank_diagram(f"critical_difference_{name}", ranking, styles)
    yield from _trade_offs(results, styles)
    for picture in example_graphs(results):
        yield "True and learnt graphs", picture


def _axes(results: Results) -> Iterator[str]:
    """The columns that get curves."""
    runs = results.runs
    if varies(runs, "rows") or not lists_networks(runs):
        yield "rows"
    yield from (name for name in results.method_settings if runs[name].nunique() > 1)
    yield from (name for name in results.simulation_settings if varies(runs, name))
    for column in ("latents", "states", *FAULTS):
        along = runs_along(runs, column)
        # Two values on a part of a union of grids are two rows of the figure by kind.
        in_part = len(along) < len(runs_with(runs, column)) and varies(runs, "kind")
        if along[column].nunique() > 1 + in_part:
            yield column


def _dot_plots(results: Results, styles: Styles) -> Pictures:
    if varies(results.runs, "kind"):
        yield "Overview", _by_kind(results, styles)
    if lists_networks(results.runs):
        # The few models of one network give long bars, which would hide so many dots.
        summary = _without_bars(results.summary("network"))
        difficulty = summary.groupby("network")["shd"].transform("mean")
        summary = summary.loc[difficulty.sort_values(kind="stable").index]
        measures = _defined(results, summary, ["shd", "false_hidden", "confounder_f1"])
        panels = [DotPanel("", measure, summary) for measure in measures]
        subject = f"{listed(measures)}, by network, in the order of their mean SHD."
        picture = dot_plot("overview_by_network", subject, summary, "network", panels, styles)
        yield "Overview", picture


def _by_kind(results: Results, styles: Styles) -> Picture:
    summary, bars = results.summary("kind", "confounded"), BARS
    models = results.runs.groupby(["kind", "confounded", "network"])["unit"].nunique()
    if models.max() == 1:  # a bar would show little but how the networks differ in size
        summary, bars = _without_bars(summary), "With one model a network, there are no intervals."
    # Claiming nothing gives no false hidden variables, so F1 stands beside them if there is room.
    all_confounded = bool(summary["confounded"].all())
    names = ["shd", *["confounder_f1"] * all_confounded, "false_hidden"]
    measures = _defined(results, summary, names)
    titles = {False: "Nothing hidden", True: "With hidden variables"}
    panels = [
        DotPanel(_BETTER[measure.direction] if all_confounded else titles[bool(key)], measure, rows)
        for measure in measures
        for key, rows in summary.groupby("confounded")
    ]
    subject = f"{listed(measures)}, by kind of table. {bars}"
    return dot_plot("overview_by_kind", subject, summary, "kind", panels, styles)


def _without_bars(summary: pd.DataFrame) -> pd.DataFrame:
    ends = summary.filter(regex="_(low|high)$").columns
    return summary.assign(**dict.fromkeys(ends, float("nan")))


def _curves(results: Results, column: str, styles: Styles) -> Pictures:
    if column in results.method_settings:
        n_variants = results.runs.groupby("family")["method"].transform("nunique")
        drawn = results.runs[column].notna() | (n_variants <= _MOST_LEVEL_LINES)
        summary = _pooled(results.among(results.runs[drawn])).summary("network")
        summary, styles = _as_series(summary, results, [column], ["network"])
        left_out = False
    else:
        along = runs_along(results.runs, column)
        summary = _pooled(results.among(along)).summary("network", column)
        left_out = len(along) < len(runs_with(results.runs, column))
    shares = column == "latents" and summary[column].max() < 1
    axis = Axis.of(summary, column, "Share of variables removed" if shares else _title(column))
    contents: dict[str, Sequence[str]] = {name: [name] for name in (*MAIN, *results.own_metrics)}
    groups = measure_sets(results).items()
    contents |= {ending[1:]: names for ending, names in groups if ending not in ("", "_own")}
    contents = {file_name(name, "by", column): names for name, names in contents.items()}
    if column == "rows":
        has_confounders = summary["confounder_recall"].notna().any()
        shown = MAIN[:2] if has_confounders else ["false_confounders"]
        contents = {"overview": [*shown, "shd"], **contents}
    for name, names in contents.items():
        if measures := _defined(results, summary, names):
            picture = Plotter(styles).curves(name, summary, axis, measures)
            caption = picture.caption + " Only conditions run at every value count." * left_out
            section = "Overview" if name == "overview" else f"Against {axis.title.lower()}"
            yield section, replace(picture, caption=caption)


def _heat_maps(results: Results, x: str, y: str) -> Pictures:
    """For the methods on which the two were crossed, and not just varied one at a time."""
    of_methods = [name for name in (x, y) if name in results.method_settings]
    of_data = [name for name in (x, y) if name not in of_methods]
    runs = runs_along(results.runs, *of_data) if of_data else results.runs
    runs = runs.dropna(subset=[x, y])
    if min(runs[x].nunique(), runs[y].nunique()) < 2:
        return
    summary = results.among(runs).summary("restricted", *of_data)
    summary, _ = _as_series(summary, results, of_methods, of_data)
    summary = summary.groupby("method").filter(
        lambda cells: len(cells) >= cells[x].nunique() + cells[y].nunique()
    )
    names = ["shd", "confounder_f1", "false_hidden", *results.own_metrics]
    for measure in _defined(results, summary, names):
        axes = (Axis.of(summary, column, _title(column)) for column in (x, y))
        name = file_name(measure.name, "by", x, "and", y)
        yield "Two settings", heat_map(name, summary, next(axes), next(axes), measure)


def _trade_offs(results: Results, styles: Styles) -> Pictures:
    summary = _pooled(results).summary("network")
    for name, names in _TRADE_OFFS.items():
        if len(measures := _defined(results, summary, names)) == 2:
            x, y = measures
            yield "Trade-offs", Plotter(styles).trade_off(name, summary, x, y, _sweeps(results))


def _sweeps(results: Results) -> list[list[str]]:
    """The groups of methods that differ only in their last numeric setting."""
    groups = []
    for _, methods in results.methods.groupby("family"):
        numeric = methods.select_dtypes("number").dropna(axis="columns", how="all")
        if len(numeric.columns):
            series = series_names(methods, [max(numeric.columns)])
            groups += [list(labels.index) for _, labels in series.groupby(series)]
    return [group for group in groups if len(group) > 1]


def _as_series(
    summary: pd.DataFrame, results: Results, settings: list[str], by: list[str]
) -> tuple[pd.DataFrame, Styles]:
    """The summary with the variants along `settings` under one name, and those names' styles."""
    methods = results.methods
    names = series_names(methods, settings)
    series = pd.Categorical(summary["method"].astype(str).map(names), names.unique())
    # Two labels may be one point, as `fci` and `fci(alpha=0.05)` from two folders are.
    summary = summary.assign(method=series).drop_duplicates([*by, "method", *settings])
    return summary, method_styles(methods["family"].groupby(names.array, sort=False).first())


def _pooled(results: Results) -> Results:
    """Networks that are too many for a panel each share one."""
    runs = results.runs
    if not has_many_networks(runs):
        return results
    return results.among(runs.assign(network=f"{runs['network'].nunique()} networks"))


def _defined(results: Results, summary: pd.DataFrame, names: Sequence[str]) -> list[Measure]:
    return [results.measures[name] for name in names if summary[name].notna().any()]


def _title(column: str) -> str:
    return _TITLES.get(column, column)
