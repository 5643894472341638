"""Vectors as values in compiled code: `LANES` doubles, or a `BLOCK` of singles.

The loops that they replace are too short for the auto-vectoriser. LLVM lowers them to whatever
vectors the processor has. They take + - * / with each other and with plain numbers.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

from confoundry.kernels.jit import inner, intrinsic

LANES, BLOCK = 8, 64
type Vector = Any

_INDEX = ir.IntType(32)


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
    """Whole numbers of 32 bits come as singles, so they must not pass `LARGEST_EXACT`."""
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
        return call_llvm(builder, f"llvm.masked.gather.v{BLOCK}f32.v{BLOCK}p0", *given)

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
        counts = call_llvm(builder, f"llvm.ctpop.v{LANES}i64", shared)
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


def call_llvm(builder: Any, name: str, *arguments: Any) -> Any:
    """One of LLVM's own functions, whose result is like its last argument."""
    kind = ir.FunctionType(arguments[-1].type, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)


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
