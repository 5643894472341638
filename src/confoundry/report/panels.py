"""A grid of plots with one column for each network, and the marks that go in them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from confoundry.report.fonts import printable
from confoundry.report.intervals import Limits
from confoundry.report.measures import Measure
from confoundry.report.styles import Style, box, figure_with_legend, shortened

# Inches.
_LEFT, _RIGHT, _GAP, _ABOVE, _BELOW = 0.44, 0.06, 0.1, 0.2, 0.33
_FEWEST_MODELS = 3
BARS = "Bars are 95% intervals over models; a point that rests on fewer than three has none."


def network_panels(
    width: float,
    networks: Sequence[str],
    measures: Sequence[Measure],
    x_title: str,
    styles: Mapping[str, Style],
    least_width: float = 0,
) -> tuple[Figure, dict[tuple[str, str], Axes]]:
    """Panels by (network, measure's name). Networks that do not fit across go on below."""
    n_bands = -(-len(networks) // max(1, int((width - _LEFT) / max(least_width, 1))))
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
            axes.set_ylabel(shortened(measure.title, 26) if column == 0 else "")
            axes.set_xlabel(printable(x_title) if row == 0 else "")
            panels[network, measure.name] = axes
        axes.set_title(shortened(network, int(step * 17)))
    return figure, panels


def scale(axis: Axis, measure: Measure, summary: pd.DataFrame) -> None:
    """Give an axis a range that holds the measure's values in every panel.

    It holds their intervals too, but for those so long that they would flatten the figure.
    """
    axes: Any = axis.axes
    name = "x" if axis is axes.xaxis else "y"
    values = summary[measure.name].dropna().to_numpy()
    ends = np.concatenate(bar_ends(summary, measure.name))
    if measure.is_rate:
        limits, ticks = (-0.04, 1.04), np.linspace(0, 1, 6 if name == "y" else 3)
    elif measure.form == "time":
        axes.set(**{f"{name}scale": "log"})
        axes.minorticks_off()
        positive = values[values > 0] if (values > 0).any() else np.ones(1)
        low, high = np.floor(np.log10(positive.min())), np.ceil(np.log10(positive.max() * 1.01))
        margin = (0.1 if name == "x" else 0.04) * (high - low)
        limits = 10 ** (low - margin), 10 ** (high + margin)
        ticks = 10 ** np.arange(low, high + 1, 1 + (high - low) // (4 if name == "x" else 7))
    else:
        low, high = values.min(initial=0), values.max(initial=0)
        slack = 0.6 * (high - low) or 1
        low = max(np.nanmin(ends, initial=low), low - slack)
        high = min(np.nanmax(ends, initial=high), high + slack)
        span = high - low or 1
        limits = low - 0.04 * span, low + 1.06 * span
        locator = MaxNLocator(5 if name == "y" else 4, steps=[1, 2, 5, 10])
        ticks = np.asarray(locator.tick_values(low, limits[1]))
    axis.set_ticks(ticks)
    axis.set_major_formatter(FuncFormatter(lambda value, _: short_number(value)))
    axes.set(**{f"{name}lim": limits})


def short_number(value: float) -> str:
    for size, suffix in ((1e6, "M"), (1e3, "k")):
        if abs(value) >= size:
            return f"{value / size:g}{suffix}"
    return f"{value:zg}".replace("-", "\N{MINUS SIGN}")


def draw_points(axes: Axes, x: Any, rows: pd.DataFrame, measure: str, style: Style) -> None:
    """The measure's values at `x`, joined as the style says, with their intervals."""
    axes.plot(x, rows[measure].to_numpy(), **style)
    draw_bars(axes, (x, x), bar_ends(rows, measure), style)


def bar_ends(rows: pd.DataFrame, measure: str) -> Limits:
    """Intervals from two models span most of a panel and would hide the rest: no bar for them."""
    enough = rows["models"].to_numpy() >= _FEWEST_MODELS
    low, high = (np.where(enough, rows[f"{measure}_{end}"], np.nan) for end in ("low", "high"))
    return low, high


def draw_bars(axes: Axes, x: tuple[Any, Any], y: tuple[Any, Any], style: Style) -> None:
    """Error bars between two ends, as one broken line: `errorbar` is several times slower."""
    breaks = np.full(len(x[0]), np.nan)
    xs, ys = (np.column_stack([*ends, breaks]).ravel() for ends in (x, y))
    axes.plot(xs, ys, color=style["color"], linewidth=0.6, alpha=0.7, zorder=1.9)


def annotated(styles: Mapping[str, Style], summary: pd.DataFrame) -> dict[str, Style]:
    """A figure is copied without its tables, so the legend says who failed or was given bins."""
    legend = {}
    for label, rows in summary.groupby("method", observed=True):
        finished, attempted = rows["finished"].sum(), rows["attempted"].sum()
        remarks = [f"{finished}/{attempted} finished"] * int(finished < attempted)
        remarks += ["own data sets"] * (not rows["same_cases"].all())
        remarks += ["numbers binned"] * bool(rows["binned"].any())
        legend[", ".join([str(label), *remarks])] = styles[str(label)]
    return legend
