"""Makes a Python function callable from compiled code, at the least cost in compile time.

Left to itself, Numba compiles a function again for each width of integer and each constant that
it is called with, and optimises it again inside every caller up the chain. For an engine of many
small functions that takes a minute. Here each is translated once, and LLVM optimises only the
finished kernel.

This file alone leans on Numba's internals, which is why pyproject.toml bounds its version.
"""

import functools
import gc
import pickle
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from numba import types
from numba.core import compiler, config, cpu, serialize
from numba.core.caching import NullCache
from numba.core.ccallback import CFunc
from numba.core.codegen import JITCodeLibrary
from numba.core.registry import cpu_target
from numba.core.types.functions import BaseFunction
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin
from numba.np import arrayobj

from . import cache

_config: Any = config
_function_type: Any = BaseFunction
# They are for closures, whole-array arithmetic and the like, which the engine does without.
_UNUSED_PASSES = (
    "AnnotateTypes DeadBranchPrune InlineClosureLikes InlineInlinables InlineOverloads "
    "LiteralUnroll NopythonRewrites RewriteDynamicRaises RewriteSemanticConstants WithLifting"
).split()


class _Pipeline(compiler.CompilerBase):
    def define_pipelines(self) -> list[Any]:
        manager = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        manager.passes = [each for each in manager.passes if each[0].__name__ not in _UNUSED_PASSES]
        manager.finalize()
        return [manager]


class _Unoptimised(JITCodeLibrary):
    """LLVM code that waits to be linked into a kernel."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


def make_callable(function: Callable[..., Any], *, inline: bool) -> None:
    cache.note_sources(function)

    @functools.cache
    def translated(parameters: tuple[Any, ...]) -> Any:
        target = cpu_target.target_context
        library = _Unoptimised(target.codegen(), function.__qualname__)
        with _without_negative_indexes(), _in_haste():
            typing, flags = cpu_target.typing_context, _flags(inline)
            return compiler.compile_extra(
                typing, target, function, parameters, None, flags, {}, library, _Pipeline
            )

    class Typing(AbstractTemplate):
        key = function

        def generic(self, arguments: Any, _keywords: Any) -> Any:
            return translated(tuple(map(_widest, arguments))).signature

    def emit_call(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        callee = translated(tuple(signature.args))
        context.add_linking_libs([callee.library])
        if _config.BOUNDSCHECK:
            return context.call_internal(builder, callee.fndesc, signature, arguments)
        return _call_that_cannot_raise(context, builder, callee.fndesc, signature, arguments)

    infer_global(function, types.Function(Typing))
    lower_builtin(function, types.VarArg(types.Any))(emit_call)


def _call_that_cannot_raise(
    context: Any, builder: Any, description: Any, signature: Any, arguments: Any
) -> Any:
    """Numba's own call clears the places for the result and for an error, then reads both."""
    function = context.declare_function(builder.module, description)
    with builder.goto_entry_block():
        places = [builder.alloca(each.type.pointee) for each in function.args[:2]]
    packed = context.get_arg_packer(signature.args).as_arguments(builder, arguments)
    builder.call(function, [*places, *packed])
    return context.get_returned_value(builder, signature.return_type, builder.load(places[0]))


@functools.cache
def _call_type(function: Any, context: Any, arguments: Any, keywords: Any) -> Any:
    return _usual_call_type(function, context, arguments, dict(keywords))


_usual_call_type = _function_type.get_call_type


@contextmanager
def _in_haste() -> Iterator[None]:
    """Work out the type of each operation once, and look for no garbage in between."""
    usual, collects = _function_type.get_call_type, gc.isenabled()
    _function_type.get_call_type = lambda function, context, arguments, keywords: _call_type(
        function, context, tuple(arguments), tuple(dict(keywords).items())
    )
    gc.disable()
    try:
        yield
    finally:
        _function_type.get_call_type = usual
        if collects:
            gc.enable()


@contextmanager
def _without_negative_indexes() -> Iterator[None]:
    """Numba tests each index for a sign, to count it from the end. Ours are never negative."""
    usual = arrayobj.fix_integer_index
    arrayobj.fix_integer_index = lambda context, builder, kind, index, _size: context.cast(
        builder, index, kind, types.intp
    )
    try:
        yield
    finally:
        arrayobj.fix_integer_index = usual


def _widest(kind: Any) -> Any:
    return types.int64 if isinstance(kind, types.Integer) else types.unliteral(kind)


def _flags(inline: bool) -> Any:
    flags: Any = compiler.Flags()
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
    flags.forceinline = inline
    flags.error_model = "numpy"  # No checks for division by zero.
    flags.nrt = False  # No reference counts, and so no allocation.
    flags.fastmath = cpu.FastMathOptions({"reassoc", "contract", "nsz", "arcp"})  # Sums use SIMD.
    return flags


class _Cache(NullCache):
    """Stands between Numba and our own cache."""

    def __init__(self, function: Callable[..., Any]) -> None:
        cache.note_sources(function)
        self._function = function

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        data = cache.load(self._function, (str(signature), context.codegen().magic_tuple()))
        return data and compiler.CompileResult._rebuild(context, *pickle.loads(data))

    def save_overload(self, signature: Any, compiled: Any) -> None:
        variant = str(signature), compiled.codegen.magic_tuple()
        cache.save(self._function, variant, serialize.dumps(compiled._reduce()))


def keep_in_cache(dispatcher: Any) -> Any:
    dispatcher._cache = _Cache(dispatcher.py_func)
    return dispatcher


def cached_c_function(function: Callable[..., Any], signature: Any, options: Any) -> Any:
    compiled: Any = CFunc(function, (signature.args, signature.return_type), {}, dict(options))
    compiled._cache = _Cache(function)
    compiled.compile()
    return compiled
