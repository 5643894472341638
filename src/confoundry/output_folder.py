"""An output folder in which only our own files are ever replaced.

A file is ours if a ledger in the folder holds its digest. So an output that the user has since
edited is theirs.
"""

import hashlib
import json
import os
import re
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from confoundry.errors import InputError

type Content = str | bytes | Callable[[Path], object]  # or a function that writes the file
type Digests = dict[str, list[str]]

_FORMAT = 1
_NAME = re.compile(r"([\w-]+/)?[\w-]+\.\w+")
_WAY_OUT = "Move it, or choose another output folder (--out)."


@dataclass(frozen=True)
class OutputFolder:
    """Where `command` writes. Each command has a ledger of its own, so they can share a folder.

    No file of the user's may bear a `reserved` name, written this time or not: it would pass for
    part of the result. `source` is the input, which is kept even if we wrote it.
    """

    path: Path
    command: str
    reserved: tuple[str, ...] = ()
    source: Path | None = None

    @property
    def ledger(self) -> Path:
        return self.path / f".confoundry-{self.command}.json"

    def check(self) -> None:
        """Refuse, before any work, a folder that cannot be written or has a file in the way."""
        with self._explaining():
            nearest = next(filter(os.path.lexists, (self.path, *self.path.absolute().parents)))
            if not nearest.is_dir():
                raise InputError(f"{nearest} is not a folder. {_WAY_OUT}")
            if not os.access(nearest, os.W_OK | os.X_OK):
                raise InputError(f"{nearest} is not writable. Choose another output folder.")
            # A ledger comes before any file of ours. Without one, leave no lock file behind.
            present = [name for name in self.reserved if os.path.lexists(self.path / name)]
            with self._lock() if self.ledger.exists() else nullcontext():
                old = self._read_ledger()
                for name in present:
                    self._refuse_foreign(name, old.get(name, []))

    def write(self, files: Mapping[str, Content]) -> None:
        """Make all the files, named by relative path, then put them in place of the last ones."""
        self.check()
        with self._explaining():
            self.path.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(prefix=".confoundry-", dir=self.path) as staging:
                new = {name: [_make(Path(staging, name), files[name])] for name in files}
                with self._lock():
                    self._swap(Path(staging), new)

    def _lock(self) -> FileLock:
        """Writers take turns, so that the folder holds the whole result of the last one."""
        return FileLock(self.ledger.with_suffix(".lock"))

    def _swap(self, staging: Path, new: Digests) -> None:
        old = self._read_ledger()
        both = {name: old.get(name, []) + new.get(name, []) for name in old | new}
        for name in new:
            self._refuse_foreign(name, both[name])
        # If we are stopped halfway, the ledger knows every file, and no old one is beside a new.
        self._write_ledger(staging, both)
        for name in old:
            if _is_ours(self.path / name, old[name]):
                (self.path / name).unlink()
        for name in new:
            (self.path / name).parent.mkdir(exist_ok=True)
            (staging / name).replace(self.path / name)
        self._write_ledger(staging, new)

    def _refuse_foreign(self, name: str, digests: list[str]) -> None:
        path = self.path / name
        if os.path.lexists(path.parent) and not path.parent.is_dir():
            raise InputError(f"{path.parent} is not a folder. {_WAY_OUT}")
        if not os.path.lexists(path):
            return
        if self.source is not None and path.resolve() == self.source.resolve():
            raise InputError(f"{path} is the input table and would be replaced. {_WAY_OUT}")
        if not _is_ours(path, digests):
            raise InputError(
                f"{path} was not written by `confoundry {self.command}`, or was changed since, "
                f"and would be replaced. {_WAY_OUT}"
            )

    def _read_ledger(self) -> Digests:
        """Folders get passed around, so an entry that points outside this one is ignored."""
        if not self.ledger.exists():
            return {}
        try:
            entries = json.loads(self.ledger.read_bytes())["sha256"]
            return {name: list(known) for name, known in entries.items() if _NAME.fullmatch(name)}
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise InputError(f"{self.ledger} is damaged. {_WAY_OUT}") from error

    def _write_ledger(self, staging: Path, digests: Digests) -> None:
        draft = staging / self.ledger.name
        draft.write_text(json.dumps({"format": _FORMAT, "sha256": digests}, indent=0), "utf-8")
        draft.replace(self.ledger)

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(
                f"Cannot write to {self.path}: {error.strerror}. Choose another output folder."
            ) from error


def _make(path: Path, content: Content) -> str:
    """Write the file, and give its digest."""
    path.parent.mkdir(exist_ok=True)
    if callable(content):
        content(path)
    else:
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return _digest(path)


def _is_ours(path: Path, digests: list[str]) -> bool:
    return path.is_file() and not path.is_symlink() and _digest(path) in digests


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
