"""Logarithms and exponentials of vectors. The library's take one number at a time."""

import math
from typing import Any

from llvmlite import ir

from confoundry.kernels.arrays import Floats, Rows
from confoundry.kernels.jit import inlined, inner, intrinsic
from confoundry.kernels.vectors import LANES, Vector, call_llvm, larger, load, spread, store, total

_ROOT_TWO, _LOG_TWO = math.sqrt(2), math.log(2)
_LOWEST = -60.0  # an exponent well within single precision


def _layout(vector: Any) -> tuple[Any, Any, Any, Any]:
    """The types of its bits and exponents, the width of a fraction, and an exponent's bias."""
    bits = vector.dtype.bitwidth
    words, small = (ir.VectorType(ir.IntType(size), vector.count) for size in (bits, 32))
    fraction, bias = {32: (23, 127), 64: (52, 1023)}[bits]
    return words, small, words(fraction), small(bias)


@intrinsic
def _floor(_: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return call_llvm(
            builder, f"llvm.floor.v{vector.count}f{vector.dtype.bitwidth}", arguments[0]
        )

    return vector(vector), generate


@intrinsic
def _exponent(_: Any, vector: Any) -> Any:
    """The whole part of each positive lane's logarithm to base 2."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        words, small, fraction, bias = _layout(vector)
        biased = builder.lshr(builder.bitcast(arguments[0], words), fraction)
        exponents = builder.sub(builder.trunc(biased, small), bias)
        return builder.sitofp(exponents, arguments[0].type)

    return vector(vector), generate


@intrinsic
def _two_to(_: Any, vector: Any) -> Any:
    """2 to the power of each lane, which is whole."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        words, small, fraction, bias = _layout(vector)
        biased = builder.add(builder.fptosi(arguments[0], small), bias)
        shifted = builder.shl(builder.zext(biased, words), fraction)
        return builder.bitcast(shifted, arguments[0].type)

    return vector(vector), generate


@inlined
def log(x: Vector) -> Vector:
    """Of positive lanes, to twelve digits."""
    exponent = _exponent(x * _ROOT_TWO)
    fraction = x * _two_to(0.0 - exponent)
    s = (fraction - 1.0) / (fraction + 1.0)
    z = s * s
    series = 2 / 7 + z * (2 / 9 + z * (2 / 11 + z * (2 / 13)))
    return exponent * _LOG_TWO + s * (2.0 + z * (2 / 3 + z * (2 / 5 + z * series)))


@inlined
def exp(x: Vector) -> Vector:
    """Of lanes between -80 and 80, to seven digits."""
    whole = _floor(x * (1 / _LOG_TWO) + 0.5)
    r = x - whole * _LOG_TWO
    series = 1 / 6 + r * (1 / 24 + r * (1 / 120 + r * (1 / 720)))
    return _two_to(whole) * (1.0 + r * (1.0 + r * (0.5 + r * series)))


@inner
def weighted_logs(weights: Floats, values: Floats) -> float:
    """The sum of weight x log(value). The arrays' sizes are multiples of `LANES`."""
    sums = spread(0.0)
    for first in range(0, weights.size, LANES):
        sums += load(weights, 0, first) * log(load(values, 0, first) + 1e-300)
    return float(total(sums))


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
