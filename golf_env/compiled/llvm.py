"""What this package's compiler extensions share, and a hint to the optimiser."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

compiler_extension: Callable[[Callable[..., Any]], Callable[..., Any]] = intrinsic


def has_feature(context: Any, feature: str) -> bool:
    return f"+{feature}" in context.codegen().magic_tuple()[2].split(",")


def call_llvm(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)


def repeat(builder: Any, value: Any, width: int) -> Any:
    """A vector with `value` in every lane."""
    blank, zeros = ir.VectorType(value.type, width)(None), ir.VectorType(cgutils.int32_t, width)(None)
    return builder.shuffle_vector(builder.insert_element(blank, value, cgutils.int32_t(0)), blank, zeros)


def part(builder: Any, vector: Any, start: int, width: int) -> Any:
    places = ir.VectorType(cgutils.int32_t, width)(list(range(start, start + width)))
    return builder.shuffle_vector(vector, vector, places)


@compiler_extension
def seldom(_: Any) -> Any:
    """`seldom()` marks its branch as rare, so that the code around it keeps its registers."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        call = call_llvm(builder, "llvm.sideeffect", ir.VoidType())  # no instruction, but it is never dropped
        set.add(call.attributes, "cold")  # llvmlite's own `add` does not know this one
        return context.get_dummy_value()

    return types.none(), generate
