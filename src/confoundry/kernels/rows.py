"""Arithmetic along rows of numbers. Those of the data are in single precision, in whole blocks."""

from confoundry.kernels.arrays import Floats, Rows
from confoundry.kernels.jit import inner
from confoundry.kernels.vectors import BLOCK, load, total

_ROWS_A_SUM = 64 * BLOCK  # single precision is enough for so many


@inner
def dot(a: Floats, b: Floats) -> float:
    result = 0.0
    for i in range(len(a)):
        result += a[i] * b[i]
    return result


@inner
def add_multiple(target: Floats, source: Floats, scale: float) -> None:
    for i in range(len(target)):
        target[i] += scale * source[i]


@inner
def dot_rows(a: Rows, i: int, b: Rows, j: int) -> float:
    """`a[i] @ b[j]`."""
    result = 0.0
    for first in range(0, a.shape[1], _ROWS_A_SUM):
        sums = load(a, i, first) * load(b, j, first)
        for row in range(first + BLOCK, min(first + _ROWS_A_SUM, a.shape[1]), BLOCK):
            sums += load(a, i, row) * load(b, j, row)
        result += total(sums)
    return result
