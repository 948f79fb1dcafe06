"""How functions are compiled, and where the machine code is kept.

Numba notices an edit to a cached function, but not to what it calls. So the cache folder is named
after a hash of the function's package and of those that it may call: see `COMPILED_PACKAGES`.
"""

import functools
import hashlib
import inspect
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs
from numba.core import event

from .linking import make_callable

Function = TypeVar("Function", bound=Callable[..., Any])

# Compiled code lives only here, and uses only its own package and those before it.
COMPILED_PACKAGES = (
    "envs/engine",
    "envs/observations",
    "agents/scripted",
    "agents/networks",
    "agents/search",
)

_config: Any = numba.config
# No checks for division by zero, and no reference counts.
_UNCHECKED: dict[str, Any] = {"error_model": "numpy", "_nrt": False}


def inline(function: Function) -> Function:
    """Compile a small function into each of its compiled callers."""
    make_callable(function, inline=True)
    return function


def compiled(function: Function) -> Function:
    """Compile a function that only compiled code calls."""
    make_callable(function, inline=False)
    return function


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, at its first call. It releases the GIL."""
    with _cache_for(function) as cache:
        options: Any = _UNCHECKED | {"nogil": True, "no_cfunc_wrapper": True}
        return cast(Function, numba.njit(cache=cache, **options)(function))


def entry_point(kernel_: Any, arguments: tuple[Any, ...]) -> Callable[..., Any]:
    """The kernel for arguments of exactly these types, without the cost of looking at them."""
    return kernel_.compile(tuple(map(numba.typeof, arguments)))


@functools.cache
def c_function(function: Callable[..., Any], signature: Any) -> Any:
    """Compile a function now, so that kernels can call it by its `address`."""
    with _cache_for(function) as cache:
        return numba.cfunc(signature, cache=cache, **_UNCHECKED)(function)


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


@contextmanager
def _cache_for(function: Callable[..., Any]) -> Iterator[bool]:
    """Point Numba at the function's cache folder, and tell whether there is one."""
    folder = _cache_folder(Path(inspect.getfile(function)).parent)
    users_setting = _config.CACHE_DIR
    _config.CACHE_DIR = str(folder or users_setting)
    try:
        yield folder is not None
    finally:
        _config.CACHE_DIR = users_setting


@functools.cache
def _cache_folder(package: Path) -> Path | None:
    digest = hashlib.sha256(f"{numba.__version__} {bool(_config.BOUNDSCHECK)}".encode())
    packages = [Path(__file__).parents[2] / name for name in COMPILED_PACKAGES]
    usable = (
        packages[: packages.index(package) + 1] if package in packages else [*packages, package]
    )
    for source in (file for folder in usable for file in sorted(folder.glob("*.py"))):
        digest.update(source.read_bytes())
    root = Path(_config.CACHE_DIR or platformdirs.user_cache_dir("wildsuit"))
    folder = root / digest.hexdigest()[:16]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return None
    return folder
