"""Compilers that do less than Numba's, so that kernels are ready sooner.

Numba optimises every function and makes machine code for it, and then does both again inside each caller.
Helpers nest six deep, so that was most of the compile time. Here only the kernels get that work, and once.
"""

import gc
from types import SimpleNamespace
from typing import Any, ClassVar

from numba.core import types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.registry import CPUDispatcher


class _Library(JITCodeLibrary):  # type: ignore[misc]
    def add_ir_module(self, module: Any) -> None:
        for function in module.functions:
            if not function.is_declaration:
                self.mark(function.attributes)
        super().add_ir_module(module)

    def _optimize_functions(self, module: Any) -> None:
        """The kernel's round covers them."""
        module.data_layout = self._codegen._data_layout

    def mark(self, attributes: Any) -> None:
        """Tuned for some processors, LLVM unrolls every loop many times over. Ours are short."""
        if self._codegen.magic_tuple()[0].startswith("x86_64"):
            set.add(attributes, '"tune-cpu"="generic"')  # llvmlite's own `add` does not know this one


class _KernelLibrary(_Library):
    def _optimize_final_module(self) -> None:
        """Without Numba's first round, which is for pruning reference counts."""
        passes = self._codegen._module_pass_manager()
        if isinstance(passes, tuple):  # as it has been since LLVM's new pass manager
            passes[0].run(self._final_module, passes[1])
        else:
            passes.run(self._final_module)


class _InlinedLibrary(_Library):
    """Holds a function's LLVM code for its callers, and never runs it."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    @property
    def codegen(self) -> Any:
        # Numba asks for this to write a pointer into the machine code, of which there is none.
        return SimpleNamespace(set_env=lambda name, environment: None)


class _SubroutineLibrary(_InlinedLibrary):
    def mark(self, attributes: Any) -> None:
        super().mark(attributes)
        attributes.discard("alwaysinline")
        attributes.add("noinline")


class KernelCompiler(Compiler):  # type: ignore[misc]
    library: ClassVar[type] = _KernelLibrary

    def __init__(self, typing: Any, target: Any, _: Any, *others: Any) -> None:
        library = self.library(target.codegen(), "golf")
        library.enable_object_caching()
        super().__init__(typing, target, library, *others)

    def compile_extra(self, function: Any) -> Any:
        collecting = gc.isenabled()
        gc.disable()  # compiling makes millions of objects, and keeps most
        try:
            return super().compile_extra(function)
        finally:
            if collecting:
                gc.enable()


class InliningCompiler(KernelCompiler):
    library = _InlinedLibrary


class SubroutineCompiler(KernelCompiler):
    library = _SubroutineLibrary


class Helper(CPUDispatcher):  # type: ignore[misc]
    """Takes every signed integer as an int64. Numba would compile it anew for each width and constant."""

    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        widened = [types.int64 if isinstance(it, types.Integer) and it.signed else it for it in arguments]  # type: ignore[attr-defined]
        return super().get_call_template(widened, keywords)
