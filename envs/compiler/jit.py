"""How functions are compiled."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.extending import intrinsic as numbas_intrinsic

from . import interpreted
from .linking import cached_c_function, cached_kernel, make_callable

Function = TypeVar("Function", bound=Callable[..., Any])

# No checks for division by zero, and no reference counts.
_UNCHECKED: dict[str, Any] = {"error_model": "numpy", "_nrt": False}
_INTERPRETED = cast(Any, numba.config).DISABLE_JIT

# A decorated function writes LLVM code, and is called without its first parameter.
intrinsic: Any = interpreted.intrinsic if _INTERPRETED else numbas_intrinsic


def inline(function: Function) -> Function:
    """Compile a small function into each of its compiled callers."""
    make_callable(function, inline=True)
    return function


def compiled(function: Function) -> Function:
    """Compile a function that only compiled code calls."""
    make_callable(function, inline=False)
    return function


def kernel(function: Function, *, nogil: bool = True) -> Function:
    """Compile a function that Python calls, at its first call. It releases the GIL."""
    if _INTERPRETED:
        return cast(Function, interpreted.kernel(function))
    options = _UNCHECKED | {"nogil": nogil, "no_cfunc_wrapper": True}
    return cast(Function, cached_kernel(function, options))


def brief_kernel(function: Function) -> Function:
    """A kernel that keeps the GIL, as releasing it would be a large part of its time."""
    return kernel(function, nogil=False)


def entry_point(kernel_: Any, arguments: tuple[Any, ...]) -> Callable[..., Any]:
    """The kernel for arguments of exactly these types, without the cost of looking at them."""
    return kernel_ if _INTERPRETED else kernel_.compile(tuple(map(numba.typeof, arguments)))


@functools.cache
def c_function(function: Callable[..., Any], signature: Any) -> Any:
    """Compile a function now, so that kernels can call it by its `address`."""
    if _INTERPRETED:
        return interpreted.c_function(function)
    return cached_c_function(function, signature, _UNCHECKED)


def before_first_compile(announce: Callable[[], object]) -> None:
    """Have this called once if anything has to be compiled, and not when all is cached."""

    class Once(event.Listener):
        due = True

        def on_start(self, _event: Any) -> None:
            if self.due:
                self.due = False
                announce()

        def on_end(self, _event: Any) -> None:
            pass

    event.register("numba:run_pass", Once())
