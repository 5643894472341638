import numpy as np
import pytest

from confoundry.graphs.build import from_dag
from confoundry.graphs.exports.edges import adjacent_pairs
from confoundry.metrics.compare import compare
from confoundry.networks.catalog import load_network
from confoundry.report import dot_plots, figures, heat_maps, plots, rank_diagram
from confoundry.report.graph_layout import lay_out
from confoundry.report.measures import MEASURES
from confoundry.report.merging import merge
from confoundry.report.side_by_side import side_by_side
from confoundry.report.significance import rank_methods
from confoundry.report.styles import Picture, house_style, method_styles
from confoundry.report.wrong_edges import Fault, wrong_edges
from tests.report.stores import LEARNT, TRUTH, random_grid, run, write_store


def styles_of(folder, labels):
    return method_styles(
        merge([write_store(folder, [run(label) for label in labels])]).methods["family"]
    )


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


@pytest.fixture
def drawn(tmp_path, monkeypatch):
    """The results and their figures by name, not rendered."""
    found = {}

    def keep(figure, name, caption):
        found[name] = figure
        return Picture(name, caption, 0, b"", b"")

    for module in (plots, dot_plots, heat_maps, rank_diagram):
        monkeypatch.setattr(module, "finish", keep)
    monkeypatch.setattr(figures, "MAIN", ("shd",))
    monkeypatch.setattr(figures, "measure_sets", lambda _: {})
    monkeypatch.setattr(figures, "example_graphs", lambda _: [])

    def draw(rows, **manifest):
        results = merge([write_store(tmp_path, rows, **manifest)])
        figures.draw_figures(results)
        return results, found

    return draw


def texts(artists):
    return [artist.get_text() for artist in artists]


def test_curves_show_the_summary_and_the_legend_names_failures(drawn):
    rows = random_grid(["_a", "b"], network=["x", "y"], rows=[500, 5000])
    rows[1] |= {"status": "timeout"}
    rows[2] |= {"binned": True}
    results, found = drawn(rows)
    figure = found["shd_by_rows"]
    assert texts(figure.legends[0].texts) == ["_a, numbers binned", "b, 15/16 finished"]
    assert [axes.get_title() for axes in figure.axes] == ["x", "y"]
    *_, curve, bars = figure.axes[1].lines
    expected = results.summary("network", "rows").query("network == 'y' and method == 'b'")
    assert list(curve.get_ydata()) == expected["shd"].tolist()
    limits = np.reshape(bars.get_ydata(), (-1, 3))[:, :2]
    assert limits == pytest.approx(expected[["shd_low", "shd_high"]].to_numpy())


def test_each_swept_setting_is_an_axis_and_two_make_a_heat_map(drawn):
    rows = [
        run(f"f(alpha={alpha}, test={test})", alpha=alpha, test=test, shd=shd + 10 * (test == "y"))
        for alpha, shd in [(0.1, 3), (0.001, 1), (0.01, 2)]
        for test in "xy"
    ]
    _, found = drawn([*rows, run("g", shd=7)], swept={"alpha": "method", "test": "method"})
    assert texts(found["shd_by_alpha"].legends[0].texts) == ["f(test=x)", "f(test=y)", "g"]
    (axes,) = found["shd_by_alpha"].axes
    assert axes.get_xlabel() == "alpha"
    assert texts(axes.get_xticklabels()) == ["0.001", "0.01", "0.1"]
    assert [list(line.get_ydata()) for line in axes.lines[::2]] == [[1, 2, 3], [11, 12, 13], [7, 7]]
    assert texts(found["shd_by_test"].axes[0].get_xticklabels()) == ["x", "y"]
    cells = found["shd_by_alpha_and_test"].axes[0].collections[0].get_array()
    assert cells.tolist() == [[1, 2, 3], [11, 12, 13]]
    joined = found["shd_against_seconds"].axes[0].lines[:2]
    assert [list(line.get_ydata()) for line in joined] == [[1, 2, 3], [11, 12, 13]]


