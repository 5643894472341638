"""What users of Hydra expect of any of its programs."""

import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from confoundry.cli.config import load_sweep
from confoundry.cli.main import main
from confoundry.cli.shelf import shelf_of
from confoundry.errors import InputError
from confoundry.store.reading import read_runs, result_folders
from tests.bench.desk import BASE


def configs(*words, name="config", multirun=False):
    sweep = load_sweep(list(words), shelf_of([]), name, multirun)
    return [point.config for point in sweep.points]


def write(desk, name, text):
    path = desk.folder / "conf" / name
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)


def test_a_glob_sweeps_our_experiments_and_the_users(desk):
    write(desk, "experiment/sweep_mine.yaml", "# @package _global_\nrepeats: 1")
    found = configs("experiment=glob(sweep_m*)", multirun=True)
    assert [config["out"] for config in found] == ["outputs/sweep_miic", "outputs/sweep_mine"]


def test_hydras_own_values_can_be_interpolated(desk):
    words = ("out=${hydra:runtime.cwd}/here", "method.draws.level=${hydra:runtime.output_dir}")
    first, second = configs(*words, "seed=1,2", "repeats=1${hydra:job.num}", multirun=True)
    assert first["out"] == str(desk.folder / "here" / "0_seed=1")
    assert second["method"]["draws"]["level"] == str(desk.folder / "here" / "1_seed=2")
    assert (first["repeats"], second["repeats"]) == ("10", "11")


def test_hydras_folders_stand_in_for_out(desk):
    assert configs("hydra.run.dir=mine")[0]["out"] == "mine"
    assert configs("hydra.run.dir=mine", "out=ours")[0]["out"] == "ours"
    swept = load_sweep(["hydra.sweep.dir=mine", "seed=1,2"], shelf_of([]), multirun=True).points
    assert [(p.config["out"], p.root) for p in swept] == [(f"mine/{n}", Path("mine")) for n in "01"]


def test_users_config_groups_compose(desk):
    write(desk, "size/small.yaml", "# @package _global_\nrows: [10]")
    write(desk, "size/large.yaml", "# @package _global_\nrows: [99]")
    write(desk, "lab/ours.yaml", "patience: 7")
    write(desk, "simulation/strong.yaml", "mixture_weight: 0.9")
    write(desk, "top.yaml", "defaults: [config, size: small, _self_]")
    (config,) = configs("+size=small", "+lab=ours", "timeout=${lab.patience}", "+simulation=strong")
    assert (config["rows"], config["timeout"]) == ([10], 7) and "lab" not in config
    assert config["simulation"] == {"mixture_weight": 0.9}
    assert [c["rows"] for c in configs("size=glob(*)", name="top", multirun=True)] == [[99], [10]]
    write(desk, "size/headless.yaml", "rows: [10]")
    with pytest.raises(InputError, match=r"headless\.yaml must be: # @package _global_"):
        configs("+size=headless")


def test_a_folder_that_hydra_takes_for_a_group_is_named(desk):
    write(desk, "networks/mine.bif", "")
    with pytest.raises(InputError, match="Hydra takes conf/networks"):
        configs("networks=[conf/networks]")


def test_a_key_of_ones_own_may_serve_an_interpolation(desk):
    (config,) = configs("+n=70", "rows=[${n}]")
    assert config["rows"] == [70] and "n" not in config


def test_a_sweep_may_stand_in_a_file(desk):
    sweeping = "hydra: {mode: MULTIRUN, sweeper: {params: {seed: '1,2', repeats: '3,4'}}}"
    write(desk, "experiment/mine.yaml", f"# @package _global_\n{sweeping}")
    found = configs("experiment=mine", "repeats=5")
    assert [(config["seed"], config["repeats"]) for config in found] == [(1, 5), (2, 5)]


