"""Numba's steps from a function to machine code, less those that the engine does without."""

import gc
from contextlib import ExitStack
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import compiler
from numba.core.codegen import JITCodeLibrary
from numba.np import arrayobj

# They are for closures, whole-array arithmetic, reference counts and the like.
_UNUSED_PASSES = (
    "AnnotateTypes DeadBranchPrune DumpParforDiagnostics FindLiterallyCalls InlineClosureLikes "
    "InlineInlinables InlineOverloads IRLegalization LiteralPropagationSubPipelinePass "
    "LiteralUnroll MakeFunctionToJitFunction NopythonRewrites NoPythonSupportedFeatureValidation "
    "RewriteDynamicRaises RewriteSemanticConstants WithLifting"
).split()


class Pipeline(compiler.Compiler):
    def define_pipelines(self) -> list[Any]:
        manager = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        manager.passes = [each for each in manager.passes if each[0].__name__ not in _UNUSED_PASSES]
        manager.finalize()
        return [manager]

    def compile_extra(self, func: Any) -> Any:
        from unittest import mock  # Slow to import, and a cached start has no use for it.

        if self.state.library is None:
            self.state.library = _Whole(self.state.targetctx.codegen(), func.__qualname__)
            self.state.library.enable_object_caching()
        with mock.patch.object(arrayobj, "fix_integer_index", _index_as_given), ExitStack() as undo:
            if gc.isenabled():  # Numba makes so many objects that collecting them slows it down.
                gc.disable()
                undo.callback(gc.enable)
            return super().compile_extra(func)


class _Library(JITCodeLibrary):
    _codegen: Any
    _final_module: Any
    _linking_libraries: list[Any]

    def _optimize_functions(self, ll_module: Any) -> None:
        ll_module.data_layout = self._codegen._data_layout


class Part(_Library):
    """One function's LLVM code, which waits to be linked into a kernel."""

    def finalize(self) -> None:
        self._finalized = True


class _Whole(_Library):
    """A kernel or a C function, with all its parts."""

    def add_ir_module(self, ir_module: Any) -> None:
        """Numba forbids its wrappers to inline what they wrap, even where that is forced."""
        for block in (block for function in ir_module.functions for block in function.blocks):
            for instruction in block.instructions:
                if isinstance(instruction, ir.CallInstr):
                    instruction.attributes.discard("noinline")
        super().add_ir_module(ir_module)

    def finalize(self) -> None:
        # Callers come first, as LLVM takes from a library only what is called so far.
        self._linking_libraries = list(reversed(_needs(self, {})))
        super().finalize()

    def _optimize_final_module(self) -> None:
        """In one go. Numba would start with a round for reference counts, and there are none."""
        made = self._codegen._module_pass_manager()
        passes, *builder = made if isinstance(made, tuple) else [made]  # A pair from Numba 0.62.
        passes.run(self._final_module, *builder)


def _needs(caller: _Library, listed: dict[Any, None]) -> dict[Any, None]:
    """Add the libraries that it calls, however indirectly, each after those that it needs."""
    for library in caller._linking_libraries:
        if library not in listed:
            if isinstance(library, Part):
                _needs(library, listed)
            listed[library] = None
    return listed


def _index_as_given(context: Any, builder: Any, kind: Any, index: Any, _size: Any) -> Any:
    """Numba tests each index for a sign, which slows a game by 8%. Ours are never negative."""
    return context.cast(builder, index, kind, types.intp)