def test_a_union_of_grids_is_shown_by_kind_and_its_curves_stay_balanced(drawn):
    rows = [run("a", rows=n, latents=k, shd=2 + k) for n in (500, 5000) for k in (0, 2)]
    rows += [run("a", rows=5000, columns="linear", shd=50), run("a", rows=500, errors=0.1, shd=9)]
    _, found = drawn(rows)
    nothing_hidden, confounded, *_ = found["overview_by_kind"].axes
    kinds = ["clean labels", "linear numbers", "10% errors"]
    assert texts(nothing_hidden.get_yticklabels()) == kinds
    assert nothing_hidden.lines[0].get_xydata().tolist() == [[2, 0]]
    assert confounded.lines[0].get_xydata().tolist() == [[4, 0], [50, 1], [9, 2]]
    assert list(found["shd_by_rows"].axes[0].lines[0].get_ydata()) == [3, 3]
    assert "shd_by_errors" not in found


def test_kinds_that_all_hide_something_get_f1_and_bars_only_from_repeats(drawn):
    def panels(repeats):
        rows = random_grid(["a"], repeats, network=["x", "y", "z"], columns=["labels", "linear"])
        return drawn(rows)[1]["overview_by_kind"].axes

    single, repeated = panels(1), panels(2)
    titles = ["SHD", "Confounder F1", "False hidden variables"]
    assert [axes.get_xlabel() for axes in single] == titles
    assert np.isnan(single[0].lines[1].get_xdata()).all()
    assert not np.isnan(repeated[0].lines[1].get_xdata()).all()


def test_many_networks_share_a_panel_and_get_a_row_each(drawn):
    networks = [f"n{number:02}" for number in range(34)]
    rows = random_grid(["a", "b"], 1, network=networks, rows=[500, 5000])
    _, found = drawn([row | {"shd": 50 - int(row["network"][1:])} for row in rows])
    assert [axes.get_title() for axes in found["shd_by_rows"].axes] == ["34 networks"]
    assert texts(found["overview_by_network"].axes[0].get_yticklabels()) == networks[::-1]


def test_the_diagram_joins_the_methods_within_the_critical_difference(drawn):
    rows = [run(m, repeat, shd=shd) for repeat in range(10) for shd, m in enumerate("cabd")]
    results, found = drawn([*rows, run("slow", status="timeout")])
    ranking = rank_methods(results.runs, MEASURES["shd"])
    assert (ranking.ranks, ranking.left_out) == ({"c": 1, "a": 2, "b": 3, "d": 4}, ["slow"])
    assert ranking.critical_difference == pytest.approx(1.483, abs=0.001)
    bars = found["critical_difference_shd"].axes[0].lines[-3:]
    assert [list(bar.get_xdata()) for bar in bars] == [[1, 2], [2, 3], [3, 4]]


@pytest.mark.parametrize("name", ["child", "alarm"])
def test_names_do_not_overlap_and_edges_end_at_their_boxes(name):
    network = load_network(name)
    truth = from_dag(network.names, network.arcs)
    with house_style():
        layout = lay_out(truth)
    assert [label.replace("\n", "") for label in layout.labels] == list(network.names)
    apart = abs(layout.places[:, None] - layout.places) > layout.halves[:, None] + layout.halves
    assert (~apart.any(axis=-1)).sum() == len(network.names)  # each box with itself
    for pair, route in layout.routes(adjacent_pairs(truth)).items():
        beyond = abs(route[[0, -1]] - layout.places[list(pair)]) - layout.halves[list(pair)]
        assert beyond.max(axis=1) == pytest.approx(0, abs=2)


def test_the_coloured_edges_are_those_that_shd_counts():
    faults = wrong_edges(TRUTH, LEARNT)
    assert (faults[1, 2], faults[1, 4]) == (Fault.EXTRA, Fault.MISSING)
    assert len(faults) == compare(TRUTH, LEARNT)["shd"]


@pytest.mark.parametrize("names", ["a", "ab", "abc"])
def test_graphs_without_edges_are_drawn(names):
    empty = from_dag(names, [])
    with house_style():
        assert side_by_side("name", "", empty, {"m": empty}).png.startswith(b"\x89PNG")
