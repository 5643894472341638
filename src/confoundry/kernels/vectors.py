"""Vectors as values in compiled code: `LANES` doubles, or a `BLOCK` of singles.

The loops that they replace are too short for the auto-vectoriser. LLVM lowers them to whatever
vectors the processor has. They take + - * / with each other and with plain numbers.
"""

import math
import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

from confoundry.kernels.arrays import Floats
from confoundry.kernels.jit import inlined, inner, intrinsic

LANES, BLOCK = 8, 64
LARGEST_WHOLE = 1 << 24
Vector: TypeAlias = Any

_INDEX = ir.IntType(32)
_FRACTION_BITS, _BIAS = {32: 23, 64: 52}, {32: 127, 64: 1023}


class _VectorType(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype, self.count = dtype, LANES if dtype.bitwidth == 64 else BLOCK
        super().__init__(f"Vector({dtype})")


@extending.register_model(_VectorType)
class _VectorModel(extending.models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _VectorType) -> None:
        element = manager.lookup(kind.dtype).get_value_type()
        super().__init__(manager, kind, ir.VectorType(element, kind.count))


def _as_vector(context: Any, builder: Any, value: Any, source: Any, kind: _VectorType) -> Any:
    if source == kind:
        return value
    if isinstance(source, _VectorType):
        return builder.fptosi(value, context.get_value_type(kind))
    empty = ir.Constant(context.get_value_type(kind), ir.Undefined)
    first = builder.insert_element(
        empty, context.cast(builder, value, source, kind.dtype), _INDEX(0)
    )
    return builder.shuffle_vector(first, empty, ir.VectorType(_INDEX, kind.count)(0))


def _define(symbols: tuple[Any, ...], combine: Callable[[Any, Any, Any], Any]) -> None:
    """An operation lane by lane, in which a plain number stands for itself in every lane."""

    def result_type(a: Any, b: Any) -> Any:
        return next((kind for kind in (a, b) if isinstance(kind, _VectorType)), None)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        given, kind = zip(arguments, signature.args, strict=True), signature.return_type
        return combine(builder, *(_as_vector(context, builder, *one, kind) for one in given))

    for symbol in symbols:
        extending.type_callable(symbol)(lambda _: result_type)
        for pair in (_VectorType,) * 2, (_VectorType, types.Number), (types.Number, _VectorType):
            extending.lower_builtin(symbol, *pair)(generate)


def larger(a: Vector, b: Vector) -> Vector:
    """Lane by lane. It exists only in compiled code."""


def is_equal(a: Vector, b: Vector) -> Vector:
    """1 or 0 in each lane. It exists only in compiled code."""


_FUSED = ("contract",)
_define((operator.add, operator.iadd), lambda code, a, b: code.fadd(a, b, flags=_FUSED))
_define((operator.sub, operator.isub), lambda code, a, b: code.fsub(a, b, flags=_FUSED))
_define((operator.mul, operator.imul), lambda code, a, b: code.fmul(a, b, flags=_FUSED))
_define((operator.truediv, operator.itruediv), lambda code, a, b: code.fdiv(a, b))
_define((larger,), lambda code, a, b: code.select(code.fcmp_ordered(">", a, b), a, b))
_define((is_equal,), lambda code, a, b: code.uitofp(code.fcmp_ordered("==", a, b), a.type))


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """The arguments begin with a contiguous array, a row and a column. A flat one has row 0."""
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    length = builder.extract_value(array.shape, signature.args[0].ndim - 1)
    place = builder.add(builder.mul(arguments[1], length), arguments[2])
    vector = context.get_value_type(_VectorType(signature.args[0].dtype))
    return builder.bitcast(builder.gep(array.data, [place]), vector.as_pointer())


@intrinsic
def load(_: Any, array: Any, row: Any, column: Any) -> Any:
    """Whole numbers of 32 bits come as singles, which hold them exactly up to `LARGEST_WHOLE`."""
    kind = _VectorType(types.float32 if array.dtype == types.int32 else array.dtype)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        value = builder.load(_address(context, builder, signature, arguments), align=4)
        is_same = kind.dtype == array.dtype
        return value if is_same else builder.sitofp(value, context.get_value_type(kind))

    return kind(array, types.int64, types.int64), generate


@intrinsic
def gather(_: Any, array: Any, start: Any, places: Any) -> Any:
    """`array.flat[start + places]`, for singles. The places are rounded down."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        vector, first = arguments[2].type, builder.gep(data, [arguments[1]])
        offsets = builder.fptosi(arguments[2], ir.VectorType(_INDEX, BLOCK))
        addresses = builder.gep(first, [offsets], source_etype=ir.FloatType())
        addresses.type = ir.VectorType(first.type, BLOCK)
        everywhere = ir.VectorType(ir.IntType(1), BLOCK)(1)
        given = addresses, _INDEX(4), everywhere, vector(ir.Undefined)
        return _call(builder, f"llvm.masked.gather.v{BLOCK}f32.v{BLOCK}p0", *given)

    return places(array, types.int64, places), generate


@intrinsic
def store(_: Any, array: Any, row: Any, column: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        vector = _as_vector(context, builder, arguments[3], value, _VectorType(array.dtype))
        builder.store(vector, _address(context, builder, signature, arguments), align=4)

    return types.void(array, types.int64, types.int64, value), generate


@intrinsic
def add_to(_: Any, array: Any, row: Any, column: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, signature, arguments)
        result = builder.fadd(builder.load(address, align=4), arguments[3], flags=_FUSED)
        builder.store(result, address, align=4)

    return types.void(array, types.int64, types.int64, value), generate


@intrinsic
def add_popcounts(_: Any, array: Any, row: Any, column: Any, words: Any, mask: Any) -> Any:
    """Add the number of bits that each of the words shares with the mask."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, signature, arguments)
        shared = builder.and_(arguments[3], _as_vector(context, builder, arguments[4], mask, words))
        counts = _call(builder, f"llvm.ctpop.v{LANES}i64", shared)
        builder.store(builder.add(builder.load(address, align=4), counts), address, align=4)

    return types.void(array, types.int64, types.int64, words, mask), generate


@intrinsic
def spread(_: Any, number: Any) -> Any:
    """The number in every lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _as_vector(context, builder, arguments[0], number, signature.return_type)

    return _VectorType(number)(number), generate


@intrinsic
def total(_: Any, vector: Any) -> Any:
    """The sum of the lanes."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        value, count = arguments[0], vector.count
        while count := count // 2:
            halves = (ir.VectorType(_INDEX, count)([*range(k, k + count)]) for k in (0, count))
            value = builder.fadd(*(builder.shuffle_vector(value, value, half) for half in halves))
        return builder.extract_element(value, _INDEX(0))

    return vector.dtype(vector), generate


def _call(builder: Any, name: str, *arguments: Any) -> Any:
    """One of LLVM's own functions, whose result is like its last argument."""
    kind = ir.FunctionType(arguments[-1].type, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)


@intrinsic
def _floor(_: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _call(builder, f"llvm.floor.v{vector.count}f{vector.dtype.bitwidth}", arguments[0])

    return vector(vector), generate


@intrinsic
def _exponent(_: Any, vector: Any) -> Any:
    """The whole part of each positive lane's logarithm to base 2."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        bits = vector.dtype.bitwidth
        words, small = (ir.VectorType(ir.IntType(size), vector.count) for size in (bits, 32))
        biased = builder.lshr(builder.bitcast(arguments[0], words), words(_FRACTION_BITS[bits]))
        exponents = builder.sub(builder.trunc(biased, small), small(_BIAS[bits]))
        return builder.sitofp(exponents, arguments[0].type)

    return vector(vector), generate


@intrinsic
def _two_to(_: Any, vector: Any) -> Any:
    """2 to the power of each lane, which is whole."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        bits = vector.dtype.bitwidth
        words, small = (ir.VectorType(ir.IntType(size), vector.count) for size in (bits, 32))
        biased = builder.add(builder.fptosi(arguments[0], small), small(_BIAS[bits]))
        shifted = builder.shl(builder.zext(biased, words), words(_FRACTION_BITS[bits]))
        return builder.bitcast(shifted, arguments[0].type)

    return vector(vector), generate


_ROOT_TWO, _LOG_TWO = math.sqrt(2), math.log(2)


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


@inner
def padded(count: int) -> int:
    """The least multiple of `LANES` that holds so many."""
    return -(-count // LANES) * LANES


def aligned(shape: tuple[int, ...], dtype: Any = np.float64, cleared: bool = True) -> Any:
    """A new array on a line of the cache, as a vector that straddles two takes twice as long."""
    size = math.prod(shape)
    room = (np.zeros if cleared else np.empty)(size + 16, dtype)
    first = -room.ctypes.data % 64 // room.itemsize
    return room[first : first + size].reshape(shape)


def empty_rows(count: int, n_rows: int, dtype: Any = np.float32, cleared: bool = True) -> Any:
    """Room for so many rows of the data, in whole blocks."""
    return aligned((count, -(-n_rows // BLOCK) * BLOCK), dtype, cleared)
