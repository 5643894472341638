"""Networks by name (those that pgmpy carries, and `random-N`) or by the path of a file."""

import os
import re
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path

from confoundry.errors import InputError
from confoundry.models.network import Network
from confoundry.networks.files import SUFFIXES, read_network, unzipped
from confoundry.networks.random_dags import MAX_VARIABLES, MIN_VARIABLES


def bundled_networks() -> dict[str, Path]:
    """The file of each discrete network that pgmpy carries."""
    return _carried(".bif.gz")


def gaussian_networks() -> dict[str, Path]:
    """The file of each Gaussian network that pgmpy carries."""
    return _carried(".json")


def _carried(suffix: str) -> dict[str, Path]:
    spec = find_spec("pgmpy")  # importing it takes seconds
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError("pgmpy, which carries the networks, is not installed")
    files = (Path(spec.origin).parent / "utils" / "example_models").glob(f"*{suffix}")
    return dict(sorted((file.name.removesuffix(suffix), file) for file in files))


def random_size(source: str) -> int | None:
    """The N of `random-N`, or None for any other source."""
    if (match := re.fullmatch(r"random-([0-9]{1,18})", source)) is None:
        return None
    if not MIN_VARIABLES <= int(match[1]) <= MAX_VARIABLES:
        raise InputError(
            f"{source} cannot be made. A random network has from {MIN_VARIABLES} to "
            f"{MAX_VARIABLES:,} variables."
        )
    return int(match[1])


def is_folder(source: str) -> bool:
    """Whether the source stands for a folder. A network's name never does."""
    named = random_size(source) or source in bundled_networks() or source in gaussian_networks()
    return bool(source) and not named and Path(source).expanduser().is_dir()


def expand_sources(sources: Iterable[str | os.PathLike[str]]) -> dict[str, str]:
    """Each network under the name that results give it. A folder stands for its network files.

    Examples
    --------
    >>> expand_sources(["alarm", "random-40", "nets/mine.bif.gz"])
    {'alarm': 'alarm', 'random-40': 'random-40', 'mine': 'nets/mine.bif.gz'}
    """
    named: dict[str, str] = {}
    for given in [os.fspath(source) for source in sources]:
        for source in _files_in(given) if is_folder(given) else [given]:
            name = unzipped(Path(source)).stem
            if name in named:
                raise InputError(
                    f"Two networks would both be called {name}: {named[name]} and {source}. "
                    "Rename one, or leave it out."
                )
            named[name] = source
    return named


def _files_in(folder: str) -> list[str]:
    try:
        paths = sorted(Path(folder).expanduser().iterdir())
    except OSError as error:
        raise InputError(f"Cannot list the folder {folder}: {error.strerror}.") from error
    files = [
        str(path)
        for path in paths
        # macOS leaves a hidden ._NAME beside each file that it copies.
        if unzipped(path).suffix.lower() in SUFFIXES and path.name[0] != "." and not path.is_dir()
    ]
    if not files:
        raise InputError(f"The folder {folder} holds no network file ({', '.join(SUFFIXES)}).")
    return files


def load_network(source: str | Path) -> Network:
    """Load a bundled discrete network by its name, or a file (plain or gzipped) by its path.

    Examples
    --------
    >>> load_network("asia").names[:3]
    ('asia', 'tub', 'smoke')
    """
    bundled = bundled_networks()
    path = bundled.get(str(source)) or Path(source).expanduser()
    if is_folder(str(source)):
        raise InputError(
            f"{source} is a folder, and one network is needed. Name a file in it; "
            "confoundry.networks.catalog.expand_sources lists them."
        )
    if not path.is_file():
        raise InputError(
            f"Unknown network {str(source)!r}. Give the path of a network file, random-N for N "
            f"variables, or one of: {', '.join(bundled | gaussian_networks())}."
        )
    return read_network(path)
