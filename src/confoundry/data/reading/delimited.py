"""Delimited text, read into a grid of cells."""

import csv
import io
import re
from pathlib import Path
from statistics import median

import pandas as pd

from confoundry.data.limits import check_size
from confoundry.data.reading.grid import Cells, Grid
from confoundry.data.reading.layout import HEAD_ROWS, extract_table
from confoundry.data.text import encoding_of
from confoundry.errors import InputError

SEPARATORS = "\t;|, "  # where several fit, the first is the least likely to be part of a cell
HEAD_CHARACTERS = 2_000_000
CHUNK_CELLS = 2_000_000

_WINDOWS_NOTE = (
    "Read as Windows-1252. If letters look wrong, the file is in another encoding, such as "
    "Windows-1251, GBK or Shift-JIS: save it as UTF-8."
)
_DECLARATION = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)  # Excel's way to name it
_QUOTED = re.compile(r'(?<![^\s;|,])"[^"]*(?:""[^"]*)*"')


def read_delimited(path: Path) -> tuple[pd.DataFrame, tuple[str, ...]]:
    encoding = encoding_of(path)
    with path.open(encoding=encoding) as file:
        head = file.read(HEAD_CHARACTERS).removeprefix("\ufeff")
    if not head.strip():
        raise InputError(f"{path} is empty. It needs a header, then a row an observation.")
    if "\0" in head:
        raise InputError(f"{path} holds zero bytes, so it is not plain text. Save it as UTF-8 CSV.")
    if head.lstrip().startswith(("{", "[{", "[\n", "<?xml", "<!DOCTYPE", "<html")):
        raise InputError(f"{path} is not delimited text. Save it as CSV, .xlsx or .parquet.")
    declared = _DECLARATION.match(head)
    separator = declared[1] if declared else _sniff(head, path)
    try:
        rows = csv.reader(io.StringIO(head), delimiter=separator, skipinitialspace=True)
        lengths = [len(row) for _, row in zip(range(HEAD_ROWS), rows, strict=False)]
        check_size(0, max(lengths))
        # The spare column takes a stray separator at the end of a later row.
        columns = _read_columns(path, encoding, separator, max(lengths) + 1)
    except (csv.Error, pd.errors.ParserError) as error:
        raise InputError(_explain(path, str(error))) from error
    frame, notes = extract_table(Grid.of(columns, lengths), str(path))
    if encoding == "cp1252":
        notes = (_WINDOWS_NOTE, *notes)
    return frame, notes


def _sniff(head: str, path: Path) -> str:
    """Ask the sniffer about the table's own lines, without what is known to mislead it."""
    lines = _QUOTED.sub("x", head).split("\n", HEAD_ROWS)[:HEAD_ROWS]
    lines = [line.strip(" ") for line in lines if line.strip()]
    widths = [sum(map(line.count, "\t;|")) or line.count(",") for line in lines]
    usual = median(widths)
    # Titles and footnotes are short. Rows may be ragged, so only a mark's presence is shown.
    sample = [
        "x" + "x".join(mark for mark in SEPARATORS if mark in line) + "x"
        for line, width in zip(lines, widths, strict=True)
        if width >= usual / 2
    ]
    sniffer = csv.Sniffer()
    sniffer.preferred = list(SEPARATORS)
    try:
        return sniffer.sniff("\n".join(sample), SEPARATORS[:-1] if usual else " ").delimiter
    except csv.Error as error:
        raise InputError(
            f"{path} has one column, or no separator that its rows share. Separate the columns "
            "with commas, semicolons or tabs, or name the separator in a first line such as sep=;"
        ) from error


def _read_columns(path: Path, encoding: str, separator: str, width: int) -> list[Cells]:
    """Read in chunks, so that a repeated text is held once a chunk and not once a cell."""
    chunks: list[list[Cells]] = [[] for _ in range(width)]
    n_rows = 0
    with pd.read_csv(
        path,
        sep=separator,
        encoding=encoding,
        compression=None,
        header=None,
        names=range(width),
        dtype=str,  # as "category", a chunk of digits would become numbers, and 01 become 1
        na_filter=False,
        skipinitialspace=True,
        skip_blank_lines=False,
        low_memory=False,
        chunksize=max(HEAD_ROWS, CHUNK_CELLS // width),
    ) as reader:
        for chunk in reader:
            n_rows += len(chunk)
            check_size(n_rows - 1, width - 1)
            for parts, (_, column) in zip(chunks, chunk.items(), strict=True):
                parts.append(Cells.of(column))
    return [Cells.join(chunks.pop(0)) for _ in range(width)]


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
