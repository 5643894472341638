from pathlib import Path

import pandas as pd
import pytest

from confoundry.bench.methods import sources
from confoundry.bench.methods.answers import read_answer
from confoundry.bench.methods.commands import command_method
from confoundry.cli.main import main
from confoundry.data.table import Table
from confoundry.errors import InputError
from confoundry.graphs.marks import ARROW
from confoundry.methods.protocol import Task

EXPERIMENTS = Path(__file__).parents[2] / "experiments"
NO_ARCS = """echo '{"arcs": []}' > "$2"\n"""
ONE_ARC = """echo '{"arcs": [["v0", "v1"]]}' > "$2"\n"""


def add_command(desk, script, command="sh tool.sh {data} {graph}", more=""):
    (desk.folder / "tool.sh").write_text(script)
    (desk.folder / "conf" / "method" / "tool.yaml").write_text(f"command: {command}\n{more}")


def run_tool(desk):
    return desk.bench("methods=tool", "rows=50", "repeats=1").iloc[0]


@pytest.mark.parametrize("kind", ["function", "command"])
def test_the_examples_run(kind, tmp_path, monkeypatch):
    monkeypatch.chdir(EXPERIMENTS / f"own_method_{kind}")
    small = ["rows=500", "repeats=1", "jobs=1", "report=false", f"out={tmp_path}"]
    main(["bench", f"experiment=own_{kind}", *small])
    runs = pd.read_csv(tmp_path / "runs.csv")
    assert list(runs["status"]) == ["ok"] * 3
    assert runs["adjacency_precision"].min() > 0.6


def test_an_edited_script_is_run_again(desk):
    add_command(desk, NO_ARCS)
    assert run_tool(desk)["adjacency_claimed"] == 0
    add_command(desk, ONE_ARC)
    assert run_tool(desk)["adjacency_claimed"] == 1


def test_listed_files_and_imported_modules_are_part_of_the_key(desk):
    add_command(desk, ". ./part.sh", more="files: [part.sh]")
    for script, claimed in ((NO_ARCS, 0), (ONE_ARC, 1)):
        (desk.folder / "part.sh").write_text(script)
        assert run_tool(desk)["adjacency_claimed"] == claimed
    (desk.folder / "mine.py").write_text("from part import ARCS\nlearn = lambda f: {'arcs': ARCS}")
    (desk.folder / "conf" / "method" / "tool.yaml").write_text("function: mine:learn")
    for arcs in ([], [["v0", "v1"]]):
        (desk.folder / "part.py").write_text(f"ARCS = {arcs}")
        assert run_tool(desk)["adjacency_claimed"] == len(arcs)


def test_a_script_edited_during_a_grid_runs_as_it_was(desk):
    add_command(desk, ONE_ARC)
    method, _ = command_method("tool", {"command": "sh tool.sh {data} {graph}"}, {})
    table = Table(("v0", "v1"), (("0",), ("0",)), pd.DataFrame([[0], [0]]).to_numpy("int16"))
    method.prepare(table)
    add_command(desk, NO_ARCS)
    assert method.fit(Task(table)).graph.arcs == ((0, 1),)


def test_a_file_too_large_to_send_must_be_on_the_worker(tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "MAX_CARRIED_BYTES", 1)
    (jar := tmp_path / "tool.jar").write_text("large")
    files = sources.Sources.read([jar])
    assert files.locate(jar) == jar
    jar.unlink()
    with pytest.raises(FileNotFoundError, match="put it on each worker"):
        files.locate(jar)


@pytest.mark.parametrize(
    ("script", "status"),
    [("exit 3", "error"), ("true", "error"), ('echo no > "$2"', "error"), ("kill -11 $$", "crash")],
)
def test_a_failing_command_gets_its_status(desk, script, status):
    add_command(desk, script)
    assert run_tool(desk)["status"] == status


def test_a_setting_reaches_the_command_as_text(desk):
    note = "a b; touch hacked `touch hacked` {seed}"
    script = f'printf %s "$3" > heard\n{NO_ARCS}'
    add_command(desk, script, "sh tool.sh {data} {graph} {note}", f"note: '{note}'")
    assert run_tool(desk)["status"] == "ok"
    assert (desk.folder / "heard").read_text() == note
    assert not (desk.folder / "hacked").exists()


def test_an_answer_may_leave_out_what_follows_from_the_rest():
    names = tuple("ABCD")
    dag = {"arcs": [["C", "A"], ["D", "B"]], "hidden": [{"children": ["A", "B"]}]}
    graph = read_answer(dag | {"variables": list("DCBA")}, names)
    assert graph.variables == names and graph.pag[0, 1] == graph.pag[1, 0] == ARROW
    pag = read_answer({"pag": [["A", "B", "arrow", "arrow"]]}, names)
    assert pag.arcs is None and pag.hidden[0].children == (0, 1)


@pytest.mark.parametrize(
    "answer", [None, {}, {"arcs": [["A", "Z"]]}, {"arcs": [], "variables": ["A"]}]
)
def test_a_faulty_answer_is_no_graph(answer):
    with pytest.raises(InputError):
        read_answer(answer, ("A", "B"))
