"""Operations on `LANES` neighbouring array elements at once.

The loops that they replace are too short for the auto-vectoriser. LLVM lowers them to whatever
vectors the processor has. Positions count elements from the start of a contiguous array.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from confoundry.kernels.jit import intrinsic

LANES = 8


def _update(context: Any, builder: Any, signature: Any, arguments: Any, combine: Any) -> None:
    """Store `combine(target lanes, source lanes)`; the arguments begin target, at, source, at."""
    vector = ir.VectorType(context.get_value_type(signature.args[0].dtype), LANES)
    addresses = []
    for position in (0, 2):
        array = context.make_array(signature.args[position])(context, builder, arguments[position])
        element = builder.gep(array.data, [arguments[position + 1]])
        addresses.append(builder.bitcast(element, vector.as_pointer()))
    result = combine(*(builder.load(address, align=8) for address in addresses))
    builder.store(result, addresses[0], align=8)


def _broadcast(builder: Any, value: Any) -> Any:
    lanes = ir.Constant(ir.VectorType(value.type, LANES), ir.Undefined)
    for lane in range(LANES):
        lanes = builder.insert_element(lanes, value, ir.Constant(ir.IntType(32), lane))
    return lanes


@intrinsic
def add_popcounts(_: Any, target: Any, at: Any, source: Any, start: Any, mask: Any) -> Any:
    """`target[at + i] += popcount(source[start + i] & mask)`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        def combine(totals: Any, words: Any) -> Any:
            popcount = cgutils.get_or_insert_function(
                builder.module, ir.FunctionType(words.type, [words.type]), f"llvm.ctpop.v{LANES}i64"
            )
            shared = builder.and_(words, _broadcast(builder, arguments[4]))
            return builder.add(totals, builder.call(popcount, [shared]))

        _update(context, builder, signature, arguments, combine)

    return types.void(target, types.int64, source, types.int64, types.int64), generate


@intrinsic
def add_scaled(_: Any, target: Any, at: Any, source: Any, start: Any, scale: Any) -> Any:
    """`target[at + i] += source[start + i] * scale`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        def combine(totals: Any, values: Any) -> Any:
            return builder.fadd(totals, builder.fmul(values, _broadcast(builder, arguments[4])))

        _update(context, builder, signature, arguments, combine)

    return types.void(target, types.int64, source, types.int64, types.float64), generate


@intrinsic
def multiply_rows(_: Any, target: Any, at: Any, source: Any, start: Any, rows: Any) -> Any:
    """`target[at + i] = source[rows, start + i].prod()`. Returns the sum of those products."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        out, matrix, picks = (
            context.make_array(signature.args[i])(context, builder, arguments[i]) for i in (0, 2, 4)
        )
        vector, width = (
            ir.VectorType(ir.DoubleType(), LANES),
            builder.extract_value(matrix.shape, 1),
        )
        product = cgutils.alloca_once_value(builder, ir.Constant(vector, [1.0] * LANES))
        with cgutils.for_range(builder, picks.nitems) as loop:
            row = builder.load(builder.gep(picks.data, [loop.index]))
            first = builder.gep(matrix.data, [builder.add(builder.mul(row, width), arguments[3])])
            factor = builder.load(builder.bitcast(first, vector.as_pointer()), align=8)
            builder.store(builder.fmul(builder.load(product), factor), product)
        result, place = builder.load(product), builder.gep(out.data, [arguments[1]])
        builder.store(result, builder.bitcast(place, vector.as_pointer()), align=8)
        parts = [builder.extract_element(result, ir.IntType(32)(i)) for i in range(LANES)]
        while len(parts) > 1:
            half = len(parts) // 2
            parts = list(map(builder.fadd, parts[:half], parts[half:]))
        return parts[0]

    return types.float64(target, types.int64, source, types.int64, rows), generate
