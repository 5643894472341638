"""The plots: measures against the grid's axes, and against each other."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from confoundry.report.inference import Floats
from confoundry.report.measures import MEASURES
from confoundry.report.panels import draw_bars, draw_points, network_panels, scale, short_number
from confoundry.report.styles import COLUMN_WIDTH, PAGE_WIDTH, Style, Picture, finish

AXIS_TITLES = {"rows": "Rows", "latents": "Hidden variables", "states": "Hidden states"}
_BARS = "Bars are 95% bootstrap intervals over simulated models."
_UNSHARED = " Where the methods share no finished data set, each is shown on its own."


@dataclass(frozen=True)
class Plotter:
    """Draws the figures of one set of conditions. `suffix` ends each figure's name."""

    styles: Mapping[str, Style]
    suffix: str = ""

    def curves(self, name: str, summary: pd.DataFrame, axis: str, names: Sequence[str]) -> Picture:
        """A row of panels for each measure against `axis`, from a summary by network and `axis`."""
        measures = [MEASURES[name] for name in names]
        styles = self._styles_in(summary)
        networks = list(summary["network"].unique())
        width = COLUMN_WIDTH if len(measures) == 1 and len(networks) <= 3 else PAGE_WIDTH
        figure, panels = network_panels(
            width, networks, measures, AXIS_TITLES[axis], _legend(styles, summary)
        )
        ticks = np.unique(summary[axis])
        places = np.log(ticks) if axis == "rows" else ticks.astype(float)
        span = np.ptp(places) or 1.0
        # Methods stand a little apart, so that their bars do not hide each other.
        shifts = (
            (np.arange(len(styles)) - (len(styles) - 1) / 2) * span * min(0.016, 0.08 / len(styles))
        )
        for (network, method), rows in summary.groupby(["network", "method"], observed=True):
            x = places[np.searchsorted(ticks, rows[axis])] + shifts[list(styles).index(str(method))]
            for measure in names:
                draw_points(panels[str(network), measure], x, rows, measure, styles[str(method)])
        for (_, measure), axes in panels.items():
            scale(axes.yaxis, MEASURES[measure], summary)
            axes.set_xlim(places[0] - 0.1 * span, places[-1] + 0.1 * span)
            _label_ticks(axes, places, ticks)
        titles = ", ".join(measure.title for measure in measures)
        subject = re.sub(r", [A-Z](?=[a-z])", lambda start: start[0].lower(), titles)
        caption = f"{subject} against {AXIS_TITLES[axis].lower()}."
        return finish(figure, name + self.suffix, self._caption(caption, summary))

    def trade_off(
        self, name: str, summary: pd.DataFrame, x: str, y: str, sweeps: Sequence[Sequence[str]] = ()
    ) -> Picture:
        """A point for each method, from a summary by network. Each sweep is joined by a line."""
        styles = self._styles_in(summary)
        styles = {
            label: style | {"linestyle": "none", "markersize": 3.6} for label, style in styles.items()
        }
        networks = list(summary["network"].unique())
        width = COLUMN_WIDTH if len(networks) <= 3 else PAGE_WIDTH
        x_title = MEASURES[x].title.split()[-1].capitalize()
        figure, panels = network_panels(
            width, networks, [MEASURES[y]], x_title, _legend(styles, summary)
        )
        for (network, _), axes in panels.items():
            rows = summary[summary["network"] == network]
            for sweep in sweeps:
                along = rows[rows["method"].isin(sweep)]
                colour = self.styles[sweep[0]]["color"]
                axes.plot(along[x].to_numpy(), along[y].to_numpy(), color=colour, linewidth=0.9)
            for method, row in rows.groupby("method", observed=True):
                style, height = styles[str(method)], row[y].to_numpy()
                draw_points(axes, row[x].to_numpy(), row, y, style)
                draw_bars(axes, (row[f"{x}_low"], row[f"{x}_high"]), (height, height), style)
            scale(axes.xaxis, MEASURES[x], summary)
            scale(axes.yaxis, MEASURES[y], summary)
        caption = f"{MEASURES[y].title} against {MEASURES[x].title.lower()}."
        caption += " A line joins the values of a sweep." * bool(sweeps)
        return finish(figure, name + self.suffix, self._caption(caption, summary))

    def _styles_in(self, summary: pd.DataFrame) -> dict[str, Style]:
        return {label: self.styles[label] for label in summary["method"].sort_values().unique()}

    def _caption(self, subject: str, summary: pd.DataFrame) -> str:
        conditions = " Unrestricted confounders." * bool(self.suffix)
        return f"{subject}{conditions} {_BARS}" + _UNSHARED * (not summary["same_cases"].all())


def _legend(styles: Mapping[str, Style], summary: pd.DataFrame) -> dict[str, Style]:
    """A figure is copied without its tables, so the legend says who failed or stands apart."""
    legend = {}
    for label, rows in summary.groupby("method", observed=True):
        finished, attempted = rows["finished"].sum(), rows["attempted"].sum()
        remarks = [f"{finished}/{attempted} finished"] * int(finished < attempted)
        remarks += ["own data sets"] * (not rows["same_cases"].all())
        legend[", ".join([str(label), *remarks])] = styles[str(label)]
    return legend


def _label_ticks(axes: Axes, places: Floats, values: np.ndarray) -> None:
    """Mark every value, and name those that have room."""
    labels = [short_number(value) for value in values]
    inches = axes.bbox.width / axes.figure.dpi * places / np.ptp(axes.get_xlim())
    taken_from = np.inf
    for index in reversed(range(len(labels))):
        half_width = 0.026 * len(labels[index]) + 0.015 * ("M" in labels[index])
        if inches[index] + half_width > taken_from:
            labels[index] = ""
        else:
            taken_from = inches[index] - half_width - 0.01
    axes.set_xticks(places, labels)
