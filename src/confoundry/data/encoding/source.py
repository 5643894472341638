"""A user's frame with the user's word on it: the columns by name, each ready to be coded."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from confoundry.data.declarations import DESIGN_KINDS, Declarations, Kind
from confoundry.data.encoding.coding import Request, code_column
from confoundry.data.encoding.columns import Column, Treatment, some
from confoundry.data.encoding.design import design_column
from confoundry.data.encoding.identifiers import MAX_CATEGORIES
from confoundry.data.encoding.na_labels import na_is_label
from confoundry.data.encoding.values import Values
from confoundry.data.limits import check_size
from confoundry.data.text import DECLARABLE_MARKS, tidy
from confoundry.errors import InputError


@dataclass(frozen=True, eq=False)
class Source:
    """`variables` are names that must stay variables, whatever the other columns say of them.

    `weight` is the column that the frame's file is weighted by.
    """

    cells: dict[str, pd.Series]
    n_rows: int
    declared: Declarations
    variables: frozenset[str]
    bins: int | None
    weight: str | None

    @classmethod
    def of(
        cls,
        frame: pd.DataFrame,
        declared: Declarations,
        variables: Collection[str] = (),
        bins: int | None = None,
    ) -> Source:
        cells = named_columns(frame)
        if frame.empty:
            raise InputError("The table is empty. It needs named columns and a row an observation.")
        weight = next((name for name in cells if name == frame.attrs.get("weight")), None)
        return cls(cells, len(frame), declared, frozenset(map(tidy, variables)), bins, weight)

    @cached_property
    def shuffled_rows(self) -> NDArray[np.intp]:
        """The first few are a fair sample to try a guess on, however the table is sorted."""
        return np.random.default_rng(0).permutation(self.n_rows)

    def is_open(self, name: str) -> bool:
        """Whether the user has left it to us to say that the column is no variable of its own."""
        return tidy(name) not in self.declared.kinds and tidy(name) not in self.variables

    def code(self, name: str, found: tuple[str, ...] = ()) -> Column:
        """The column on its own. The `found` codes are missing, beside the declared ones."""
        request = self._request(name)
        if request.kind is Kind.IGNORE:
            return Column.left_out(name, Treatment.IGNORED, "left out, as asked")
        if request.kind in DESIGN_KINDS:
            return design_column(name, request.kind)
        values, codes = Values.of(self.cells[name]), self.declared.codes(name) + found
        n_coded = values.n_filled - (values := values.without(codes)).n_filled
        if not DECLARABLE_MARKS.isdisjoint(values.labels) and not self._keeps_na(name, values):
            values = values.without_labels(DECLARABLE_MARKS)
        column = code_column(request, values)
        if not column.record.kept:
            return column
        record = replace(column.record, missing=codes)
        if n_coded:
            record = record.remarked(f'{some(list(codes))} read as "no answer"')
        return replace(column, record=record)

    def _request(self, name: str) -> Request:
        kind = self.declared.kinds.get(tidy(name))
        order, dtype = self.declared.orders.get(tidy(name), ()), self.cells[name].dtype
        if isinstance(dtype, pd.CategoricalDtype) and dtype.ordered and not order:
            categories = pd.Series(dtype.categories)
            if kind is Kind.ORDINAL or (kind is None and len(categories) <= MAX_CATEGORIES):
                values = Values.of(categories).as_labels()
                places = np.asarray(values.rows)
                kind, order = Kind.ORDINAL, tuple(values.labels[i] for i in places[places >= 0])
        return Request(name, self.n_rows, kind, order, self.bins)

    def _keeps_na(self, name: str, values: Values) -> bool:
        if self.cells[name].dtype == "category" or self.declared.missing.get(tidy(name)) == ():
            return True
        return na_is_label(name, values, (cells for n, cells in self.cells.items() if n != name))


def named_columns(frame: pd.DataFrame) -> dict[str, pd.Series]:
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
