"""The files behind a user's method, which travel with it to workers that share no disk."""

import atexit
import hashlib
import os
import shutil
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from confoundry.errors import InputError
from confoundry.methods.registry import METHODS
from confoundry.store.versions import PACKAGE, Code, digest, package_code, releases

MAX_CARRIED_BYTES = 4 * 2**20


@dataclass(frozen=True)
class SourceFile:
    """`content` is None for a file too large to carry, which each worker must have at `path`."""

    path: Path
    digest: str
    mode: int
    content: bytes | None = field(compare=False, repr=False)


@dataclass(frozen=True)
class Sources:
    """The working folder of the command, and files as they were when it started."""

    folder: Path
    files: tuple[SourceFile, ...]

    @classmethod
    def read(cls, paths: Iterable[Path]) -> Sources:
        files = []
        for path in sorted(set(paths)):
            stat = path.stat()
            content = path.read_bytes() if stat.st_size <= MAX_CARRIED_BYTES else None
            files.append(SourceFile(path, file_digest(path), stat.st_mode, content))
        return cls(Path.cwd(), tuple(files))

    def locate(self, path: Path) -> Path:
        """The path itself if all the files are in place and unedited, or else that in a copy."""
        if self.folder.is_dir() and all(map(_in_place, self.files)):
            return path
        return _copy(self) / path.relative_to(path.anchor)


def file_digest(path: Path) -> str:
    stat = path.stat()
    return _digest_at(path, stat.st_size, stat.st_ctime_ns)


@cache
def _digest_at(path: Path, _size: int, _changed: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@cache
def _copy(sources: Sources) -> Path:
    root = Path(tempfile.mkdtemp(prefix="confoundry-sources-"))
    atexit.register(shutil.rmtree, root, ignore_errors=True)
    root.joinpath(*sources.folder.parts[1:]).mkdir(parents=True, exist_ok=True)
    for file in sources.files:
        copy = root.joinpath(*file.path.parts[1:])
        copy.parent.mkdir(parents=True, exist_ok=True)
        if file.content is not None:
            copy.write_bytes(file.content)
            copy.chmod(file.mode)
        elif _in_place(file):
            copy.symlink_to(file.path)
        else:
            raise FileNotFoundError(f"{file.path} is too large to send; put it on each worker")
    return root


def _in_place(file: SourceFile) -> bool:
    return file.path.is_file() and file_digest(file.path) == file.digest


def listed_files(name: str, entry: dict[str, Any]) -> list[Path]:
    """The files under a method's key `files`. A folder stands for all that is in it."""
    listed = entry.get("files") or []
    files = []
    for item in listed if isinstance(listed, list) else [listed]:
        path = absolute(str(item))
        if not path.exists():
            raise InputError(f"method.{name}.files names {item}, which is not in {Path.cwd()}.")
        inside = (file for file in path.rglob("*") if "__pycache__" not in file.parts)
        files += [path] if path.is_file() else sorted(filter(Path.is_file, inside))
    return files


def absolute(name: str) -> Path:
    """An absolute path that keeps its links: a program may depend on the name it is called by."""
    return Path(os.path.normpath(Path(name).expanduser().absolute()))


def users_version(code: Code, others: list[Path]) -> dict[str, Any]:
    """The version of a user's Python code and other files, and of ours if that code calls it."""
    hashes = [*code.files.values(), *(digest([path.name, file_digest(path)]) for path in others)]
    imports = code.imports
    if called := [name for name in imports if name.partition(".")[0] == PACKAGE.name]:
        # `learn` finds the methods by name, which no import statement shows.
        modules = [target.partition(":")[0] for target in METHODS.values()]
        ours = package_code("confoundry.learning.learner", *modules, *called)
        hashes += ours.files.values()
        imports = imports.difference(called) | ours.imports
    return {"source": digest(sorted(hashes)), "libraries": releases(imports)}
