"""The terms of a set of covariates, in blocks that a regression shrinks one by one."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from confoundry.data.table import Table
from confoundry.effects.terms import (
    bent_terms,
    indicators,
    interactions,
    is_quantity,
    main_terms,
    seen,
    strata,
)
from confoundry.kernels.arrays import Floats, Ints

_ROWS_PER_TERM = 20
# A regression costs rows times terms squared, which bounds each optional block.
_WORK, _FEWEST_TERMS, _MOST_TERMS = 2e7, 16, 100
_MAX_LABELS = 300


@dataclass(frozen=True)
class Basis:
    """The blocks have a row for each row of `distinct`, and row i of the table is `pattern[i]`.

    `main` holds lines and labels, `shapes` what curves add, and `joint` the interactions.
    """

    distinct: Table
    pattern: Ints
    main: Floats
    shapes: list[Floats]
    joint: list[Floats]

    @classmethod
    def of(cls, table: Table, covariates: Sequence[int], apart: Sequence[int] = ()) -> Basis:
        """Rows share a pattern if they agree on the covariates and on the variables `apart`."""
        distinct, pattern = _distinct(table, [*covariates, *apart])
        most = int(np.clip(math.sqrt(_WORK / distinct.n_rows), _FEWEST_TERMS, _MOST_TERMS))
        most = min(most, table.n_rows // _ROWS_PER_TERM)
        main = [np.empty((distinct.n_rows, 0))]
        main += [main_terms(distinct, v, _MAX_LABELS) for v in covariates]
        shapes = [bent_terms(distinct, v) for v in covariates if is_quantity(table, v)]
        # Whole numbers may be mere codes, which no curve follows.
        coded = [v for v in covariates if is_quantity(table, v) and v not in table.numbers]
        shapes += [indicators(distinct.codes[v], 2 * most // len(coded)) for v in coded]
        joint = [interactions(main, most)]
        labelled = [v for v in covariates if not is_quantity(table, v) and seen(distinct, v).all()]
        if len(labelled) > 2:
            joint.append(_commonest(strata(distinct, labelled)[0], pattern, most))
        return cls(distinct, pattern, np.hstack(main), shapes, joint)

    @property
    def ones(self) -> Floats:
        return np.ones((self.distinct.n_rows, 1))

    @property
    def blocks(self) -> list[Floats]:
        return [self.ones, self.main, *self.shapes, *self.joint]


def _distinct(table: Table, variables: Sequence[int]) -> tuple[Table, Ints]:
    if any(v in table.numbers or is_quantity(table, v) for v in variables):
        return table, np.arange(table.n_rows)
    pattern, count = strata(table, variables)
    rows = np.zeros(count, np.int64)
    rows[pattern] = np.arange(table.n_rows)
    return table.take(rows), pattern


def _commonest(stratum: Ints, pattern: Ints, most: int) -> Floats:
    common = np.argsort(-np.bincount(stratum[pattern]), kind="stable")[:most]
    return (stratum[:, None] == common).astype(float)
