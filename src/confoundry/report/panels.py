"""A grid of plots with one column for each network, and the marks that go in them."""

import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from confoundry.report.measures import Measure
from confoundry.report.styles import COLUMN_WIDTH, Style, box, figure_with_legend, printable

# Inches.
_LEFT, _RIGHT, _GAP, _ABOVE, _BELOW = 0.44, 0.06, 0.1, 0.2, 0.33


def network_panels(
    width: float,
    networks: Sequence[str],
    measures: Sequence[Measure],
    x_title: str,
    styles: Mapping[str, Style],
) -> tuple[Figure, dict[tuple[str, str], Axes]]:
    """Panels by (network, measure's name). Networks that do not fit across go on below."""
    n_bands = -(-len(networks) // (3 if width <= COLUMN_WIDTH else 6))
    across = -(-len(networks) // n_bands)
    height = 1.3 if len(measures) > 1 else 1.45
    band_height = _ABOVE + len(measures) * (height + _GAP) - _GAP + _BELOW
    figure = figure_with_legend(width, n_bands * band_height, styles)
    step = (figure.get_figwidth() - _LEFT - _RIGHT + _GAP) / across
    panels = {}
    for index, network in enumerate(networks):
        band, column = divmod(index, across)
        for row, measure in enumerate(reversed(measures)):
            bottom = (n_bands - 1 - band) * band_height + _BELOW + row * (height + _GAP)
            axes = figure.add_axes(box(figure, _LEFT + column * step, bottom, step - _GAP, height))
            axes.tick_params(labelleft=column == 0, labelbottom=row == 0)
            # Fixed places spare matplotlib from measuring every tick label.
            axes.yaxis.set_label_coords(-0.3 / (step - _GAP), 0.5)
            axes.xaxis.set_label_coords(0.5, -0.18 / height)
            axes.set_ylabel(textwrap.fill(measure.title, 26) if column == 0 else "")
            axes.set_xlabel(x_title if row == 0 else "")
            panels[network, measure.name] = axes
        axes.set_title(_shortened(printable(network), int(step * 17)))
    return figure, panels


def scale(axis: Axis, measure: Measure, summary: pd.DataFrame) -> None:
    """Give an axis a range that holds the measure's values and intervals in every panel."""
    axes: Any = axis.axes
    name = "x" if axis is axes.xaxis else "y"
    shown = summary[[measure.name, f"{measure.name}_low", f"{measure.name}_high"]].to_numpy()
    values = shown[shown > 0] if (shown > 0).any() else np.ones(1)
    if measure.is_rate:
        limits, ticks = (-0.04, 1.04), np.linspace(0, 1, 6 if name == "y" else 3)
    elif measure.name == "seconds":
        axes.set(**{f"{name}scale": "log"})
        axes.minorticks_off()
        low, high = np.floor(np.log10(values.min())), np.ceil(np.log10(values.max() * 1.01))
        margin = (0.1 if name == "x" else 0.04) * (high - low)
        limits = 10 ** (low - margin), 10 ** (high + margin)
        ticks = 10 ** np.arange(low, high + 1, 1 + (high - low) // (4 if name == "x" else 7))
    else:
        limits = -0.04 * values.max(), 1.06 * values.max()
        ticks = np.asarray(MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(0, limits[1]))
    axis.set_ticks(ticks)
    axis.set_major_formatter(FuncFormatter(lambda value, _: short_number(value)))
    axes.set(**{f"{name}lim": limits})


def short_number(value: float) -> str:
    for size, suffix in ((1e6, "M"), (1e3, "k")):
        if value >= size:
            return f"{value / size:g}{suffix}"
    return f"{value:g}"


def draw_points(axes: Axes, x: Any, rows: pd.DataFrame, measure: str, style: Style) -> None:
    """The measure's values at `x`, joined as the style says, with their intervals."""
    axes.plot(x, rows[measure].to_numpy(), **style)
    limits = rows[f"{measure}_low"].to_numpy(), rows[f"{measure}_high"].to_numpy()
    draw_bars(axes, (x, x), limits, style)


def draw_bars(axes: Axes, x: tuple[Any, Any], y: tuple[Any, Any], style: Style) -> None:
    """Error bars between two ends, as one broken line: `errorbar` is several times slower."""
    breaks = np.full(len(x[0]), np.nan)
    xs, ys = (np.column_stack([*ends, breaks]).ravel() for ends in (x, y))
    axes.plot(xs, ys, color=style["color"], linewidth=0.6, alpha=0.7, zorder=1.9)


def _shortened(text: str, length: int) -> str:
    """The end is kept, because files in one folder differ there."""
    return text if len(text) <= length else "…" + text[1 - length :]
