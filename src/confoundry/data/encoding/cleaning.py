"""From a user's DataFrame to a table of variables, and from new rows to the same variables."""

import logging
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from graphlib import TopologicalSorter

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from confoundry.data.bins import bin_of
from confoundry.data.declarations import DESIGN_KINDS, Declarations, Kind, suggestion
from confoundry.data.encoding.coding import finite
from confoundry.data.encoding.columns import Column, ColumnRecord, Treatment
from confoundry.data.encoding.counts import find_count
from confoundry.data.encoding.design import with_design
from confoundry.data.encoding.formulas import find_formulas
from confoundry.data.encoding.identifiers import MAX_CATEGORIES
from confoundry.data.encoding.indicators import find_indicators, merge, read_flag
from confoundry.data.encoding.no_answer import find_codes
from confoundry.data.encoding.notations import without_unit
from confoundry.data.encoding.recodes import find_recodes
from confoundry.data.encoding.skips import filled, find_skips
from confoundry.data.encoding.source import Source, named_columns
from confoundry.data.encoding.spellings import fold, state_key
from confoundry.data.encoding.subjects import find_subject
from confoundry.data.encoding.values import Values
from confoundry.data.encoding.weights import find_weight
from confoundry.data.quantities import spell
from confoundry.data.table import MISSING, Table
from confoundry.data.text import DECLARABLE_MARKS, tidy
from confoundry.errors import InputError

logger = logging.getLogger(__name__)

# Each looks at the columns together, as the ones before left them, and returns those it changes.
_FINDERS = (
    find_count,
    find_weight,
    find_codes,
    find_subject,
    find_indicators,
    find_recodes,
    find_formulas,
    find_skips,
)


@dataclass(frozen=True, eq=False)
class Cleaned:
    """The variables, and a record for every column of the frame, in its order.

    After those comes a record for each variable that was made of indicator columns.
    """

    table: Table
    columns: tuple[ColumnRecord, ...]


def clean(
    frame: pd.DataFrame,
    bins: int | None = None,
    declared: Declarations | None = None,
    variables: Collection[str] = (),
) -> Cleaned:
    """Encode the columns that are variables, and read or leave out the others.

    Parameters
    ----------
    frame
        It is not changed, and its index is ignored.
    bins
        The number of quantile bins for a numeric column. Without it, numbers stay numbers.
    declared
        The user's word on the columns.
    variables
        Names that stay variables even if other columns define them.

    Examples
    --------
    >>> frame = pd.DataFrame({"pain": ["None", "mild", "Mild ", "?"], "site": "Lyon"})
    >>> cleaned = clean(frame)
    >>> cleaned.table.names, cleaned.table.codes.tolist()
    (('pain',), [[1, 0, 0, -1]])
    >>> cleaned.columns[1].note
    "left out: its only value is 'Lyon'"
    """
    if bins is not None and not (isinstance(bins, int | np.integer) and 1 < bins <= MAX_CATEGORIES):
        raise InputError(f"bins must be a whole number from 2 to {MAX_CATEGORIES}, not {bins!r}.")
    source = Source.of(frame, declared or Declarations(), variables, bins and int(bins))
    columns = {name: source.code(name) for name in source.cells}
    for find in _FINDERS:
        columns |= find(columns, source)
    _check_declared(source.declared, columns)
    done = [_with_blanks_counted(column) for column in columns.values()]
    records = tuple(column.record for column in done)
    if not any(record.kept for record in records):
        reasons = "; ".join(f"{record.name!r}: {record.note}" for record in records[:5])
        raise InputError(f"No column of the table is a variable. {reasons}.")
    return Cleaned(with_design(_table(done), source.cells, records), records)


