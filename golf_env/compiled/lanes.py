"""Sixteen float32 numbers handled as one value: a rank in each lane, or a cell.

Numba does not vectorise loops this short, and observations are made of little else. LLVM turns these
operations into whatever vector instructions the processor has. Lanes take `+`, `-` and `*`, with each
other or with a number.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import lower_builtin, models, register_model, type_callable

from golf_env.compiled.llvm import call_llvm, compiler_extension, has_feature

Lanes = Any
WIDTH = 16

_INT = ir.IntType(32)
_FLOATS, _INTS = ir.VectorType(ir.FloatType(), WIDTH), ir.VectorType(_INT, WIDTH)
_ZEROS, _ONES = _FLOATS([0.0] * WIDTH), _FLOATS([1.0] * WIDTH)
_COUNTING = ir.Constant(_INTS, list(range(WIDTH)))


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


_LANES = _LanesType()
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _FLOATS))


def _repeat(builder: Any, value: Any, width: int = WIDTH) -> Any:
    blank, zeros = ir.VectorType(value.type, width)(None), ir.VectorType(_INT, width)(None)
    return builder.shuffle_vector(builder.insert_element(blank, value, _INT(0)), blank, zeros)


def _as_lanes(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    return value if kind == _LANES else _repeat(builder, context.cast(builder, value, kind, types.float32))


def _lanewise(build: Callable[..., Any]) -> Callable[..., Any]:
    """A code generator that applies `build(builder, ...)` to its arguments as lanes."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pairs = zip(signature.args, arguments, strict=True)
        return build(builder, *(_as_lanes(context, builder, kind, value) for kind, value in pairs))

    return generate


def _define(operation: Any, build: Callable[..., Any]) -> None:
    type_callable(operation)(lambda _: lambda left, right: _LANES if _LANES in (left, right) else None)
    for kinds in ((_LanesType, types.Any), (types.Number, _LanesType)):
        lower_builtin(operation, *kinds)(_lanewise(build))


for _operation, _method in ((operator.add, "fadd"), (operator.sub, "fsub"), (operator.mul, "fmul")):
    _define(_operation, getattr(ir.IRBuilder, _method))


@compiler_extension
def lanes_of(_: Any, number: Any) -> Any:
    """`lanes_of(number)`: the number in every lane."""
    return _LANES(number), _lanewise(lambda builder, lanes: lanes)


@compiler_extension
def counting(_: Any) -> Any:
    """`counting()`: 0, 1, 2 and so on."""
    return _LANES(), _lanewise(lambda builder: builder.sitofp(_COUNTING, _FLOATS))


@compiler_extension
def larger(_: Any, left: Any, right: Any) -> Any:
    return _LANES(left, right), _lanewise(
        lambda build, a, b: build.select(build.fcmp_ordered(">", a, b), a, b)
    )


@compiler_extension
def equal(_: Any, left: Any, right: Any) -> Any:
    """1 where equal, and 0 elsewhere."""
    return _LANES(left, right), _lanewise(
        lambda build, a, b: build.select(build.fcmp_ordered("==", a, b), _ONES, _ZEROS)
    )


@compiler_extension
def equal_bits(_: Any, left: Any, right: Any) -> Any:
    """An integer with a bit set for each lane that is equal."""

    def build(builder: Any, a: Any, b: Any) -> Any:
        return builder.zext(
            builder.bitcast(builder.fcmp_ordered("==", a, b), ir.IntType(WIDTH)), ir.IntType(64)
        )

    return types.int64(left, right), _lanewise(build)


