"""Short vectors for use inside kernels, such as one with a lane for each source of a search.

LLVM maps them to the widest registers that the machine has. Its own vectoriser cannot keep a row in registers across
a loop over links, which is where the time goes.
"""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic, models, register_model
from numpy.typing import DTypeLike, NDArray

NUMBERS = 32
"""The lanes of a row of doubles."""
WORDS = 4
BITS = 64 * WORDS
"""The lanes of a row of words."""

_CACHE_LINE = 64


class _Lanes(numba.types.Type):  # type: ignore[misc]
    def __init__(self, name: str, machine_type: Any) -> None:
        self.machine_type = machine_type
        super().__init__(name)


register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.machine_type))
_NUMBERS = _Lanes("number_lanes", ir.VectorType(ir.DoubleType(), NUMBERS))
_BITS = _Lanes("bit_lanes", ir.VectorType(ir.IntType(64), WORDS))


def lane_rows(count: int, dtype: DTypeLike) -> NDArray[Any]:
    """Zeroed rows of doubles or words, none of which straddles more cache lines than it must."""
    width = NUMBERS if dtype is np.float64 else WORDS
    room = np.zeros(count * width + _CACHE_LINE // 8, dtype)
    first = -room.ctypes.data % _CACHE_LINE // 8
    return room[first : first + count * width].reshape(count, width)


def _lanes_of(rows: Any) -> _Lanes:
    return _NUMBERS if rows.dtype == numba.float64 else _BITS


def _address(context: Any, builder: Any, rows: Any, values: Any) -> Any:
    data = context.make_array(rows)(context, builder, values[0]).data
    return builder.gep(builder.bitcast(data, _lanes_of(rows).machine_type.as_pointer()), [values[1]])


def _load(context: Any, rows: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, rows, values), align=8)

    return _lanes_of(rows)(rows, numba.int64), generate


def _store(context: Any, rows: Any, index: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.store(values[2], _address(context, builder, rows, values), align=8)
        return context.get_dummy_value()

    return numba.void(rows, numba.int64, _lanes_of(rows)), generate


def _operation(signature: Any, build: Callable[..., Any]) -> Callable[..., Any]:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return build(builder, *values)

    typings = [lambda context, a: (signature, generate), lambda context, a, b: (signature, generate)]
    typings.append(lambda context, a, b, c: (signature, generate))
    operation: Callable[..., Any] = intrinsic(typings[len(signature.args) - 1])
    return operation


def _pick(builder: Any, vector: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(ir.IntType(32), len(lanes)), lanes))


def _spread(builder: Any, number: Any) -> Any:
    return _pick(builder, builder.insert_element(_NUMBERS.machine_type(None), number, ir.IntType(32)(0)), [0] * NUMBERS)


def _where(builder: Any, mask: Any, chosen: Any, other: Any) -> Any:
    flags = builder.bitcast(builder.trunc(mask, ir.IntType(NUMBERS)), ir.VectorType(ir.IntType(1), NUMBERS))
    return builder.select(flags, chosen, other)


def _at_most(builder: Any, numbers: Any, limits: Any) -> Any:
    return builder.zext(
        builder.bitcast(builder.fcmp_ordered("<=", numbers, limits), ir.IntType(NUMBERS)), ir.IntType(64)
    )


def _total(builder: Any, vector: Any) -> Any:
    while half := vector.type.count // 2:
        vector = builder.fadd(*(_pick(builder, vector, list(range(first, first + half))) for first in (0, half)))
    return builder.extract_element(vector, ir.IntType(32)(0))


def _whole(builder: Any, bits: Any) -> Any:
    return builder.bitcast(bits, ir.IntType(BITS))


load: Callable[[Any, Any], Any] = intrinsic(_load)
"""Row `index` of an array that is contiguous, whatever its shape."""
store: Callable[[Any, Any, Any], None] = intrinsic(_store)

spread = _operation(_NUMBERS(numba.float64), _spread)
add = _operation(_NUMBERS(_NUMBERS, _NUMBERS), ir.IRBuilder.fadd)
multiply = _operation(_NUMBERS(_NUMBERS, _NUMBERS), ir.IRBuilder.fmul)
divide = _operation(_NUMBERS(_NUMBERS, _NUMBERS), ir.IRBuilder.fdiv)
where = _operation(_NUMBERS(numba.uint64, _NUMBERS, _NUMBERS), _where)
at_most = _operation(numba.int64(_NUMBERS, _NUMBERS), _at_most)
"""A bit for each lane."""
total = _operation(numba.float64(_NUMBERS), _total)

either = _operation(_BITS(_BITS, _BITS), ir.IRBuilder.or_)
without = _operation(_BITS(_BITS, _BITS), lambda builder, kept, gone: builder.xor(kept, builder.and_(kept, gone)))
any_set = _operation(
    numba.boolean(_BITS), lambda builder, bits: builder.icmp_unsigned("!=", _whole(builder, bits), ir.IntType(BITS)(0))
)
count_set = _operation(
    numba.int64(_BITS), lambda builder, bits: builder.trunc(builder.ctpop(_whole(builder, bits)), ir.IntType(64))
)
