"""Delimited text, read into a grid of cells."""

import csv
import io
import re
from bisect import bisect
from itertools import accumulate, islice
from pathlib import Path

import pandas as pd
import pyarrow as pa

from confoundry.data.limits import check_size, most_rows
from confoundry.data.reading.formats import refuse_by_content
from confoundry.data.reading.grid import Grid
from confoundry.data.reading.layout import HEAD_ROWS, extract_table
from confoundry.data.text import decoding
from confoundry.errors import InputError

SEPARATORS = "\t;|, "  # where several fit, the first is the least likely to be part of a cell
HEAD_CHARACTERS = 2_000_000
SNIFFED_CHARACTERS = 20_000
MIN_SNIFFED_ROWS = 20

_WINDOWS_NOTE = (
    "Read as Windows-1252. If letters look wrong, the file is in another encoding, such as "
    "Windows-1251, GBK or Shift-JIS: save it as UTF-8."
)
_DECLARATION = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)  # Excel's way to name it


def read_delimited(path: Path) -> tuple[pd.DataFrame, tuple[str, ...]]:
    grid, encoding = _read_file(path)
    frame, notes = extract_table(grid, str(path))
    return frame, (_WINDOWS_NOTE, *notes) if encoding == "Windows-1252" else notes


def _read_file(path: Path) -> tuple[Grid, str]:
    content = path.read_bytes()
    refuse_by_content(content, path)
    with decoding(content, path) as text:
        try:
            return _parse(text, path), text.encoding
        except (csv.Error, pd.errors.ParserError) as error:
            raise InputError(_explain(path, str(error))) from error


def _parse(text: io.TextIOWrapper, path: Path) -> Grid:
    head = text.read(HEAD_CHARACTERS).lstrip("\ufeff")
    text.seek(0)
    if not head.strip():
        raise InputError(f"{path} is empty. It needs a header, then a row an observation.")
    declared = _DECLARATION.match(head)
    separator = declared[1] if declared else _sniff(head)
    rows = csv.reader(io.StringIO(head), delimiter=separator, skipinitialspace=True)
    lengths = [len(row) for row in islice(rows, HEAD_ROWS)]
    width = max(lengths)
    # Labels of several words do not make a table of a single column.
    if width == 1 or (separator == " " and lengths.count(1) > len(lengths) / 10):
        raise InputError(
            f"{path} has one column, or no separator that its rows share. Separate the columns "
            "with commas, semicolons or tabs, or name the separator in a first line such as sep=;"
        )
    check_size(0, width)
    cells = pd.read_csv(
        text,
        sep=separator,
        header=None,
        names=range(width + 1),  # the spare column takes a stray separator at the end of a row
        dtype=pd.ArrowDtype(pa.large_string()),  # which makes no Python string of any cell
        na_filter=False,
        skipinitialspace=True,
        skip_blank_lines=False,
        nrows=most_rows(width) + 2,
    )
    check_size(len(cells) - 1, width)
    return Grid([pa.chunked_array(column) for _, column in cells.items()], lengths)


def _sniff(head: str) -> str:
    """The separator of CleverCSV's highest consistency measure, among those that we read."""
    from clevercsv.detect_pattern import pattern_score
    from clevercsv.detect_type import type_score
    from clevercsv.dialect import SimpleDialect
    from clevercsv.exceptions import Error

    lines = head.replace("\0", "").split("\n", HEAD_ROWS)[:HEAD_ROWS]
    lines = [line for line in lines if line.strip() and not line.startswith("# ")]
    n_short = bisect(list(accumulate(map(len, lines))), SNIFFED_CHARACTERS)
    sample = "\n".join(lines[: max(MIN_SNIFFED_ROWS, n_short)])

    def consistency(separator: str) -> float:
        dialect = SimpleDialect(separator, '"', "")
        try:
            # Without the floor, labels of no type that it knows count against the right separator.
            return float(pattern_score(sample, dialect) * type_score(sample, dialect, eps=0.5))
        except Error:  # a cell of over 100,000 characters: a long row that this does not split
            return 0.0

    return max(SEPARATORS, key=consistency)


def _explain(path: Path, error: str) -> str:
    if long_row := re.search(r"in line (\d+), saw", error):
        return (
            f"Row {long_row[1]} of {path} has more cells than the header. "
            "Put quotes around a cell that holds the separator."
        )
    start = re.search(r"starting at row (\d+)", error)
    if start or "field limit" in error:
        where = f" in row {int(start[1]) + 1}" if start else ""
        return f"{path} has a quote{where} that is never closed. Close it or remove it."
    return f"{path} cannot be read as a table ({error.strip()}). Save it again as CSV."
