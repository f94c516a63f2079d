"""How this package uses Numba. Kernels allocate nothing and check no bounds: their callers check.

This folder leans on Numba's internals, so pyproject.toml admits only the versions that have been tried.
"""

from collections.abc import Callable
from typing import Any, NoReturn, TypeVar, cast

import numba

from golf_env.compiled.cache import KernelCache
from golf_env.compiled.compilers import InliningCompiler, KernelCompiler, SubroutineCompiler
from golf_env.compiled.inference import Helper
from golf_env.compiled.llvm import seldom  # noqa: F401
from golf_env.compiled.structs import Struct, local, prefetch, struct_at, struct_in  # noqa: F401
from golf_env.plumbing.errors import InputError

Function = TypeVar("Function", bound=Callable[..., Any])

# Without reference counting (`_nrt`), kernels run faster and compile sooner.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}
_HELPER = _OPTIONS | {"no_cpython_wrapper": True, "nopython": True, "forceinline": True, "boundscheck": None}


def inline(function: Function) -> Function:
    """Compile a function that only other compiled code calls."""
    return cast(Function, Helper(function, targetoptions=dict(_HELPER), pipeline_class=InliningCompiler))


def subroutine(function: Function) -> Function:
    """As `inline`, for one that is large or seldom run: it is compiled once, and not in every caller."""
    return cast(Function, Helper(function, targetoptions=dict(_HELPER), pipeline_class=SubroutineCompiler))


def array_view(function: Function) -> Function:
    """As `inline`, for a function that returns part of an array: a real call could not, unless counted."""
    return cast(Function, numba.njit(function, inline="always", **_OPTIONS))


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, and keep the result between runs."""
    if numba.config.DISABLE_JIT:
        return cast(Function, _refuse_to_interpret)
    dispatcher = numba.njit(function, nogil=True, pipeline_class=KernelCompiler, **_OPTIONS)
    dispatcher._cache = KernelCache(function)
    return cast(Function, dispatcher)


def _refuse_to_interpret(*_: Any, **__: Any) -> NoReturn:
    raise InputError("The games run only as compiled code, and NUMBA_DISABLE_JIT forbids that. Unset it.")
