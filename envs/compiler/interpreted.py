"""The engine as plain Python, for a debugger. `NUMBA_DISABLE_JIT=1` switches it on.

Compiled code reads records by attribute and widens every integer that it reads. NumPy does neither,
so kernels are handed wrappers that do, over the same memory.
"""

import ctypes
import functools
from collections.abc import Callable, Iterator
from types import SimpleNamespace
from typing import Any

import numpy as np

_C_FUNCTIONS: dict[int, Callable[..., int]] = {}


class Array(np.ndarray[Any, Any]):
    """Gives Python's integers and `Record`s, and cuts an integer to fit as it is stored."""

    def __getitem__(self, index: Any) -> Any:
        indexes = index if isinstance(index, tuple) else (index,)
        return _widened(np.asarray(self)[*indexes, ...])  # With the dots, an item is a view too.

    def __setitem__(self, index: Any, value: Any) -> None:
        super().__setitem__(index, _narrowed(value, self.dtype))

    def __iter__(self) -> Iterator[Any]:
        return map(self.__getitem__, range(len(self)))

    def __repr__(self) -> str:
        return repr(list(self))


class Record:
    _fields: Any  # An array with no dimension.

    def __init__(self, fields: Any) -> None:
        vars(self)["_fields"] = fields

    def __getattr__(self, name: str) -> Any:
        if name not in self._fields.dtype.fields:
            raise AttributeError(name)
        return _widened(self._fields[name])

    def __setattr__(self, name: str, value: Any) -> None:
        self._fields[name] = _narrowed(value, self._fields.dtype[name])

    def __repr__(self) -> str:
        fields = (f"{name}={getattr(self, name)!r}" for name in self._fields.dtype.names)
        return f"({', '.join(fields)})"


def _widened(value: Any) -> Any:
    if type(value) is tuple:
        return tuple(map(_widened, value))
    if isinstance(value, np.ndarray):
        if value.ndim:
            return value.view(Array)
        value = Record(value) if value.dtype.names else value[()]
    return value.item() if isinstance(value, np.integer | np.bool_) else value


def _narrowed(value: Any, dtype: np.dtype[Any]) -> Any:
    if isinstance(value, Record):
        return value._fields
    if isinstance(value, int) and dtype.kind in "iu":
        return np.uint64(value % (1 << 64)).astype(dtype)
    return value


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(function)
    def call(*arguments: Any) -> Any:
        with np.errstate(over="ignore"):  # Hashes wrap around on purpose.
            result = function(*map(_widened, arguments))
        return ctypes.c_int64(result).value if type(result) is int else result

    return call


def c_function(function: Callable[..., int]) -> Any:
    _C_FUNCTIONS[id(function)] = function
    return SimpleNamespace(address=id(function))


def intrinsic(function: Callable[..., Any]) -> Callable[..., Any]:
    """The function of the same name below, or else one that refuses to run."""

    def refuse(*_: Any) -> None:
        raise ValueError(
            f"{function.__module__} runs only as machine code: unset NUMBA_DISABLE_JIT to use it"
        )

    return globals().get(function.__name__, refuse)


# What stands in for each intrinsic of intrinsics.py.


def popcount(bits: int) -> int:
    return (int(bits) % (1 << 64)).bit_count()


def lowest(bits: int) -> int:
    return popcount(~bits & bits - 1)


def copy_record(target: Record, source: Record) -> None:
    _bytes_of(target)[:] = _bytes_of(source)


def clear_record(target: Record) -> None:
    _bytes_of(target)[:] = 0


def _bytes_of(record: Record) -> Any:
    return record._fields.reshape(1).view(np.uint8)


def copy_columns(row: Array, start: int, source: Array) -> None:
    row[start : start + len(source)] = source


def put_bytes(row: Array, start: int, number: int) -> None:
    row[start : start + 8] = list(int(number).to_bytes(8, "little"))


def subsets(sets: Array, count: int, bits: int) -> int:
    return sum((sets[place] & ~bits == 0) << place for place in range(count))


def prefetch(_address: int, _size: int) -> None:
    pass


def paint(row: Array, start: int, width: int, sets: tuple[int, ...], values: Any) -> None:
    row[start : start + width] = 0
    for bits, value in zip(sets, values, strict=True):
        for column in range(width):
            if bits >> column & 1:
                row[start + column] = value


def scale(row: Array, start: int, width: int, source: Array, scales: Any) -> None:
    columns = slice(start, start + width)
    row[columns] = source[columns] * scales[columns]


def scratch(size: int, dtype: Any) -> Array:
    return np.zeros(size, dtype).view(Array)


def array_at(address: int, size: int, dtype: Any) -> Array:
    memory = (ctypes.c_char * (size * np.dtype(dtype).itemsize)).from_address(address)
    return np.frombuffer(memory, dtype).view(Array)


def call_at(address: int, arguments: tuple[Any, ...]) -> int:
    return _C_FUNCTIONS[address](*arguments)
