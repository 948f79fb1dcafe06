"""A user's seed, split into keys for streams that tell nothing about each other."""

import numpy as np
from numpy.typing import NDArray

from .checks import whole_number

# A stream is its place here, so only add at the end. Each use has deals of its own, whatever seed
# it is given: a bot is never judged on deals that trained or chose it.
_STREAMS = (
    "game",
    "agent",
    "environment deals",
    "environment agents",
    "match deals",
    "match agents",
    "training",
    "validation",
    "sampled games",
    "judge",
    "benchmark",
)


def keys(seed: int | None, stream: str, count: int) -> NDArray[np.int64]:
    """`count` int64 keys. Without a seed they come from the operating system."""
    entropy = None if seed is None else whole_number("seed", seed, 0)
    sequence = np.random.SeedSequence(entropy, spawn_key=[_STREAMS.index(stream)])
    return sequence.generate_state(count, np.uint64).view(np.int64)


def key(seed: int | None, stream: str) -> int:
    return int(keys(seed, stream, 1)[0])
