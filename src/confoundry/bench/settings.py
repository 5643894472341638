"""The keys of `confoundry bench`, checked. Their defaults are in conf/config.yaml."""

import math
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, fields
from itertools import product
from pathlib import Path
from typing import Any

from confoundry.data.declarations import suggestion
from confoundry.errors import InputError


@dataclass(frozen=True)
class Backend:
    """Where the runs are made: "local", or "dask" through the scheduler at `address`."""

    name: str
    address: str | None = None
    wait: float = 600.0


@dataclass(frozen=True)
class Part:
    """Every combination of these lists. A grid is one part, or the union of several."""

    networks: tuple[str, ...]
    datasets: tuple[Path, ...]
    mechanisms: tuple[str, ...]
    latents: tuple[float, ...]
    states: tuple[int, ...]
    placements: tuple[str, ...]
    columns: tuple[str, ...]
    errors: tuple[float, ...]
    blanks: tuple[float, ...]
    copies: tuple[int, ...]
    rows: tuple[int, ...]
    repeats: int
    seed: int
    restricted: bool
    simulation: dict[str, Any]
    methods: tuple[str, ...]
    method: dict[str, dict[str, Any]]


@dataclass(frozen=True)
class Settings:
    """`parts` holds those chosen by the key `part`. A grid without parts has one, under None."""

    parts: dict[str | None, Part]
    skip_impossible: bool
    metrics: dict[str, str]
    effects: int
    jobs: int
    timeout: float | None
    memory: float | None
    backend: Backend
    out: Path
    reuse: tuple[Path, ...]
    retry: bool
    report: bool


PART_KEYS = tuple(field.name for field in fields(Part))
KEYS = (*PART_KEYS, "part", *(field.name for field in fields(Settings)))


def read_settings(config: Mapping[str, Any]) -> Settings:
    """Check a resolved configuration. A fault raises `InputError`."""
    check_keys(config, KEYS, "key")
    if missing := [key for key in KEYS if key not in config] or list(_left_open(config)):
        raise InputError(
            f"The configuration lacks {', '.join(missing)}. Give each a value, as in "
            f"{missing[0]}=VALUE."
        )
    metrics = _mapping("metrics", config["metrics"], "; write metrics.NAME=FILE.py:FUNCTION")
    return Settings(
        parts=_parts(config),
        skip_impossible=_flag("skip_impossible", config["skip_impossible"]),
        metrics={name: _text(f"metrics.{name}", place) for name, place in metrics.items()},
        effects=_whole_from(0)("effects", config["effects"]),
        jobs=-1 if config["jobs"] == -1 else _whole_from(1)("jobs", config["jobs"]),
        timeout=_limit("timeout", config["timeout"], "seconds"),
        memory=_limit("memory", config["memory"], "megabytes"),
        backend=_backend(_mapping("backend", config["backend"])),
        out=_path("out", config["out"]),
        reuse=_any_number("reuse", config["reuse"], _path),
        retry=_flag("retry", config["retry"]),
        report=_flag("report", config["report"]),
    )


def _left_open(config: Mapping[str, Any]) -> Iterator[str]:
    """The dotted keys that hold ???, by which a YAML file asks the command line for a value."""
    for key, value in config.items():
        if isinstance(value, dict):
            yield from (f"{key}.{inner}" for inner in _left_open(value))
        elif value == "???":
            yield key


def _parts(config: Mapping[str, Any]) -> dict[str | None, Part]:
    given = _mapping("parts", config["parts"], "; to run one part alone, write part=NAME")
    chosen = _any_number("part", config["part"], _text)
    check_keys(chosen, given, "part")
    parts: dict[str | None, Part] = {}
    for name in chosen or given:
        own = _mapping(f"parts.{name}", given[name])
        check_keys(own, PART_KEYS, f"key of the part {name}:")
        if own.keys() & {"networks", "datasets"}:  # it names its own data, and inherits none
            own = {"networks": [], "datasets": []} | own
        parts[name] = _part(_merged(dict(config), own))
    return parts or {None: _part(config)}


def _merged(base: Any, own: Any) -> Any:
    """As Hydra merges: mappings key by key, and lists whole."""
    if not (isinstance(base, dict) and isinstance(own, dict)):
        return own
    return base | {key: _merged(base.get(key), value) for key, value in own.items()}


def _part(config: Mapping[str, Any]) -> Part:
    method = _mapping("method", config["method"], "; to choose methods, write methods=[...]")
    datasets = _any_number("datasets", config["datasets"], _path)
    networks = _any_number("networks", config["networks"], _text)
    if not (networks or datasets):
        raise InputError("networks is empty. Name some, or a folder of them: networks=FOLDER.")
    return Part(
        networks=networks,
        datasets=datasets,
        mechanisms=_several("mechanisms", config["mechanisms"], _text),
        latents=_several("latents", config["latents"], _amount),
        states=_several("states", config["states"], _whole_from(2)),
        placements=_several("placements", config["placements"], _text),
        columns=_several("columns", config["columns"], _text),
        errors=_several("errors", config["errors"], _amount),
        blanks=_several("blanks", config["blanks"], _amount),
        copies=_several("copies", config["copies"], _whole_from(1)),
        rows=_several("rows", config["rows"], _whole_from(1)),
        repeats=_whole_from(1)("repeats", config["repeats"]),
        seed=_whole_from(0)("seed", config["seed"]),
        restricted=_flag("restricted", config["restricted"]),
        simulation=_mapping("simulation", config["simulation"]),
        methods=_several("methods", config["methods"], _text),
        method={name: _mapping(f"method.{name}", entry) for name, entry in method.items()},
    )


def check_keys(given: Collection[Any], known: Collection[str], noun: str) -> None:
    """Refuse the first name that is not known, with the nearest one that is."""
    for name in given:
        if name not in known:
            choices = f"Choose from: {', '.join(known)}." if known else "There is none to set."
            raise InputError(f"Unknown {noun} {name!r}.{suggestion(str(name), known)} {choices}")


def _several(key: str, value: Any, read: Callable[[str, Any], Any]) -> tuple[Any, ...]:
    values = value if isinstance(value, list) else [value]
    if not values:
        raise InputError(f"{key} is empty. Give at least one value.")
    return tuple(dict.fromkeys(read(key, item) for item in values))


def _any_number(key: str, value: Any, read: Callable[[str, Any], Any]) -> tuple[Any, ...]:
    return () if value in (None, [], "") else _several(key, value, read)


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


def _amount(key: str, value: Any) -> float:
    """A count or a share. The simulation knows which it may be."""
    if type(value) not in (int, float) or not 0 <= value < 2**63:
        raise InputError(f"{key} takes numbers of at least 0, such as 0.05 or 2, not {value!r}.")
    return float(value)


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


def sweep_points(owner: str, given: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """The settings at each point of their sweep, which is over those that are lists."""
    swept = swept_names(given)
    if empty := [key for key in swept if not given[key]]:
        raise InputError(f"{owner}.{empty[0]} is empty. Give at least one value.")
    for point in product(*(given[key] for key in swept)):
        yield given | dict(zip(swept, point, strict=True))


def swept_names(given: dict[str, Any]) -> list[str]:
    return [key for key, value in given.items() if isinstance(value, list)]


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
