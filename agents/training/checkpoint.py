"""All that a run needs to go on, in one file, so that no crash can leave its parts at odds."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
from msgspec import Meta

from wildsuit.envs.engine.state import Array
from wildsuit.envs.files import schema
from wildsuit.envs.files.disk import reading

from ..arena.result import Evaluation
from ..networks.bot import read_tensors, write_tensors

FORMAT, VERSION = "wildsuit checkpoint", 2
MAX_HISTORY = 2000  # It is kept in the file's header, whose size is limited.


Steps = Annotated[int, Meta(ge=0, le=10**18)]
Seconds = Annotated[float, Meta(ge=0, le=1e12)]
WinRate = Annotated[float, Meta(ge=0, le=1)]
Points = Annotated[float, Meta(ge=-1e12, le=1e12)]


class Validation(schema.Schema):
    """How the learner did at one moment, on deals that training never uses."""

    steps: Steps
    seconds: Seconds
    win_rate: WinRate
    points: Points
    # Version 1 has neither the number of games nor the 95% intervals.
    games: Steps | None = None
    win_rate_low: WinRate | None = None
    win_rate_high: WinRate | None = None
    points_low: Points | None = None
    points_high: Points | None = None

    @classmethod
    def of(cls, steps: int, seconds: float, result: Evaluation) -> Self:
        intervals = *result.win_rate_ci, *result.points_ci
        return cls(steps, seconds, result.win_rate, result.points, result.games, *intervals)


def thinned(history: list[Validation], most: int) -> list[Validation]:
    """Counted from the end, so that the latest stays."""
    return history[:: -1 - len(history) // most][::-1]


class _StoredCheckpoint(schema.Schema):
    steps: Steps
    seconds: Seconds
    history: list[Validation]
    best: dict[str, Any] = {}  # Only version 1 has it: the notes of a bot that it picked.


@dataclass
class Checkpoint:
    """`tensors` has the learner's `layers.*`, its optimiser's `adam.*` and `average.layers.*`."""

    steps: int = 0
    seconds: float = 0.0
    history: list[Validation] = field(default_factory=list)
    tensors: dict[str, Array] = field(default_factory=dict)
    best_notes: dict[str, Any] = field(default_factory=dict)

    def save(self, path: Path) -> None:
        history = thinned(self.history, MAX_HISTORY)
        stored = _StoredCheckpoint(self.steps, self.seconds, history)
        write_tensors(path, self.tensors, schema.dump(stored, FORMAT, VERSION))

    @classmethod
    def load(cls, path: Path) -> Self:
        with reading(path):
            tensors, facts = read_tensors(path, FORMAT, VERSION)
            if not all(np.isfinite(tensor).all() for tensor in tensors.values()):
                raise ValueError("it holds NaN or infinite numbers")
            stored = schema.load(facts, _StoredCheckpoint, FORMAT, VERSION)
            return cls(stored.steps, stored.seconds, stored.history, tensors, stored.best)
