"""A compiler for functions that are only ever inlined.

Numba optimises every function and makes machine code for it, and then does both again inside each caller.
These helpers nest six deep, so that was most of the compile time. Here only the kernels get that work.
"""

from types import SimpleNamespace
from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _LinkOnlyLibrary(JITCodeLibrary):  # type: ignore[misc]
    """Holds a function's LLVM code for its callers, and never runs it."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    @property
    def codegen(self) -> Any:
        # Numba asks for this to write a pointer into the machine code, of which there is none.
        return SimpleNamespace(set_env=lambda name, environment: None)


class InliningCompiler(Compiler):  # type: ignore[misc]
    def __init__(self, typing: Any, target: Any, library: Any, *others: Any) -> None:
        super().__init__(typing, target, _LinkOnlyLibrary(target.codegen(), "inlined"), *others)
