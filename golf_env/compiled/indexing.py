"""Short LLVM code for the fields, rows and items of contiguous arrays. Other indexing is left to Numba."""

# Numba's stubs lack many of its types.
# mypy: disable-error-code=attr-defined

import functools
from typing import Any

from numba.core import cgutils, types
from numba.core.lowering import Lower
from numba.np.arrayobj import fix_integer_index


class Indexing(Lower):  # type: ignore[misc]
    def lower_expr(self, result: Any, expression: Any) -> Any:
        struct = self.typeof(expression.value.name) if expression.op == "getattr" else None
        if not (isinstance(struct, types.Record) and isinstance(result, types.NestedArray)):
            return super().lower_expr(result, expression)
        item, offset = self.context.get_data_type(result.dtype), struct.offset(expression.attr)
        start = cgutils.get_record_member(self.builder, self.loadvar(expression.value.name), offset, item)
        known = [None, None, result.nitems, result.size, None, result.shape, result.strides]
        model = self.context.data_model_manager[result]
        return model.set(self.builder, model.get_value_type()(known), start, "data")

    def lower_getitem(self, result: Any, expression: Any, array: Any, index: Any, signature: Any) -> Any:
        if not (axes := self._axes(array, index)):
            return super().lower_getitem(result, expression, array, index, signature)
        kind, builder, address = signature.return_type, self.builder, self._address(array, index)
        if isinstance(kind, types.Array):
            shape, strides = (self._part(array, name) for name in ("shape", "strides"))
            shape, strides = (cgutils.unpack_tuple(builder, each)[len(axes) :] for each in (shape, strides))
            sizes = [functools.reduce(builder.mul, shape), self._part(array, "itemsize")]
            layout = [cgutils.pack_array(builder, each) for each in (shape, strides)]
            owners = [self._part(array, name) for name in ("meminfo", "parent")]
            item = cgutils.make_anonymous_struct(builder, [*owners, *sizes, address, *layout])
        else:
            item = self.context.unpack_value(builder, kind, address)
        return self.context.cast(builder, item, kind, result)

    def lower_setitem(self, array: Any, index: Any, value: Any, signature: Any) -> Any:
        kind = self.typeof(array.name)
        if not (axes := self._axes(array, index)) or len(axes) < kind.ndim:
            return super().lower_setitem(array, index, value, signature)
        item = self._cast_var(value, kind.dtype)
        return self.context.pack_value(self.builder, kind.dtype, item, self._address(array, index))

    def _axes(self, array: Any, index: Any) -> list[Any]:
        """The type of the integer for each axis, or nothing if this is a case for Numba."""
        kind, place = self.typeof(array.name), self.typeof(index.name)
        axes = list(place) if isinstance(place, types.BaseTuple) else [place]
        is_plain = isinstance(kind, types.Array) and kind.aligned and kind.layout == "C"
        return axes if is_plain and all(isinstance(axis, types.Integer) for axis in axes) else []

    def _part(self, array: Any, name: str) -> Any:
        model = self.context.data_model_manager[self.typeof(array.name)]
        return model.get(self.builder, self.loadvar(array.name), name)

    def _address(self, array: Any, index: Any) -> Any:
        context, builder, place = self.context, self.builder, self.loadvar(index.name)
        is_tuple = isinstance(self.typeof(index.name), types.BaseTuple)
        shape = cgutils.unpack_tuple(builder, self._part(array, "shape"))
        given = cgutils.unpack_tuple(builder, place) if is_tuple else [place]
        by_axis = zip(self._axes(array, index), given, shape, strict=False)
        places = [fix_integer_index(context, builder, *axis) for axis in by_axis]
        data, check = self._part(array, "data"), context.enable_boundscheck
        return cgutils.get_item_pointer2(context, builder, data, shape, (), "C", places, boundscheck=check)
