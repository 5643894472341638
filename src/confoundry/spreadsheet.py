"""Keeping text in a CSV file from being run as a formula."""

import re

_FORMULA_START = re.compile(r"[\t\r]|\s*[=+\-@]")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


def as_text(cell: str) -> str:
    """Put an apostrophe before a cell that a spreadsheet would evaluate. Numbers stay as they are.

    Examples
    --------
    >>> as_text("=1+1"), as_text("-2.5"), as_text("age")
    ("'=1+1", '-2.5', 'age')
    """
    return f"'{cell}" if _FORMULA_START.match(cell) and not _NUMBER.fullmatch(cell) else cell
