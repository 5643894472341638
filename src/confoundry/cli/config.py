"""From the command line to resolved configurations, through Hydra.

This uses Hydra's compose API and its own sweep grammar. `@hydra.main` would take over the command
line, the logging and the output folder, and fails on Python 3.14.
"""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml
from hydra import compose, initialize_config_dir
from hydra._internal.core_plugins.basic_sweeper import BasicSweeper
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.errors import HydraException
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from confoundry.errors import InputError

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries conf/ inside the package; a checkout has it at the top.
CONF = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parents[1] / "conf"
_GROUPS = ("experiment", "backend")
_PATH_KEYS = ("out", "networks", "reuse")


@dataclass(frozen=True)
class Shelf:
    """The folders that hold YAML files: ours, then the user's."""

    users: tuple[Path, ...] = ()

    def options(self, group: str) -> list[str]:
        files = (path for folder in (CONF, *self.users) for path in folder.glob(f"{group}/*.yaml"))
        return sorted({path.stem for path in files})

    def find(self, name: str) -> Path | None:
        """The one file of this name. Hydra would silently take ours over the user's."""
        found = [path for folder in (CONF, *self.users) if (path := folder / name).is_file()]
        if len({path.read_bytes() for path in found}) > 1:
            raise InputError(
                f"{found[-1]} has the same name as {found[0]}, and would be ignored. Rename it."
            )
        return found[0] if found else None


def shelf_of(config_dirs: list[Path]) -> Shelf:
    """The folders given, and ./conf."""
    for folder in config_dirs:
        if not folder.is_dir():
            raise InputError(f"There is no folder {folder} to take configurations from.")
    folders = dict.fromkeys(folder.resolve() for folder in (*config_dirs, Path("conf")))
    return Shelf(tuple(folder for folder in folders if folder.is_dir() and folder != CONF))


def load_configs(
    overrides: list[str], shelf: Shelf, name: str = "config", multirun: bool = False
) -> list[dict[str, Any]]:
    """One resolved configuration, or with `multirun` one for each point of the sweep."""
    try:
        points = _points([_quoted(override) for override in overrides], multirun)
        configs = [_compose(point, shelf, name.removesuffix(".yaml")) for point in points]
    except (HydraException, OmegaConfBaseException, yaml.YAMLError, ValueError) as error:
        if isinstance(error, InputError):
            raise
        cause = str(error) or str(error.__cause__)
        raise InputError(f"The configuration cannot be read: {cause}") from error
    if len({str(config.get("out")) for config in configs}) < len(configs):
        for number, (config, point) in enumerate(zip(configs, points, strict=True)):
            varied = [item for item in point if any(item not in other for other in points)]
            label = re.sub(r"[^\w.=+-]+", "_", "_".join(varied)).strip("_")[:100]
            config["out"] = str(Path(str(config["out"]), f"{number}_{label}"))
    return configs


def _quoted(override: str) -> str:
    """Let a path hold what Hydra's grammar would refuse, such as brackets or accents."""
    key, equals, value = override.partition("=")
    if not equals and not override.startswith("~"):
        raise InputError(
            f"{override!r} is not KEY=VALUE. Write a list without spaces, as in rows=[1000,5000]."
        )
    if key not in _PATH_KEYS or value in ("", "[]", "null") or re.search(r"""['"\\]""", value):
        return override
    if key != "out" and value.startswith("["):
        items = (f"'{item.strip()}'" for item in value[1:-1].split(","))
        return f"{key}=[{','.join(items)}]" if re.fullmatch(r"\[[^][]*\]", value) else override
    return override if "," in value else f"{key}='{value}'"


def _points(overrides: list[str], multirun: bool) -> list[list[str]]:
    parser = OverridesParser.create()
    parsed = []
    for override in overrides:
        try:
            parsed.append(parser.parse_override(override))
        except HydraException as error:
            raise InputError(
                f"Cannot read {override!r}: {str(error).splitlines()[0]}. Write a list without "
                "spaces, as in rows=[1000,5000], and put quotes around a value with odd characters."
            ) from error
        if parsed[-1].is_sweep_override() and not multirun:
            key, _, value = override.partition("=")
            raise InputError(
                f"{override} has several values. Write {key}=[{value}] for one grid over them "
                "all, or add -m for one grid each."
            )
    return BasicSweeper.split_arguments(parsed, None)[0] if multirun else [overrides]


def _compose(overrides: list[str], shelf: Shelf, name: str) -> dict[str, Any]:
    if (primary := shelf.find(f"{name}.yaml")) is None:
        raise InputError(f"There is no {name}.yaml in ./conf or in a folder given by --config-dir.")
    search_path = ",".join(f"'file://{folder}'" for folder in (CONF, *shelf.users))
    forced = [_forced(override, shelf) for override in overrides]
    with initialize_config_dir(str(primary.parent), version_base="1.3"):
        config = compose(primary.stem, [f"hydra.searchpath=[{search_path}]", *forced], True)
    experiment = config.hydra.runtime.choices.get("experiment")
    OmegaConf.set_struct(config, False)
    del config["hydra"]
    if "experiment" in config:
        raise InputError(f"The first line of {experiment}.yaml must be: # @package _global_")
    if "networks" not in config or "backend" not in config:
        raise InputError(f"{name}.yaml must start with: defaults: [config, _self_]")
    if config.get("out") is None:
        config.out = f"outputs/{experiment or ('default' if name == 'config' else primary.stem)}"
    if config.networks is None:
        config.networks = [] if config.get("datasets") else ["child", "alarm", "insurance"]
    _add_method_files(config, shelf)
    resolved: Any = OmegaConf.to_container(config, resolve=True, throw_on_missing=True)
    return dict(resolved)


def _forced(override: str, shelf: Shelf) -> str:
    """Let any key be set. We check them all afterwards, and settings have no default in YAML."""
    if override.startswith("~"):
        return override
    key, _, value = override.lstrip("+").partition("=")
    if key.split(".")[0].split("/")[0] == "hydra":
        raise InputError(f"{key} has no effect here. Use out=, jobs=, backend= or --config-dir.")
    if key == "method" and not value.startswith("{"):
        raise InputError(f"To choose methods, write methods=[{value}].")
    if key not in _GROUPS:
        return f"++{key}={value}"
    if shelf.find(f"{key}/{value}.yaml") is None:
        raise InputError(
            f"Unknown {key} {value!r}. Choose from: {', '.join(shelf.options(key))}; "
            f"or write conf/{key}/NAME.yaml."
        )
    return f"{key}={value}"


def _add_method_files(config: DictConfig, shelf: Shelf) -> None:
    """Put method/NAME.yaml under `method.NAME` for each method named, below any overrides."""
    if not isinstance(config.get("method"), DictConfig):
        return
    chosen = config.get("methods")
    for name in map(str, [*(chosen if OmegaConf.is_list(chosen) else [chosen]), *config.method]):
        if path := shelf.find(f"method/{name}.yaml"):
            config.method[name] = OmegaConf.merge(
                OmegaConf.load(path), config.method.get(name) or {}
            )
