"""The command line and YAML files of `confoundry bench`."""

import pytest
import yaml

from confoundry.bench.methods.variants import list_variants
from confoundry.bench.settings import read_settings
from confoundry.cli.config import load_sweep
from confoundry.cli.main import main
from confoundry.cli.shelf import Shelf
from confoundry.networks.catalog import bundled_networks
from tests.bench.desk import BASE


def refusal(desk, capsys, *overrides, out="out"):
    with pytest.raises(SystemExit, match="2"):
        desk.bench(*overrides, out=out)
    assert desk.lines() == [] and not (desk.folder / "out").exists()
    return capsys.readouterr().err


@pytest.mark.parametrize("name", Shelf().options("experiment"))
def test_every_experiment_is_valid(name):
    networks = ["networks=asia"] if name == "published" else []
    (point,) = load_sweep([f"experiment={name}", *networks], Shelf()).points
    settings = read_settings(point.config)
    assert str(settings.out) == f"outputs/{name}"
    for part in settings.parts.values():
        assert {e.family for e in list_variants(part.methods, part.method)} == {*part.methods}


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ("networks=[alarn]", "alarm"),
        ("networks=[toys.py]", "Cannot read toys.py"),
        ("mechanisms=[redrew]", "redraw, mixture, logistic, hide"),
        ("methods=[fic]", "Did you mean 'fci'"),
        ("methods=[]", "methods is empty"),
        ("method=fci", "methods=[fci]"),
        ("method.fic.alpha=0.1", "Unknown method 'fic'"),
        ("methods=fci method.fci.alpah=0.1", "test, alpha"),
        ("methods=fci method.fci.alpha=[0.1,2]", "between 0 and 1"),
        ("method.likeness.tpo=1", "tpo"),
        ("method.likeness.function=toys.py:absent", "absent"),
        ("method.likeness.function=absent.py:learn", "no file absent.py"),
        ("methods=x method.x.command=absent", "must hold {data}"),
        ("method.fci.function=toys.py:fail methods=fci", "built-in"),
        ("repeat=3", "Did you mean 'repeats'"),
        ("+typo=1", "Unknown key 'typo'"),
        ("simulation.weight=1", "mixture_weight"),
        ("rows=[0]", "at least 1"),
        ("rows=[1e12]", "from 1 to"),
        ("rows=[10,", "without spaces"),
        ("rows=10,20", "add -m"),
        ("alarm", "KEY=VALUE"),
        ("~rows", "rows"),
        ("latents=[1,50]", "largest count"),
        ("repeats=1000000000", "Split it"),
        ("timeout=0", "positive"),
        ("jobs=0", "at least 1"),
        ("seed=${absent}", "absent"),
        ("experiment=standrad", "standard"),
        ("backend=dask", "backend.address"),
        ("reuse=[nowhere]", "holds no results"),
        ("hydra.job.chdir=true", "working folder"),
        ("hydra.runn.dir=x", "runn"),
        ("seed=1,2", "several values. Add -m"),
        ("rows=range(5,5)", "from 1 to"),
        ("rows=range(1,1000000000)", "from 1 to"),
        ("-m seed=range(0,200) repeats=range(1,200)", "more than 10,000 grids"),
        ("-m experiment=glob(absent*)", "from 1 to"),
        ("-m hydra/launcher=absent", "basic"),
        ("metrics=[toys.py:picky]", "Cannot merge"),
        ("--resolve", "go with --cfg"),
        ("method.fci.alpha=0.01", "methods=[likeness,fci]"),
        ("columns=[lineer]", "linear"),
        ("placements=[path]", "hide adds none"),
        ("latents=[0.2]", "remove"),
        ("errors=[5]", "0.05 for 5 %"),
        ("blanks=[a]", "numbers of at least 0"),
        ("copies=[0]", "at least 1"),
        ("simulation.error_kind=[even,odd]", "uneven"),
        ("simulation.error_kind=[]", "is empty"),
        ("part=labels", "Unknown part 'labels'"),
        ("parts.a.timeout=5", "key of the part a"),
        ("parts.a.method.likeness.top=1 parts.b.method.likeness.top=2", "in two parts"),
        ("skip_impossible=true latents=50", "No model of the grid"),
        ("skip_impossible=true networks=[asia,alarn]", "alarm"),
        ("datasets=[absent]", "data.csv"),
        ("metrics.shd=toys.py:extra_arcs", "cannot be called 'shd'"),
        ("metrics.mine=toys.py:absent", "as the metric mine"),
        ("metrics.mine=toys.py:fail", "too many positional"),
        ("-m latents=1,50", "largest count"),
    ],
)
def test_bad_input_is_refused_before_any_work(desk, capsys, overrides, message):
    assert message in refusal(desk, capsys, *overrides.split())


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("standard", "# @package _global_\nrepeats: 1", "Rename it"),
        ("mine", "repeats: 1", "# @package _global_"),
        ("mine", "# @package _global_\nrepeets: 1", "Did you mean 'repeats'"),
        ("mine", "# @package _global_\nrows: [1", "cannot be read"),
    ],
)
def test_a_faulty_experiment_is_refused(desk, capsys, name, text, message):
    (desk.folder / "conf" / "experiment").mkdir()
    (desk.folder / "conf" / "experiment" / f"{name}.yaml").write_text(text)
    assert message in refusal(desk, capsys, f"experiment={name}")


