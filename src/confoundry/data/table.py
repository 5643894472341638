"""A table of variables, encoded for the methods."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

MISSING = -1
MAX_STATES = 1000


@dataclass(frozen=True, eq=False)
class Table:
    """`codes[v, row]` indexes `labels[v]`, or is `MISSING`. A label need not occur.

    `numbers[v]` holds the values of a numeric variable, with NaN for a blank. Its codes are then
    quantile bins, for the methods that need labels. `scales[v]` holds a number for each state of a
    variable that may be a quantity or mere codes, and `ordinal` those known to have that order.

    `intervened[v]` marks the rows in which v was set. Rows of one of the `subjects` are not
    independent, and `weights` are a survey's.
    """

    names: tuple[str, ...]
    labels: tuple[tuple[str, ...], ...]
    codes: NDArray[np.int16]
    numbers: Mapping[int, NDArray[np.float64]] = field(default_factory=dict)
    scales: Mapping[int, NDArray[np.float64]] = field(default_factory=dict)
    ordinal: frozenset[int] = frozenset()
    intervened: Mapping[int, NDArray[np.bool_]] = field(default_factory=dict)
    subjects: NDArray[np.int64] | None = None
    weights: NDArray[np.float64] | None = None

    @property
    def n_variables(self) -> int:
        return len(self.names)

    @property
    def n_rows(self) -> int:
        return int(self.codes.shape[1])

    @property
    def n_states(self) -> NDArray[np.int64]:
        return np.array([len(labels) for labels in self.labels], dtype=np.int64)

    @property
    def has_blanks(self) -> bool:
        return bool(self.codes.min(initial=0) == MISSING)

    def take(self, rows: NDArray[np.integer]) -> Table:
        """The table made of these rows, which may repeat."""
        return replace(
            self,
            codes=np.take(self.codes, rows, axis=1),
            numbers={v: values[rows] for v, values in self.numbers.items()},
            intervened={v: marked[rows] for v, marked in self.intervened.items()},
            subjects=None if self.subjects is None else self.subjects[rows],
            weights=None if self.weights is None else self.weights[rows],
        )
