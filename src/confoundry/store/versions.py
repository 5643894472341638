"""The version of a piece of code: a hash of what it runs, and the releases of its libraries.

Imports are followed in the source, without running it. Comments, docstrings and layout do not
count, nor does any module that the code never imports.
"""

import ast
import hashlib
import json
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

PACKAGE = Path(__file__).resolve().parents[1]
_DOCUMENTED = (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)


@dataclass(frozen=True)
class Code:
    """Source files with their hashes, and the dotted names of all else that they import."""

    files: dict[Path, str]
    imports: frozenset[str]

    @property
    def version(self) -> dict[str, Any]:
        return {"source": digest(sorted(self.files.values())), "libraries": releases(self.imports)}


def digest(value: Any) -> str:
    """A hash of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]


def package_code(*modules: str) -> Code:
    """These modules of ours, and those of ours that they import."""
    roots = [PACKAGE.parent]
    starts = [path for module in modules for path in module_files(module, roots)]
    return trace(starts, roots, only=PACKAGE.name)


def trace(starts: Iterable[Path], roots: list[Path], only: str | None = None) -> Code:
    """Follow imports from the files `starts` to modules under `roots` (in the package `only`)."""
    files: dict[Path, str] = {}
    imports = set()
    pending = list(starts)
    while pending:
        path = pending.pop()
        # Our top-level module only names the whole API and holds the release number.
        if path in files or path == PACKAGE / "__init__.py":
            continue
        files[path], imported = _examined(path, path.read_bytes())
        for module, level in imported:
            top = module.partition(".")[0]
            if level:
                pending += module_files(module, [path.parents[level - 1]])
            elif only in (None, top) and (found := module_files(module, roots)):
                pending += found
            elif top not in sys.stdlib_module_names:
                imports.add(module)
    return Code(files, frozenset(imports))


def module_files(module: str, roots: list[Path]) -> list[Path]:
    """The files under `roots` that importing this dotted name runs, the outermost first."""
    parts = module.split(".")
    stems = [root.joinpath(*parts[: end + 1]) for root in roots for end in range(len(parts))]
    files = (path for stem in stems for path in (stem / "__init__.py", Path(f"{stem}.py")))
    return [path for path in files if path.is_file()]


def releases(imports: Iterable[str]) -> dict[str, str]:
    """The installed release of each library that these imports reach."""
    found = {}
    for name in sorted({module.partition(".")[0] for module in imports}):
        try:
            found[name] = metadata.version(name)
        except metadata.PackageNotFoundError:
            if owners := _distributions().get(name):
                found[name] = metadata.version(min(owners))
    return found


@cache
def _distributions() -> dict[str, list[str]]:
    return dict(metadata.packages_distributions())


@cache
def _examined(path: Path, source: bytes) -> tuple[str, frozenset[tuple[str, int]]]:
    """A file's hash and its imports. The methods of a grid share most of their files."""
    tree = ast.parse(source, path)
    nodes = list(ast.walk(tree))
    for node in nodes:
        if isinstance(node, _DOCUMENTED) and ast.get_docstring(node) is not None:
            node.body = node.body[1:]
    return digest([path.name, ast.unparse(tree)]), frozenset(_imported(nodes))


def _imported(nodes: Iterable[ast.AST]) -> Iterator[tuple[str, int]]:
    """Each dotted name that the code imports, with its count of leading dots."""
    for node in nodes:
        match node:
            case ast.Import(names=names):
                yield from ((alias.name, 0) for alias in names)
            case ast.ImportFrom(module=module, names=names, level=level):
                prefix = f"{module}." if module else ""
                yield from ((prefix + alias.name, level) for alias in names)
            case ast.Call(
                func=ast.Name(id="import_module") | ast.Attribute(attr="import_module"),
                args=[ast.Constant(value=str(name))],
            ):
                yield name, 0
