"""Where a function's LLVM code is kept, and what becomes of it.

Numba links, optimises and makes machine code for every function, and then again inside each caller. Helpers
nest six deep, so that was most of the compile time. Here an inlined helper gets that work only in its kernel,
and a subroutine only by itself.
"""

from types import SimpleNamespace
from typing import Any

from numba.core.codegen import JITCodeLibrary


class _Library(JITCodeLibrary):  # type: ignore[misc]
    def add_ir_module(self, module: Any) -> None:
        """Tuned for some processors, LLVM unrolls every loop many times over. Ours are short."""
        if self._codegen.magic_tuple()[0].startswith("x86_64"):
            for function in module.functions:  # llvmlite's own `add` does not know this attribute
                set.add(function.attributes, '"tune-cpu"="generic"')
        super().add_ir_module(module)

    def _optimize_functions(self, module: Any) -> None:
        """The last round covers them."""
        module.data_layout = self._codegen._data_layout


class InlinedLibrary(_Library):
    """Holds a helper's code for its callers, and never runs it."""

    def finalize(self) -> None:
        self._finalized = True

    @property
    def codegen(self) -> Any:
        # Numba asks for this to write a pointer into the machine code, of which there is none.
        return SimpleNamespace(set_env=lambda name, environment: None)


class KernelLibrary(_Library):
    def finalize(self) -> None:
        needed, inlined = self._linking_libraries, []  # type: ignore[has-type]
        for library in needed:  # which grows
            if isinstance(library, InlinedLibrary) and library not in inlined:
                inlined.append(library)
                needed += library._linking_libraries
                self._final_module.link_in(library._final_module, preserve=True)
        for library in inlined:
            for function in library.get_defined_functions():
                self.get_function(function.name).linkage = "internal"
        self.subroutines = {code for library in needed for code in getattr(library, "subroutines", ())}
        self._linking_libraries = [
            it for it in needed if not isinstance(it, InlinedLibrary | SubroutineLibrary)
        ]
        super().finalize()

    def _optimize_final_module(self) -> None:
        """Without Numba's first round, which is for pruning reference counts."""
        passes = self._codegen._module_pass_manager()
        if isinstance(passes, tuple):  # as it has been since LLVM's new pass manager
            passes[0].run(self._final_module, passes[1])
        else:
            passes.run(self._final_module)


class SubroutineLibrary(KernelLibrary):
    """Callers find it by name. The cache stores its machine code with theirs, from `subroutines`."""

    def finalize(self) -> None:
        super().finalize()
        self.subroutines.add(self._get_compiled_object())
