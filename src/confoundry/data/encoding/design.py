"""Columns that say how the rows came about: counts, weights, subjects and interventions."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from confoundry.data.declarations import Kind, suggestion
from confoundry.data.encoding.columns import Column, ColumnRecord, Treatment
from confoundry.data.encoding.notations import GAPS, find_notations
from confoundry.data.encoding.values import Values
from confoundry.data.limits import most_rows
from confoundry.data.table import Table
from confoundry.data.text import DECLARABLE_MARKS, tidy
from confoundry.errors import InputError

_NOTES = {
    Kind.COUNT: "how often each row occurs",
    Kind.WEIGHT: "the survey weight of each row",
    Kind.SUBJECT: "rows that share it are not independent",
    Kind.INTERVENED: "names the variable that was set in each row",
}
_MAX_AMOUNT = 1e100  # sums and squares of these stay finite
_NOTHING_SET = GAPS | {"", "0", "no", "none", "nothing", "control", "obs", "baseline"}
_NOTHING_SET |= {"observed", "observation", "observational"}


def design_column(name: str, kind: Kind, reason: str = "") -> Column:
    note = _NOTES[kind] + (f" ({reason})" if reason else "")
    return Column.left_out(name, Treatment.DESIGN, note, kind)


def with_design(
    table: Table, cells: Mapping[str, pd.Series], records: Sequence[ColumnRecord]
) -> Table:
    """The table with what its design columns say. A row that is counted n times becomes n rows."""
    design = {
        r.kind: r.name for r in records if r.treatment is Treatment.DESIGN and r.name in cells
    }
    if name := design.get(Kind.INTERVENED):
        columns = [record.name for record in records]
        table = replace(table, intervened=_intervened(name, cells[name], table.names, columns))
    if name := design.get(Kind.SUBJECT):
        table = replace(table, subjects=subjects_of(cells[name]))
    if name := design.get(Kind.WEIGHT):
        table = replace(table, weights=amounts(name, cells[name], Kind.WEIGHT))
    if name := design.get(Kind.COUNT):
        table = _expanded(table, name, amounts(name, cells[name], Kind.COUNT))
    return table


def amounts(name: str, column: pd.Series, kind: Kind) -> NDArray[np.float64]:
    """The weights or counts, which every row must have."""
    values = Values.of(column)
    notations = find_notations(name, values) or [values.notation]
    readings = [values.spread_numbers(values.read(notation)) for notation in notations]
    # 1.234 is a weight with decimals, or a count with a thousands separator.
    numbers = (max if kind is Kind.COUNT else min)(
        readings, key=lambda read: np.nanmax(read, initial=0)
    )
    good = (numbers >= 0) & (numbers < _MAX_AMOUNT) & (not notations[0].is_date)
    if kind is Kind.COUNT:
        good &= numbers == np.floor(numbers)
    if not good.all():
        row, what = int(good.argmin()), "a whole number" if kind is Kind.COUNT else "a number"
        raise InputError(
            f"Column {name!r} is a {kind}, so each row needs {what} of 0 or more; "
            f"row {row + 1:,} of the data has {str(column.iloc[row])[:60]!r}."
        )
    if not numbers.any():
        raise InputError(f"Column {name!r} is a {kind}, but it is 0 in every row.")
    return numbers


def subjects_of(column: pd.Series) -> NDArray[np.int64]:
    """A number for each row's subject. A row without one is a subject of its own."""
    values = Values.of(column).without_labels(DECLARABLE_MARKS)
    if values.quantities is None:
        merged = pd.factorize(np.array(values.labels, object))[0].astype(np.float64)
    else:
        merged = values.quantities
    subjects = pd.factorize(values.spread_numbers(merged))[0].astype(np.int64)
    blank = subjects < 0
    subjects[blank] = subjects.max() + 1 + np.arange(np.count_nonzero(blank))
    return subjects


def _expanded(table: Table, name: str, counts: NDArray[np.float64]) -> Table:
    most = most_rows(table.n_variables)
    if counts.sum() > most:
        raise InputError(
            f"The counts in column {name!r} add up to {counts.sum():,.0f} rows, and the limit is "
            f"{most:,}. Divide them by a common number."
        )
    table = table.take(np.repeat(np.arange(table.n_rows), counts.astype(np.intp)))
    # These repeats are vouched for, and must not pass for copies.
    return table if table.subjects is not None else replace(table, subjects=np.arange(table.n_rows))


def _intervened(
    name: str, column: pd.Series, variables: Sequence[str], columns: Sequence[str]
) -> dict[int, NDArray[np.bool_]]:
    values = Values.of(column).as_labels()
    known = {tidy(other).casefold(): other for other in columns}
    known |= {tidy(other): other for other in columns}
    targets = [set(_targets(name, label, known)) for label in values.labels]
    return {
        variable: values.spread(np.array([other in found for found in targets])) == 1
        for variable, other in enumerate(variables)
        if any(other in found for found in targets)
    }


def _targets(name: str, label: str, known: Mapping[str, str]) -> Iterable[str]:
    whole = label in known or label.casefold() in known
    for part in [label] if whole else map(str.strip, re.split("[,;+|&]", label)):
        if target := known.get(part) or known.get(part.casefold()):
            yield target
        elif part not in _NOTHING_SET and part.casefold() not in _NOTHING_SET:
            raise InputError(
                f"Column {name!r} names the variable that was set, but {part[:60]!r} is no column."
                f"{suggestion(part, known.values())} Leave the cell empty where none was set."
            )
