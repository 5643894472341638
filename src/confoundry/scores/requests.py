"""Families to be scored in bulk."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from confoundry.kernels.arrays import Ints


class Requests(NamedTuple):
    """Row i of `variables` is a child, its `n_parents[i]` parents, then `n_extras[i]` others.

    The answer's row holds the score of the family, then its score with each of those others as
    one more parent.
    """

    variables: Ints
    n_parents: Ints
    n_extras: Ints

    def row(self, i: int) -> tuple[int, list[int], list[int]]:
        """A child, its parents and the others."""
        n_parents = self.n_parents[i]
        child, *listed = self.variables[i, : 1 + n_parents + self.n_extras[i]].tolist()
        return child, listed[:n_parents], listed[n_parents:]

    def take(self, rows: slice | Ints) -> Requests:
        return Requests(self.variables[rows], self.n_parents[rows], self.n_extras[rows])


def requests_of(families: Iterable[tuple[int, Sequence[int], Sequence[int]]]) -> Requests:
    """Each item is a child, its parents and the others."""
    rows = [((child, *parents, *extras), len(parents)) for child, parents, extras in families]
    variables = np.zeros((len(rows), max((len(row) for row, _ in rows), default=1)), np.int64)
    for place, (row, _) in enumerate(rows):
        variables[place, : len(row)] = row
    n_parents = np.array([count for _, count in rows], np.int64)
    n_extras = np.array([len(row) - 1 - count for row, count in rows], np.int64)
    return Requests(variables, n_parents, n_extras)
