"""All that a run needs to go on, in one file, so that no crash can leave its parts at odds."""

from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Self

import numpy as np

from wildsuit.envs.checks import quoted, real_number, whole_number
from wildsuit.envs.engine.state import Array
from wildsuit.envs.files import reading

from ..bot import read_tensors, write_tensors

FORMAT, VERSION = "wildsuit checkpoint", 1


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

    def save(self, path: Path) -> None:
        facts = {"format": FORMAT, "version": VERSION, "steps": self.steps, "seconds": self.seconds}
        write_tensors(path, self.tensors, facts | {"history": list(map(asdict, self.history))})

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
            return cls(steps, seconds, [_validation(entry) for entry in history], tensors)


def _validation(entry: object) -> Validation:
    names = [each.name for each in fields(Validation)]
    if not isinstance(entry, dict) or sorted(entry) != sorted(names):
        raise ValueError(f"a history entry must have {', '.join(names)}, not {quoted(entry)}")
    for name in names:
        real_number(name, entry[name], -1e4, 1e18)
    return Validation(**entry)
