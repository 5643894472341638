import pytest

from confoundry.cli.main import main
from tests.report.stores import run, write_store


@pytest.fixture
def show(tmp_path, capsys):
    rows = [run("slow", status="timeout")]
    rows += [
        run(f"f(alpha={alpha}, test=g)", repeat, rows=size, alpha=alpha)
        for alpha in (0.01, 0.1)
        for size in (1000, 5000)
        for repeat in (0, 1)
    ]
    write_store(tmp_path / "0_grid", rows, graphs=True, swept={"alpha": "method"})

    def call(*keys):
        main(["show", str(tmp_path), *keys])
        return capsys.readouterr().out

    return call


def test_each_wrong_edge_is_listed_under_its_real_names(show, tmp_path):
    title, *parts, figure = show("method=f", "alpha=0.1", "rows=5000", "repeat=1").split("\n\n")
    assert title.startswith("f(alpha=0.1, test=g) on net: redraw, 2 hidden, 5,000 rows, repeat 1\n")
    assert "SHD 4," in title
    assert parts == [
        "Missing (1):\n  tar --> cough",
        "Extra (1):\n  age o-> tar",
        "Wrong marks (2):\n  age o-> smoke, learnt as age o-o smoke"
        "\n  smoke <-> tar, learnt as smoke o-> tar",
        "True hidden variables, by their children (1):\n  smoke, tar",
    ]
    assert str(tmp_path / "show.png") in figure
    assert (tmp_path / "show.png").read_bytes().startswith(b"\x89PNG")


def test_of_several_runs_a_finished_one_is_shown_with_the_keys_of_the_others(show):
    text = show("repeat=0")
    assert text.startswith("f(alpha=0.01, test=g) on net")
    assert "5 runs match" in text
    assert text.endswith("'f(alpha=0.1, test=g)', slow\n  rows: 1000, 5000\n")


@pytest.mark.parametrize(
    "keys",
    [
        ["method=f(alpha=0.1,test=g)", "rows=5,000"],
        ["methods=[f]", "method.f.alpha=1e-1", "rows=5e3", "restricted=True"],
    ],
)
def test_keys_are_taken_as_people_type_them(show, keys):
    text = show(*keys, "repeat=0")
    assert text.startswith("f(alpha=0.1, test=g) on net: redraw, 2 hidden, 5,000 rows, repeat 0")
    assert "runs match" not in text


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        (["method=f", "rows=7"], "No run with method=f has rows=7. They have rows: 1000, 5000"),
        (["rows=many"], "They have rows: 1000, 5000"),
        (["netwrk=net"], "Did you mean 'network'?"),
        (["net"], "KEY=VALUE"),
        (["method=slow"], "Its status is timeout"),
    ],
)
def test_keys_that_give_no_graph_get_a_way_on(show, capsys, keys, said):
    with pytest.raises(SystemExit, match="2"):
        show(*keys)
    assert said in capsys.readouterr().err


def test_a_users_file_is_kept_and_the_edges_are_still_listed(show, tmp_path, capsys):
    (tmp_path / "show.png").write_text("mine")
    with pytest.raises(SystemExit, match="2"):
        show()
    assert "tar --> cough" in capsys.readouterr().out
    assert (tmp_path / "show.png").read_text() == "mine"
