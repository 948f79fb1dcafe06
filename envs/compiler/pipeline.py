"""Numba's steps from a function to machine code, less those that the engine does without."""

import functools
import gc
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import compiler
from numba.core.codegen import JITCodeLibrary
from numba.core.types.functions import BaseFunction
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
        if self.state.library is None:
            self.state.library = _Whole(self.state.targetctx.codegen(), func.__qualname__)
            self.state.library.enable_object_caching()
        with _without_negative_indexes(), _in_haste():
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


@contextmanager
def _replaced(owner: Any, name: str, replacement: Any) -> Iterator[None]:
    usual = getattr(owner, name)
    setattr(owner, name, replacement)
    try:
        yield
    finally:
        setattr(owner, name, usual)


_usual_call_type = BaseFunction.get_call_type
_record_in_words = functools.cache(types.Record.__repr__)  # For errors, but made at every step.


@functools.cache
def _known_call_type(function: Any, context: Any, arguments: Any, keywords: Any) -> Any:
    return _usual_call_type(function, context, arguments, dict(keywords))


def _call_type(function: Any, context: Any, arguments: Any, keywords: Any) -> Any:
    return _known_call_type(function, context, tuple(arguments), tuple(dict(keywords).items()))


@contextmanager
def _in_haste() -> Iterator[None]:
    """Work out the type of each operation once, and look for no garbage in between."""
    collects = gc.isenabled()
    gc.disable()
    try:
        with (
            _replaced(BaseFunction, "get_call_type", _call_type),
            _replaced(types.Record, "__repr__", _record_in_words),
        ):
            yield
    finally:
        if collects:
            gc.enable()


def _without_negative_indexes() -> Any:
    """Numba tests each index for a sign, to count it from the end. Ours are never negative."""
    return _replaced(
        arrayobj,
        "fix_integer_index",
        lambda context, builder, kind, index, _size: context.cast(builder, index, kind, types.intp),
    )
