"""The axes of a grid, its parts and its sweeps, as runs.csv shows them."""

import shutil

import pandas as pd

from confoundry.bench.runner import make_plan
from confoundry.cli.config import load_sweep
from confoundry.cli.main import main
from confoundry.cli.shelf import Shelf
from confoundry.networks.catalog import bundled_networks
from confoundry.store.reading import (
    own_metrics,
    read_graphs,
    read_manifest,
    read_runs,
    swept_settings,
)

ONE = ("rows=50", "repeats=1")


def planned(*words):
    grid = make_plan(load_sweep(list(words), Shelf()).points[0].config).grid
    return pd.DataFrame(map(grid.cells, grid.runs))


def test_the_axes_combine_and_reach_the_method(desk):
    axes = ("columns=[labels,linear]", "blanks=[0,0.1]", "copies=2", "errors=0.05")
    runs = desk.bench(*ONE, *axes, "methods=describe")
    cells = runs[["columns", "blanks", "copies", "errors", "rows"]].to_numpy().tolist()
    assert cells == [[c, b, 2, 0.05, 50] for c in ("labels", "linear") for b in (0, 0.1)]
    assert sorted(desk.lines()) == [f"100 {kind} {b}" for kind in "fi" for b in (False, True)]
    assert (runs["model"].nunique(), runs["unit"].nunique()) == (4, 2)


def test_a_share_and_a_count_stand_in_one_column(desk):
    desk.bench(*ONE, "mechanisms=remove", "latents=[1,0.25]")
    assert list(read_runs("out")["latents"]) == [1, 0.25]


def test_a_method_that_saw_bins_is_marked_also_when_reused(desk):
    for _ in range(2):
        runs = desk.bench(*ONE, "columns=[labels,linear]", "methods=[miic,describe]")
        assert list(runs["binned"]) == [False, False, True, False]


def test_each_swept_setting_is_a_column(desk):
    sweeps = ("method.likeness.top=[1,2]", "method.draws.level=[0.123456789,1e-9]")
    desk.bench(*ONE, "methods=[likeness,draws,describe]", *sweeps, "method.draws.rows=['=a']")
    assert swept_settings("out") == dict.fromkeys(["top", "level", "method_rows"], "method")
    runs = read_runs("out")
    assert runs["top"].fillna(0).tolist() == [1, 2, 0, 0, 0]
    assert runs["level"].fillna(0).tolist() == [0, 0, 0.123456789, 1e-9, 0]
    assert runs["method_rows"].fillna("").tolist() == ["", "", "=a", "=a", ""]
    assert ",=a" not in (desk.folder / "out" / "runs.csv").read_text()


def test_a_constant_is_swept_where_it_plays_a_part(desk):
    grid = ("networks=child", "mechanisms=[redraw,mixture]", "restricted=false")
    desk.bench(*ONE, *grid, "simulation.mixture_weight=[0.4,0.8]")
    runs = read_runs("out")
    assert swept_settings("out") == {"mixture_weight": "simulation"}
    weights = runs[["mechanism", "mixture_weight"]].fillna(0).to_numpy().tolist()
    assert weights == [["redraw", 0], ["mixture", 0.4], ["mixture", 0.8]]
    assert (runs["model"].nunique(), runs["unit"].nunique()) == (3, 2)
    constants = read_manifest("out")["simulation"]
    assert "mixture_weight" not in constants and constants["logistic_scale"] == 2


def test_settings_that_have_no_effect_are_named(desk, caplog):
    (desk.folder / "conf" / "experiment").mkdir()
    mine = "# @package _global_\nmethods: [describe]\nmethod: {fci: {alpha: 0.01}}"
    (desk.folder / "conf" / "experiment" / "mine.yaml").write_text(mine)
    grid = ("networks=asia", "latents=0", "simulation.mixture_weight=0.3")
    main(["bench", "experiment=mine", *ONE, *grid, "jobs=1", "report=false"])
    assert "simulation.mixture_weight plays no part" in caplog.text
    assert "The settings of fci are not used" in caplog.text


