"""Users' names as plain text in formats that give some letters a meaning."""

import re
import unicodedata
from collections.abc import Callable, Sequence

# Only commands that work with no package and under any font encoding. Brackets and stars are
# braced because `\\` and `\midrule` would take them for options at the start of the next row.
_LATEX = {
    **{letter: "\\" + letter for letter in "#$%&_{}"},
    **{letter: "{" + letter + "}" for letter in "[]*-'`"},
    "\\": r"\textbackslash{}",
    "^": r"\^{}",
    "~": r"\~{}",
    "<": "$<$",
    ">": "$>$",
    "|": "$|$",
    '"': r"\texttt{\char34}",
    "ß": r"\ss{}",
    "±": r"$\pm$",
    "\N{MINUS SIGN}": "$-$",
    "†": r"$\dagger$",
    "\N{EN DASH}": "--",
    "\N{EM DASH}": "---",
    **{letter: f"\\{command}{{}}" for letter, command in zip("øØłŁ", "oOlL", strict=True)},
    "æ": r"\ae{}",
    "œ": r"\oe{}",
}
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc",
        strict=True,
    )
)
_GREEK = re.compile(
    r"GREEK SMALL LETTER (?!OMICRON)(\w+)"
    r"|GREEK CAPITAL LETTER (GAMMA|DELTA|THETA|LAMDA|XI|PI|SIGMA|UPSILON|PHI|PSI|OMEGA)"
)
_MARKDOWN = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])")


def one_line(text: str) -> str:
    """`text` with line breaks and other control characters turned into spaces."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


def renamed(names: Sequence[str], rewrite: Callable[[str], str]) -> list[str]:
    """Each name rewritten. One that changes into another gets underscores until it is distinct.

    Examples
    --------
    >>> renamed(["A", "a", "B"], str.lower)
    ['a_', 'a', 'b']
    """
    taken, written = set(names), []
    for name in names:
        new = rewrite(name)
        while new != name and new in taken:
            new += "_"
        taken.add(new)
        written.append(new)
    return written


def code_point(letter: str) -> str:
    """What stands for a letter that the font lacks, so that two names never look the same."""
    return f"(U+{ord(letter):04X})"


def latex(text: str) -> str:
    """Source that pdflatex sets as `text`."""
    return "".join(map(_latex_letter, unicodedata.normalize("NFC", one_line(text))))


def markdown(text: str) -> str:
    """Source that reads as `text` in a cell of a Markdown table."""
    escaped = _MARKDOWN.sub(r"\\\g<0>", one_line(text))
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _latex_letter(letter: str) -> str:
    if letter in _LATEX or letter.isascii():
        return _LATEX.get(letter, letter)
    parts = unicodedata.normalize("NFD", letter)
    if parts[0].isascii() and parts[1:] in _ACCENTS:
        return f"\\{_ACCENTS[parts[1]]}{{{parts[0]}}}"
    greek = _GREEK.fullmatch(unicodedata.name(letter, ""))
    if greek and "Α" <= letter <= "ω":  # noqa: RUF001
        name = greek[1].lower() if greek[1] else greek[2].capitalize()
        return "$\\" + name.replace("amda", "ambda") + "$"
    return code_point(letter)
