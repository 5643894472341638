"""Finding the table in a grid of cells: its header, and the rows and columns that are not data."""

import re

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from confoundry.data.quantities import is_number, number
from confoundry.data.reading.columns import typed_column
from confoundry.data.reading.grid import Grid
from confoundry.data.text import MISSING_MARKS
from confoundry.errors import InputError

HEAD_ROWS = 200  # the header is among these
MAX_FOOTER_ROWS = 20

_TOTAL = re.compile(r"(grand |sub)?(totals?|sum|summe|gesamt|mean|average)\b.{0,20}", re.IGNORECASE)
_PROSE = re.compile(r"[^\W\d]\S* |:$|^\W{3,}$")
_RULE = re.compile(r"[-=:+_ ]{3,}")


def extract_table(grid: Grid, source: str) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """The table under its header, and notes on what was skipped."""
    widths = grid.filled.sum(axis=0)
    rows = np.flatnonzero(widths)
    if not len(rows):
        raise InputError(f"There is no table in {source}: it is empty.")
    header = _find_header(grid, rows, widths)
    skipped = {"above the header": rows[rows < header]}
    rows = rows[rows > header]
    for reason, find in (
        ("repeating the header", _repeated_headers),
        ("of comments", _comments),
        ("of totals or notes below the table", _footer),
        ("describing the columns", _subheaders),
    ):
        skipped[reason] = find(grid, header, rows)
        rows = np.delete(rows, rows.searchsorted(skipped[reason]))
    if not len(rows):
        raise InputError(f"The table in {source} is empty: there are no rows under the header.")
    _check_header(grid, header, rows, len(skipped["repeating the header"]), source)
    names, notes = _name_columns(grid, header, rows, source)
    told = [_skip_note(grid, found, reason) for reason, found in skipped.items() if len(found)]
    frame = pd.DataFrame({c: typed_column(grid.pop(c, rows)) for c in names}, copy=False)
    frame.columns = pd.Index(list(names.values()))
    return frame, (*told, *notes)


def _find_header(grid: Grid, rows: NDArray[np.intp], widths: NDArray[np.intp]) -> int:
    """The first of the fullest rows if it reads like names, or else the first fairly full one."""
    head = rows[:HEAD_ROWS]
    head = np.array([row for row in head if not _is_comment(grid, row, int(widths[head].max()))])
    widest = widths[head].max()
    fullest = int(head[widths[head].argmax()])
    first = int(head[(widths[head] > widest / 2).argmax()])
    return fullest if fullest != first and _reads_like_names(grid, fullest, rows) else first


def _is_comment(grid: Grid, row: int, width: int) -> bool:
    filled = grid.filled[:, row]
    return bool(filled[0] and filled.sum() < width and grid.cell(row, 0).startswith("# "))


def _are_lone_words(grid: Grid, row: int) -> bool:
    """Whether the row holds only words, each of which occurs nowhere else in its column."""
    cells = grid.cells(row)
    if any(is_number(text) or text.lower() in MISSING_MARKS for text in cells.values()):
        return False
    return all(grid.count(row, column) == 1 for column in cells)


def _reads_like_names(grid: Grid, row: int, rows: NDArray[np.intp]) -> bool:
    """Words that occur nowhere else, although other values in their columns do repeat."""
    repeating = (grid.n_distinct(column) < len(rows) for column in grid.cells(row))
    return _are_lone_words(grid, row) and sum(repeating) >= 2


def _repeated_headers(grid: Grid, header: int, rows: NDArray[np.intp]) -> NDArray[np.intp]:
    """Files joined end to end repeat their header. In a file without one, data repeat it too."""
    found = rows
    columns = list(grid.cells(header))[1:] or [0]  # a byte-order mark may precede the first name
    for column in columns:
        found = found[grid.alike(header, column)[found]]
        if not len(found):
            return found
    only_there = all(grid.count(header, column) == len(found) + 1 for column in columns)
    return found if only_there and len(found) < len(rows) / 3 else rows[:0]


def _comments(grid: Grid, header: int, rows: NDArray[np.intp]) -> NDArray[np.intp]:
    found = rows[grid.starts_with("# ", 0)[rows]]
    return found[grid.filled[:, found].sum(axis=0) <= grid.filled[:, header].sum() / 2]


