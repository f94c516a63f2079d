"""Numba's type inference, without its repeated work."""

# Numba's stubs lack many of its types.
# mypy: disable-error-code=attr-defined

import functools
import operator
from typing import Any

from numba.core import cgutils, types
from numba.core.registry import CPUDispatcher
from numba.core.typing import Context
from numba.cpython.builtins import do_minmax
from numba.extending import lower_cast

from golf_env.compiled.llvm import compiler_extension


class Helper(CPUDispatcher):  # type: ignore[misc]
    """Is compiled for plain types. Numba would compile it anew for each width, constant and field's shape."""

    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        return super().get_call_template([_plain(kind) for kind in arguments], keywords)


def _plain(kind: Any) -> Any:
    if isinstance(kind, types.NestedArray):
        return types.Array(kind.dtype, kind.ndim, "C")
    return types.int64 if isinstance(kind, types.Integer) and kind.signed else types.unliteral(kind)


@lower_cast(types.NestedArray, types.Array)  # type: ignore[untyped-decorator]
def _as_plain_array(context: Any, builder: Any, source: Any, target: Any, field: Any) -> Any:
    return field


def _extreme(beats: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return do_minmax(
            context, builder, signature.args[0], cgutils.unpack_tuple(builder, *arguments), beats
        )

    @compiler_extension
    def extreme(typing: Any, *numbers: Any) -> Any:
        return typing.unify_types(*numbers)(types.StarArgTuple.from_types(numbers)), generate

    return extreme


@compiler_extension
def _whole(_: Any, number: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return context.cast(builder, *arguments, number, signature.return_type)

    return (number if isinstance(number, types.Integer) else types.int64)(number), generate


# Numba's own are whole functions, which it compiles for each mix of types.
_IN_PLACE = {id(min): _extreme(operator.lt), id(max): _extreme(operator.gt), id(int): _whole}


@functools.cache
class Inference(Context):  # type: ignore[misc]
    """Knows all that Numba's shared context does, and leaves its ways alone for other programs' sake."""

    def __init__(self, shared: Context) -> None:
        vars(self).update(vars(shared), refresh=shared.refresh)
        self._resolve_once = functools.cache(functools.partial(super().resolve_function_type, kws={}))

    def resolve_value_type(self, value: Any) -> Any:
        return super().resolve_value_type(_IN_PLACE.get(id(value), value))

    def resolve_function_type(self, function: Any, arguments: Any, keywords: Any) -> Any:
        """Each `+` or `[]` would be tried against dozens of templates, in every round of inference."""
        if keywords or not all(isinstance(kind, types.Type) for kind in arguments):
            return super().resolve_function_type(function, arguments, keywords)
        return self._resolve_once(function, tuple(arguments))
