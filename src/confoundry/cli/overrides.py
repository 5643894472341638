"""The KEY=VALUE words of `confoundry bench`, in Hydra's grammar."""

import math
import re
from itertools import islice

from hydra._internal.core_plugins.basic_sweeper import BasicSweeper
from hydra.core.config_loader import ConfigLoader
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override, Quote, QuotedString
from hydra.errors import HydraException

from confoundry.bench.settings import PART_KEYS
from confoundry.errors import InputError

MAX_POINTS = 10_000
_OUR_GROUPS = ("experiment", "backend")
_PATH_LISTS = ("networks", "datasets", "reuse")
_LISTS = {*PART_KEYS, "part", "reuse"} - {"repeats", "seed", "restricted"}


def key_of(override: str) -> str:
    return override.lstrip("+~").partition("=")[0]


def prepared(word: str, loader: ConfigLoader) -> str:
    """The word as Hydra must get it."""
    key, equals, value = word.partition("=")
    if word.startswith("~"):
        return word
    if not equals:
        raise InputError(
            f"{word!r} is not KEY=VALUE. Write a list without spaces, as in rows=[1000,5000]."
        )
    name = key_of(word)
    if name == "method" and not value.startswith("{"):
        raise InputError(f"To choose methods, write methods=[{value}].")
    if name in _OUR_GROUPS:
        return f"{name}={value}"
    if re.fullmatch(r"\[range\([^()]*\)\]", value):
        value = f"[{','.join(_values(parse(f'{name}={value[1:-1]}', loader)))}]"
    group = name.partition("@")[0]
    is_group = not value.startswith("{") and any(s.is_group(group) for s in loader.get_sources())
    if is_group and not loader.get_group_options(group):
        raise InputError(f"Hydra takes conf/{group} for the choices of {name}=. Move that folder.")
    # Any other key may be set. We check them all afterwards, and settings have no default in YAML.
    prefixed = key if is_group or re.match(r"hydra\b", name) else f"++{name}"
    return f"{prefixed}={_quoted(name, value)}"


def _quoted(key: str, value: str) -> str:
    """Let a path hold what Hydra's grammar would refuse, such as brackets or an apostrophe."""
    if value in ("", "[]", "null") or re.search(r"""^['"]|[,[]\s*['"]""", value):
        return value
    if key in _PATH_LISTS and value.startswith("["):
        items = (in_quotes(item.strip()) for item in value[1:-1].split(","))
        return f"[{','.join(items)}]" if re.fullmatch(r"\[[^][]*\]", value) else value
    is_path = key in ("out", *_PATH_LISTS) and not re.fullmatch(r"glob\(.*\)", value)
    has_apostrophe = re.fullmatch(r"[^[{(]*'[^[{(]*", value)
    return in_quotes(value) if (is_path or has_apostrophe) and "," not in value else value


def in_quotes(text: str) -> str:
    return QuotedString(text, Quote.single).with_quotes()


def sweep_points(overrides: list[str], loader: ConfigLoader, multirun: bool) -> list[list[str]]:
    """The overrides of each grid. Without `multirun` there is one, and a range is a list."""
    parsed = [parse(override, loader) for override in overrides]
    if not multirun:
        return [[_as_one_grid(override) for override in parsed]]
    sizes = (len(_values(override)) for override in parsed if override.is_sweep_override())
    if math.prod(sizes) > MAX_POINTS:
        raise InputError(f"The sweep has more than {MAX_POINTS:,} grids. Use lists in one grid.")
    return [list(point) for point in BasicSweeper.split_arguments(parsed, None)[0]]


def parse(override: str, loader: ConfigLoader) -> Override:
    try:
        return OverridesParser.create(loader).parse_overrides([override])[0]
    except HydraException as error:
        raise InputError(
            f"Cannot read {override.removeprefix('++')!r}: {str(error).splitlines()[0]}. Write a "
            "list without spaces, as in rows=[1000,5000], or a range as rows=range(100,400,100), "
            "and put quotes around a value with odd characters."
        ) from error


def _as_one_grid(override: Override) -> str:
    line = str(override.input_line)
    if not override.is_sweep_override():
        return line
    key = override.key_or_group
    takes_list = re.sub(r"^parts\.[^.]+\.", "", key).partition(".")[0] in _LISTS
    as_list = f"{key}=[{','.join(_values(override))}]"
    if takes_list and override.is_range_sweep():
        return f"++{as_list}"
    way = f"Write {as_list} for one grid over them all, or add" if takes_list else "Add"
    raise InputError(f"{line.removeprefix('++')} has several values. {way} -m for one grid each.")


def _values(override: Override) -> list[str]:
    line = str(override.input_line).removeprefix("++")
    if not override.is_discrete_sweep():
        raise InputError(f"{line} has no end of values. List them, or use range(START,STOP,STEP).")
    values = list(islice(override.sweep_string_iterator(), MAX_POINTS + 1))
    if not 0 < len(values) <= MAX_POINTS:
        raise InputError(f"{line} must have from 1 to {MAX_POINTS:,} values.")
    return values
