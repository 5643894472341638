"""From the command line to resolved configurations, through Hydra.

This uses Hydra's loader, sweep grammar and launchers directly. `@hydra.main` would take over the
logging and the output folder, start a sweep before all of it is checked, and fail on Python 3.14.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml
from hydra import version
from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.utils import create_config_search_path
from hydra.core.config_loader import ConfigLoader
from hydra.core.hydra_config import HydraConfig
from hydra.core.utils import JobRuntime, setup_globals
from hydra.errors import HydraException, MissingConfigException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from confoundry.cli.completing import complete, job_content
from confoundry.cli.overrides import key_of, parse, prepared, sweep_points
from confoundry.cli.shelf import CONF, Shelf
from confoundry.errors import InputError

_LAUNCHERS = {"joblib": "joblib", "submitit_local": "submitit", "submitit_slurm": "submitit"}
_HYDRAS_OWN_FOLDERS = {
    "run": {"dir": "outputs/${now:%Y-%m-%d}/${now:%H-%M-%S}"},
    "sweep": {"dir": "multirun/${now:%Y-%m-%d}/${now:%H-%M-%S}", "subdir": "${hydra.job.num}"},
}


@dataclass(frozen=True)
class Point:
    """One grid of a sweep. `config` is resolved, and `composed` is what Hydra made it from.

    `root` is the folder of the whole sweep, or else the grid's own.
    """

    overrides: list[str]
    config: dict[str, Any]
    composed: DictConfig
    root: Path


@dataclass(frozen=True)
class Sweep:
    """What a command asks for. `master` is Hydra's configuration of the sweep as a whole."""

    points: list[Point]
    multirun: bool
    master: DictConfig
    loader: ConfigLoader


def load_sweep(
    words: list[str], shelf: Shelf, name: str = "config", multirun: bool = False
) -> Sweep:
    """One resolved configuration, or with `multirun` one for each point of the sweep."""
    name = name.removesuffix(".yaml")
    if shelf.find(f"{name}.yaml") is None:
        raise InputError(f"There is no {name}.yaml in ./conf or in a folder given by --config-dir.")
    with _as_input_errors(shelf):
        loader = _loader(shelf)
        overrides = [prepared(word, loader) for word in words]
        for override in overrides:
            parse(override, loader)
        master = loader.load_configuration(name, overrides, RunMode.MULTIRUN)
        _check_supported(master.hydra)
        multirun = multirun or master.hydra.mode == RunMode.MULTIRUN
        if multirun:
            overrides = _stored_sweep(master, overrides, loader) + overrides
        points = sweep_points(overrides, loader, multirun)
        if multirun or points != [overrides]:
            configs = [loader.load_configuration(name, point, RunMode.RUN) for point in points]
        else:
            configs = [master]
        for number, (config, point) in enumerate(zip(configs, points, strict=True)):
            OmegaConf.copy_cache(configs[0], config)  # so that ${now:...} is one moment
            with _as_hydra_config(config):
                complete(config, [key_of(override) for override in point], shelf)
            _choose_out(config, name, number if multirun else None)
        return Sweep(_placed(configs, points, multirun), multirun, master, loader)


def show(sweep: Sweep, which: str, package: str | None, resolve: bool) -> str:
    """The text of `--cfg`. Our own keys are always resolved, as config.yaml will hold them."""
    documents = []
    for point in sweep.points:
        document = {} if which == "hydra" else point.config
        if which != "job":
            with _as_input_errors(Shelf()), _as_hydra_config(point.composed):
                text = OmegaConf.to_yaml(point.composed.hydra, resolve=resolve)
            document = {"hydra": yaml.safe_load(text), **document}
        for key in package.split(".") if package else ():
            if not isinstance(document, dict) or key not in document:
                raise InputError(f"The configuration has no {package}.")
            document = document[key]
        documents.append(document)
    return yaml.safe_dump_all(documents, sort_keys=False)


def _loader(shelf: Shelf) -> ConfigLoader:
    version.setbase("1.3")
    setup_globals()
    JobRuntime().set("name", "bench")
    search_path = create_config_search_path(f"file://{CONF}")
    schema = search_path.get_path().pop()
    for folder in shelf.users:
        search_path.append("command-line", f"file://{folder}")
    search_path.append(schema.provider, schema.path)  # Hydra wants it last
    return ConfigLoaderImpl(search_path)


