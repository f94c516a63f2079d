"""How this package uses Numba. Kernels allocate nothing and check no bounds: their callers check."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from golf_env.compiled.cache import KernelCache
from golf_env.compiled.inlining import InliningCompiler
from golf_env.compiled.structs import Struct, local, prefetch, struct_at, struct_in

__all__ = ["Struct", "array_view", "inline", "kernel", "local", "prefetch", "struct_at", "struct_in"]

Function = TypeVar("Function", bound=Callable[..., Any])

# Without reference counting (`_nrt`), kernels run twice as fast and compile ten times sooner.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def inline(function: Function) -> Function:
    """Compile a function that only other compiled code calls."""
    options = {"pipeline_class": InliningCompiler, "forceinline": True, "no_cpython_wrapper": True}
    return cast(Function, numba.njit(function, **options, **_OPTIONS))


def array_view(function: Function) -> Function:
    """As `inline`, for a function that returns part of an array: a real call could not, unless counted."""
    return cast(Function, numba.njit(function, inline="always", **_OPTIONS))


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, and keep the result between runs."""
    dispatcher = numba.njit(function, **_OPTIONS)
    dispatcher._cache = KernelCache(function)
    return cast(Function, dispatcher)
