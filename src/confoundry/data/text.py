"""Text as people save and type it: its encoding, its stray spaces, its ways to say "no value"."""

import unicodedata
from pathlib import Path

from confoundry.errors import InputError

# In order of preference. Left to rank all code pages, the library misjudges short tables.
ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_32", "cp1252"]

_SPREADSHEET_ERRORS = ("#n/a", "#null!", "#div/0!", "#value!", "#ref!", "#num!", "#name?")
MISSING_MARKS = frozenset(
    ("", "na", "?", "*", "n/a", "nan", "null", "<na>", "\\n", *_SPREADSHEET_ERRORS)
)

# Byte-order marks, zero-width spaces, direction marks and the end-of-file mark of DOS.
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060\x1a"))

# What a word processor or an East Asian keyboard puts in place of plain characters.
_LOOKALIKES = {
    **str.maketrans("\u2018\u2019\u201c\u201d\u2013\u2014\u2212", "''\"\"---"),
    **{code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)},
}


def encoding_of(path: Path) -> str:
    from charset_normalizer import from_path

    # No text is too messy to be a table, so all that decode are returned.
    fits = from_path(path, cp_isolation=ENCODINGS, threshold=10, preemptive_behaviour=False)
    if not fits:
        raise InputError(f"{path} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    return min((fit.encoding for fit in fits), key=ENCODINGS.index)


def tidy(text: str) -> str:
    """The text without stray spaces and invisible characters, its accents in one form."""
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", text.translate(_INVISIBLE))
    return " ".join(text.split())


def plain(text: str) -> str:
    """The text with plain quotes, dashes, letters and digits."""
    return text if text.isascii() else text.translate(_LOOKALIKES)
