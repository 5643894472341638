"""Reading a table from a file, whose suffix picks the reader."""

import os
from pathlib import Path

import pandas as pd

from confoundry.data.limits import MAX_TABLE_MB, check_file
from confoundry.data.reading.delimited import read_delimited
from confoundry.data.reading.formats import refuse_by_suffix
from confoundry.data.reading.labelled import LABELLED_FORMATS, read_labelled
from confoundry.data.reading.parquet import read_parquet
from confoundry.data.reading.workbook import read_workbook
from confoundry.errors import InputError

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
PARQUET_SUFFIXES = (".parquet", ".pq")


def read_table(path: str | os.PathLike[str]) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """Read a table as it was saved, leaving the meaning of its cells to `clean`.

    Parameters
    ----------
    path
        The suffix tells Excel, Parquet, Stata, SPSS and SAS; anything else is delimited text.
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
    suffix = file.suffix.lower()
    try:
        if suffix in WORKBOOK_SUFFIXES:
            return read_workbook(file, sheet)
        check_file(file, MAX_TABLE_MB)
        refuse_by_suffix(file)
        if suffix in LABELLED_FORMATS:
            return read_labelled(file)
        return read_parquet(file) if suffix in PARQUET_SUFFIXES else read_delimited(file)
    except OSError as error:
        raise InputError(f"{file} cannot be read: {error.strerror or error}.") from error


def _split_sheet(path: Path) -> tuple[Path, str | None]:
    for suffix in WORKBOOK_SUFFIXES:
        end = path.name.lower().find(suffix + "#") + len(suffix)
        if end >= len(suffix) and not os.path.lexists(path):
            return path.with_name(path.name[:end]), path.name[end + 1 :]
    return path, None
