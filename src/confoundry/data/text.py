"""Text as people save and type it: its encoding, its stray spaces, its ways to say "no value"."""

import io
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from confoundry.errors import InputError

# Left to choose among all code pages, every detector misreads Western files with few accents.
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")

_SPREADSHEET_ERRORS = ("#n/a", "#null!", "#div/0!", "#value!", "#ref!", "#num!", "#name?")
MISSING_MARKS = frozenset(
    ("", "na", "?", "*", "n/a", "nan", "null", "<na>", "\\n", *_SPREADSHEET_ERRORS)
)
# These are also real answers (North America, not applicable), if a categorical declares them.
DECLARABLE_MARKS = frozenset(("NA", "Na", "na", "N/A", "n/a"))

# Byte-order marks, zero-width spaces, direction marks, padding and the end-of-file mark of DOS.
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060\0\x1a"))

# What a word processor or an East Asian keyboard puts in place of plain characters.
_LOOKALIKES = {
    **str.maketrans("\u2018\u2019\u201c\u201d\u2013\u2014\u2212", "''\"\"---"),
    **{code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)},
}


@contextmanager
def decoding(content: bytes, path: Path) -> Iterator[io.TextIOWrapper]:
    """The bytes of a file as a stream of text, which a large table can be parsed from."""
    import chardet

    found = chardet.detect(
        content, max_bytes=len(content) + 1, include_encodings=_ENCODINGS, no_match_encoding=None
    )
    refusal = f"{path} is not text in UTF-8, UTF-16 or Windows-1252"
    if found["encoding"] is None:
        kind = f"{path.suffix} file".lstrip()
        raise InputError(
            f"{refusal}: it is a {kind} of binary data ({found['mime_type']}), or text in an "
            "encoding such as Shift-JIS. Save it as UTF-8 text."
        )
    try:
        yield io.TextIOWrapper(io.BytesIO(content), found["encoding"])
    except UnicodeError as error:
        raise InputError(f"{refusal} ({error}). Save it as UTF-8 text.") from error


def read_text(path: Path) -> str:
    with decoding(path.read_bytes(), path) as text:
        return text.read().strip("\ufeff\x1a")


def tidy(text: str) -> str:
    """The text without stray spaces and invisible characters, its accents in one form."""
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", text.translate(_INVISIBLE))
    return " ".join(text.split())


def plain(text: str) -> str:
    """The text with plain quotes, dashes, letters and digits."""
    return text if text.isascii() else text.translate(_LOOKALIKES)
