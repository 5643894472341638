"""A row of dots for each kind of table or each network, with a dot for each method."""

import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from confoundry.report.measures import Measure
from confoundry.report.panels import annotated, bar_ends, draw_bars, scale
from confoundry.report.styles import (
    FONT_SIZE,
    PAGE_WIDTH,
    Picture,
    Style,
    box,
    figure_with_legend,
    finish,
    shortened,
    text_width,
)

# Inches.
_GAP, _RIGHT, _ABOVE, _BELOW = 0.14, 0.08, 0.2, 0.34
_PER_METHOD, _LOWEST, _TALLEST = 0.052, 1.1, 8.0
_NONE_FINISHED, _APART = "\N{MULTIPLICATION SIGN}", "†"


@dataclass(frozen=True)
class DotPanel:
    """`rows` are those of the summary that the panel shows."""

    title: str
    measure: Measure
    rows: pd.DataFrame


def dot_plot(
    name: str,
    caption: str,
    summary: pd.DataFrame,
    column: str,
    panels: Sequence[DotPanel],
    styles: Mapping[str, Style],
) -> Picture:
    """The values of `column` run down the figure, in the order of `summary`."""
    groups = pd.Index(list(summary[column].unique()))
    labels = [textwrap.fill(shortened(group, 70), 26) for group in groups]
    methods = summary["method"].sort_values().unique()
    n_lines = 1 + max(label.count("\n") for label in labels)
    height = np.clip(_PER_METHOD * (len(methods) + 1) * len(groups), _LOWEST, _TALLEST)
    height = max(height, (0.03 + 0.11 * n_lines) * len(groups))
    size = np.clip(72 * 1.1 * height / len(groups) / len(methods), 2.6, 3.4)
    styles = {m: styles[m] | {"linestyle": "none", "markersize": size} for m in methods}
    left = 0.1 + max(map(text_width, labels))
    legend = annotated(styles, summary.assign(same_cases=True))  # the dots themselves say it
    if (summary["finished"] == 0).any():
        legend[f"{_NONE_FINISHED} no run finished"] = {"linestyle": "none"}
    if not summary["same_cases"].all():
        legend[f"{_APART} on its own data sets"] = {"linestyle": "none"}
    figure = figure_with_legend(PAGE_WIDTH, _BELOW + height + _ABOVE, legend)
    step = (figure.get_figwidth() - left - _RIGHT + _GAP) / len(panels)
    for index, panel in enumerate(panels):
        axes = figure.add_axes(box(figure, left + index * step, _BELOW, step - _GAP, height))
        _frame(axes, labels if index == 0 else [""] * len(labels))
        axes.set_title(panel.title)
        axes.set_xlabel(panel.measure.title, labelpad=2)
        scale(axes.xaxis, panel.measure, summary)
        for place, method in enumerate(methods):
            rows = panel.rows[panel.rows["method"] == method]
            y = groups.get_indexer(pd.Index(rows[column])) + (place + 1) / (len(methods) + 1) - 0.5
            _draw_dots(axes, rows, y, panel.measure, styles[method])
    return finish(figure, name, caption)


def _frame(axes: Axes, labels: list[str]) -> None:
    axes.set_ylim(len(labels) - 0.5, -0.5)
    axes.set_yticks(range(len(labels)) if any(labels) else [], labels * any(labels), size=FONT_SIZE)
    axes.tick_params(axis="y", length=0, pad=4)
    axes.grid(visible=False, axis="y")
    axes.grid(axis="x", color="#dcdcdc")
    axes.spines["left"].set_visible(False)
    for row in range(0, len(labels), 2):
        axes.axhspan(row - 0.5, row + 0.5, color="#f2f2f2", linewidth=0, zorder=0)


def _draw_dots(
    axes: Axes, rows: pd.DataFrame, y: np.ndarray, measure: Measure, style: Style
) -> None:
    x = rows[measure.name].to_numpy()
    axes.plot(x, y, **style)
    draw_bars(axes, bar_ends(rows, measure.name), (y, y), style)
    ink = {"color": style["color"], "size": FONT_SIZE - 1, "va": "center"}
    worst, side = (0.01, "left") if measure.direction > 0 else (0.99, "right")
    for height in y[rows["finished"] == 0]:
        axes.text(
            worst, height, _NONE_FINISHED, transform=axes.get_yaxis_transform(), ha=side, **ink
        )
    for point in np.column_stack([x, y])[~rows["same_cases"] & ~np.isnan(x)]:
        axes.annotate(_APART, point, (2.5, 0), textcoords="offset points", **ink)
