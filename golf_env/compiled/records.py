"""Structured records laid over plain bytes.

Python hands kernels uint8 arrays, which are quick to pass, copy and save. A kernel reads them as records
with named fields.
"""

from typing import Any

from numba.core import cgutils, types
from numba.extending import intrinsic

Record = Any  # the fields of a structured dtype are invisible to type checkers

compiler_extension: Any = intrinsic


@compiler_extension
def record_in(_: Any, data: Any, dtype: Any) -> Any:
    """`record_in(data, DTYPE)`: the record that starts at an array's first byte."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = context.make_array(data)(context, builder, arguments[0])
        return builder.bitcast(array.data, context.get_value_type(dtype.dtype))

    return dtype.dtype(data, dtype), generate


@compiler_extension
def record_at(_: Any, rows: Any, index: Any, dtype: Any) -> Any:
    """`record_at(rows, index, DTYPE)`: the record that starts at a row of a 2-D array."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = context.make_array(rows)(context, builder, arguments[0])
        indices = [arguments[1], context.get_constant(types.intp, 0)]
        check = context.enable_boundscheck
        start = cgutils.get_item_pointer(context, builder, rows, array, indices, boundscheck=check)
        return builder.bitcast(start, context.get_value_type(dtype.dtype))

    return dtype.dtype(rows, types.intp, dtype), generate


@compiler_extension
def local(_: Any, dtype: Any) -> Any:
    """`local(DTYPE)`: a scratch record on the stack. Its content is undefined until written."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        memory = cgutils.alloca_once(builder, context.get_data_type(dtype.dtype))
        memory.align = 64
        return memory

    return dtype.dtype(dtype), generate
