"""What `confoundry bench` adds to the configuration that Hydra has composed."""

import re
from typing import Any

from omegaconf import DictConfig, OmegaConf

from confoundry.bench.settings import KEYS, PART_KEYS
from confoundry.cli.shelf import CONF, Shelf
from confoundry.errors import InputError

_DEFAULT_NETWORKS = ["child", "alarm", "insurance"]


def complete(config: DictConfig, typed: list[str], shelf: Shelf) -> None:
    """Fill in what the files leave open. `typed` holds the keys of the command line."""
    OmegaConf.set_struct(config, False)
    _check_files(config, shelf)
    # A copy of a result folder's config.yaml has only the keys of the release that wrote it.
    for key, default in OmegaConf.load(CONF / "config.yaml").items():
        if key in KEYS and key not in (*config, *typed):
            config[key] = default
    raw = _raw(config)
    if raw.get("networks", []) is None:
        config.networks = [] if raw.get("datasets") else _DEFAULT_NETWORKS
    for name in raw["parts"] if isinstance(raw.get("parts"), dict) else ():
        _yield_to_command_line(config, name, typed)
    _add_method_files(config, shelf)


def job_content(config: DictConfig) -> dict[str, Any]:
    """Our keys, resolved. Those of the user's own that only serve ${...} are left out."""
    raw = _raw(config)
    groups = {re.split("[/.]", key.rpartition("@")[2])[0] for key in config.hydra.runtime.choices}
    referred = set(re.findall(r"\$\{\s*(?:oc\.\w+:)?\.*([\w-]+)", str(raw)))
    theirs = (groups | referred) - set(KEYS)
    for key in theirs - referred:
        if isinstance(raw.get(key), dict) and raw[key].keys() & KEYS and key != "hydra":
            option = config.hydra.runtime.choices.get(key, key)
            raise InputError(f"The first line of {option}.yaml must be: # @package _global_")
    return {str(key): _resolved(config, key) for key in raw if key not in (*theirs, "hydra")}


def _raw(config: DictConfig) -> dict[Any, Any]:
    content: Any = OmegaConf.to_container(config)
    return dict(content)


def _resolved(config: DictConfig, key: Any) -> Any:
    if OmegaConf.is_missing(config, key):
        return "???"
    value = config[key]
    return OmegaConf.to_container(value, resolve=True) if OmegaConf.is_config(value) else value


def _check_files(config: DictConfig, shelf: Shelf) -> None:
    choices = config.hydra.runtime.choices
    for group, option in choices.items():
        shelf.find(f"{group.partition('@')[0]}/{option}.yaml")
    if "experiment" in config:
        raise InputError(
            f"The first line of {choices.experiment}.yaml must be: # @package _global_"
        )
    if "backend" not in config:
        name = config.hydra.job.config_name
        raise InputError(f"{name}.yaml must start with: defaults: [config, _self_]")


def _yield_to_command_line(config: DictConfig, part: str, typed: list[str]) -> None:
    """A key that is typed holds in every part, as it would over any other file."""
    for key in typed:
        if key.partition(".")[0] in PART_KEYS and f"parts.{part}.{key}" not in typed:
            owner, _, last = f"parts.{part}.{key}".rpartition(".")
            if isinstance(node := OmegaConf.select(config, owner), DictConfig):
                node.pop(last, None)


def _add_method_files(config: DictConfig, shelf: Shelf) -> None:
    """Put method/NAME.yaml under `method.NAME` for each method named, below any overrides."""
    if not isinstance(config.get("method"), DictConfig):
        return
    parts = config.parts.values() if isinstance(config.get("parts"), DictConfig) else ()
    for owner in (config, *(part for part in parts if isinstance(part, DictConfig))):
        chosen, entries = owner.get("methods"), owner.get("method")
        names = [*(chosen if OmegaConf.is_list(chosen) else [chosen])]
        for name in map(str, [*names, *(entries if isinstance(entries, DictConfig) else ())]):
            if path := shelf.find(f"method/{name}.yaml"):
                config.method[name] = OmegaConf.merge(
                    OmegaConf.load(path), config.method.get(name) or {}
                )
