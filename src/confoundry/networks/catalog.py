"""Networks by name (those that pgmpy carries) or by the path of a BIF file."""

import gzip
import hashlib
import zlib
from importlib.util import find_spec
from pathlib import Path

from charset_normalizer import from_bytes

from confoundry.errors import InputError
from confoundry.models.network import Network
from confoundry.networks.bif import parse_bif
from confoundry.networks.cache import read_cached, write_cached

_SUFFIX = ".bif.gz"


def bundled_networks() -> dict[str, Path]:
    """The file of each network that pgmpy carries, found without importing pgmpy."""
    spec = find_spec("pgmpy")
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError("pgmpy, which carries the networks, is not installed")
    files = (Path(spec.origin).parent / "utils" / "example_models").glob(f"*{_SUFFIX}")
    return dict(sorted((file.name.removesuffix(_SUFFIX), file) for file in files))


def load_network(source: str | Path) -> Network:
    """Load a bundled network by its name, or a BIF file (plain or gzipped) by its path.

    Examples
    --------
    >>> load_network("asia").names[:3]
    ('asia', 'tub', 'smoke')
    """
    bundled = bundled_networks()
    path = bundled.get(str(source)) or Path(source).expanduser()
    if not path.is_file():
        raise InputError(
            f"Unknown network {str(source)!r}. Give the path of a BIF file, or one of: "
            f"{', '.join(bundled)}."
        )
    try:
        content = path.read_bytes()
        key = hashlib.sha256(content).hexdigest()
        if (network := read_cached(key)) is None:
            content = gzip.decompress(content) if path.suffix == ".gz" else content
            network = parse_bif(str(from_bytes(content).best() or ""))
            write_cached(key, network)
    except (InputError, OSError, EOFError, zlib.error) as error:
        raise InputError(
            f"Cannot read {source} as a BIF file: {error}. Correct it, or use one of: "
            f"{', '.join(bundled)}."
        ) from error
    return network
