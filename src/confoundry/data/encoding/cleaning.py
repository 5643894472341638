"""From a user's DataFrame to a table of discrete variables."""

import logging
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from confoundry.data.bins import DEFAULT_BINS, bin_of
from confoundry.data.encoding.column_kinds import MAX_CATEGORIES, choose_coding
from confoundry.data.encoding.columns import ColumnRecord, Treatment
from confoundry.data.encoding.spellings import fold, state_key
from confoundry.data.encoding.values import Values, declared_marks
from confoundry.data.limits import check_size
from confoundry.data.quantities import spell
from confoundry.data.table import MISSING, Table
from confoundry.data.text import tidy
from confoundry.errors import InputError

logger = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Cleaned:
    """The variables, and a record for every column of the frame, kept or not."""

    table: Table
    columns: tuple[ColumnRecord, ...]


def clean(frame: pd.DataFrame, bins: int = DEFAULT_BINS) -> Cleaned:
    """Encode the columns that are variables and leave out the others. No row is dropped.

    Parameters
    ----------
    frame
        One row an observation. It is not changed, and its index is ignored.
    bins
        The number of quantile bins for a continuous column.

    Examples
    --------
    >>> frame = pd.DataFrame({"pain": ["None", "mild", "Mild ", "?"], "site": "Lyon"})
    >>> cleaned = clean(frame)
    >>> cleaned.table.names, cleaned.table.codes.tolist()
    (('pain',), [[1, 0, 0, -1]])
    >>> cleaned.columns[1].note
    "left out: its only value is 'Lyon'"
    """
    if not isinstance(bins, int | np.integer) or not 2 <= bins <= MAX_CATEGORIES:
        raise InputError(f"bins must be a whole number from 2 to {MAX_CATEGORIES}, not {bins!r}.")
    columns = _named_columns(frame)
    if frame.empty:
        raise InputError("The table is empty. It needs named columns and a row an observation.")
    codes = np.empty((len(columns), len(frame)), np.int16)
    records, n_kept = [], 0
    for name, column in columns.items():
        records.append(_clean_column(name, column, int(bins), codes[n_kept]))
        n_kept += records[-1].kept
    if not n_kept:
        reasons = "; ".join(f"{record.name!r} was {record.note}" for record in records[:5])
        raise InputError(f"No column of the table is a variable: {reasons}.")
    return Cleaned(_table(records, codes[:n_kept]), tuple(records))


def encode_like(frame: pd.DataFrame, columns: Iterable[ColumnRecord]) -> Table:
    """Encode new rows as `clean` encoded the old ones, one row out for each row in.

    A value that fits none of a variable's states counts as missing, and is logged as a warning.
    """
    given = {tidy(name): column for name, column in _named_columns(frame).items()}
    kept = [record for record in columns if record.kept]
    codes = np.empty((len(kept), len(frame)), np.int16)
    for variable, record in enumerate(kept):
        if tidy(record.name) not in given:
            raise InputError(
                f"The rows have no column {record.name!r}. Add it, blank if it is unknown."
            )
        values = Values.of(given[tidy(record.name)], declared=record.labels)
        states = _states_like(values, record)
        if n_unknown := values.counts[states == MISSING].sum():
            logger.warning(
                "Column %r: %d values fit no state and count as missing.", record.name, n_unknown
            )
        codes[variable] = values.spread(states)
    return _table(kept, codes)


def _named_columns(frame: pd.DataFrame) -> dict[str, pd.Series]:
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"The table must be a pandas DataFrame, not {type(frame).__name__}.")
    check_size(*frame.shape)
    names = [
        " ".join(map(str, name)).strip() if isinstance(name, tuple) else str(name)
        for name in frame.columns.tolist()
    ]
    seen: dict[str, int] = {}
    for place, name in enumerate(names, 1):
        if (first := seen.setdefault(tidy(name), place)) != place:
            raise InputError(
                f"Duplicate column name: columns {first} and {place} are both called {name!r}. "
                "Rename or remove one."
            )
    return {name: column for name, (_, column) in zip(names, frame.items(), strict=True)}


def _clean_column(name: str, column: pd.Series, bins: int, out: NDArray[np.int16]) -> ColumnRecord:
    values = Values.of(column, declared=declared_marks(column))
    coding = choose_coding(name, values, bins)
    note, n_missing = coding.note, len(column) - int(values.counts.sum())
    if coding.labels:
        out[:] = values.spread(coding.states)
        n_missing += int(values.counts[coding.states == MISSING].sum())
        if n_missing:
            note += f"; {n_missing:,} of {len(column):,} values missing"
    return ColumnRecord(
        name, coding.treatment, note, coding.labels, coding.cuts, coding.notation, n_missing
    )


def _states_like(values: Values, record: ColumnRecord) -> NDArray[np.intp]:
    labels = values.labels
    if record.notation is not None:
        numbers = values.read(record.notation)
        if record.treatment is Treatment.BINS:
            return bin_of(numbers, record.cuts)
        labels = ["" if np.isnan(value) else spell(value, record.notation) for value in numbers]
    elif values.quantities is not None:
        labels = [spell(value, values.notation) for value in values.quantities]
    cased = {folded for folded, count in Counter(map(fold, record.labels)).items() if count > 1}
    state_of = {state_key(label, cased): state for state, label in enumerate(record.labels)}
    return np.array([state_of.get(state_key(label, cased), MISSING) for label in labels], np.intp)


def _table(records: list[ColumnRecord], codes: NDArray[np.int16]) -> Table:
    kept = [record for record in records if record.kept]
    return Table(tuple(r.name for r in kept), tuple(r.labels for r in kept), codes)
