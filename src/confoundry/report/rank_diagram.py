"""The critical-difference diagram of Demšar (2006)."""

from collections.abc import Mapping

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from confoundry.report.inference import SIGNIFICANCE
from confoundry.report.significance import Ranking
from confoundry.report.styles import (
    COLUMN_WIDTH,
    FONT_SIZE,
    PAGE_WIDTH,
    Picture,
    Style,
    box,
    finish,
    shortened,
    text_width,
)

# Inches. Heights in the plot are inches below the line of ranks.
_ABOVE, _LINE, _CLIQUE, _ELBOW, _SHORTEST_AXIS = 0.56, 0.14, 0.055, 0.1, 1.3


def rank_diagram(name: str, ranking: Ranking, styles: Mapping[str, Style]) -> Picture:
    """The better half of the methods is named on the left, the other on the right."""
    n_methods, cliques = len(ranking.ranks), ranking.cliques()
    n_left = -(-n_methods // 2)
    labels = [f"{shortened(label, 40)}  {rank:.2f}" for label, rank in ranking.ranks.items()]
    left, right = (
        _ELBOW + 0.08 + max(map(text_width, side)) for side in (labels[:n_left], labels[n_left:])
    )
    width = COLUMN_WIDTH if left + right + _SHORTEST_AXIS <= COLUMN_WIDTH else PAGE_WIDTH
    length = min(width - left - right, 0.5 * n_methods + _SHORTEST_AXIS)
    first = 0.15 + _CLIQUE * len(cliques)
    height = first + _LINE * (n_left - 0.3)
    figure = Figure(figsize=(left + length + right, height + _ABOVE))
    axes = figure.add_axes(box(figure, left, 0, length, height))
    _draw_scale(axes, ranking, height)
    elbow = _ELBOW * (n_methods - 1) / length
    for place, (method, rank) in enumerate(ranking.ranks.items()):
        on_left = place < n_left
        y = first + _LINE * (place if on_left else n_methods - 1 - place)
        end = 1 - elbow if on_left else n_methods + elbow
        style: Style = styles[method] | {"linestyle": "-", "linewidth": 0.8, "markersize": 3.4}
        axes.plot([rank, rank, end], [0, y, y], **style, markevery=[0], clip_on=False, zorder=3)
        axes.annotate(
            labels[place] if on_left else f"{rank:.2f}  {shortened(method, 40)}",
            *((end, y), (-2 if on_left else 2, 0)),
            textcoords="offset points",
            annotation_clip=False,
            ha="right" if on_left else "left",
            va="center",
        )
    for place, (low, high) in enumerate(cliques):
        y = 0.09 + _CLIQUE * place
        axes.plot([low, high], [y, y], "k", lw=2, solid_capstyle="round", clip_on=False, zorder=4)
    return finish(figure, name, _caption(ranking))


def _draw_scale(axes: Axes, ranking: Ranking, height: float) -> None:
    n_methods, difference = len(ranking.ranks), ranking.critical_difference
    axes.set(xlim=(1, n_methods), ylim=(height, 0), yticks=[])
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.spines["top"].set_visible(True)
    axes.xaxis.tick_top()
    axes.xaxis.set_major_locator(MaxNLocator(12, integer=True))
    # With few models, the critical difference is longer than the scale.
    fits = difference <= n_methods - 1
    ends = [1, min(1 + difference, n_methods)]
    axes.plot(ends, [-0.22] * 2, "k|-", lw=0.7, markevery=[0, 1][: 1 + fits], clip_on=False)
    axes.text(1, -0.27, f"critical difference {difference:.2f}", size=FONT_SIZE - 1)
    title = f"Mean rank by {ranking.measure.in_sentence}, {ranking.n_units:,} models"
    axes.text((1 + n_methods) / 2, -0.44, title, ha="center")


def _caption(ranking: Ranking) -> str:
    caption = (
        f"Mean ranks by {ranking.measure.in_sentence} over {ranking.n_units:,} models; 1 is best. "
        f"They rest on the {ranking.n_cases:,} data sets that all these methods finished. "
        f"A bar joins methods that Nemenyi's test does not tell apart at {SIGNIFICANCE}."
    )
    left_out = f" Too few finished runs to be ranked: {', '.join(ranking.left_out)}."
    return caption + left_out * bool(ranking.left_out)
