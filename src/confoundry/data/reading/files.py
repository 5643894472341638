"""Reading a table from a file: Excel, Parquet or delimited text."""

import os
from collections.abc import Collection
from pathlib import Path

import pandas as pd

from confoundry.data.encoding.values import declared_marks
from confoundry.data.limits import MAX_TABLE_MB, check_file, check_size
from confoundry.data.reading.delimited import read_delimited
from confoundry.data.reading.workbook import read_workbook
from confoundry.errors import InputError

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
PARQUET_SUFFIXES = (".parquet", ".pq")


def read_table(path: str | os.PathLike[str]) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """Read a table as it was saved, leaving the meaning of its cells to `clean`.

    Parameters
    ----------
    path
        The suffix tells Excel and Parquet; anything else is delimited text.
        `book.xlsx#Wave 2` names one sheet of a workbook.

    Returns
    -------
    frame, notes
        The table, and one sentence for each thing that was skipped or assumed.

    Examples
    --------
    >>> frame, notes = read_table("survey.csv")  # doctest: +SKIP
    """
    file, sheet = _split_sheet(Path(path))
    try:
        if file.suffix.lower() in WORKBOOK_SUFFIXES:
            frame, notes = read_workbook(file, sheet)
        else:
            check_file(file, MAX_TABLE_MB)
            if file.suffix.lower() in PARQUET_SUFFIXES:
                return _read_parquet(file), ()
            frame, notes = read_delimited(file)
    except OSError as error:
        raise InputError(f"{file} cannot be read: {error.strerror or error}.") from error
    return _blank_undeclared(frame), notes


def _blank_undeclared(frame: pd.DataFrame, declared: Collection[str] = ()) -> pd.DataFrame:
    """We read text as categories to save memory. That must not declare `NA` a label."""
    for place, (name, column) in enumerate(list(frame.items())):
        if name not in declared and (marks := declared_marks(column)):
            frame.isetitem(place, column.cat.remove_categories(marks).array)
    return frame


def _split_sheet(path: Path) -> tuple[Path, str | None]:
    for suffix in WORKBOOK_SUFFIXES:
        end = path.name.lower().find(suffix + "#") + len(suffix)
        if end >= len(suffix) and not os.path.lexists(path):
            return path.with_name(path.name[:end]), path.name[end + 1 :]
    return path, None


def _read_parquet(path: Path) -> pd.DataFrame:
    import pyarrow
    from pyarrow import parquet

    try:
        with parquet.ParquetFile(path) as file:
            check_size(file.metadata.num_rows, file.metadata.num_columns)
            schema = file.schema_arrow
        # As dictionaries, labels take a byte or two a cell instead of their whole text.
        with parquet.ParquetFile(path, read_dictionary=schema.names) as file:
            frame = file.read().to_pandas()
    except pyarrow.ArrowException as error:
        raise InputError(
            f"{path} is not a readable Parquet file ({error}). Save it again."
        ) from error
    # A named index may be a variable.
    is_named = any(name is not None for name in frame.index.names)
    declared = {field.name for field in schema if pyarrow.types.is_dictionary(field.type)}
    return _blank_undeclared(frame.reset_index(drop=not is_named, allow_duplicates=True), declared)
