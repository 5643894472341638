"""From the names and values that a user gives to a question about a table."""

import re
import reprlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from confoundry.data.declarations import Kind, suggestion
from confoundry.data.encoding.columns import ColumnRecord
from confoundry.data.encoding.spellings import fold
from confoundry.data.quantities import Notation, read_quantities, spell
from confoundry.data.table import Table
from confoundry.data.text import tidy
from confoundry.effects.question import Question, row_weights
from confoundry.effects.terms import is_quantity, numbers_of, seen
from confoundry.errors import InputError
from confoundry.kernels.arrays import Floats
from confoundry.learning.shapes.axes import DAY

# Two given whole numbers, which the method did not take for a quantity, are compared as labels if
# so many rows have each.
_ROWS_PER_VALUE = 30
_LOW = re.compile(
    r"(no|n|false|f|none|never|absent|negative|neg|off|control|placebo|baseline|before|pre|low|"
    r"small|normal|usual|standard|(no|not|non|never|without)[\W_].*)"
)
_HIGH = re.compile(r"yes|y|true|t|always|present|positive|pos|on|treated|high|large|severe")
_NEGATIONS = ("un", "non", "in", "ab", "dis")


@dataclass(frozen=True)
class Asked:
    """A question, with the table that it is about and its two values as the user knows them."""

    question: Question
    table: Table
    values: tuple[Any, Any]
    cause: ColumnRecord
    outcome: ColumnRecord

    @property
    def state(self) -> str | None:
        state = self.question.state
        return None if state is None else self.outcome.labels[state]


def check_distinct(cause: Any, outcome: Any) -> None:
    if tidy(str(cause)) == tidy(str(outcome)):
        raise InputError(f"{cause!r} is both the cause and the outcome. Name two variables.")


def ask(
    table: Table, columns: Sequence[ColumnRecord], names: tuple[Any, Any], values: Any, state: Any
) -> Asked:
    check_distinct(*names)
    cause, outcome = _variable(names[0], "cause", columns), _variable(names[1], "outcome", columns)
    records = [column for column in columns if column.kept]
    for variable in (cause, outcome):
        table = _in_own_units(table, variable, records[variable])
        if len(np.unique(table.codes[variable][seen(table, variable)])) < 1 + (variable == cause):
            raise InputError(f"In these rows, {table.names[variable]!r} has too few values.")
    chosen = _state(table, outcome, records[outcome], state)
    if chosen is None and _is_date(records[outcome]):
        table = replace(table, numbers={**table.numbers, outcome: numbers_of(table, outcome) / DAY})
    pair, numeric = _values(table, cause, records[cause], values)
    if pair[0] == pair[1]:
        raise InputError(
            f"The two values of {table.names[cause]!r} are the same. Give two that differ."
        )
    low, high = (_shown(value, numeric, table, cause, records[cause]) for value in pair)
    question = Question(cause, outcome, pair, numeric, chosen)
    return Asked(question, table, (low, high), records[cause], records[outcome])


def _variable(name: Any, role: str, columns: Sequence[ColumnRecord]) -> int:
    names = [column.name for column in columns if column.kept]
    for column in columns:
        if tidy(column.name) == tidy(str(name)):
            if column.kept:
                return names.index(column.name)
            raise InputError(
                f"The {role} {name!r} is not a variable of the graph: {column.note}. To make it "
                f"one, learn with its kind, as in --column '{column.name}=number' or =category."
            )
    hint = suggestion(str(name), names) or f" The variables are {reprlib.repr(names)}."
    raise InputError(f"The {role} {name!r} is not a column of the table.{hint}")


def _in_own_units(table: Table, variable: int, record: ColumnRecord) -> Table:
    """The scale of an ordinal is its ranks, but an answer about numbers is in those numbers."""
    if (
        record.kind is Kind.ORDINAL
        and (scale := replace(record, kind=Kind.NUMBER).scale) is not None
    ):
        return replace(table, scales={**table.scales, variable: scale})
    return table


def _is_date(record: ColumnRecord) -> bool:
    return record.notation is not None and record.notation.is_date


def _has_numbers(table: Table, variable: int, record: ColumnRecord) -> bool:
    scaled = variable in table.scales and record.notation is not None and len(record.labels) > 2
    return variable in table.numbers or scaled


def _state(table: Table, outcome: int, record: ColumnRecord, given: Any) -> int | None:
    if given is None:
        if _has_numbers(table, outcome, record):
            return None
        return _natural_pair(table, outcome, record)[1]
    if outcome in table.numbers:
        raise InputError(
            f"{record.name!r} holds numbers, so the effect is on its mean and takes no state. "
            "For the chance of passing a threshold, add a column that says so."
        )
    return _label(given, record)


