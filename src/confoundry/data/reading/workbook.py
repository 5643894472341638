"""A spreadsheet workbook, read into a grid of cells."""

from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd
import pyarrow as pa

from confoundry.data.limits import MAX_WORKBOOK_MB, check_file, check_size
from confoundry.data.reading.grid import Grid
from confoundry.data.reading.layout import extract_table
from confoundry.errors import InputError

if TYPE_CHECKING:
    from python_calamine import CalamineSheet, CalamineWorkbook

_TELL_MERGES = (".xlsx", ".xlsm", ".xls")


def read_workbook(path: Path, sheet: str | None) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """Read the sheet that is named, or else the only visible one that holds a table."""
    from python_calamine import CalamineError, CalamineWorkbook

    check_file(path, MAX_WORKBOOK_MB)
    try:
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            chosen = _only_table(book, path) if sheet is None else _named(book, sheet, path)
            frame, notes = extract_table(_grid(chosen), f"sheet {chosen.name!r} of {path}")
            if len(book.sheet_names) > 1:
                notes = (f"Read the sheet {chosen.name!r}.", *notes)
    except CalamineError as error:
        raise InputError(
            f"{path} is not a readable workbook ({error}). "
            "Save it again without a password, or rename it to .csv if it is text."
        ) from error
    return frame, notes


def _named(book: CalamineWorkbook, sheet: str, path: Path) -> CalamineSheet:
    if sheet not in book.sheet_names:
        raise InputError(f"{path} has no sheet {sheet!r}. Its sheets are {book.sheet_names}.")
    return book.get_sheet_by_name(sheet, load_merged_cells=path.suffix.lower() in _TELL_MERGES)


def _only_table(book: CalamineWorkbook, path: Path) -> CalamineSheet:
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    sheets = (
        _named(book, about.name, path)
        for about in book.sheets_metadata
        if about.visible == SheetVisibleEnum.Visible and about.typ == SheetTypeEnum.WorkSheet
    )
    tables = [sheet for sheet in sheets if sheet.height >= 2 and sheet.width >= 2]
    if not tables:
        raise InputError(f"{path} is empty: no sheet has a header, a row and two columns.")
    if len(tables) > 1:
        largest = max(tables, key=lambda sheet: sheet.height * sheet.width)
        raise InputError(
            f"{path} has several sheets with tables: {', '.join(repr(t.name) for t in tables)}. "
            f'Name the one to read, as in "{path}#{largest.name}".'
        )
    return tables[0]


def _grid(sheet: CalamineSheet) -> Grid:
    check_size(sheet.height - 1, sheet.width)
    rows = sheet.to_python(skip_empty_area=False)
    # A cell merged downwards holds its value once, but shows it in all its rows.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1]:
            if left < len(row):
                row[left] = rows[top][left]
    columns = zip(*rows, strict=True)
    return Grid([pa.chunked_array([list(map(_text, cells))], pa.string()) for cells in columns])


def _text(cell: object) -> str:
    if not isinstance(cell, float):
        return str(cell)
    text = f"{cell:.15g}"  # the digits that a spreadsheet shows
    # A stored number is never ambiguous, so it must not look like a thousand with a separator.
    return text + "0" if text[-4:-3] == "." else text
