"""Telling the compiler which branch not to favour."""

from typing import Any

from llvmlite import ir
from numba.core import types

from golf_env.compiled.llvm import call_llvm, compiler_extension


@compiler_extension
def seldom(_: Any) -> Any:
    """`seldom()` marks its branch as rare, so that the code around it keeps its registers."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        call = call_llvm(builder, "llvm.sideeffect", ir.VoidType())  # no instruction, but it is never dropped
        set.add(call.attributes, "cold")  # llvmlite's own `add` does not know this one
        return context.get_dummy_value()

    return types.none(), generate
