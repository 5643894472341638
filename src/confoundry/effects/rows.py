"""The rows that an estimate can use, weighted to stand for those with blanks as well."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from confoundry.data.table import Table
from confoundry.effects.basis import Basis
from confoundry.effects.question import TooLittleData, row_weights
from confoundry.effects.regression import regress
from confoundry.effects.residuals import related
from confoundry.effects.terms import seen
from confoundry.kernels.arrays import Flags

MIN_ROWS = 5
_LEVEL = 0.01  # the chance of taking any column to foretell blanks that are random
_MAX_PREDICTORS = 5
_LEAST_CHANCE = 0.02


def among(table: Table, rows: Flags) -> Table:
    if (count := int(rows.sum())) < MIN_ROWS:
        raise TooLittleData(f"only {count} of the rows have all that the estimate needs")
    return table if rows.all() else table.take(np.flatnonzero(rows))


def left_alone(table: Table, variables: int) -> Table:
    """The rows that have any weight, and in which none of these variables was set."""
    rows = np.ones(table.n_rows, bool) if table.weights is None else table.weights > 0
    for variable, marked in table.intervened.items():
        if variables >> variable & 1:
            rows &= ~marked
    return among(table, rows)


def complete(table: Table, variables: Sequence[int]) -> Table:
    """The rows without a blank in these variables.

    Where other columns foretell a variable's blanks, each row is weighted by the inverse of its
    chance of having a value. The variable with the fewest blanks is taken first.
    """
    for variable in sorted(variables, key=lambda v: -int(seen(table, v).sum())):
        known = seen(table, variable)
        if known.all():
            continue
        others = [v for v in range(table.n_variables) if v != variable]
        p_values = related(table, known.astype(float), others)
        predictors = [v for v, p in p_values.items() if p < _LEVEL / len(others)]
        if predictors:
            basis, weights = Basis.of(table, predictors[:_MAX_PREDICTORS]), row_weights(table)
            fit = regress(basis.blocks, basis.pattern, known.astype(float), weights, logistic=True)
            chances = fit.predict(np.hstack(basis.blocks))[basis.pattern]
            table = replace(table, weights=weights / np.maximum(chances, _LEAST_CHANCE))
        table = among(table, known)
    return table
