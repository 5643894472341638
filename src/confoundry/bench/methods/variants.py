"""The methods of a grid: one variant for each name and each point of its sweep."""

from dataclasses import dataclass, fields
from functools import cache
from typing import Any

from confoundry.bench.methods.commands import command_method
from confoundry.bench.methods.functions import function_method
from confoundry.bench.settings import check_keys, sweep_points, swept_names
from confoundry.errors import InputError
from confoundry.methods.protocol import Method
from confoundry.methods.registry import METHODS, make_method
from confoundry.store.table import written
from confoundry.store.versions import package_code

_KINDS = ("base", "function", "command")
_NOT_SETTINGS = (*_KINDS, "files")


@dataclass(frozen=True, eq=False)
class Variant:
    """`label` names its rows, and `family` its sweep, in which it stands at the point `swept`.

    `identity` is all that decides its results.
    """

    label: str
    family: str
    method: Method
    identity: dict[str, Any]
    swept: dict[str, Any]


def list_variants(names: tuple[str, ...], entries: dict[str, dict[str, Any]]) -> list[Variant]:
    """Expand the keys `methods` and `method`."""
    defined = [name for name, entry in entries.items() if entry.keys() & _KINDS]
    check_keys([*names, *entries], list(dict.fromkeys([*METHODS, *defined])), "method")
    variants = [variant for name in names for variant in _sweep(name, entries.get(name, {}))]
    return list({variant.label: variant for variant in variants}.values())


def _sweep(name: str, entry: dict[str, Any]) -> list[Variant]:
    kinds = [kind for kind in _KINDS if kind in entry]
    if len(kinds) > 1:
        raise InputError(f"method.{name} has {' and '.join(kinds)}. Keep one of them.")
    if kinds and name in METHODS:
        raise InputError(f"{name} is a built-in method. Give your own another name.")
    reserved = _NOT_SETTINGS if kinds and kinds != ["base"] else ("base",)
    given = {key: value for key, value in entry.items() if key not in reserved}
    swept, variants = swept_names(given), []
    for settings in sweep_points(f"method.{name}", given):
        method, identity = _make(name, entry, settings)
        # A built-in name alone always means the defaults, so that folders can be merged.
        defaults = _settings_of(make_method(name)) if name in METHODS else settings
        shown = [key for key in settings if key in swept or settings[key] != defaults[key]]
        point = {key: settings[key] for key in swept}
        variants.append(Variant(_label(name, settings, shown), name, method, identity, point))
    return variants


def _make(
    name: str, entry: dict[str, Any], settings: dict[str, Any]
) -> tuple[Method, dict[str, Any]]:
    if "function" in entry:
        return function_method(name, entry, settings)
    if "command" in entry:
        return command_method(name, entry, settings)
    base = entry.get("base", name)
    method = make_method(base, **settings)
    version = code_version(type(method).__module__)
    return method, {"base": base, "settings": _settings_of(method), **version}


@cache
def code_version(module: str) -> dict[str, Any]:
    return package_code(module).version


def _settings_of(method: Any) -> dict[str, Any]:
    """Every setting, defaults included, with 1.0 written as 1 so that both give one key."""
    settings = {field.name: getattr(method, field.name) for field in fields(method)}
    return {
        key: int(value) if isinstance(value, float) and value.is_integer() else value
        for key, value in settings.items()
    }


def _label(name: str, settings: dict[str, Any], shown: list[str]) -> str:
    parts = [f"{key}={written(settings[key])}" for key in sorted(shown)]
    return f"{name}({', '.join(parts)})" if parts else name
