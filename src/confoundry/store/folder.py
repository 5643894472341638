"""A result folder: what marks it as ours, and who may write to it."""

import logging
import math
import os
from collections.abc import Iterator
from contextlib import contextmanager
from json import dumps
from pathlib import Path
from typing import Any

from confoundry.errors import InputError
from confoundry.store.records import FORMAT, STORE, Store, read_json, write_text
from confoundry.store.table import RUNS

MANIFEST = "manifest.json"
CONFIG = "config.yaml"
KIND = "confoundry bench"
_OURS = (MANIFEST, CONFIG, STORE, RUNS, "summary.csv", "report.html", "figures", "tables")

logger = logging.getLogger(__name__)


def load_manifest(folder: Path) -> dict[str, Any] | None:
    """The manifest, or None if this is no result folder."""
    return read_json(folder / MANIFEST, KIND)


def is_result_folder(folder: Path) -> bool:
    """Stored runs mark a folder as ours even when its manifest is damaged or gone."""
    return load_manifest(folder) is not None or Store(folder).has_runs()


def result_folders_in(parent: Path) -> list[Path]:
    """The result folders directly under this one, those of a multirun in their order."""

    def place(folder: Path) -> tuple[float, str]:
        number = folder.name.partition("_")[0]
        return int(number) if number.isdecimal() else math.inf, folder.name

    return sorted(filter(is_result_folder, parent.glob("*/")), key=place)


def save_manifest(folder: Path, **content: Any) -> None:
    manifest = {"format": FORMAT, "kind": KIND, **content}
    write_text(folder / MANIFEST, dumps(manifest, indent=2) + "\n")


def check_folder(folder: Path) -> None:
    """Refuse a folder that cannot be written, or where our files would replace someone else's."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    if not nearest.is_dir() or not os.access(nearest, os.W_OK | os.X_OK):
        raise InputError(f"{nearest} is not a folder that can be written. Choose another `out`.")
    # In this order, since another command on the same folder writes the manifest first.
    in_the_way = [name for name in _OURS if os.path.lexists(folder / name)]
    if in_the_way and not is_result_folder(folder):
        raise InputError(
            f"{folder} holds {', '.join(in_the_way)}, which `confoundry bench` did not write and "
            "would replace. Choose another `out`."
        )


@contextmanager
def hold(folder: Path) -> Iterator[Store]:
    """Be the only writer to a folder. A second command waits here for the first."""
    import fcntl  # only writing needs a Unix system

    check_folder(folder)
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / ".confoundry.lock").open("a") as lock:
        # Forks do not inherit a lockf lock, and the kernel drops it when its process is killed.
        try:
            fcntl.lockf(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError, PermissionError:
            logger.warning("Another command is writing to %s; waiting for it to end.", folder)
            fcntl.lockf(lock, fcntl.LOCK_EX)
        if not is_result_folder(folder):
            save_manifest(folder)
        yield Store(folder)
