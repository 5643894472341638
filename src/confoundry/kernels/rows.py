"""Arithmetic along whole rows of numbers, in loops that the compiler turns into vector code."""

import numpy as np

from confoundry.kernels.arrays import Floats, Levels, Rows
from confoundry.kernels.jit import reordering

_LOWEST = np.float32(-30)
_HALVINGS = 8
# Single precision is enough for sums of this many.
_BLOCK = 1024


@reordering
def dot(a: Rows | Floats, b: Rows | Floats) -> float:
    total = 0.0
    for first in range(0, len(a), _BLOCK):
        x, y, part = a[first : first + _BLOCK], b[first : first + _BLOCK], np.float32(0)
        for i in range(len(x)):
            part += x[i] * y[i]
        total += float(part)
    return total


@reordering
def add_multiple(target: Rows | Floats, source: Rows | Floats, scale: float) -> None:
    factor = target.dtype.type(scale)
    for i in range(len(target)):
        target[i] += factor * source[i]


@reordering
def clear(values: Rows) -> None:
    for i in range(len(values)):
        values[i] = 0


@reordering
def raise_to(target: Rows, source: Rows) -> None:
    for i in range(len(target)):
        target[i] = max(target[i], source[i])


@reordering
def exponentiate(values: Rows, tops: Rows, states: Levels, state: int) -> float:
    """Replace each value by exp(value - top), and sum those exponents in the rows of this state.

    A short series gives exp(x / 256) - 1, which is squared up. The library's exp is no vector code.
    """
    total, one = 0.0, np.float32(1)
    for i in range(len(values)):
        value = values[i] - tops[i]
        total += float(value) if states[i] == state else 0.0
        x = max(value, _LOWEST) * np.float32(0.5**_HALVINGS)
        y = x * (one + x * (np.float32(1 / 2) + x * (np.float32(1 / 6) + x * np.float32(1 / 24))))
        for _ in range(_HALVINGS):
            y *= y + np.float32(2)
        values[i] = max(y + one, np.float32(0))
    return total
