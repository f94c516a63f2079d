"""Sixteen float32 numbers handled as one value: a rank in each lane, or a cell.

Numba does not vectorise loops this short, and observations are made of little else. LLVM turns these
operations into whatever vector instructions the processor has. Lanes take `+`, `-` and `*`, with each
other or with a number.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import types
from numba.extending import lower_builtin, models, register_model, type_callable

from golf_env.compiled.llvm import call_llvm, compiler_extension, has_feature, part, repeat

Lanes = Any
WIDTH = 16

_INT = ir.IntType(32)
_FLOATS, _INTS = ir.VectorType(ir.FloatType(), WIDTH), ir.VectorType(_INT, WIDTH)
_ZEROS, _ONES = _FLOATS([0.0] * WIDTH), _FLOATS([1.0] * WIDTH)
_COUNTING = ir.Constant(_INTS, list(range(WIDTH)))


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


LANES = _LanesType()
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _FLOATS))


def _as_lanes(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    return (
        value if kind == LANES else repeat(builder, context.cast(builder, value, kind, types.float32), WIDTH)
    )


def _lanewise(build: Callable[..., Any]) -> Callable[..., Any]:
    """A code generator that applies `build(builder, ...)` to its arguments as lanes."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pairs = zip(signature.args, arguments, strict=True)
        return build(builder, *(_as_lanes(context, builder, kind, value) for kind, value in pairs))

    return generate


def _define(operation: Any, build: Callable[..., Any]) -> None:
    type_callable(operation)(lambda _: lambda left, right: LANES if LANES in (left, right) else None)
    for kinds in ((_LanesType, types.Any), (types.Number, _LanesType)):
        lower_builtin(operation, *kinds)(_lanewise(build))


for _operation, _method in ((operator.add, "fadd"), (operator.sub, "fsub"), (operator.mul, "fmul")):
    _define(_operation, getattr(ir.IRBuilder, _method))


@compiler_extension
def lanes_of(_: Any, number: Any) -> Any:
    """`lanes_of(number)`: the number in every lane."""
    return LANES(number), _lanewise(lambda builder, lanes: lanes)


@compiler_extension
def counting(_: Any) -> Any:
    """`counting()`: 0, 1, 2 and so on."""
    return LANES(), _lanewise(lambda builder: builder.sitofp(_COUNTING, _FLOATS))


@compiler_extension
def larger(_: Any, left: Any, right: Any) -> Any:
    return LANES(left, right), _lanewise(
        lambda build, a, b: build.select(build.fcmp_ordered(">", a, b), a, b)
    )


@compiler_extension
def multiply_add(_: Any, left: Any, right: Any, addend: Any) -> Any:
    """In one instruction where there is one, so its rounding differs between processors."""
    return LANES(left, right, addend), _lanewise(
        lambda build, *lanes: call_llvm(build, f"llvm.fmuladd.v{WIDTH}f32", _FLOATS, *lanes)
    )


@compiler_extension
def equal(_: Any, left: Any, right: Any) -> Any:
    """1 where equal, and 0 elsewhere."""
    return LANES(left, right), _lanewise(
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
        shifted = builder.lshr(repeat(builder, arguments[0], WIDTH), builder.fptosi(arguments[1], _INTS))
        return builder.sitofp(builder.and_(shifted, _INTS([1] * WIDTH)), _FLOATS)

    return LANES(types.int32, LANES), generate


def _pick_by_halves(builder: Any, table: Any, indices: Any) -> Any:
    """AVX2 picks among eight lanes, so each half of the result picks from both halves of the table."""
    low, high, halves = part(builder, table, 0, 8), part(builder, table, 8, 8), []
    for half in (part(builder, indices, 0, 8), part(builder, indices, 8, 8)):
        picks = (call_llvm(builder, "llvm.x86.avx2.permps", low.type, each, half) for each in (high, low))
        halves.append(builder.select(builder.icmp_signed(">", half, half.type([7] * 8)), *picks))
    return builder.shuffle_vector(*halves, _COUNTING)


@compiler_extension
def pick(_: Any, table: Any, positions: Any) -> Any:
    """`pick(table, positions)`: in each lane, the lane of `table` at that position."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        picked, indices = _FLOATS(None), builder.fptosi(arguments[1], _INTS)
        if has_feature(context, "avx512f"):  # LLVM does not find this by itself
            return call_llvm(builder, "llvm.x86.avx512.permvar.sf.512", _FLOATS, arguments[0], indices)
        if has_feature(context, "avx2"):
            return _pick_by_halves(builder, arguments[0], indices)
        for lane in map(_INT, range(WIDTH)):
            value = builder.extract_element(arguments[0], builder.extract_element(indices, lane))
            picked = builder.insert_element(picked, value, lane)
        return picked

    return LANES(LANES, LANES), generate


@compiler_extension
def lane(_: Any, lanes: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.extract_element(*arguments)

    return types.float32(LANES, types.int32), generate


@compiler_extension
def total(_: Any, lanes: Any) -> Any:
    """The sum of the lanes, added in the same order on every processor."""

    def build(builder: Any, lanes: Any) -> Any:
        for half in (8, 4, 2, 1):
            partners = _INTS([index ^ half for index in range(WIDTH)])
            lanes = builder.fadd(lanes, builder.shuffle_vector(lanes, lanes, partners))
        return builder.extract_element(lanes, _INT(0))

    return types.float32(LANES), _lanewise(build)
