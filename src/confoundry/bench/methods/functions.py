"""A user's Python function as a method."""

import importlib
import inspect
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any

from confoundry.bench.methods.answers import as_frame, read_answer
from confoundry.bench.methods.sources import Sources, absolute, listed_files, users_version
from confoundry.data.table import Table
from confoundry.errors import InputError
from confoundry.methods.protocol import Fit, Task
from confoundry.store.versions import Code, module_files, trace


@dataclass(frozen=True)
class UserModule:
    """The module `name`, to be imported from the folder `home`."""

    name: str
    home: Path
    sources: Sources

    @property
    def search_path(self) -> list[str]:
        return [str(self.sources.locate(folder)) for folder in (self.home, self.sources.folder)]

    def load(self, function: str) -> Callable[..., Any]:
        found: Callable[..., Any] = getattr(_import(self)[self.name], function)
        return found


@dataclass(frozen=True)
class Function:
    module: UserModule
    name: str
    settings: dict[str, Any]

    def prepare(self, table: Table) -> None:
        importlib.import_module("pandas")
        self.load()

    def load(self) -> Callable[..., Any]:
        return self.module.load(self.name)

    def arguments(self, seed: int) -> dict[str, Any]:
        takes_seed = "seed" in inspect.signature(self.load()).parameters
        return {"seed": seed, **self.settings} if takes_seed else self.settings

    def fit(self, task: Task) -> Fit:
        """Call this in a fork only: it turns the process into one that the user might have run."""
        os.chdir(self.module.sources.locate(self.module.sources.folder))
        sys.path[:0] = self.module.search_path
        sys.modules.update(_import(self.module))
        answer = self.load()(as_frame(task.table), **self.arguments(task.seed))
        return Fit(read_answer(answer, task.table.names))


def function_method(
    name: str, entry: dict[str, Any], settings: dict[str, Any]
) -> tuple[Function, dict[str, Any]]:
    """The method that `function: FILE.py:NAME` or `MODULE:NAME` describes, and its identity."""
    try:
        others = listed_files(name, entry)
        module, function, code = find_function(str(entry["function"]), others)
        method = Function(module, function, settings)
        inspect.signature(method.load()).bind(None, **method.arguments(0))
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        raise InputError(
            f"Cannot use {entry['function']} as the method {name}: {type(error).__name__}: "
            f"{error}. Give FILE.py:FUNCTION or MODULE:FUNCTION, seen from {Path.cwd()}; the "
            "function takes a DataFrame, then its settings by name."
        ) from error
    identity = {"function": f"{module.name}:{function}", "settings": settings}
    return method, identity | users_version(code, others)


def find_function(reference: str, others: list[Path]) -> tuple[UserModule, str, Code]:
    """The module and the name in `FILE.py:NAME` or `MODULE:NAME`, and the code that it runs."""
    place, _, function = reference.rpartition(":")
    home, module, only = _find(place)
    code = trace(module_files(module, [home]), list(dict.fromkeys([home, Path.cwd()])), only)
    return UserModule(module, home, Sources.read([*code.files, *others])), function, code


def _find(place: str) -> tuple[Path, str, str | None]:
    """The folder to import from, the module's name and, if it is installed, its package."""
    if place.endswith(".py"):
        if not (path := absolute(place)).is_file():
            raise FileNotFoundError(f"there is no file {place}")
        return path.parent, path.stem, None
    if place and module_files(place, [Path.cwd()]):
        return Path.cwd(), place, None
    top = place.partition(".")[0]
    if not top or (spec := find_spec(top)) is None:
        raise ModuleNotFoundError(f"there is no module {place!r}")
    return (
        Path(next(iter(spec.submodule_search_locations or [str(spec.origin)]))).parent,
        place,
        top,
    )


@cache
def _import(module: UserModule) -> dict[str, ModuleType]:
    """Import the user's modules, and take them out of `sys.modules` again.

    A worker may outlive the command, and must then run the next version of the same files.
    """
    root = module.sources.locate(Path("/"))
    files = {str(root.joinpath(*file.path.parts[1:])) for file in module.sources.files}
    before, search_path, no_bytecode = set(sys.modules), sys.path[:], sys.dont_write_bytecode
    sys.path[:0] = module.search_path
    sys.dont_write_bytecode = True  # cached bytecode misses an edit within the same second
    try:
        importlib.invalidate_caches()
        main = importlib.import_module(module.name)
    finally:
        sys.path[:], sys.dont_write_bytecode = search_path, no_bytecode
        new = sys.modules.keys() - before
        theirs = [name for name in new if getattr(sys.modules[name], "__file__", None) in files]
        taken = {name: sys.modules.pop(name) for name in theirs}
    if getattr(main, "__file__", None) not in files:
        raise ImportError(f"the name {module.name} belongs to another module; rename the file")
    return taken | {module.name: main}
