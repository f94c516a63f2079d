"""Lanes, bits and bytes, read from and written to contiguous arrays.

Only AVX-512 writes part of a vector quickly. Elsewhere a masked store can be many times slower than a plain
one, so the same result is put together from plain ones.
"""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numpy.typing import NDArray

from golf_env.compiled import inline
from golf_env.compiled.lanes import LANES, WIDTH
from golf_env.compiled.llvm import call_llvm, compiler_extension, has_feature, part, repeat

_BYTE = ir.IntType(8)
_ALIGNMENT = cgutils.int32_t(1)


class _Window:
    """Up to `width` items of an array, from `start`."""

    def __init__(self, context: Any, builder: Any, kind: Any, place: Any, width: int = WIDTH) -> None:
        array, start, count = place
        view = context.make_array(kind)(context, builder, array)
        self.builder, self.first = builder, builder.gep(view.data, [start])
        self.count = builder.select(builder.icmp_signed("<", count, most := count.type(width)), count, most)
        self.vector = ir.VectorType(context.get_data_type(kind.dtype), width)
        self.suffix = f"v{width}{kind.dtype.name[0]}{kind.dtype.bitwidth}.p0"
        self.write = self.write_masked if has_feature(context, "avx512bw") else self.write_in_pieces
        if context.enable_boundscheck:
            with builder.if_then(builder.icmp_signed(">", self.count, count.type(0))):
                for index in (start, builder.add(start, builder.sub(self.count, count.type(1)))):
                    cgutils.do_boundscheck(context, builder, index, builder.extract_value(view.shape, 0))

    def _masked(self) -> tuple[Any, ...]:
        builder, width = self.builder, self.vector.count
        places = ir.VectorType(_BYTE, width)(list(range(width)))
        mask = builder.icmp_signed("<", places, repeat(builder, builder.trunc(self.count, _BYTE), width))
        return builder.bitcast(self.first, self.vector.as_pointer()), _ALIGNMENT, mask

    def read(self) -> Any:
        name = f"llvm.masked.load.{self.suffix}"
        return call_llvm(self.builder, name, self.vector, *self._masked(), self.vector(None))

    def write_masked(self, vector: Any) -> None:
        call_llvm(self.builder, f"llvm.masked.store.{self.suffix}", ir.VoidType(), vector, *self._masked())

    def write_at(self, offset: Any, vector: Any) -> None:
        address = self.builder.gep(self.first, [offset])
        self.builder.store(vector, self.builder.bitcast(address, vector.type.as_pointer()), align=1)

    def write_in_pieces(self, vector: Any) -> None:
        """A piece for each bit of the count."""
        builder, number, size = self.builder, self.count.type, self.vector.count
        while size:
            wanted = cgutils.is_true(builder, builder.and_(self.count, number(size)))
            with builder.if_then(wanted):
                self.write_at(builder.and_(self.count, number(-2 * size)), part(builder, vector, 0, size))
            if size < self.vector.count:
                vector = builder.select(
                    wanted, part(builder, vector, size, size), part(builder, vector, 0, size)
                )
            size //= 2


@compiler_extension
def load(_: Any, array: Any, start: Any, count: Any) -> Any:
    """`load(array, start, count)`: up to 16 items, and 0 in the other lanes. All 16 are much the quickest."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        items = _Window(context, builder, array, arguments).read()
        return items if array.dtype == types.float32 else builder.sitofp(items, context.get_value_type(LANES))

    return LANES(array, types.intp, types.intp), generate


@compiler_extension
def store(_: Any, array: Any, start: Any, count: Any, lanes: Any) -> Any:
    """`store(array, start, count, lanes)`: write the first `count` lanes to float32s or bytes."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        window = _Window(context, builder, array, arguments[:3])
        is_float = array.dtype == types.float32
        window.write(arguments[3] if is_float else builder.fptoui(arguments[3], window.vector))
        return context.get_dummy_value()

    return types.void(array, types.intp, types.intp, LANES), generate


@compiler_extension
def store_bits(_: Any, array: Any, start: Any, count: Any, bits: Any) -> Any:
    """`store_bits(array, start, count, bits)`: write up to 64 bits to an int8 array, lowest first."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        window = _Window(context, builder, array, arguments[:3], width=64)
        flags = builder.zext(builder.bitcast(arguments[3], ir.VectorType(ir.IntType(1), 64)), window.vector)
        window.write(flags)
        return context.get_dummy_value()

    return types.void(array, types.intp, types.intp, types.int64), generate


@inline
def copy_bytes(source: NDArray[Any], target: NDArray[Any]) -> None:
    for index in range(len(target)):
        target[index] = source[index]