def test_a_range_is_a_list_or_with_multirun_a_sweep(desk):
    (config,) = configs("rows=range(100,300,100)", "method.fci.alpha=range(0.1,0.25,0.1)")
    assert (config["rows"], config["method"]["fci"]["alpha"]) == ([100, 200], [0.1, 0.2])
    assert configs("rows=[range(100,300,100)]")[0]["rows"] == [100, 200]
    assert [c["rows"] for c in configs("rows=range(100,300,100)", multirun=True)] == [100, 200]


@pytest.mark.parametrize("word", ["rows=10,20", "rows=choice(10,20)", "rows=sort(20,10)"])
def test_the_list_that_a_message_suggests_works(desk, word):
    with pytest.raises(InputError, match="for one grid over them all") as refusal:
        configs(word)
    suggestion = str(refusal.value).partition("Write ")[2].split()[0]
    assert configs(suggestion)[0]["rows"] == [10, 20]


def test_cfg_prints_and_resolves(desk, capsys):
    def printed(*words):
        main(["bench", "repeats=${seed}", "seed=4", "--cfg", *words])
        return yaml.safe_load(capsys.readouterr().out)

    assert printed("job", "--resolve")["repeats"] == 4
    assert printed("job", "-p", "backend") == {"name": "local"}
    assert "${now:" in printed("hydra")["hydra"]["run"]["dir"]
    assert "${" not in printed("all", "--resolve")["hydra"]["run"]["dir"]


def test_an_experiment_may_ask_for_a_value(desk, capsys):
    write(desk, "experiment/mine.yaml", "# @package _global_\nmethod:\n  fci:\n    alpha: ???")
    for name, wanted in (("mine", "method.fci.alpha=VALUE"), ("published", "networks=FOLDER")):
        with pytest.raises(SystemExit, match="2"):
            main(["bench", f"experiment={name}"])
        assert wanted in capsys.readouterr().err


def test_an_apostrophe_in_a_path_is_no_quote(desk, monkeypatch):
    folder = desk.folder.rename(desk.folder.with_name("o'neil"))
    monkeypatch.chdir(folder)
    (folder / "toys.py").rename(folder / "o'toys.py")
    main(["bench", "-m", *BASE, "method.likeness.function=o'toys.py:likeness", "out=l'essai"])
    assert set(read_runs(folder / "l'essai")["status"]) == {"ok"}
    assert configs("networks=[l'un.bif,l'autre.bif]")[0]["networks"] == ["l'un.bif", "l'autre.bif"]


def test_the_configuration_of_an_earlier_release_gives_its_grid(desk):
    saved = Path(__file__).parents[1] / "store" / "format_1"
    write(desk, "again.yaml", (saved / "config.yaml").read_text())
    main(["bench", "-cn", "again", "methods=likeness", "out=out"])
    assert desk.runs()["model"].item() == read_runs(saved)["model"].item()


def test_a_later_sweep_reuses_the_runs_of_an_earlier_one(desk):
    for seeds in ("seed=1,2", "seed=2,3"):
        main(["bench", "-m", *BASE, seeds])
    folders = [folder.name for folder in result_folders("out")]
    assert folders == ["0_seed=1", "0_seed=2", "1_seed=2", "1_seed=3"]
    assert len(desk.lines()) == 3 * 4
    desk.bench("seed=1", "reuse=[out]", out="other")
    assert len(desk.lines()) == 3 * 4


@pytest.mark.parametrize(
    ("plugin", "launcher"), [("joblib", "joblib"), ("submitit", "submitit_local")]
)
def test_a_launcher_runs_the_grids(desk, plugin, launcher):
    pytest.importorskip(f"hydra_plugins.hydra_{plugin}_launcher")
    sweep = ["-m", *BASE, "seed=1,2", f"hydra/launcher={launcher}"]
    command = [sys.executable, "-m", "confoundry", "bench", *sweep]
    output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    assert output.count("Runs: 4 ok") == 2
    assert [set(read_runs(folder)["seed"]) for folder in result_folders("out")] == [{1}, {2}]
    assert {path.name for path in desk.folder.iterdir()} == {"conf", "toys.py", "out"}
