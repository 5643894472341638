"""Arithmetic along rows of numbers. Those of the data are in single precision, in whole blocks."""

from confoundry.kernels.arrays import Floats, Rows
from confoundry.kernels.jit import inlined, inner
from confoundry.kernels.vectors import BLOCK, Vector, exp, larger, load, store, total

_LOWEST = -60.0  # an exponent well within single precision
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


@inlined
def exponentiate(logs: Rows, count: int) -> tuple[Vector, Vector]:
    """The first blocks, in place, once their largest is taken away. Returns that, and their sum."""
    top = load(logs, 0, 0)
    for j in range(1, count):
        top = larger(top, load(logs, j, 0))
    size = 0.0 * top
    for j in range(count):
        weight = exp(larger(load(logs, j, 0) - top, _LOWEST))
        store(logs, j, 0, weight)
        size += weight
    return top, size
