"""The keys of `confoundry bench`, checked. Their defaults are in conf/config.yaml."""

import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, fields
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from confoundry.errors import InputError


@dataclass(frozen=True)
class Backend:
    """Where the runs are made: "local", or "dask" through the scheduler at `address`."""

    name: str
    address: str | None = None
    wait: float = 600.0


@dataclass(frozen=True)
class Settings:
    networks: tuple[str, ...]
    mechanisms: tuple[str, ...]
    latents: tuple[int, ...]
    states: tuple[int, ...]
    rows: tuple[int, ...]
    repeats: int
    seed: int
    restricted: bool
    simulation: dict[str, Any]
    methods: tuple[str, ...]
    method: dict[str, dict[str, Any]]
    jobs: int
    timeout: float | None
    memory: float | None
    backend: Backend
    out: Path
    reuse: tuple[Path, ...]
    retry: bool
    report: bool


def read_settings(config: Mapping[str, Any]) -> Settings:
    """Check a resolved configuration. A fault raises `InputError`."""
    keys = [field.name for field in fields(Settings)]
    check_keys(config, keys, "key")
    if missing := [key for key in keys if key not in config]:
        raise InputError(f"The configuration lacks {', '.join(missing)}. Give each a value.")
    method = _mapping("method", config["method"], "; to choose methods, write methods=[...]")
    return Settings(
        networks=_several("networks", config["networks"], _text),
        mechanisms=_several("mechanisms", config["mechanisms"], _text),
        latents=_several("latents", config["latents"], _whole_from(0)),
        states=_several("states", config["states"], _whole_from(2)),
        rows=_several("rows", config["rows"], _whole_from(1)),
        repeats=_whole_from(1)("repeats", config["repeats"]),
        seed=_whole_from(0)("seed", config["seed"]),
        restricted=_flag("restricted", config["restricted"]),
        simulation=_mapping("simulation", config["simulation"]),
        methods=_several("methods", config["methods"], _text),
        method={name: _mapping(f"method.{name}", entry) for name, entry in method.items()},
        jobs=-1 if config["jobs"] == -1 else _whole_from(1)("jobs", config["jobs"]),
        timeout=_limit("timeout", config["timeout"], "seconds"),
        memory=_limit("memory", config["memory"], "megabytes"),
        backend=_backend(_mapping("backend", config["backend"])),
        out=_path("out", config["out"]),
        reuse=_several("reuse", config["reuse"], _path) if config["reuse"] else (),
        retry=_flag("retry", config["retry"]),
        report=_flag("report", config["report"]),
    )


def check_keys(given: Collection[Any], known: Collection[str], noun: str) -> None:
    """Refuse the first name that is not known, with the nearest one that is."""
    for name in given:
        if name not in known:
            nearest = get_close_matches(str(name), known, n=1)
            guess = f" Did you mean {nearest[0]!r}?" if nearest else ""
            choices = f"Choose from: {', '.join(known)}." if known else "There is none to set."
            raise InputError(f"Unknown {noun} {name!r}.{guess} {choices}")


def _several(key: str, value: Any, read: Callable[[str, Any], Any]) -> tuple[Any, ...]:
    values = value if isinstance(value, list) else [value]
    if not values:
        raise InputError(f"{key} is empty. Give at least one value.")
    return tuple(dict.fromkeys(read(key, item) for item in values))


def _text(key: str, value: Any) -> str:
    if type(value) not in (str, int) or value == "":
        raise InputError(f"{key} takes names, not {value!r}.")
    return str(value)


def _path(key: str, value: Any) -> Path:
    return Path(_text(key, value)).expanduser()


def _whole_from(least: int) -> Callable[[str, Any], int]:
    def read(key: str, value: Any) -> int:
        if type(value) not in (int, float) or not least <= value < 2**63 or value % 1:
            raise InputError(f"{key} takes whole numbers of at least {least}, not {value!r}.")
        return int(value)

    return read


def _limit(key: str, value: Any, unit: str) -> float | None:
    if value is None or value == math.inf:
        return None
    if type(value) not in (int, float) or not value > 0:
        raise InputError(f"{key} takes a positive number of {unit}, or null, not {value!r}.")
    return float(value)


def _flag(key: str, value: Any) -> bool:
    if not isinstance(value, bool):
        raise InputError(f"{key} takes true or false, not {value!r}.")
    return value


def _mapping(key: str, value: Any, hint: str = "") -> dict[str, Any]:
    if not isinstance(value, dict | None):
        raise InputError(f"{key} holds settings ({key}.NAME=VALUE), not {value!r}{hint}.")
    return {str(name): item for name, item in (value or {}).items()}


def _backend(entry: dict[str, Any]) -> Backend:
    check_keys(entry, [field.name for field in fields(Backend)], "setting of the backend")
    check_keys([entry.get("name")], ("local", "dask"), "backend")
    if (entry["name"] == "dask") != isinstance(entry.get("address"), str):
        raise InputError(
            "Dask and a scheduler's address go together: "
            "backend=dask backend.address=tcp://HOST:PORT."
        )
    wait = _whole_from(1)("backend.wait", entry.get("wait", Backend.wait))
    return Backend(entry["name"], entry.get("address"), wait)
