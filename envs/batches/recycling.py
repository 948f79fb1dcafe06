"""New arrays in memory that the user has let go of.

Otherwise a loop that keeps a rollout and then drops it gives the pages back to the system, and
fetching them again costs more than the steps do.
"""

import functools
import math
import sys
from collections import deque
from collections.abc import Callable
from typing import Any

import numpy as np

from ..engine.state import Array

_SMALL = 1 << 17  # Bytes. The allocator does as well with less.
_MOST_KEPT = 1 << 29
_OUR_OWN = 2  # References to an array: the deque's, and that of `map` as it asks.


def new_arrays(shape: tuple[int, ...], dtype: Any) -> Callable[[], Array]:
    """What gives uninitialised arrays of this shape, each of which is its caller's own."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    empty = functools.partial(np.empty, shape, np.dtype(dtype))
    return empty if size < _SMALL else _Recycler(empty, max(_MOST_KEPT // size, 2))


class _Recycler:
    def __init__(self, empty: Callable[[], Array], most: int) -> None:
        self._empty, self._made = empty, deque[Array](maxlen=most)

    def __call__(self) -> Array:
        """A view. Whatever is made from it, be it a slice or a tensor, refers to its base."""
        for place, references in enumerate(map(sys.getrefcount, self._made)):
            if references == _OUR_OWN:
                return self._made[place].view()
        self._made.append(self._empty())
        return self._made[-1].view()

    def __reduce__(self) -> tuple[Any, ...]:
        return _Recycler, (self._empty, self._made.maxlen)