def encode_like(
    frame: pd.DataFrame, columns: Iterable[ColumnRecord], *, row_for_row: bool = False
) -> Table:
    """Encode new rows as `clean` encoded the old ones.

    A value that fits none of a variable's states counts as missing, and is logged as a warning.
    With `row_for_row`, no column of counts, weights, subjects or interventions is read.
    """
    records = list(columns)
    given = {tidy(name): column for name, column in named_columns(frame).items()}
    cells = {r.name: given[tidy(r.name)] for r in records if tidy(r.name) in given}
    encoded = {record.name: _column_like(record, cells) for record in records if record.kept}
    waiting = {record.name: record.skip.gate for record in records if record.skip}
    for name in TopologicalSorter({name: [gate] for name, gate in waiting.items()}).static_order():
        if name in waiting:
            encoded[name] = filled(encoded[name], encoded[waiting[name]])
    table = _table(list(encoded.values()))
    return table if row_for_row else with_design(table, cells, records)


def _check_declared(declared: Declarations, names: Collection[str]) -> None:
    known = set(map(tidy, names))
    for name in (*declared.kinds, *declared.missing):
        if name is not None and name not in known:
            raise InputError(f"The table has no column {name!r}.{suggestion(name, names)}")
    for kind in DESIGN_KINDS:
        if len(named := [name for name, other in declared.kinds.items() if other is kind]) > 1:
            raise InputError(
                f"Both {named[0]!r} and {named[1]!r} are of the kind {kind}. A table has one such "
                "column: choose one, or combine them."
            )


def _with_blanks_counted(column: Column) -> Column:
    if not (n_missing := int(np.count_nonzero(column.codes == MISSING))):
        return column
    remark = f"{n_missing:,} of {len(column.codes):,} values missing"
    return replace(column, record=column.record.remarked(remark, n_missing=n_missing))


def _column_like(record: ColumnRecord, cells: Mapping[str, pd.Series]) -> Column:
    for name in record.sources or [record.name]:
        if name not in cells:
            raise InputError(f"The rows have no column {name!r}. Add it, blank if it is unknown.")
    if record.sources:
        flags = [read_flag(Values.of(cells[name])) for name in record.sources]
        return Column(record, merge(flags, len(record.labels)))
    values = Values.of(cells[record.name])
    values = values.without(record.missing).without_labels(DECLARABLE_MARKS - {*record.labels})
    if record.notation is not None:
        values = without_unit(record.name, values, 1)
    numbers = None
    if record.treatment is Treatment.CATEGORIES:
        values, states = _states_like(values, record)
    else:
        assert record.notation is not None
        read = values.read(record.notation)
        states = bin_of(read, record.cuts)
        states += bool(record.skip) & (states != MISSING)
        numbers = values.spread_numbers(finite(read))
    codes = values.spread(states)
    if n_unknown := values.n_filled - np.count_nonzero(codes != MISSING):
        logger.warning(
            "Column %r: %d values fit no state and count as missing.", record.name, n_unknown
        )
    return Column(record, codes, numbers)


def _states_like(values: Values, record: ColumnRecord) -> tuple[Values, NDArray[np.intp]]:
    if record.notation is None or values.quantities is not None:
        values = values.as_labels()
        labels = values.labels
    else:
        numbers = values.read(record.notation)
        labels = ["" if np.isnan(value) else spell(value, record.notation) for value in numbers]
    cased = {folded for folded, count in Counter(map(fold, record.labels)).items() if count > 1}
    state_of = {state_key(label, cased): state for state, label in enumerate(record.labels)}
    states = [state_of.get(state_key(label, cased), MISSING) for label in labels]
    return values, np.array(states, np.intp)


def _table(columns: Sequence[Column]) -> Table:
    kept = [column for column in columns if column.record.kept]
    records = [column.record for column in kept]
    return Table(
        tuple(record.name for record in records),
        tuple(record.labels for record in records),
        np.stack([column.codes for column in kept]),
        numbers={
            v: column.numbers
            for v, column in enumerate(kept)
            if column.numbers is not None and column.record.treatment is Treatment.NUMBERS
        },
        scales={v: scale for v, r in enumerate(records) if (scale := r.scale) is not None},
        # "Does not apply" has no place in the order.
        ordinal=frozenset(
            v for v, r in enumerate(records) if r.kind is Kind.ORDINAL and not r.skip
        ),
    )
