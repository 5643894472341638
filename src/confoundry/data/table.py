"""A table of discrete variables, encoded as small integers."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

MISSING = -1
MAX_STATES = 1000


@dataclass(frozen=True, eq=False)
class Table:
    """`codes[v, row]` indexes `labels[v]`, or is `MISSING`. A label need not occur."""

    names: tuple[str, ...]
    labels: tuple[tuple[str, ...], ...]
    codes: NDArray[np.int16]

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

    def take(self, rows: NDArray[np.integer]) -> "Table":
        """The table made of these rows, which may repeat."""
        return Table(self.names, self.labels, np.take(self.codes, rows, axis=1))
