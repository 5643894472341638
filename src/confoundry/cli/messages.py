"""What the commands say beside their results."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def log_to_stderr() -> Iterator[None]:
    logger = logging.getLogger("confoundry")
    handler, level = logging.StreamHandler(), logger.level
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)


def written_to(folder: Path, files: Iterable[Path]) -> str:
    return f"Written to {folder}: {', '.join(path.name for path in files)}"
