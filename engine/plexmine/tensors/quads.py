"""The inner loop of PARAFAC's product, four components at a time.

LLVM's own vectoriser spends longer on entering and leaving so short a loop than inside it.
"""

from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

QUAD = 4

_QUAD = ir.VectorType(ir.DoubleType(), QUAD)


def _add_product(context: Any, sums: Any, row: Any, value: Any, factors: Any, members: Any, cell: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def array(kind: Any, given: Any) -> Any:
            return context.make_array(kind)(context, builder, given)

        def quads(matrix: Any, row: Any) -> Any:
            return builder.gep(builder.bitcast(matrix.data, _QUAD.as_pointer()), [builder.mul(row, count)])

        target, index = array(sums, values[0]), array(members, values[4]).data
        count = builder.udiv(builder.extract_value(target.shape, 1), cgutils.intp_t(QUAD))
        totals, rows = quads(target, values[1]), []
        own = builder.gep(index, [builder.mul(values[5], cgutils.intp_t(len(factors)))])
        for mode, factor in enumerate(cgutils.unpack_tuple(builder, values[3])):
            member = builder.zext(builder.load(builder.gep(own, [cgutils.intp_t(mode)])), cgutils.intp_t)
            rows.append(quads(array(factors.dtype, factor), member))
        scale = _QUAD(None)
        for lane in range(QUAD):
            scale = builder.insert_element(scale, values[2], cgutils.int32_t(lane))
        with cgutils.for_range(builder, count) as loop:
            product, total = scale, builder.gep(totals, [loop.index])
            for each in rows:
                product = builder.fmul(product, builder.load(builder.gep(each, [loop.index]), align=8))
            builder.store(builder.fadd(builder.load(total, align=8), product), total, align=8)
        return context.get_dummy_value()

    return numba.void(sums, numba.intp, numba.float64, factors, members, numba.intp), generate


add_product: Callable[..., None] = intrinsic(_add_product)
"""`sums[row] += value * factors[0][members[cell, 0]] * factors[1][members[cell, 1]] * ...`

All arrays are contiguous, and the matrices have one width, a multiple of `QUAD`.
"""
