"""Parsed networks, kept in the user's cache folder. Losing the cache costs only time."""

import json
import logging
import tempfile
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from confoundry.cache_folder import cache_folder
from confoundry.models.network import Network

_log = logging.getLogger(__name__)


def _path(key: str) -> Path:
    return cache_folder() / "networks-2" / f"{key}.npz"


def read_cached(key: str) -> Network | None:
    """The network stored under the key, or None if it is absent or damaged."""
    try:
        with _path(key).open("rb") as file, np.load(file) as arrays:
            names, labels, parents = json.loads(arrays["structure"].tobytes())
            values = arrays["values"]
    except OSError, ValueError, KeyError, EOFError, RuntimeError, BadZipFile:
        return None
    shapes = [[len(labels[v]) for v in (*nodes, node)] for node, nodes in enumerate(parents)]
    pieces = np.split(values, np.cumsum([np.prod(shape) for shape in shapes])[:-1])
    tables = tuple(piece.reshape(shape) for piece, shape in zip(pieces, shapes, strict=True))
    return Network(tuple(names), tuple(map(tuple, labels)), tuple(map(tuple, parents)), tables)


def write_cached(key: str, network: Network) -> None:
    """Store the network atomically, if the folder can be written."""
    structure = json.dumps([network.names, network.labels, network.parents]).encode()
    values = np.concatenate([table.ravel() for table in network.tables])
    try:
        path = _path(key)
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            draft = Path(folder, path.name)
            np.savez(draft, structure=np.frombuffer(structure, np.uint8), values=values)
            draft.replace(path)
    except (OSError, RuntimeError) as error:  # RuntimeError: the user has no home folder
        _log.debug("The parsed network was not cached: %s", error)
