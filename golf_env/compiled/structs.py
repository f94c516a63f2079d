"""Structs laid over plain bytes.

Python hands kernels uint8 arrays, which are quick to pass, copy and save. A kernel reads them as structs
with named fields.
"""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, types

from golf_env.compiled.llvm import call_llvm, compiler_extension

Struct = Any  # the fields of a structured dtype are invisible to type checkers

_CACHE_LINE = 64


@compiler_extension
def struct_in(_: Any, data: Any, dtype: Any) -> Any:
    """`struct_in(data, DTYPE)`: the struct that starts at an array's first byte."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = context.make_array(data)(context, builder, arguments[0])
        return builder.bitcast(array.data, context.get_value_type(dtype.dtype))

    return dtype.dtype(data, dtype), generate


@compiler_extension
def struct_at(_: Any, rows: Any, index: Any, dtype: Any) -> Any:
    """`struct_at(rows, index, DTYPE)`: the struct that starts at a row of a 2-D array."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = context.make_array(rows)(context, builder, arguments[0])
        indices = [arguments[1], context.get_constant(types.intp, 0)]
        check = context.enable_boundscheck
        start = cgutils.get_item_pointer(context, builder, rows, array, indices, boundscheck=check)
        return builder.bitcast(start, context.get_value_type(dtype.dtype))

    return dtype.dtype(rows, types.intp, dtype), generate


@compiler_extension
def local(_: Any, dtype: Any) -> Any:
    """`local(DTYPE)`: a scratch struct on the stack. Its content is undefined until written."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        memory = cgutils.alloca_once(builder, context.get_data_type(dtype.dtype))
        memory.align = _CACHE_LINE
        return memory

    return dtype.dtype(dtype), generate


@compiler_extension
def prefetch(_: Any, rows: Any, index: Any) -> Any:
    """`prefetch(rows, index)`: start loading a row of a 2-D array into the cache. Any index is safe."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = context.make_array(rows)(context, builder, arguments[0])
        size = builder.extract_value(array.strides, 0)
        start = builder.gep(builder.bitcast(array.data, cgutils.voidptr_t), [builder.mul(arguments[1], size)])
        read, keep, data = (cgutils.int32_t(option) for option in (0, 3, 1))
        with cgutils.for_range_slice(builder, size.type(0), size, size.type(_CACHE_LINE)) as (offset, _):
            call_llvm(
                builder, "llvm.prefetch.p0", ir.VoidType(), builder.gep(start, [offset]), read, keep, data
            )
        return context.get_dummy_value()

    return types.void(rows, types.intp), generate
