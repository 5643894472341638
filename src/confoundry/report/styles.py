"""What all figures share: a style for each method, type sizes, the legend and the file formats."""

import io
import textwrap
from collections.abc import Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

import matplotlib.style
import numpy as np
import pandas as pd
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.textpath import TextToPath

from confoundry.report.fonts import font_families, printable

# Inches. Figures are drawn at the size at which a journal prints them.
COLUMN_WIDTH, PAGE_WIDTH = 3.5, 7.0
FONT_SIZE = 7
DPI = 300

# From the colour-blind safe schemes of Okabe and Ito, and of Paul Tol.
_BUILT_IN = {
    "latent": ("#0072b2", "o"),
    "triangle": ("#009e73", "^"),
    "dag": ("#777777", "v"),
    "fci": ("#d55e00", "s"),
    "miic": ("#cc79a7", "D"),
    "pc": ("#999933", "h"),
    "ges": ("#332288", "p"),
}
_OTHERS = [
    *(("#e69f00", "P"), ("#56b4e9", "X"), ("#000000", "<")),
    *(("#882255", ">"), ("#44aa99", "d"), ("#8c510a", "*")),
]
_MARKERS = "o^vsDPX<>phd*"
_DASHES = ["-", (0, (4, 1.5)), (0, (1, 1.2)), (0, (4, 1.2, 1, 1.2)), (0, (7, 2))]
_SETTINGS = {
    "font.size": FONT_SIZE,
    "text.parse_math": False,  # a name may hold dollar signs
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
    "axes.titlesize": FONT_SIZE,
    "axes.titley": 1.0,
    "axes.titlepad": 3,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.axisbelow": True,
    "grid.color": "#e4e4e4",
    "grid.linewidth": 0.5,
    "lines.linewidth": 1.0,
    "lines.markersize": 2.8,
    "lines.markeredgewidth": 0.6,
    **{f"{axis}tick.labelsize": FONT_SIZE - 1 for axis in "xy"},
    **{f"{axis}tick.major.size": 2 for axis in "xy"},
    **{f"{axis}tick.major.pad": 2 for axis in "xy"},
    **{f"{axis}tick.major.width": 0.6 for axis in "xy"},
}

# Keyword arguments of a matplotlib line.
type Style = dict[str, Any]


@dataclass(frozen=True)
class Picture:
    """A finished figure. `width` is in inches."""

    name: str
    caption: str
    width: float
    png: bytes
    pdf: bytes


def house_style() -> AbstractContextManager[None]:
    """Our settings, whatever the user's matplotlibrc says."""
    return matplotlib.style.context(["default", _SETTINGS, {"font.family": font_families()}])


def method_styles(families: pd.Series) -> dict[str, Style]:
    """One colour for each family; its swept values differ in marker and dashes.

    So do families that share a colour, once there are more of them than colours. `families` is
    indexed by label.
    """
    others = sorted(set(families) - set(_BUILT_IN))
    styles = {}
    for label, family in families.items():
        lap, index = divmod(others.index(family), len(_OTHERS)) if family in others else (0, 0)
        colour, marker = _BUILT_IN.get(family, _OTHERS[index])
        place = lap + list(families.index[families == family]).index(label)
        styles[str(label)] = {
            "color": colour,
            "marker": _MARKERS[(_MARKERS.index(marker) + place) % len(_MARKERS)],
            "linestyle": _DASHES[place % len(_DASHES)],
            "markerfacecolor": "white" if place % 2 else colour,
        }
    return styles


def text_width(text: str, size: float = FONT_SIZE) -> float:
    """In inches, of the longest line."""
    measure, font = TextToPath().get_text_width_height_descent, FontProperties(size=size)
    return max(measure(line, font, False)[0] for line in text.split("\n")) / 72


def shortened(text: str, length: int) -> str:
    """A printable name that keeps its two ends, since names in one folder differ at either."""
    text = printable(text)
    return text if len(text) <= length else f"{text[: length // 2]}…{text[1 - length // 2 :]}"


def figure_with_legend(width: float, height: float, styles: Mapping[str, Style]) -> Figure:
    """A figure that has `height` inches to draw on, below a legend of as many lines as it needs."""
    labels = [textwrap.fill(printable(label), int(width * 15)) for label in styles]
    figure = Figure(figsize=(width, height))
    legend = figure.legend(
        [Line2D([], [], **style) for style in styles.values()],
        [" "] * len(labels),  # set below, as matplotlib may drop a label that starts with "_"
        loc="upper center",
        ncols=_n_columns(labels, width),
        frameon=False,
        borderaxespad=0.1,
        columnspacing=1.1,
        handlelength=2.3,
        handletextpad=0.4,
        labelspacing=0.3,
    )
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set_text(label)
    extent = legend.get_window_extent(FigureCanvasAgg(figure).get_renderer())
    figure.set_size_inches(
        max(width, extent.width / figure.dpi), height + extent.height / figure.dpi
    )
    return figure


def box(figure: Figure, *inches: float) -> tuple[float, float, float, float]:
    """Left, bottom, width and height as fractions. Placing by hand halves the time to draw."""
    left, bottom, width, height = inches
    across, up = figure.get_size_inches()
    return left / across, bottom / up, width / across, height / up


def finish(figure: Figure, name: str, caption: str) -> Picture:
    png, pdf = io.BytesIO(), io.BytesIO()
    figure.savefig(png, format="png", dpi=DPI)
    # Without a date, the same results give the same bytes.
    figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    return Picture(name, caption, figure.get_figwidth(), png.getvalue(), pdf.getvalue())


def _n_columns(labels: list[str], width: float) -> int:
    """The most columns that fit."""
    widths = [0.38 + text_width(label) for label in labels]
    for n_lines in range(1, len(labels)):
        columns = np.array_split(widths, -(-len(labels) // n_lines))
        if sum(column.max() for column in columns) <= width:
            return len(columns)
    return 1
