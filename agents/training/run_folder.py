"""What a training run keeps on disk: its folder, the lock on it, and its checkpoint."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
from filelock import FileLock, Timeout
from msgspec import Meta

from wildsuit.envs.agent_api.agent import Agent
from wildsuit.envs.engine.state import Array
from wildsuit.envs.files import schema
from wildsuit.envs.files.disk import reading
from wildsuit.envs.rules import Rules

from ..arena.result import Estimates
from ..networks.bot import Bot
from ..networks.tensor_file import read_tensors, write_tensors
from ..suite.tasks import BenchmarkTask
from .first_bot import with_all_features
from .settings import Settings

SETTINGS_FILE, CHECKPOINT_FILE, LOCK_FILE = "run.json", "checkpoint.safetensors", ".lock"
_DRAFTS = f".{'[0-9a-f]' * 16}.tmp"  # What a crash in mid-write leaves behind.
FORMAT, VERSION = "wildsuit checkpoint", 3
MAX_HISTORY = 2000  # It is kept in the file's header, whose size is limited.
# The tensors that have a column for each feature.
_BY_FEATURE = {"layers.0.weight", "average.layers.0.weight", "adam.0.exp_avg"}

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
    def of(cls, steps: int, seconds: float, games: int, result: Estimates) -> Self:
        intervals = *result.win_rate_ci, *result.points_ci
        return cls(steps, seconds, result.win_rate, result.points, games, *intervals)


def thinned(history: list[Validation], most: int) -> list[Validation]:
    """At most so many, evenly spaced. They are counted from the end, so that the latest stays."""
    return history[:: -1 - len(history) // most][::-1]


class _StoredCheckpoint(schema.Schema):
    steps: Steps
    seconds: Seconds
    history: list[Validation]
    best: dict[str, Any] = {}  # Only version 1 has it: the notes of a bot that it picked.


@dataclass
class Checkpoint:
    """All that a run needs to go on, in one file, so that no crash can leave its parts at odds.

    `tensors` has the learner's `layers.*`, its optimiser's `adam.*` and `average.layers.*`.
    """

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
            tensors |= {n: with_all_features(tensors[n]) for n in _BY_FEATURE & tensors.keys()}
            return cls(stored.steps, stored.seconds, stored.history, tensors, stored.best)


class RunFolder:
    """A run's rules, settings and any benchmark `task`, and in `state` its last checkpoint."""

    def __init__(
        self,
        folder: Path,
        rules: Rules,
        settings: Settings,
        opponent: Agent | None = None,
        start: Bot | None = None,
        task: BenchmarkTask | None = None,
    ) -> None:
        self.folder, self.rules, self.settings = folder, rules, settings
        self.opponent, self.start, self.task = opponent, start, task
        self.state = _saved_state(folder)

    @property
    def steps(self) -> int:
        """The learner's decisions up to the last checkpoint."""
        return self.state.steps

    @property
    def seconds(self) -> float:
        """The time spent on training up to the last checkpoint."""
        return self.state.seconds

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Lock the folder, clear what a crash left, and catch up with other processes' training."""
        with locked(self.folder):
            for draft in self.folder.glob(_DRAFTS):
                draft.unlink()
            self.state = _saved_state(self.folder)
            yield


def require_empty(folder: Path) -> None:
    """Refuse a folder in which a new run would overwrite anything."""
    if (folder / SETTINGS_FILE).exists():
        raise ValueError(
            f"{folder} holds a run: continue it with --resume, or choose another folder"
        )
    files = folder.iterdir() if folder.exists() else ()
    if any(file.name != LOCK_FILE and not file.match(_DRAFTS) for file in files):
        raise ValueError(f"{folder} is not empty: choose another folder")


def _saved_state(folder: Path) -> Checkpoint:
    # The checkpoint is written first, so bots without one mean that it was lost.
    started = any(folder.glob("*.safetensors"))
    return Checkpoint.load(folder / CHECKPOINT_FILE) if started else Checkpoint()


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep other processes out. The operating system releases the lock if this one dies."""
    try:
        held = FileLock(folder / LOCK_FILE, blocking=False).acquire()
    except Timeout:
        raise ValueError(f"{folder} is in use by another process") from None
    with held:
        yield
