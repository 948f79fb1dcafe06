"""`Run`: a training run and its folder."""

import json
import platform
from collections.abc import Callable
from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout

from wildsuit.envs.files import (
    MEGABYTE,
    FilePath,
    parse_versioned,
    read_text,
    reading,
    write_atomically,
)
from wildsuit.envs.rules import Rules, rules_from_dict

from .checkpoint import Checkpoint
from .settings import Budget, Settings

FORMAT, VERSION = "wildsuit run", 1
SETTINGS_FILE, CHECKPOINT_FILE, LOCK_FILE = "run.json", "checkpoint.safetensors", ".lock"
_LIBRARIES = ("wildsuit", "numba", "numpy", "torch", "stable-baselines3", "sb3-contrib")


@dataclass(frozen=True)
class Progress:
    """Where training stands. The results are of recent training games, with exploration on."""

    done: float  # The share of this budget.
    steps: int
    seconds: float
    win_rate: float
    points: float


class Run:
    """Make one with `create` or `resume`, then `train` it as often as you like."""

    def __init__(self, folder: Path, rules: Rules, settings: Settings, state: Checkpoint) -> None:
        self.folder, self.rules, self.settings, self.state = folder, rules, settings, state

    @classmethod
    def create(cls, folder: FilePath, rules: Rules, settings: Settings) -> Self:
        """A new run, in a folder that is empty or not there yet."""
        folder = Path(folder)
        # A draft that a crash left behind is nobody's data.
        if folder.exists() and any(not file.match(".*.tmp") for file in folder.iterdir()):
            is_run = (folder / SETTINGS_FILE).exists()
            advice = "holds a run: continue it with --resume, or" if is_run else "is not empty:"
            raise ValueError(f"{folder} {advice} choose another folder")
        from .trainer import check_usable

        check_usable(rules, settings)
        folder.mkdir(parents=True, exist_ok=True)
        description = {
            "format": FORMAT,
            "version": VERSION,
            "rules": rules.as_dict(),
            "settings": asdict(settings),
            "versions": {"python": platform.python_version()} | {n: version(n) for n in _LIBRARIES},
        }
        write_atomically(folder / SETTINGS_FILE, json.dumps(description, indent=2) + "\n")
        return cls(folder, rules, settings, Checkpoint())

    @classmethod
    def resume(cls, folder: FilePath) -> Self:
        """The run in this folder, as of its last checkpoint."""
        folder = Path(folder)
        with reading(folder / SETTINGS_FILE):
            found = parse_versioned(read_text(folder / SETTINGS_FILE, MEGABYTE), FORMAT, VERSION)
            rules = rules_from_dict(found.get("rules"))
            settings = Settings.from_dict(found.get("settings"))
        # The checkpoint is written first, so bots without one mean that it was lost.
        started = any(folder.glob("*.safetensors"))
        state = Checkpoint.load(folder / CHECKPOINT_FILE) if started else Checkpoint()
        return cls(folder, rules, settings, state)

    @property
    def steps(self) -> int:
        return self.state.steps

    @property
    def seconds(self) -> float:
        return self.state.seconds

    def train(
        self, budget: Budget, on_progress: Callable[[Progress], object] | None = None
    ) -> None:
        """Train for this much more. Ctrl-C saves everything before it is raised."""
        from .trainer import Trainer  # Brings torch with it.

        try:
            with FileLock(self.folder / LOCK_FILE, blocking=False):
                Trainer(self).train(budget, on_progress)
        except Timeout:
            raise ValueError(f"{self.folder} is being trained by another process") from None