@contextmanager
def _as_input_errors(shelf: Shelf) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (HydraException, OmegaConfBaseException, yaml.YAMLError, ValueError) as error:
        missing = error.missing_cfg_file if isinstance(error, MissingConfigException) else None
        group, _, option = (missing or "").rpartition("/")
        if group == "hydra/launcher" and option in _LAUNCHERS:
            cause = f"{option} needs its plug-in: pip install hydra-{_LAUNCHERS[option]}-launcher"
            raise InputError(f"The launcher {cause}") from error
        if options := group and shelf.options(group):
            raise InputError(
                f"Unknown {group} {option!r}. Choose from: {', '.join(options)}; "
                f"or write conf/{group}/NAME.yaml."
            ) from error
        below = str(error.__cause__ or "").partition("\n")[0]
        cause = ": ".join(text for text in dict.fromkeys([str(error), below]) if text)
        raise InputError(f"The configuration cannot be read: {cause}") from error


def _check_supported(hydra: DictConfig) -> None:
    """Refuse what we would otherwise pass over in silence."""
    refusals = {
        "hydra.job.chdir": (hydra.job.chdir, "paths start from the working folder"),
        "hydra.job.env_set": (hydra.job.env_set, "runs inherit the command's environment"),
        "hydra.callbacks": (hydra.callbacks, "there is no application of yours to call back"),
        "Another sweeper": (
            not hydra.sweeper._target_.endswith(".BasicSweeper"),
            "a grid gives no single number to optimise",
        ),
    }
    for key, (used, reason) in refusals.items():
        if used:
            raise InputError(f"{key} cannot be used here: {reason}.")


def _stored_sweep(master: DictConfig, overrides: list[str], loader: ConfigLoader) -> list[str]:
    """The sweep under hydra.sweeper.params, less the keys that the command line sets."""
    params, typed = master.hydra.sweeper.params or {}, set(map(key_of, overrides))
    words = [f"{key}={value}" for key, value in params.items() if key_of(key) not in typed]
    return [prepared(word, loader) for word in words]


def _choose_out(config: DictConfig, name: str, number: int | None) -> None:
    """Settle `out`: as given, or the folder that Hydra was told to use, or ours."""
    hydra, kind = config.hydra, "run" if number is None else "sweep"
    hydra.mode = RunMode.RUN if number is None else RunMode.MULTIRUN
    hydra.job.id, hydra.job.num = str(number or 0), number or 0
    chosen = OmegaConf.to_container(hydra[kind]) != _HYDRAS_OWN_FOLDERS[kind]
    with _as_hydra_config(config):
        folder = Path(str(hydra[kind].dir), "" if number is None else str(hydra.sweep.subdir))
    hydra.runtime.output_dir = _literal(folder.absolute())
    with _as_hydra_config(config):
        out = config.get("out")
    if out is None:
        experiment = hydra.runtime.choices.get("experiment")
        ours = f"outputs/{experiment or ('default' if name == 'config' else Path(name).name)}"
        out = str(folder) if chosen else ours
    config.out = _literal(out) if isinstance(out, str) else out


def _placed(configs: list[DictConfig], points: list[list[str]], multirun: bool) -> list[Point]:
    """Give grids that would share their `out` a folder each under it, and resolve them."""
    shared = len({str(config.out) for config in configs}) < len(configs)
    everywhere = set.intersection(*map(set, points))
    placed = []
    for number, (config, point) in enumerate(zip(configs, points, strict=True)):
        hydra, root = config.hydra, Path(str(config.out)).expanduser()
        if shared:
            varied = "_".join(item.lstrip("+") for item in point if item not in everywhere)
            label = re.sub(r"[^\w.=+-]+", "_", varied).strip("_")[:100]
            config.out = _literal(Path(str(config.out), f"{number}_{label}"))
        elif multirun and root.absolute() == Path(hydra.runtime.output_dir):
            with _as_hydra_config(config):
                root = Path(str(hydra.sweep.dir))
        hydra.runtime.output_dir = _literal(Path(str(config.out)).expanduser().absolute())
        with _as_hydra_config(config):
            placed.append(Point(point, job_content(config), config, root))
    return placed


@contextmanager
def _as_hydra_config(config: DictConfig) -> Iterator[None]:
    """Let ${hydra:...} read this configuration, which Hydra locks meanwhile."""
    HydraConfig.instance().set_config(config)
    try:
        yield
    finally:
        OmegaConf.set_readonly(config.hydra, False)


def _literal(text: str | Path) -> str:
    return str(text).replace("${", r"\${")
