"""Sets held as the bits of an integer, with the processor's own instructions."""

from typing import Any

from numba.core import cgutils, types

from golf_env.compiled.llvm import call_llvm, compiler_extension, has_feature


@compiler_extension
def count_bits(_: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda context, builder, signature, arguments: builder.ctpop(*arguments)


@compiler_extension
def nth_bit(_: Any, bits: Any, skip: Any) -> Any:
    """`nth_bit(bits, skip)`: the position of the set bit that has `skip` set bits below it."""

    def by_clearing(bits: int, skip: int) -> int:
        for _ in range(skip):
            bits &= bits - 1
        return bits

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        word, count = arguments
        if has_feature(context, "bmi2"):
            word = call_llvm(
                builder, "llvm.x86.bmi.pdep.64", word.type, builder.shl(word.type(1), count), word
            )
        else:
            word = context.compile_internal(builder, by_clearing, signature, arguments)
        return builder.cttz(word, cgutils.false_bit)

    return types.int64(types.int64, types.int64), generate
