"""An output folder in which only our own files are ever replaced.

A file is ours if a ledger in the folder holds its digest. So an output that the user has since
edited is theirs.
"""

import hashlib
import json
import os
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path

from confoundry.errors import InputError

OUTPUTS = ("graph.json", "edges.csv", "graph.svg", "report.html", "posterior.csv")
LEDGER = ".confoundry-outputs.json"
_WAY_OUT = "move it, or choose another output folder"


def check_folder(folder: Path, source: Path | None = None) -> None:
    """Refuse a folder that cannot be written, or where writing would lose the user's files."""
    try:
        nearest = next(path for path in (folder, *folder.absolute().parents) if _is_there(path))
        if not nearest.is_dir():
            raise InputError(f"{nearest} is not a folder; {_WAY_OUT}")
        if not os.access(nearest, os.W_OK | os.X_OK):
            raise InputError(f"{nearest} is not writable; choose another output folder")
        ours = _read_ledger(folder)
        for path in filter(_is_there, (folder / name for name in OUTPUTS)):
            if source is not None and path.resolve() == source.resolve():
                raise InputError(f"{path} is the input table and would be replaced; {_WAY_OUT}")
            if path.is_symlink() or not path.is_file() or _digest(path) not in ours:
                raise InputError(
                    f"{path} was not written by Confoundry, or was changed since, "
                    f"and would be replaced; {_WAY_OUT}"
                )
    except OSError as error:
        raise InputError(f"cannot use the output folder {folder}: {error.strerror}") from error


def write_folder(
    folder: Path, writers: Mapping[str, Callable[[Path], object]], source: Path | None = None
) -> None:
    """Have each writer make its file, then put them all in place and remove our stale files."""
    check_folder(folder, source)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".confoundry-", dir=folder) as name:
            staging = Path(name)
            for output, write in writers.items():
                write(staging / output)
            digests = {_digest(staging / output) for output in writers}
            # Until all are in place the ledger holds both sets, in case we are stopped halfway.
            _write_ledger(folder, staging, digests | _read_ledger(folder))
            for output in OUTPUTS:
                if output in writers:
                    (staging / output).replace(folder / output)
                else:
                    (folder / output).unlink(missing_ok=True)
            _write_ledger(folder, staging, digests)
    except OSError as error:
        raise InputError(f"cannot write to {folder}: {error.strerror}") from error


def _is_there(path: Path) -> bool:
    return os.path.lexists(path)


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _read_ledger(folder: Path) -> set[str]:
    ledger = folder / LEDGER
    if not ledger.exists():
        return set()
    try:
        return set(json.loads(ledger.read_bytes())["sha256"])
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{ledger} is damaged; {_WAY_OUT}") from error


def _write_ledger(folder: Path, staging: Path, digests: set[str]) -> None:
    (staging / LEDGER).write_text(json.dumps({"format": 1, "sha256": sorted(digests)}), "utf-8")
    (staging / LEDGER).replace(folder / LEDGER)
