"""A column of survey weights, told from the weight of a body."""

from collections.abc import Mapping
from itertools import combinations_with_replacement

import numpy as np
from numpy.typing import NDArray

from confoundry.data.declarations import Kind
from confoundry.data.encoding.columns import Column
from confoundry.data.encoding.design import amounts, design_column
from confoundry.data.encoding.names import names_any_weight, names_survey_weight
from confoundry.data.encoding.options import column_option
from confoundry.data.encoding.source import Source
from confoundry.data.hashing import hash_rows
from confoundry.errors import InputError

MEAN_TOLERANCE = 0.002  # weights are scaled to a mean of 1, and then rounded
MAX_STRATIFIERS = 30
MIN_ROWS_PER_STRATUM = 10
_PROBE_ROWS = 5000


def find_weight(columns: Mapping[str, Column], source: Source) -> dict[str, Column]:
    if Kind.WEIGHT in source.declared.kinds.values():
        return {}
    is_counted = any(column.record.kind is Kind.COUNT for column in columns.values())
    if source.weight and source.is_open(source.weight) and not is_counted:
        return {source.weight: _of_the_file(source.weight, source)}
    reasons = {}
    for name in sorted(filter(source.is_open, columns)):
        if not (names_survey_weight(name) or names_any_weight(name)):
            continue
        weights = columns[name].quantities()
        # A few small whole numbers are the states of a variable.
        if weights is None or not (weights >= 0).all() or {*weights[:_PROBE_ROWS]} <= {*range(11)}:
            continue
        if names_survey_weight(name):
            reasons[name] = "by its name"
        elif abs(weights.mean() - 1) < MEAN_TOLERANCE:
            reasons[name] = "by its name and its mean of 1"
        elif strata := _strata(name, weights, columns, source.shuffled_rows[:_PROBE_ROWS]):
            raise InputError(
                f"Column {name!r} is fixed by {' and '.join(map(repr, strata))}, as survey "
                f"weights are. Say what it is with {column_option(name, 'weight')} or "
                f"{column_option(name, 'number')}."
            )
    if len(reasons) > 1:
        first, second, *_ = reasons
        raise InputError(
            f"Both {first!r} and {second!r} look like survey weights. Choose one, as with "
            f"{column_option(first, 'weight')} {column_option(second, 'ignore')}."
        )
    return {name: design_column(name, Kind.WEIGHT, reason) for name, reason in reasons.items()}


def _of_the_file(name: str, source: Source) -> Column:
    weights = amounts(name, source.cells[name], Kind.WEIGHT)
    if np.ptp(weights) and not (weights % 1).any():
        raise InputError(
            f"The file is weighted by {name!r}, whose whole numbers may count the rows or be "
            f"survey weights. Say which with {column_option(name, 'count')} or "
            f"{column_option(name, 'weight')}."
        )
    return design_column(name, Kind.WEIGHT, "the file is weighted by it")


def _strata(
    name: str, weights: NDArray[np.float64], columns: Mapping[str, Column], rows: NDArray[np.intp]
) -> list[str]:
    """One or two columns of labels whose states fix the weight."""
    level = np.unique(weights[rows], return_inverse=True)[1]
    most = len(rows) / MIN_ROWS_PER_STRATUM
    if level.max() >= most:
        return []
    coded = [c for c in columns.values() if c.record.kept and c.numbers is None and c.name != name]
    coded.sort(key=lambda column: (len(column.record.labels), column.name))
    pairs = combinations_with_replacement(coded[:MAX_STRATIFIERS], 2)
    for pair in sorted(pairs, key=lambda pair: pair[0] is not pair[1]):
        codes = [column.codes[rows] for column in pair]
        if most >= len(np.unique(hash_rows(codes))) == len(np.unique(hash_rows([*codes, level]))):
            return sorted({column.name for column in pair})
    return []
