"""The text of a network file, in the encodings that a table may have."""

from pathlib import Path

from confoundry.data import text
from confoundry.errors import InputError


def read_text(path: Path) -> str:
    try:
        return text.read_text(path)
    except InputError as error:  # its message names the path, which is that of a temporary copy
        raise InputError("it is not text in UTF-8, UTF-16 or Windows-1252") from error
