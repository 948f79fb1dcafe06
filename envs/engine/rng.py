"""SplitMix64. A stream is one int64, so it fits in a table and can be keyed by deal or move."""

import numpy as np

from ..compiler.jit import inline
from .state import Array

_STRIDE = np.uint64(0x9E3779B97F4A7C15)


@inline
def keyed(key: int, index: int) -> int:
    """The 63 random bits at this index of the key's stream."""
    # Unsigned, as the sum must wrap. Outside Numba, only an int64 may be cast from below zero.
    bits = np.uint64(np.int64(key)) + np.uint64(np.int64(index + 1)) * _STRIDE
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return int(np.int64((bits ^ bits >> np.uint64(31)) >> np.uint64(1)))


@inline
def skipped(key: int, count: int) -> int:
    """The key of the same stream, less its first numbers."""
    return int(np.int64(np.uint64(np.int64(key)) + np.uint64(np.int64(count)) * _STRIDE))


@inline
def widened(bits: int) -> int:
    """63 random bits, and one more above them."""
    return bits | keyed(bits, -2) << 63


@inline
def below(bits: int, bound: int) -> int:
    """A number in 0..bound-1 from a random int64. The bias is under bound / 2**40.

    A bound over 2**23 would overflow.
    """
    return (bits & (1 << 40) - 1) * bound >> 40


@inline
def fraction(bits: int) -> float:
    """A number from 0 up to 1, from a random int64."""
    return below(bits, 1 << 22) / (1 << 22)


@inline
def shuffle(cards: Array, size: int, key: int) -> int:
    """Shuffle the first `size` cards, and return a new key."""
    for last in range(size - 1, 0, -1):
        other = below(keyed(key, last), last + 1)
        cards[last], cards[other] = cards[other], cards[last]
    return keyed(key, 0)