def test_users_yaml_builds_on_ours(desk, capsys):
    (desk.folder / "my files" / "experiment").mkdir(parents=True)
    mine = "# @package _global_\ndefaults: [standard, _self_]\nrepeats: 7"
    (desk.folder / "my files" / "experiment" / "mine.yaml").write_text(mine)
    (desk.folder / "my files" / "top.yaml").write_text("defaults: [config, _self_]\nrepeats: 9")
    main(["bench", "experiment=mine", "-cd", "my files", "seed=4", "--cfg", "job"])
    config = yaml.safe_load(capsys.readouterr().out)
    assert (config["repeats"], config["states"], config["seed"]) == (7, [2, 3], 4)
    main(["bench", "-cd", "my files", "-cn", "top", "--cfg", "job"])
    assert yaml.safe_load(capsys.readouterr().out)["repeats"] == 9


def test_multirun_gives_each_grid_a_folder_and_shares_their_runs(desk):
    main(["bench", "-m", *BASE, "seed=1,2", "repeats=1,2"])
    folders = sorted(path.name for path in (desk.folder / "out").iterdir())
    assert folders[0] == "0_repeats=1_seed=1" and len(folders) == 4
    assert sorted(len(desk.runs(f"out/{folder}")) for folder in folders) == [2, 2, 4, 4]
    assert len(desk.lines()) == 8


def test_the_saved_configuration_gives_the_same_grid(desk):
    first = desk.bench("method.likeness.top=[1,2]")
    saved = (desk.folder / "out" / "config.yaml").read_text()
    (desk.folder / "conf" / "again.yaml").write_text(saved)
    main(["bench", "-cn", "again", "out=again", "reuse=out"])
    assert desk.runs("again").equals(first)


@pytest.mark.parametrize("name", ["runs.csv", "config.yaml", "manifest.json", "report.html"])
def test_a_users_file_is_never_replaced(desk, capsys, name):
    (desk.folder / name).write_text('{"format": 1}')
    assert "did not write" in refusal(desk, capsys, out=".")
    assert (desk.folder / name).read_text() == '{"format": 1}'


@pytest.mark.parametrize("out", ["résultats (2)", "007", "a=b"])
def test_other_files_in_the_folder_are_left_alone(desk, out):
    (desk.folder / out).mkdir()
    (desk.folder / out / "notes.txt").write_text("mine")
    assert len(desk.bench(out=out)) == 4
    assert (desk.folder / out / "notes.txt").read_text() == "mine"


def test_the_report_ends_the_command(desk, capsys):
    desk.bench("report=true", "rows=50")
    assert "likeness" in capsys.readouterr().out
    assert (desk.folder / "out" / "report.html").is_file()


def test_a_users_network_is_named_after_its_file(desk):
    (desk.folder / "mon réseau.bif.gz").write_bytes(bundled_networks()["asia"].read_bytes())
    runs = desk.bench("networks=[mon réseau.bif.gz, asia]", "rows=50", "repeats=1")
    assert list(runs["network"]) == ["mon réseau", "asia"]