def _footer(grid: Grid, header: int, rows: NDArray[np.intp]) -> NDArray[np.intp]:
    width = grid.filled[:, header].sum()
    end = len(rows)
    for at in range(len(rows) - 1, max(0, len(rows) - 1 - MAX_FOOTER_ROWS), -1):
        cells = grid.cells(rows[at])
        column, text = next(iter(cells.items()))
        if grid.count(rows[at], column) > 1:
            break
        is_total = _TOTAL.fullmatch(text) and all(map(is_number, list(cells.values())[1:]))
        is_prose = text.lower() not in MISSING_MARKS and _PROSE.search(text)
        is_remark = is_prose and len(cells) == 1 and width > 2
        is_short = len(cells) <= max(1, width / 2) or (len(cells) < width and is_prose)
        set_apart = rows[at] - rows[at - 1] > 1 and rows[1] - rows[0] == 1
        if (at == end - 1 and (is_total or is_remark)) or (
            set_apart and is_short and (is_prose or len(cells) == 1)
        ):
            end = at
        elif not is_short:
            break
    return rows[end:]


def _subheaders(grid: Grid, header: int, rows: NDArray[np.intp]) -> NDArray[np.intp]:
    """Rules, units or a survey's questions, between the header and the data."""
    for at, row in enumerate(rows[:3].tolist()):
        is_rule = all(map(_RULE.fullmatch, grid.cells(row).values()))
        if not (is_rule or _describes_columns(grid, row, rows)):
            return rows[:at]
    return rows[:3]


def _describes_columns(grid: Grid, row: int, rows: NDArray[np.intp]) -> bool:
    if len(rows) < 8 or not _are_lone_words(grid, row):
        return False
    cells = grid.cells(row)
    over_numbers = {c for c in cells if sum(is_number(grid.cell(r, c)) for r in rows[3:8]) > 2}
    if over_numbers == set(cells):
        return True
    # One observation is hardly the only one of its kind in two columns that have few kinds.
    plain = {c for c in cells if grid.n_distinct(c) - 3 <= len(rows) / 5}
    return len(plain | over_numbers) >= 2 and _reads_like_names(grid, row, rows)


def _check_header(
    grid: Grid, header: int, rows: NDArray[np.intp], n_repeats: int, source: str
) -> None:
    """Refuse a first row of data, whose values would become names."""
    cells = grid.cells(header)
    texts = list(cells.values())
    if texts in ([str(n + start) for n in range(len(texts))] for start in (0, 1)):
        return  # numbered columns
    if len(set(texts)) == len(texts) and all(len(text) == 1 and text.isalpha() for text in texts):
        return  # columns A, B, C may well hold the answers A, B, C
    like_data = sum(
        grid.count(header, c) > 1 + n_repeats or number(cells[c]) % 1 > 0 for c in cells
    )
    if like_data > len(cells) / 2 and (like_data > 2 or grid.n_distinct(0) < len(rows)):
        raise InputError(
            f"The table in {source} seems to have no header: the values in row {header + 1} "
            f"({', '.join(texts[:4])[:80]}) look like data. Add a first row of column names."
        )


def _name_columns(
    grid: Grid, header: int, rows: NDArray[np.intp], source: str
) -> tuple[dict[int, str], list[str]]:
    names = grid.cells(header)
    n_filled = {
        c: int(filled[rows].sum()) for c, filled in enumerate(grid.filled) if c not in names
    }
    unnamed = [c for c, count in n_filled.items() if count]
    length = grid.lengths[header] if header < len(grid.lengths) else None
    index_note = "Left out the first column, a saved row index."
    if unnamed == [length] and n_filled[unnamed[0]] > len(rows) / 2 and grid.is_unique(0, rows):
        # R writes row names without a header cell above them.
        return {column + 1: name for column, name in names.items()}, [index_note]
    notes = []
    for column in unnamed:
        row = int(rows[grid.filled[column, rows].argmax()])
        sparse = n_filled[column] <= len(rows) / 2
        if length is not None and (column >= length or (sparse and column == max(names) + 1)):
            raise InputError(
                f"Row {row + 1} of {source} has more cells than the header: "
                f"{grid.cell(row, column)[:60]!r} is under no name. "
                "Name that column, or put quotes around a cell that holds the separator."
            )
        if column < min(names) and _is_index(grid, column, rows):
            notes.append(index_note)
        elif sparse and column > max(names):
            notes.append(f"Left out column {column + 1}: it has no name and is mostly empty.")
        else:
            names[column] = f"column {column + 1}"
            notes.append(f"Column {column + 1} has no name and is called {names[column]!r}.")
    return dict(sorted(names.items())), notes


def _is_index(grid: Grid, column: int, rows: NDArray[np.intp]) -> bool:
    """Unique labels, or a count that starts again where tables were joined."""
    first = [grid.cell(row, column) for row in rows[:3]]
    return first in (["0", "1", "2"], ["1", "2", "3"]) or grid.is_unique(column, rows)


def _skip_note(grid: Grid, rows: NDArray[np.intp], reason: str) -> str:
    text = ", ".join(grid.cells(rows[0]).values())
    amount = "1 row" if len(rows) == 1 else f"{len(rows):,} rows"
    return f"Skipped {amount} {reason} (row {rows[0] + 1}: {text[:60]!r})."
