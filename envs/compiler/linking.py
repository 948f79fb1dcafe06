"""Makes a Python function callable from compiled code, at the least cost in compile time.

Left to itself, Numba compiles a function again for each width of integer and each constant that
it is called with, and optimises it again inside every caller up the chain. For an engine of many
small functions that takes a minute. Here each is translated once, and LLVM optimises only the
finished kernel.

This file and pipeline.py lean on Numba's internals, which is why pyproject.toml bounds its version.
"""

import functools
import pickle
from collections.abc import Callable
from typing import Any

from numba import njit, types
from numba.core import compiler, config, cpu, serialize
from numba.core.caching import NullCache
from numba.core.ccallback import CFunc
from numba.core.registry import cpu_target
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin

from . import cache
from .pipeline import Part, Pipeline

_config: Any = config


def make_callable(function: Callable[..., Any], *, inline: bool) -> None:
    @functools.cache
    def translated(parameters: tuple[Any, ...]) -> Any:
        target = cpu_target.target_context
        library = Part(target.codegen(), function.__qualname__)
        typing, flags = cpu_target.typing_context, _flags(inline)
        return compiler.compile_extra(
            typing, target, function, parameters, None, flags, {}, library, Pipeline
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
        self._function = function

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        data = cache.load(self._function, (str(signature), context.codegen().magic_tuple()))
        return data and compiler.CompileResult._rebuild(context, *pickle.loads(data))

    def save_overload(self, signature: Any, compiled: Any) -> None:
        variant = str(signature), compiled.codegen.magic_tuple()
        cache.save(self._function, variant, serialize.dumps(compiled._reduce()))


def cached_kernel(function: Callable[..., Any], options: Any) -> Any:
    dispatcher: Any = njit(pipeline_class=Pipeline, **options)(function)
    dispatcher._cache = _Cache(function)
    return dispatcher


def cached_c_function(function: Callable[..., Any], signature: Any, options: Any) -> Any:
    options = options | {"forceinline": True}  # Into the wrapper that C calls.
    compiled: Any = CFunc(function, (signature.args, signature.return_type), {}, options, Pipeline)
    compiled._cache = _Cache(function)
    compiled.compile()
    return compiled
