import html
import json
import re

import pandas as pd
import pytest

from confoundry.cli.main import main
from confoundry.report.build import write_report
from tests.report.stores import ODD_NAMES, claims, random_grid, run, write_store

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning")


def stems(folder, suffix):
    return {path.stem for path in folder.glob(f"*.{suffix}")}


@pytest.fixture
def no_figures(monkeypatch):
    monkeypatch.setattr("confoundry.report.build.draw_figures", lambda _: {})


@pytest.fixture(scope="module")
def full(tmp_path_factory):
    folder = tmp_path_factory.mktemp("full")
    rows = random_grid(ODD_NAMES, 2, hidden=True, network=["<i>"], rows=[500, 5000], states=[2, 3])
    main(["report", str(write_store(folder, rows, graphs=True))])
    return folder


def test_tables_and_figures_follow_the_axes_that_vary(full):
    tables, figures = stems(full / "tables", "csv"), stems(full / "figures", "png")
    assert tables == {"overall", "by_network", "by_rows", "by_states", "paired_tests"}
    assert stems(full / "tables", "tex") == stems(full / "tables", "md") > tables
    assert figures == stems(full / "figures", "pdf")
    assert figures > {"overview", "shd_by_rows", "confounder_recall_by_states", "hidden_by_rows"}
    assert figures > {"precision_against_recall", "f1_against_seconds", "graphs_1"}
    assert "shd_by_latents" not in figures
    assert len(pd.read_csv(full / "summary.csv")) == 4 * len(ODD_NAMES)


def test_the_page_stands_alone_and_names_stay_text(full):
    page = (full / "report.html").read_text("utf-8")
    sources = re.findall(r'(?:src|href)="(.{5})', page)
    assert sources.count("data:") == len(stems(full / "figures", "png"))
    assert all(source == "data:" or source.startswith("#") for source in sources)
    assert "<i>" not in page
    assert "<b>*y*" not in page
    assert all(name in html.unescape(page) for name in ODD_NAMES)


def test_merged_conditions_stand_side_by_side(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name, restricted, shd in (("one", True, 10), ("two", False, 30)):
        rows = [run("a", restricted=restricted, shd=shd, **claims(0, 0, true=0))]
        write_store(tmp_path / name, rows)
    main(["report", "one", "two"])
    assert re.search(r"restricted .* 10\.0 .*\nunrestricted .* 30\.0", capsys.readouterr().out)
    figures = stems(tmp_path / "report/figures", "png")
    assert figures > {"overview", "overview_unrestricted"}
    assert not [name for name in figures if "recall" in name or name.startswith("hidden")]


def test_a_multirun_gives_one_report_with_its_sweep(tmp_path, no_figures):
    for number, weight in enumerate([0.3, 0.7]):
        rows = [run("a", repeat, model=f"{repeat}-{weight}", shd=number) for repeat in range(2)]
        write_store(tmp_path / f"{number}_w", rows, simulation={"mixture_weight": weight})
    main(["report", str(tmp_path)])
    summary = pd.read_csv(tmp_path / "summary.csv")
    assert summary[["mixture_weight", "shd"]].to_numpy().tolist() == [[0.3, 0], [0.7, 1]]
    assert pd.read_csv(tmp_path / "tables/overall.csv")["models"].tolist() == [2]
    main(["report", str(tmp_path)])  # its own tables/ is no grid


def test_kinds_of_table_get_a_row_each_and_bins_are_named(tmp_path, no_figures):
    kinds = [
        {"mechanism": "fixed", "network": "mine"},
        {"errors": 0.05, "error_kind": "uneven", "copies": 2},
        {"mechanism": "remove", "latents": 0.2},
        {"network": "random-40"},
        {"placement": "path"},
        {"placement": "path", "latents": 0},
        {"network": "ecoli70"},
        {"columns": "linear", "binned": True},
    ]
    rows = [run("a", shd=4, **kind) for kind in kinds]
    rows += [run("b", shd=5, **kind | {"binned": False}) for kind in kinds]
    text = write_report([write_store(tmp_path, rows, swept={"error_kind": "simulation"})], tmp_path)
    assert "numeric columns as bins: a." in text
    assert (tmp_path / "tables/shd_by_kind.md").read_text().splitlines()[2:10] == [
        "| clean labels | none | **4.0** | 5.0 |",
        r"| linear numbers | some | **\*4.0** | 5.0 |",
        "| Gaussian network | some | **4.0** | 5.0 |",
        "| confounders beside a path | some | **4.0** | 5.0 |",
        "| 20% of variables removed | some | **4.0** | 5.0 |",
        "| random DAGs | some | **4.0** | 5.0 |",
        "| fixed data | some | **4.0** | 5.0 |",
        "| 5% errors (uneven), each row twice | some | **4.0** | 5.0 |",
    ]


def test_a_folder_of_the_first_release_gets_the_new_columns(tmp_path, no_figures):
    settings = {f"f(alpha={alpha})": {"alpha": alpha} for alpha in (0.01, 0.1)}
    write_store(tmp_path, random_grid(settings, 2), settings, graphs=True)
    runs = pd.read_csv(tmp_path / "runs.csv").loc[:, :"family"]
    runs.drop(columns=runs.filter(regex="planted|false_hidden").columns).to_csv(
        tmp_path / "runs.csv", index=False
    )
    manifest = json.loads((tmp_path / "manifest.json").read_text())
    del manifest["swept"]
    (tmp_path / "manifest.json").write_text(json.dumps(manifest | {"metrics": "earlier"}))
    write_report([tmp_path], tmp_path)
    columns = ["alpha", "columns", "models", "false_hidden", "planted_recall"]
    assert pd.read_csv(tmp_path / "summary.csv")[columns].to_numpy().tolist() == [
        [0.01, "labels", 2, 0, 0],
        [0.1, "labels", 2, 0, 0],
    ]


def test_a_method_that_finished_nothing_is_named(tmp_path, no_figures):
    text = write_report([write_store(tmp_path, [run("a"), run("b", status="crash")])], tmp_path)
    assert "b finished none of its 1 runs" in text
    assert "1 crash" in (tmp_path / "tables/by_rows_structure.tex").read_text()


def test_a_grid_in_which_nothing_finished_still_gets_its_tables(tmp_path):
    text = write_report([write_store(tmp_path, [run("a", status="error")])], tmp_path)
    assert "No run finished" in text
    assert pd.read_csv(tmp_path / "summary.csv")["error"].tolist() == [1]


def test_a_folder_without_results_is_refused(tmp_path, capsys):
    with pytest.raises(SystemExit) as stopped:
        main(["report", str(tmp_path / "missing"), "--out", str(tmp_path / "out")])
    assert stopped.value.code == 2
    assert "holds no results" in capsys.readouterr().err
    assert not (tmp_path / "out").exists()