def test_rough_is_the_union_of_its_parts(desk):
    runs = planned("experiment=rough", "repeats=1", "restricted=false")
    samples = runs[runs["method"] == "latent"].groupby("part", sort=False).size().to_dict()
    twelves = dict.fromkeys(["labels", "mixed", "blanks", "copies"], 12)
    assert samples == twelves | {"numbers": 36, "errors": 24, "path": 3, "remove": 2, "random": 4}
    assert set(runs.loc[runs["method"] == "ges", "part"]) == set(samples)
    kinds = runs[["part", "error_kind", "blank_kind"]].dropna(thresh=2).fillna("")
    assert set(kinds.itertuples(index=False, name=None)) == {
        *(("errors", "even", ""), ("errors", "uneven", ""), ("blanks", "", "blocks"))
    }
    assert runs["key"].is_unique


def test_parts_run_alone_and_typed_keys_hold_in_all(desk):
    words = ("experiment=rough", "part=[numbers,remove]", "repeats=1", "restricted=false")
    runs = planned(*words, "methods=miic", "rows=70", "parts.remove.rows=80")
    assert set(runs["family"]) == {"miic"}
    assert set(zip(runs["part"], runs["rows"], strict=True)) == {("numbers", 70), ("remove", 80)}


def test_a_run_in_two_parts_counts_once(desk):
    runs = desk.bench("repeats=1", "parts.a.rows=[50,60]", "parts.b.rows=[60,70]")
    assert runs[["part", "rows"]].to_numpy().tolist() == [["a", 50], ["a", 60], ["b", 70]]


def test_a_network_that_cannot_take_confounders_is_reported_and_left_out(desk):
    (desk.folder / "nets").mkdir()
    for name in ("cancer", "child"):
        shutil.copy(bundled_networks()[name], desk.folder / "nets")
    words = ("experiment=published", "networks=nets", "mechanisms=redraw", "latents=[0,2]")
    runs = desk.bench(*ONE, *words)
    made = runs[["network", "latents"]].to_numpy().tolist()
    assert made == [["cancer", 0], ["child", 0], ["child", 2]]
    (note,) = (note for note in read_manifest("out")["notes"] if "Left out" in note)
    assert "cancer cannot take latents=2" in note


def test_global_generators_differ_between_runs_and_repeat_on_a_rerun(desk):
    words = ("methods=draws", "method.draws.level=[1,2]")
    desk.bench(*words)
    first = desk.lines()
    assert len({draw for line in first for draw in line.split()}) == 2 * 8
    desk.bench(*words, out="again")
    assert desk.lines() == 2 * first


def test_stored_graphs_have_the_real_names(desk):
    truth, learnt = read_graphs("out", desk.bench(*ONE, "latents=0")["key"].item())
    assert truth.variables == learnt.variables
    assert (truth.variables.index("smoke"), truth.variables.index("lung")) in truth.arcs


def test_a_users_metric_needs_no_rerun(desk, caplog):
    grid = (*ONE, "methods=[likeness,describe]")
    desk.bench(*grid)
    desk.bench(*grid, "metrics.extra=toys.py:extra_arcs", "metrics.picky=toys.py:picky")
    runs = read_runs("out", {"smoke": lambda truth, _: "smoke" in str(truth["arcs"])})
    assert len(desk.lines()) == 2 and own_metrics("out") == ["extra", "picky"]
    truth, learnt = read_graphs("out", runs["key"][0])
    assert list(runs["extra"]) == [len({*learnt.arcs} - {*truth.arcs}), 0]
    assert runs["picky"].fillna(-1).tolist() == [1 / 3, -1]
    assert "picky failed on 1 runs" in caplog.text and "ZeroDivisionError" in caplog.text
    assert list(runs["smoke"]) == ["smoke" in truth.variables] * 2
