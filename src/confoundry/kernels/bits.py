"""Operations on one 64-bit word."""

from typing import Any

from llvmlite import ir
from numba import types

from confoundry.kernels.jit import inner, intrinsic


@intrinsic
def lowest_bit(typing_context: Any, word: Any) -> Any:
    """The position of the lowest set bit."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.Constant(ir.IntType(1), 0))

    return types.int64(types.int64), generate


@inner
def scramble(word: int) -> int:
    """A non-negative hash, which also turns a counter into a stream of random numbers."""
    word = (word + 0x1E3779B97F4A7C15) * 0x3F58476D1CE4E5B9
    word = (word ^ ((word >> 29) & 0x7FFFFFFFF)) * 0x14D049BB133111EB
    return (word ^ ((word >> 32) & 0xFFFFFFFF)) & 0x7FFFFFFFFFFFFFFF


@inner
def uniform(word: int) -> float:
    """A number strictly between 0 and 1 that looks random as `word` counts up."""
    return ((scramble(word) >> 11) + 0.5) / 2.0**52
