import numpy as np
import pytest

from confoundry.graphs.build import from_dag
from confoundry.metrics.compare import compare
from confoundry.report import plots
from confoundry.report.aggregation import summarise
from confoundry.report.figures import sweeps
from confoundry.report.merging import merge
from confoundry.report.side_by_side import side_by_side
from confoundry.report.styles import house_style, method_styles
from confoundry.report.wrong_edges import Fault, wrong_edges
from tests.report.stores import LEARNT, TRUTH, random_grid, run, write_store


def styles_of(folder, labels):
    return method_styles(merge([write_store(folder, [run(label) for label in labels])]).runs)


def test_a_method_keeps_its_colour_in_any_company_and_along_a_sweep(tmp_path):
    alone = styles_of(tmp_path, ["fci"])["fci"]
    styles = styles_of(tmp_path, ["mine", "miic", "fci(alpha=0.01)", "fci(alpha=0.1)"])
    first, second = styles["fci(alpha=0.01)"], styles["fci(alpha=0.1)"]
    assert first["color"] == second["color"] == alone["color"]
    assert first["marker"] != second["marker"]
    assert first["linestyle"] != second["linestyle"]
    assert len({style["color"] for style in styles.values()}) == 3


def test_no_two_methods_share_a_style(tmp_path):
    labels = [f"m{index}" for index in range(20)] + [f"fci(x={index})" for index in range(20)]
    assert len({str(style) for style in styles_of(tmp_path, labels).values()}) == 40


def test_a_sweep_follows_one_numeric_setting():
    labels = [f"f(alpha={alpha}, test={test})" for alpha in (0.01, 0.1) for test in "xy"]
    assert sweeps([*labels, "g", "h(x=1)"]) == [labels[::2], labels[1::2]]


def test_curves_show_the_summary_and_the_legend_names_failures(tmp_path, monkeypatch):
    rows = random_grid(["_a", "b"], network=["x", "y"], rows=[500, 5000])
    rows[1] |= {"status": "timeout"}
    runs = merge([write_store(tmp_path, rows)]).runs
    summary = summarise(runs, ["network", "rows"])
    monkeypatch.setattr(plots, "finish", lambda figure, *_: figure)
    with house_style():
        figure = plots.Plotter(method_styles(runs)).curves("name", summary, "rows", ["shd"])
    assert [text.get_text() for text in figure.legends[0].texts] == ["_a", "b, 15/16 finished"]
    assert [axes.get_title() for axes in figure.axes] == ["x", "y"]
    *_, curve, bars = figure.axes[1].lines
    expected = summary.query("network == 'y' and method == 'b'")
    assert list(curve.get_ydata()) == expected["shd"].tolist()
    limits = np.reshape(bars.get_ydata(), (-1, 3))[:, :2]
    assert limits == pytest.approx(expected[["shd_low", "shd_high"]].to_numpy())


def test_the_coloured_edges_are_those_that_shd_counts():
    faults = wrong_edges(TRUTH, LEARNT)
    assert (faults[1, 2], faults[1, 4]) == (Fault.EXTRA, Fault.MISSING)
    assert len(faults) == compare(TRUTH, LEARNT)["shd"]


@pytest.mark.parametrize("names", ["a", "ab", "abc"])
def test_graphs_without_edges_are_drawn(names):
    empty = from_dag(names, [])
    with house_style():
        assert side_by_side("name", "", empty, {"m": empty}).png.startswith(b"\x89PNG")
