"""Causal networks with hidden confounders, learnt from discrete data."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from confoundry.data.knowledge import Knowledge
    from confoundry.data.reading.files import read_table
    from confoundry.errors import InputError
    from confoundry.learning.learner import learn
    from confoundry.learning.result import Result, load

__version__ = "0.1.0"
__all__ = ["InputError", "Knowledge", "Result", "learn", "load", "read_table"]

# Each name is imported on first use, so that the command starts at once.
_HOMES = {
    "InputError": "errors",
    "Knowledge": "data.knowledge",
    "Result": "learning.result",
    "learn": "learning.learner",
    "load": "learning.result",
    "read_table": "data.reading.files",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
