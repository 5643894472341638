"""Text as people save and type it: its encoding, its stray spaces, its ways to say "no value"."""

import unicodedata
from pathlib import Path

from confoundry.errors import InputError

# Left to choose among all code pages, the library takes short Western text for Baltic or Czech.
ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_32", "cp1252"]

_SPREADSHEET_ERRORS = ("#n/a", "#null!", "#div/0!", "#value!", "#ref!", "#num!", "#name?")
MISSING_MARKS = frozenset(
    ("", "na", "?", "*", "n/a", "nan", "null", "<na>", "\\n", *_SPREADSHEET_ERRORS)
)

# Byte-order marks, zero-width spaces, direction marks and the end-of-file mark of DOS.
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060\x1a"))


def encoding_of(path: Path) -> str:
    from charset_normalizer import from_path

    match = from_path(path, cp_isolation=ENCODINGS, threshold=10, preemptive_behaviour=False).best()
    if match is None:
        raise InputError(f"{path} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    return match.encoding


def tidy(text: str) -> str:
    """The text without stray spaces and invisible characters, its accents in one form."""
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", text.translate(_INVISIBLE))
    return " ".join(text.split())
