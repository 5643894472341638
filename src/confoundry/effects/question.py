"""What is asked, and what an estimator answers."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from confoundry.data.table import Table
from confoundry.effects.terms import numbers_of, totals_by
from confoundry.kernels.arrays import Floats

CONFIDENCE = 0.95


@dataclass(frozen=True)
class Question:
    """The change in the outcome's mean, or in the chance of its `state`, between two settings.

    `values` are numbers if the cause is `numeric`, and otherwise two of its states.
    """

    cause: int
    outcome: int
    values: tuple[float, float]
    numeric: bool = False
    state: int | None = None

    def response(self, table: Table) -> Floats:
        """What is averaged, in rows whose outcome is known."""
        if self.state is None:
            return numbers_of(table, self.outcome)
        return (table.codes[self.outcome] == self.state).astype(float)


class TooLittleData(Exception):
    """The rows cannot give an estimate. The message ends the sentence "There is no answer: ..."."""


@dataclass(frozen=True)
class Estimate:
    """`levels` are the outcome's means at the two values, and `margin` is half the interval.

    `rare` holds, for each value, the share of rows whose like hardly ever have it. A missed
    confounder's bias is at most `fragility` times a function of its strength.
    """

    levels: tuple[float, float]
    margin: float
    rows: int
    rare: tuple[float, float] = (0.0, 0.0)
    fragility: float | None = None

    @property
    def value(self) -> float:
        return self.levels[1] - self.levels[0]


def row_weights(table: Table) -> Floats:
    """With a mean of 1."""
    return np.ones(table.n_rows) if table.weights is None else table.weights / table.weights.mean()


def margin_of(influence: Floats, table: Table, allowance: float = 0.0) -> float:
    """Half the interval of an estimate whose error is the sum of the rows' `influence`.

    `allowance` is further variance. Where a few rows or subjects make most of the variance, it is
    itself uncertain, and Student's t has as few degrees of freedom (Satterthwaite).
    """
    if table.subjects is not None:
        influence = totals_by(np.unique(table.subjects, return_inverse=True)[1], influence)
    if (count := len(influence)) < 2:
        raise TooLittleData("the rows that could be used are all of one subject")
    squares = influence**2
    variance = squares.sum() * count / (count - 1) + allowance
    if not variance > 0:
        return 0.0
    freedom = min(count - 1, 2 / max(count * np.var(squares / variance), 1e-12))
    return float(stdtrit(freedom, (1 + CONFIDENCE) / 2)) * math.sqrt(variance)
