"""The clock that a budget of minutes runs on."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from numba.core import event


@contextmanager
def clock_without_compiling() -> Iterator[Callable[[], float]]:
    """A clock that stops while Numba compiles, so a first run trains as long as any other."""
    compiling = event.TimingListener()
    with event.install_listener("numba:compiler_lock", compiling):
        yield lambda: time.monotonic() - (compiling.duration if compiling.done else 0)
