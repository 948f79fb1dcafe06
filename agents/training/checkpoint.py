"""All that a run needs to go on, in one file, so that no crash can leave its parts at odds."""

from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any, Self

import numpy as np

from wildsuit.envs.checks import quoted, real_number, table_of, whole_number
from wildsuit.envs.engine.state import Array
from wildsuit.envs.files.disk import reading

from ..networks.bot import read_tensors, write_tensors

FORMAT, VERSION = "wildsuit checkpoint", 1
MAX_HISTORY = 2000  # It is kept in the file's header, whose size is limited.


@dataclass(frozen=True)
class Validation:
    """How the learner did at one moment, on deals kept for choosing the best bot."""

    steps: int
    seconds: float
    win_rate: float
    points: float


@dataclass
class Checkpoint:
    """`tensors` has the learner's `layers.*`, `adam.*`, `best.*` and each `snapshotN.*`."""

    steps: int = 0
    seconds: float = 0.0
    history: list[Validation] = field(default_factory=list)
    tensors: dict[str, Array] = field(default_factory=dict)
    best_notes: dict[str, Any] = field(default_factory=dict)

    def save(self, path: Path) -> None:
        facts = {"format": FORMAT, "version": VERSION, "steps": self.steps, "seconds": self.seconds}
        stride = 1 + len(self.history) // MAX_HISTORY
        history = [asdict(moment) for moment in self.history[::-stride][::-1]]
        write_tensors(path, self.tensors, facts | {"history": history, "best": self.best_notes})

    @classmethod
    def load(cls, path: Path) -> Self:
        with reading(path):
            tensors, facts = read_tensors(path, FORMAT, VERSION)
            if not all(np.isfinite(tensor).all() for tensor in tensors.values()):
                raise ValueError("it holds NaN or infinite numbers")
            history = facts.get("history")
            if not isinstance(history, list):
                raise ValueError(f"history must be a list, not {quoted(history)}")
            steps = whole_number("steps", facts.get("steps"), 0, 1 << 62)
            seconds = real_number("seconds", facts.get("seconds"), 0, 1e12)
            notes = facts.get("best", {})
            if not isinstance(notes, dict):
                raise ValueError(f"best must be a table, not {quoted(notes)}")
            return cls(steps, seconds, [_validation(entry) for entry in history], tensors, notes)


def _validation(entry: object) -> Validation:
    table = table_of("a history entry", entry, [each.name for each in fields(Validation)])
    for name, value in table.items():
        real_number(name, value, -1e4, 1e18)
    return Validation(**table)
