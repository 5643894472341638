"""Text as people save and type it: its encoding, its stray spaces, its ways to say "no value"."""

import unicodedata
from pathlib import Path

from confoundry.errors import InputError

# In order of preference. Left to rank all code pages, the library misjudges short tables.
ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_32", "cp1252"]
# Other scripts decode as Windows-1252 too, into what the library measures as mess. Finnish is
# somewhat messy as well, so it takes a great deal, or far more than as Cyrillic.
_CYRILLIC = "cp1251"
_NONSENSE, _MESS_RATIO, _MESS_MARGIN = 1.5, 20, 0.13

_SPREADSHEET_ERRORS = ("#n/a", "#null!", "#div/0!", "#value!", "#ref!", "#num!", "#name?")
MISSING_MARKS = frozenset(
    ("", "na", "?", "*", "n/a", "nan", "null", "<na>", "\\n", *_SPREADSHEET_ERRORS)
)
# These are also real answers (North America, not applicable), if a categorical declares them.
DECLARABLE_MARKS = frozenset(("NA", "Na", "na", "N/A", "n/a"))

# Byte-order marks, zero-width spaces, direction marks and the end-of-file mark of DOS.
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060\x1a"))

# What a word processor or an East Asian keyboard puts in place of plain characters.
_LOOKALIKES = {
    **str.maketrans("\u2018\u2019\u201c\u201d\u2013\u2014\u2212", "''\"\"---"),
    **{code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)},
}


def encoding_of(path: Path) -> str:
    from charset_normalizer import from_path

    # With these thresholds the library drops no code page as messy, and stops at no language.
    fits = from_path(
        path,
        cp_isolation=[*ENCODINGS, _CYRILLIC],
        threshold=10,
        language_threshold=2,
        preemptive_behaviour=False,
    )
    mess = {name: fit.chaos for fit in fits for name in fit.could_be_from_charset}
    encoding = next((name for name in ENCODINGS if name in mess), None)
    most = min(_NONSENSE, _MESS_RATIO * mess.get(_CYRILLIC, _NONSENSE) + _MESS_MARGIN)
    if encoding is None or (encoding == "cp1252" and mess[encoding] > most):
        raise InputError(
            f"{path} does not look like text in UTF-8, UTF-16 or Windows-1252. Its encoding may be "
            "Windows-1251, GBK, Shift-JIS or the like. Save it as UTF-8."
        )
    return encoding


def tidy(text: str) -> str:
    """The text without stray spaces and invisible characters, its accents in one form."""
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", text.translate(_INVISIBLE))
    return " ".join(text.split())


def plain(text: str) -> str:
    """The text with plain quotes, dashes, letters and digits."""
    return text if text.isascii() else text.translate(_LOOKALIKES)
