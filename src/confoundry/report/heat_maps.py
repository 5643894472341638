"""One measure over the values of two settings."""

import textwrap

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from confoundry.report.fonts import printable
from confoundry.report.measures import Measure
from confoundry.report.plots import Axis
from confoundry.report.styles import (
    COLUMN_WIDTH,
    FONT_SIZE,
    PAGE_WIDTH,
    Picture,
    box,
    finish,
    shortened,
    text_width,
)

# Inches.
_GAP, _KEY, _BELOW, _CELL_HEIGHT, _WIDEST_CELL = 0.12, 0.62, 0.36, 0.27, 0.75


def heat_map(name: str, summary: pd.DataFrame, x: Axis, y: Axis, measure: Measure) -> Picture:
    """A panel for each method, all on one scale, from a summary by both settings."""
    methods = list(summary["method"].sort_values().unique())
    numbers = summary[measure.name].dropna().map(measure.number)
    cell = 0.08 + max(text_width(text, FONT_SIZE - 1) for text in [*x.labels, *numbers, "†0.00"])
    left = 0.26 + max(text_width(label, FONT_SIZE - 1) for label in y.labels)
    least = max(0.9, cell * len(x.labels)) + _GAP
    width = COLUMN_WIDTH if left + len(methods) * least + _KEY <= COLUMN_WIDTH else PAGE_WIDTH
    n_bands = -(-len(methods) // max(1, int((width - left - _KEY) / least)))
    across = -(-len(methods) // n_bands)
    step = np.clip((width - left - _KEY) / across, least, max(least, _WIDEST_CELL * len(x.labels)))
    titles = [textwrap.fill(printable(method), int(step * 16)) for method in methods]
    height = max(1.1, _CELL_HEIGHT * len(y.labels))
    band = _BELOW + height + 0.08 + 0.12 * max(title.count("\n") + 1 for title in titles)
    figure = Figure(figsize=(left + across * step + _KEY, n_bands * band))
    colours = _colours(summary[measure.name], measure)
    for index, (method, title) in enumerate(zip(methods, titles, strict=True)):
        row, column = divmod(index, across)
        bottom = (n_bands - 1 - row) * band + _BELOW
        axes = figure.add_axes(box(figure, left + column * step, bottom, step - _GAP, height))
        _draw_cells(axes, summary[summary["method"] == method], x, y, measure, colours)
        axes.set_title(title)
        axes.set_xlabel(printable(x.title), labelpad=2)
        axes.set_ylabel(printable(y.title) * (column == 0), labelpad=2)
        axes.tick_params(length=0, labelleft=column == 0)
    place = box(figure, left + across * step, (n_bands - 1) * band + _BELOW, 0.08, height)
    key = figure.colorbar(colours, figure.add_axes(place))
    key.set_label(shortened(measure.title, 22), labelpad=3)
    key.ax.spines[:].set_visible(False)
    caption = f"{measure.title} by {x.title} and {y.title}, over all networks."
    caption += " Brighter is better." * bool(measure.direction)
    caption += " †: on the method's own data sets." * (not summary["same_cases"].all())
    return finish(figure, name, caption)


def _colours(values: pd.Series, measure: Measure) -> ScalarMappable:
    """The scale spans at least a few printed steps, so that rounding noise gets no colours."""
    low, high = values.min(), values.max()
    high = max(high, low + 3 * 10.0**-measure.digits)
    return ScalarMappable(Normalize(low, high), "viridis_r" if measure.direction < 0 else "viridis")


def _draw_cells(
    axes: Axes, rows: pd.DataFrame, x: Axis, y: Axis, measure: Measure, colours: ScalarMappable
) -> None:
    rows = rows[rows[measure.name].notna()]
    across, up = (axis.values.get_indexer(pd.Index(rows[axis.column])) for axis in (x, y))
    cells = np.full((len(y.values), len(x.values)), np.nan)
    cells[up, across] = rows[measure.name]
    axes.grid(visible=False)
    mesh = axes.pcolormesh(cells, cmap=colours.cmap, edgecolors="white", linewidth=0.6)
    mesh.set_clim(*colours.get_clim())
    for i, j, shared in zip(up, across, rows["same_cases"], strict=True):
        brightness = np.dot(colours.to_rgba(cells[i, j])[:3], [0.3, 0.59, 0.11])
        axes.text(
            *(j + 0.5, i + 0.5, "†" * (not shared) + measure.number(cells[i, j])),
            color="black" if brightness > 0.5 else "white",
            size=FONT_SIZE - 1,
            ha="center",
            va="center_baseline",
        )
    axes.set_xticks(np.arange(len(x.labels)) + 0.5, x.labels)
    axes.set_yticks(np.arange(len(y.labels)) + 0.5, y.labels)
    axes.spines[:].set_visible(False)