@compiler_extension
def bits_at(_: Any, bits: Any, positions: Any) -> Any:
    """`bits_at(bits, positions)`: in each lane, the bit at that lane's position, below 32."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        shifted = builder.lshr(_repeat(builder, arguments[0]), builder.fptosi(arguments[1], _INTS))
        return builder.sitofp(builder.and_(shifted, _repeat(builder, _INT(1))), _FLOATS)

    return _LANES(types.int32, _LANES), generate


@compiler_extension
def pick(_: Any, table: Any, positions: Any) -> Any:
    """`pick(table, positions)`: in each lane, the lane of `table` at that position."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        picked, indices = _FLOATS(None), builder.fptosi(arguments[1], _INTS)
        if has_feature(context, "avx512f"):  # LLVM does not find this by itself
            return call_llvm(builder, "llvm.x86.avx512.permvar.sf.512", _FLOATS, arguments[0], indices)
        for lane in map(_INT, range(WIDTH)):
            value = builder.extract_element(arguments[0], builder.extract_element(indices, lane))
            picked = builder.insert_element(picked, value, lane)
        return picked

    return _LANES(_LANES, _LANES), generate


@compiler_extension
def lane(_: Any, lanes: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.extract_element(*arguments)

    return types.float32(_LANES, types.int32), generate


@compiler_extension
def total(_: Any, lanes: Any) -> Any:
    """The sum of the lanes, added in the same order on every processor."""

    def build(builder: Any, lanes: Any) -> Any:
        for half in (8, 4, 2, 1):
            partners = _INTS([index ^ half for index in range(WIDTH)])
            lanes = builder.fadd(lanes, builder.shuffle_vector(lanes, lanes, partners))
        return builder.extract_element(lanes, _INT(0))

    return types.float32(_LANES), _lanewise(build)


def _window(
    context: Any, builder: Any, kind: Any, array: Any, start: Any, count: Any, width: int = WIDTH
) -> tuple[Any, ...]:
    """The vector type, address and mask of up to `width` items of an array, and LLVM's name for that type."""
    view = context.make_array(kind)(context, builder, array)
    count = builder.select(builder.icmp_signed("<", count, count.type(width)), count, count.type(width))
    if context.enable_boundscheck:
        with builder.if_then(builder.icmp_signed(">", count, count.type(0))):
            for index in (start, builder.add(start, builder.sub(count, count.type(1)))):
                cgutils.do_boundscheck(context, builder, index, builder.extract_value(view.shape, 0))
    vector = ir.VectorType(context.get_data_type(kind.dtype), width)
    address = builder.bitcast(builder.gep(view.data, [start]), vector.as_pointer())
    places = ir.VectorType(ir.IntType(8), width)(list(range(width)))
    mask = builder.icmp_signed("<", places, _repeat(builder, builder.trunc(count, ir.IntType(8)), width))
    return vector, address, mask, f"v{width}{kind.dtype.name[0]}{kind.dtype.bitwidth}.p0"


@compiler_extension
def load(_: Any, array: Any, start: Any, count: Any) -> Any:
    """`load(array, start, count)`: up to 16 items of a contiguous array, and 0 in the other lanes."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector, address, mask, suffix = _window(context, builder, array, *arguments)
        items = call_llvm(builder, f"llvm.masked.load.{suffix}", vector, address, _INT(1), mask, vector(None))
        return items if array.dtype == types.float32 else builder.sitofp(items, _FLOATS)

    return _LANES(array, types.intp, types.intp), generate


@compiler_extension
def store(_: Any, array: Any, start: Any, count: Any, lanes: Any) -> Any:
    """`store(array, start, count, lanes)`: write the first `count` lanes to a contiguous float32 array."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        _, address, mask, suffix = _window(context, builder, array, *arguments[:3])
        call_llvm(builder, f"llvm.masked.store.{suffix}", ir.VoidType(), arguments[3], address, _INT(1), mask)
        return context.get_dummy_value()

    return types.void(array, types.intp, types.intp, _LANES), generate


@compiler_extension
def store_bits(_: Any, array: Any, start: Any, count: Any, bits: Any) -> Any:
    """`store_bits(array, start, count, bits)`: write up to 64 bits to an int8 array, lowest first."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data, start, count, bits = arguments
        vector, address, mask, suffix = _window(context, builder, array, data, start, count, width=64)
        flags = builder.zext(builder.bitcast(bits, mask.type), vector)
        call_llvm(builder, f"llvm.masked.store.{suffix}", ir.VoidType(), flags, address, _INT(1), mask)
        return context.get_dummy_value()

    return types.void(array, types.intp, types.intp, types.int64), generate
