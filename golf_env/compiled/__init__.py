"""How this package uses Numba. Kernels allocate nothing and check no bounds: their callers check."""

from collections.abc import Callable
from typing import Any, NoReturn, TypeVar, cast

import numba

from golf_env.compiled.structs import Struct, local, prefetch, struct_at, struct_in
from golf_env.compiled.versions import trust_internals
from golf_env.plumbing.errors import InputError

__all__ = [
    "Struct",
    "array_view",
    "inline",
    "kernel",
    "local",
    "prefetch",
    "struct_at",
    "struct_in",
    "subroutine",
]

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}

if _TRUSTED := trust_internals(numba.__version__):
    from golf_env.compiled.cache import KernelCache
    from golf_env.compiled.inlining import Helper, InliningCompiler, KernelCompiler, SubroutineCompiler

    _OPTIONS["_nrt"] = False  # without reference counting, kernels run faster and compile sooner


def inline(function: Function) -> Function:
    """Compile a function that only other compiled code calls."""
    return _helper(function, inlined=True)


def subroutine(function: Function) -> Function:
    """As `inline`, for one that is large or seldom run: a copy in every caller takes long to compile."""
    return _helper(function, inlined=False)


def _helper(function: Function, inlined: bool) -> Function:
    options = _OPTIONS | {"no_cpython_wrapper": True}
    if not _TRUSTED or numba.config.DISABLE_JIT:
        return cast(Function, numba.njit(function, forceinline=inlined, **options))
    compiler = InliningCompiler if inlined else SubroutineCompiler
    options |= {"nopython": True, "forceinline": True, "boundscheck": None}
    return cast(Function, Helper(function, targetoptions=options, pipeline_class=compiler))


def array_view(function: Function) -> Function:
    """As `inline`, for a function that returns part of an array: a real call could not, unless counted."""
    return cast(Function, numba.njit(function, inline="always", **_OPTIONS))


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, and keep the result between runs where that is safe."""
    if numba.config.DISABLE_JIT:
        return cast(Function, _refuse_to_interpret)
    if not _TRUSTED:  # nothing is kept, since Numba's own cache goes stale
        return cast(Function, numba.njit(function, nogil=True, **_OPTIONS))
    dispatcher = numba.njit(function, nogil=True, pipeline_class=KernelCompiler, **_OPTIONS)
    dispatcher._cache = KernelCache(function)
    return cast(Function, dispatcher)


def _refuse_to_interpret(*_: Any, **__: Any) -> NoReturn:
    raise InputError("The games run only as compiled code, and NUMBA_DISABLE_JIT forbids that. Unset it.")
