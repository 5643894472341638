"""The rows that a search works on."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from confoundry.data.table import Table
from confoundry.kernels.arrays import Flags, Floats, Ints, Levels
from confoundry.kernels.canonical import Canonical, canonical_form
from confoundry.kernels.columns import Columns, make_columns

if TYPE_CHECKING:
    from confoundry.models.gram import Gram
    from confoundry.models.terms import Quantity

# With fewer values a number is a rating or a count, which has no outliers to speak of.
_FEWEST_MEASURED = 20


@dataclass(frozen=True, eq=False)
class Sample:
    """`levels[v, row]` is a state of v or, if v is among the `quantities`, the place of one of its
    values. A blank is -1. `intervened[v]` marks the rows in which v was set."""

    levels: Levels
    n_levels: Ints
    quantities: Mapping[int, Quantity] = field(default_factory=dict)
    intervened: Mapping[int, Flags] = field(default_factory=dict)

    @property
    def n_variables(self) -> int:
        return len(self.levels)

    @property
    def n_rows(self) -> int:
        return int(self.levels.shape[1])

    @cached_property
    def is_numeric(self) -> Flags:
        return np.isin(np.arange(self.n_variables), list(self.quantities))

    @cached_property
    def commonest(self) -> Floats:
        """The share of a complete sample's rows that each variable's commonest value has."""
        return np.array([np.bincount(levels).max() for levels in self.levels]) / self.n_rows

    @cached_property
    def columns(self) -> Columns:
        """The labels of a complete sample, for counting. A quantity is a constant there."""
        codes = (
            np.where(self.is_numeric[:, None], 0, self.levels) if self.quantities else self.levels
        )
        n_states = np.where(self.is_numeric, 1, self.n_levels)
        return make_columns(codes.astype(np.int16, copy=False), n_states)

    @cached_property
    def gram(self) -> Gram:
        from confoundry.models.gram import gram_of  # loads SciPy, which labels can do without

        return gram_of(self)

    @property
    def measurements(self) -> list[int]:
        """The numbers with many values."""
        return [v for v in sorted(self.quantities) if self.n_levels[v] >= _FEWEST_MEASURED]

    def rescaled(self) -> Sample:
        """With the scores and knots that the measurements of a complete sample now call for."""
        from confoundry.models.terms import quantity_of

        levels, n_levels, quantities = self.levels.copy(), self.n_levels.copy(), {**self.quantities}
        for v in self.measurements:
            quantities[v], levels[v] = quantity_of(quantities[v].values[levels[v]])
            n_levels[v] = len(quantities[v].values)
        return Sample(levels, n_levels, quantities, self.intervened)

    def terms(self, v: int, levels: Levels, count: int) -> Floats:
        """The first terms of v, one a row, at these levels. A label always has all of its own."""
        if v in self.quantities:
            return self.quantities[v].terms(levels, count)
        return (levels == np.arange(self.n_levels[v] - 1)[:, None]).astype(float)

    def as_lines(self) -> Sample:
        return replace(self, quantities={v: one.as_line() for v, one in self.quantities.items()})

    def take(self, rows: Ints) -> Sample:
        intervened = {v: marked[rows] for v, marked in self.intervened.items()}
        return replace(self, levels=np.take(self.levels, rows, axis=1), intervened=intervened)


def make_sample(table: Table, scales: Collection[int] | None) -> tuple[Canonical, Sample]:
    """The table in canonical form. Its numbers and these of its scales become quantities, or
    with None keep their bins."""
    found = {}
    if scales is not None and (numbers := numbers_of(table, scales)):
        from confoundry.models.terms import quantity_of  # loads SciPy, which labels can do without

        found = {v: quantity_of(values) for v, values in numbers.items()}
    row_keys = sum(
        (levels.astype(np.int64) ** 2 for _, levels in found.values()),
        np.zeros(table.n_rows, np.int64),
    )
    canonical = canonical_form(table, row_keys)
    place = np.argsort(canonical.source).tolist()
    levels = canonical.codes.astype(np.int32) if found else canonical.codes
    n_levels = canonical.n_states.copy()
    for v, (quantity, own) in found.items():
        levels[place[v]], n_levels[place[v]] = own[canonical.rows], len(quantity.values)
    quantities = {
        place[v]: quantity for v, (quantity, _) in found.items() if len(quantity.values) > 1
    }
    intervened = {place[v]: marked[canonical.rows] for v, marked in table.intervened.items()}
    return canonical, Sample(levels, n_levels, quantities, intervened)


def numbers_of(table: Table, scales: Collection[int]) -> dict[int, Floats]:
    return {v: np.append(table.scales[v], np.nan)[table.codes[v]] for v in scales} | dict(
        table.numbers
    )
