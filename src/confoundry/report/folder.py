"""Writing a report's files without ever replacing someone else's.

A file is ours if the folder's ledger holds its digest, so one that the user has edited is theirs.
"""

import hashlib
import json
import os
import re
import tempfile
from collections.abc import Mapping
from pathlib import Path

from confoundry.errors import InputError
from confoundry.store.records import FORMAT, read_json

LEDGER = ".confoundry-report.json"
_NAME = re.compile(r"(tables/|figures/)?[\w-]+\.\w+")
_WAY_OUT = "Move it away, or write elsewhere with `confoundry report DIR --out OTHER`."


def write_files(out: Path, files: Mapping[str, bytes]) -> None:
    """Put `files`, by relative path, under `out`, and remove those of an earlier report."""
    new = {name: [_digest(content)] for name, content in files.items()}
    try:
        old = _read_ledger(out)
        for name in files:
            _refuse_foreign(out, name, old.get(name, []) + new[name])
        out.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".confoundry-", dir=out) as staging:

            def put(name: str, content: bytes) -> None:
                (out / name).parent.mkdir(exist_ok=True)
                Path(staging, "next").write_bytes(content)
                Path(staging, "next").replace(out / name)

            # Until all are in place the ledger holds both versions, in case we are stopped.
            put(LEDGER, _ledger(old | {name: old.get(name, []) + new[name] for name in new}))
            for name, content in files.items():
                put(name, content)
            for name in old.keys() - new.keys():
                if _is_ours(out / name, old[name]):
                    (out / name).unlink()
            put(LEDGER, _ledger(new))
    except OSError as error:
        raise InputError(
            f"Cannot write the report to {out}: {error.strerror}. Choose another folder with --out."
        ) from error


def _refuse_foreign(out: Path, name: str, digests: list[str]) -> None:
    path = out / name
    if os.path.lexists(path.parent) and not path.parent.is_dir():
        raise InputError(f"{path.parent} is not a folder. {_WAY_OUT}")
    if os.path.lexists(path) and not _is_ours(path, digests):
        raise InputError(
            f"The report would replace {path}, which it did not write or which was changed since. "
            + _WAY_OUT
        )


def _is_ours(path: Path, digests: list[str]) -> bool:
    return path.is_file() and not path.is_symlink() and _digest(path.read_bytes()) in digests


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _ledger(digests: Mapping[str, list[str]]) -> bytes:
    return json.dumps({"format": FORMAT, "sha256": digests}, indent=0).encode()


def _read_ledger(out: Path) -> dict[str, list[str]]:
    """Folders get passed around, so an entry that points outside this one is ignored."""
    entries = (read_json(out / LEDGER) or {}).get("sha256", {})
    return {name: digests for name, digests in entries.items() if _NAME.fullmatch(name)}
