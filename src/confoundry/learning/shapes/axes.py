"""How a column is measured along the axis of a curve, and how that is put in words."""

from dataclasses import dataclass

import numpy as np

from confoundry.data.declarations import Kind
from confoundry.data.encoding.columns import ColumnRecord, Treatment
from confoundry.data.quantities import spell
from confoundry.data.table import MISSING, Table
from confoundry.graphs.shape import Shape, Sign
from confoundry.kernels.arrays import Codes, Flags, Floats

DAY = 86_400


@dataclass(frozen=True)
class Axis:
    """A number stands for itself, and any other state for its place among the labels."""

    column: ColumnRecord

    @property
    def is_number(self) -> bool:
        column = self.column
        if column.treatment is Treatment.CATEGORIES:
            return column.kind is Kind.NUMBER and len(column.labels) > 2
        return column.treatment is Treatment.NUMBERS

    @property
    def is_binary(self) -> bool:
        return len(self.column.labels) == 2 and not self.is_number

    @property
    def is_ordered(self) -> bool:
        ranked = self.column.kind is Kind.ORDINAL or bool(self.column.cuts)
        return self.is_number or self.is_binary or ranked

    @property
    def high_state(self) -> str | None:
        """The state of a binary variable that counts as high, unless that goes without saying."""
        if not self.is_binary or self.column.notation is not None:
            return None
        return (
            None if self.column.labels[1].casefold() in ("yes", "true") else self.column.labels[1]
        )

    @property
    def title(self) -> str:
        """The name and, for a binary variable, the state whose share is its mean."""
        return self.column.name + (f" = {self.column.labels[1]}" if self.is_binary else "")

    def known(self, codes: Codes) -> Flags:
        """The rows in which it has a value. "Does not apply" has no place in an order."""
        return codes > (0 if self.column.skip and self.is_ordered else MISSING)

    def values(self, table: Table, variable: int) -> Floats:
        """One for each row. Those of blanks mean nothing."""
        if variable in table.numbers:
            largest = np.finfo(np.float32).max  # so that squares stay finite
            return np.clip(table.numbers[variable], -largest, largest)
        codes = table.codes[variable]
        return table.scales[variable][codes] if self.is_number else codes.astype(float)

    def spelt(self, value: float, span: float) -> str:
        """A value of the variable, with enough digits to tell it from one that is `span` away."""
        notation = self.column.notation
        if not self.is_number:
            return self.column.labels[int(np.clip(round(value), 0, len(self.column.labels) - 1))]
        if notation is not None and notation.is_date:
            return spell(round(value / DAY) * DAY if span > 9 * DAY else round(value), notation)
        return f"{round(value, 2 - int(np.ceil(np.log10(span)))) + 0.0:.12g}"


def trend(shape: Shape, cause: Axis, effect: Axis) -> str:
    """The shape as a sentence."""
    a, b = cause.column.name, "The share with " * effect.is_binary + effect.title
    if cause.is_binary:
        low, high = cause.column.labels
        side = "higher" if shape.sign is Sign.POSITIVE else "lower"
        return f"{b} is {side} where {a} is {high} than where it is {low}."
    return f"{shape.form.worded(a, b, shape.sign)}."
