"""The plots: measures against the grid's axes, and against each other."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from confoundry.kernels.arrays import Floats
from confoundry.report.measures import Measure, listed
from confoundry.report.panels import (
    BARS,
    annotated,
    bar_ends,
    draw_bars,
    draw_points,
    network_panels,
    scale,
    short_number,
)
from confoundry.report.styles import (
    COLUMN_WIDTH,
    FONT_SIZE,
    PAGE_WIDTH,
    Picture,
    Style,
    finish,
    shortened,
    text_width,
)
from confoundry.report.sweeps import in_order

_APART = " A method that shares too few finished data sets with the others is shown on its own."
_MOST_IN_COLUMN = 10  # methods, whose legend would otherwise outgrow the plot
_LOG_FROM = 20  # the ratio of the largest value to the smallest


@dataclass(frozen=True)
class Axis:
    """A column's values, with their places along a plot and their labels."""

    column: str
    title: str
    values: pd.Index
    places: Floats
    labels: list[str]

    @classmethod
    def of(cls, summary: pd.DataFrame, column: str, title: str) -> Axis:
        values = in_order(summary[column])
        labels = [
            shortened(value, 16) if isinstance(value, str) else short_number(value)
            for value in values
        ]
        if isinstance(values[0], str) or not np.isfinite(values).all():
            places = np.arange(len(values))
        elif column == "rows" or 0 < _LOG_FROM * values[0] <= values[-1]:
            places = np.log(values)
        else:
            places = np.array(values)
        return cls(column, title, pd.Index(values), places.astype(float), labels)

    @property
    def is_nominal(self) -> bool:
        return isinstance(self.values[0], str)

    @property
    def span(self) -> float:
        return float(np.ptp(self.places)) or 1.0

    def mark(self, axes: Axes) -> None:
        """Mark every value. Words are all named, and numbers where they have room."""
        margin = 0.5 if self.is_nominal else 0.1 * self.span
        axes.set_xlim(self.places[0] - margin, self.places[-1] + margin)
        inches = axes.bbox.width / axes.figure.dpi * self.places / np.ptp(axes.get_xlim())
        labels, taken_from = list(self.labels), np.inf
        for index in () if self.is_nominal else reversed(range(len(labels))):
            half_width = text_width(labels[index], FONT_SIZE - 1) / 2
            if inches[index] + half_width > taken_from:
                labels[index] = ""
            else:
                taken_from = inches[index] - half_width - 0.01
        axes.set_xticks(self.places, labels)

    @property
    def room(self) -> float:
        """The inches that a panel needs for its words."""
        widest = max(text_width(label, FONT_SIZE - 1) for label in self.labels)
        return self.is_nominal * len(self.labels) * (widest + 0.05)


@dataclass(frozen=True)
class Plotter:
    """Draws plots with a column of panels for each network."""

    styles: Mapping[str, Style]

    def curves(
        self, name: str, summary: pd.DataFrame, axis: Axis, measures: Sequence[Measure]
    ) -> Picture:
        """A row of panels for each measure against `axis`, from a summary by network and `axis`.

        A method that has no value on the axis is a level line.
        """
        level = summary[axis.column].isna()
        styles = self._styles_in(summary)
        moving = list(summary.loc[~level, "method"].sort_values().unique())
        for label in styles:
            if label not in moving:
                styles[label] = styles[label] | {"marker": "", "linewidth": 0.8}
            elif axis.is_nominal:
                styles[label] = styles[label] | {"linestyle": "none", "markersize": 3.4}
        networks = list(summary["network"].unique())
        narrow = len(measures) == 1 and len(networks) * max(1, axis.room) <= 3
        narrow &= len(styles) <= _MOST_IN_COLUMN
        figure, panels = network_panels(
            COLUMN_WIDTH if narrow else PAGE_WIDTH,
            *(networks, measures, axis.title, annotated(styles, summary), axis.room),
        )
        # Methods stand a little apart, so that their bars do not hide each other.
        step = 0.6 / len(moving) if axis.is_nominal else axis.span * min(0.016, 0.08 / len(moving))
        for (network, method), rows in summary.groupby(["network", "method"], observed=True):
            for measure in measures:
                axes, style = panels[str(network), measure.name], styles[str(method)]
                if method not in moving:
                    axes.axhline(rows[measure.name].iloc[0], **style, zorder=1.8)
                    continue
                index = axis.values.get_indexer(pd.Index(rows[axis.column]))
                order = np.argsort(index)[np.count_nonzero(index < 0) :]
                shift = (moving.index(method) - (len(moving) - 1) / 2) * step
                x = axis.places[index[order]] + shift
                draw_points(axes, x, rows.iloc[order], measure.name, style)
        for network in networks:
            for measure in measures:
                scale(panels[network, measure.name].yaxis, measure, summary)
                axis.mark(panels[network, measure.name])
        caption = f"{listed(measures)} against {axis.title.lower()}."
        caption += " A level line is a method without this setting." * bool(level.any())
        return finish(figure, name, _caption(caption, summary))

    def trade_off(
        self,
        name: str,
        summary: pd.DataFrame,
        x: Measure,
        y: Measure,
        sweeps: Sequence[Sequence[str]],
    ) -> Picture:
        """A point for each method, from a summary by network. Each sweep is joined by a line."""
        styles = self._styles_in(summary)
        styles = {
            label: style | {"linestyle": "none", "markersize": 3.6}
            for label, style in styles.items()
        }
        networks = list(summary["network"].unique())
        width = (
            COLUMN_WIDTH if len(networks) <= 3 and len(styles) <= _MOST_IN_COLUMN else PAGE_WIDTH
        )
        x_title = x.title.split()[-1].capitalize()
        figure, panels = network_panels(width, networks, [y], x_title, annotated(styles, summary))
        for (network, _), axes in panels.items():
            rows = summary[summary["network"] == network]
            for sweep in sweeps:
                along = rows[rows["method"].isin(sweep)]
                colour = self.styles[sweep[0]]["color"]
                axes.plot(*along[[x.name, y.name]].to_numpy().T, color=colour, linewidth=0.9)
            for method, row in rows.groupby("method", observed=True):
                style, height = styles[str(method)], row[y.name].to_numpy()
                draw_points(axes, row[x.name].to_numpy(), row, y.name, style)
                draw_bars(axes, bar_ends(row, x.name), (height, height), style)
            scale(axes.xaxis, x, summary)
            scale(axes.yaxis, y, summary)
        caption = f"{y.title} against {x.in_sentence}."
        caption += " A line joins the values of a sweep." * bool(sweeps)
        return finish(figure, name, _caption(caption, summary))

    def _styles_in(self, summary: pd.DataFrame) -> dict[str, Style]:
        return {label: self.styles[label] for label in summary["method"].sort_values().unique()}


def _caption(subject: str, summary: pd.DataFrame) -> str:
    return f"{subject} {BARS}" + _APART * (not summary["same_cases"].all())
