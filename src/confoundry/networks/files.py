"""Read a network file, plain or gzipped, by the reader that its suffix names."""

import gzip
import hashlib
import tempfile
import zlib
from collections.abc import Callable
from pathlib import Path

from confoundry.errors import InputError
from confoundry.models.network import Network
from confoundry.networks.cache import read_cached, write_cached
from confoundry.networks.formats.agrum_files import read_dsl, read_net
from confoundry.networks.formats.bif import read_bif
from confoundry.networks.formats.checks import Declarations, checked_network
from confoundry.networks.formats.xml_files import read_bifxml, read_xdsl

MAX_FILE_MB = 100
READERS: dict[str, Callable[[Path], Declarations]] = {
    "BIF": read_bif,
    "NET": read_net,
    "XDSL": read_xdsl,
    "BIFXML": read_bifxml,
    "DSL": read_dsl,
}
SUFFIXES = {f".{name.lower()}": name for name in READERS} | {".xmlbif": "BIFXML", ".xml": "BIFXML"}


def unzipped(path: Path) -> Path:
    """The path without its `.gz`."""
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def read_network(path: Path) -> Network:
    """The network in a file. One whose suffix names no format is taken for BIF."""
    named = SUFFIXES.get(unzipped(path).suffix.lower())
    kind = named or "BIF"
    try:
        content = _content(path)
        key = hashlib.sha256(kind.encode() + content).hexdigest()
        if (network := read_cached(key)) is None:
            with tempfile.TemporaryDirectory() as folder:
                copy = Path(folder, "network")
                copy.write_bytes(content)
                network = checked_network(READERS[kind](copy))
            write_cached(key, network)
    except (InputError, OSError, EOFError, zlib.error) as error:
        way_out = "Correct it" if named else f"The suffixes read are {', '.join(SUFFIXES)}"
        raise InputError(f"Cannot read {path} as {kind}: {error}. {way_out}.") from error
    return network


def _content(path: Path) -> bytes:
    limit = MAX_FILE_MB * 10**6
    with path.open("rb") if path == unzipped(path) else gzip.open(path) as file:
        content = file.read(limit + 1)
    if len(content) > limit:
        raise InputError(f"it holds more than {MAX_FILE_MB} MB, the limit")
    return content
