"""The sizes past which input is refused."""

from pathlib import Path

from confoundry.errors import InputError

MAX_ROWS = 20_000_000
MAX_COLUMNS = 5_000
MAX_CELLS = 500_000_000
MAX_TABLE_MB = 2_000
MAX_WORKBOOK_MB = 300
MAX_KNOWLEDGE_MB = 5


def check_size(n_rows: int, n_columns: int) -> None:
    """Refuse a table that is too large. The counts may be of the part read so far."""
    for count, limit, unit, remedy in (
        (n_columns, MAX_COLUMNS, "columns", "Keep the columns of interest"),
        (n_rows, MAX_ROWS, "rows", "Take a random sample of the rows"),
        (n_rows * n_columns, MAX_CELLS, "cells", "Keep fewer rows or columns"),
    ):
        if count > limit:
            raise InputError(f"The table has more than {limit:,} {unit}, the limit. {remedy}.")


def most_rows(n_columns: int) -> int:
    """How many rows a table of this width may have, so that a reader can stop there."""
    return min(MAX_ROWS, MAX_CELLS // max(1, n_columns))


def check_file(path: Path, max_mb: int) -> None:
    """Refuse a file that is absent or too large, without reading it."""
    if not path.exists():
        raise InputError(f"There is no file {path}. Check the path.")
    if not path.is_file():
        raise InputError(f"{path} is a folder or a stream. Give the path of a saved file.")
    if path.stat().st_size > max_mb * 10**6:
        raise InputError(f"{path} is larger than {max_mb:,} MB, the limit. Make it smaller.")
