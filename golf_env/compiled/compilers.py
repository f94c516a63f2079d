"""Compilers that do less than Numba's, so that kernels are ready sooner."""

import gc
import zlib
from types import SimpleNamespace
from typing import Any, ClassVar

from numba.core import typed_passes, untyped_passes
from numba.core.compiler import Compiler

from golf_env.compiled.fingerprint import fingerprint
from golf_env.compiled.inference import Inference
from golf_env.compiled.linking import InlinedLibrary, KernelLibrary, SubroutineLibrary
from golf_env.compiled.lowering import Lowering

# Numba's other passes serve what kernels do without: `with`, closures, array arithmetic and freeing memory.
_PASSES = (
    untyped_passes.TranslateByteCode,
    untyped_passes.FixupArgs,
    untyped_passes.GenericRewrites,
    untyped_passes.InlineInlinables,
    untyped_passes.ReconstructSSA,
    typed_passes.NopythonTypeInference,
    typed_passes.PreLowerStripPhis,
    typed_passes.InlineOverloads,
    Lowering,
    typed_passes.NoPythonBackend,
)


def _run_passes(state: Any) -> None:
    """Numba's manager writes out every argument's type for each pass, and a struct's is long."""
    if isinstance(state.library, KernelLibrary):
        # Its name meets those from other processes, where Numba's count may have given it to other code.
        state.func_id.unique_id = zlib.crc32(fingerprint(state.func_id.func))
    for step in _PASSES:
        step().run_pass(state)


class KernelCompiler(Compiler):  # type: ignore[misc]
    library: ClassVar[type] = KernelLibrary

    def __init__(self, typing: Any, target: Any, _: Any, *others: Any) -> None:
        library = self.library(target.codegen(), "golf")
        library.enable_object_caching()
        super().__init__(Inference(typing), target, library, *others)

    def define_pipelines(self) -> list[Any]:
        return [SimpleNamespace(pipeline_name="golf", exec_times={}, run=_run_passes)]

    def compile_extra(self, function: Any) -> Any:
        collecting = gc.isenabled()
        gc.disable()  # compiling makes millions of objects, and keeps most
        try:
            return super().compile_extra(function)
        finally:
            if collecting:
                gc.enable()


class InliningCompiler(KernelCompiler):
    library = InlinedLibrary


class SubroutineCompiler(KernelCompiler):
    library = SubroutineLibrary