def _values(
    table: Table, cause: int, record: ColumnRecord, given: Any
) -> tuple[tuple[float, float], bool]:
    """The two values, and whether they are numbers and not states."""
    if given is not None:
        listed = isinstance(given, Iterable) and not isinstance(given, str | bytes | set | dict)
        if not listed or len(given := list(given)) != 2:
            raise InputError(
                f"values takes two values of {record.name!r}, in order; not {given!r}."
            )
    if not _has_numbers(table, cause, record):
        if given is not None:
            return (_label(given[0], record), _label(given[1], record)), False
        if record.kind is Kind.ORDINAL:
            low, high = _quartiles(table, cause)
            return (int(low), int(high)), False
        return _natural_pair(table, cause, record), False
    if given is None:
        pair = _quartiles(table, cause)
    else:
        low, high = (_number(value, numbers_of(table, cause), record) for value in given)
        pair = low, high
    if cause in table.numbers or not np.isin(pair, table.scales[cause]).all():
        return pair, True
    low, high = (int(np.flatnonzero(table.scales[cause] == value)[-1]) for value in pair)
    common = min(np.sum(table.codes[cause] == state) for state in (low, high)) >= _ROWS_PER_VALUE
    if not is_quantity(table, cause) or (given and common and record.kind is Kind.CATEGORY):
        return (low, high), False
    return pair, True


def _quartiles(table: Table, variable: int) -> tuple[float, float]:
    """If they are one value, the other is the middle of those above it or, failing that, below."""
    known = seen(table, variable)
    values, weights = numbers_of(table, variable)[known], row_weights(table)[known]
    low, high = np.quantile(values, [0.25, 0.75], weights=weights, method="inverted_cdf")
    if low == high and (values > high).any():
        high = np.quantile(values[values > high], 0.5, method="inverted_cdf")
    elif low == high:
        low = np.quantile(values[values < low], 0.5, method="inverted_cdf")
    return float(low), float(high)


def _natural_pair(table: Table, variable: int, record: ColumnRecord) -> tuple[int, int]:
    """The states that stand for no and yes, or low and high. Failing that, the two commonest."""
    labels = [label.casefold() for label in record.labels]
    if record.kind is Kind.ORDINAL:
        return 0, len(labels) - 1
    negated = {prefix + label for label in labels for prefix in _NEGATIONS}
    # "Abnormal" is the negation, yet "normal" the baseline, so the words come first.
    lows = [s for s, label in enumerate(labels) if _LOW.fullmatch(label)]
    lows += [s for s, label in enumerate(labels) if label in negated]
    highs = [s for s, label in enumerate(labels) if _HIGH.fullmatch(label)]
    counts = np.bincount(table.codes[variable][seen(table, variable)], minlength=len(labels))
    others = np.argsort(-counts, kind="stable").tolist() if len(labels) > 2 else [0, 1]
    low = next(s for s in (*lows, *others, *highs) if s in lows or s not in highs[:1])
    return low, next(s for s in (*highs, *others) if s != low)


def _label(value: Any, record: ColumnRecord) -> int:
    text = tidy(str(value))
    if text in record.labels:
        return record.labels.index(text)
    spellings = [text]
    if isinstance(value, bool | np.bool_):
        spellings += [str(int(value)), "yes" if value else "no"]
    for state, label in enumerate(record.labels):
        if fold(label) in map(fold, spellings):
            return state
    hint = (
        suggestion(text, record.labels) or f" Its values are {reprlib.repr(list(record.labels))}."
    )
    raise InputError(f"{record.name!r} has no value {value!r}.{hint}")


def _number(value: Any, sample: Floats, record: ColumnRecord) -> float:
    notation = record.notation if record.notation and _is_date(record) else Notation.POINT
    number = float(read_quantities([str(value)], notation)[0])
    least, most = float(np.nanmin(sample)), float(np.nanmax(sample))
    if not least <= number <= most:
        raise InputError(
            f"{record.name!r} runs from {spell(least, notation)} to {spell(most, notation)}, so "
            f"the table says nothing of the value {value!r}. Give two values in that range."
        )
    return number


def _shown(value: float, numeric: bool, table: Table, cause: int, record: ColumnRecord) -> Any:
    if not _has_numbers(table, cause, record):
        return record.labels[int(value)]
    number = value if numeric else float(table.scales[cause][int(value)])
    return spell(number, Notation.DAY_FIRST) if _is_date(record) else number
