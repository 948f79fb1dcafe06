"""`Run`: a training run and its folder."""

import json
import platform
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout

from wildsuit.envs.agent import Agent
from wildsuit.envs.checks import quoted
from wildsuit.envs.files.disk import (
    MEGABYTE,
    FilePath,
    parse_versioned,
    read_text,
    reading,
    write_atomically,
)
from wildsuit.envs.rules import Rules, rules_from_dict

from ..loader import names_code
from ..networks.bot import Bot
from .checkpoint import Checkpoint
from .resources import check_usable
from .settings import Budget, Settings

FORMAT, VERSION = "wildsuit run", 1
SETTINGS_FILE, CHECKPOINT_FILE, LOCK_FILE = "run.json", "checkpoint.safetensors", ".lock"
_DRAFTS = f".{'[0-9a-f]' * 16}.tmp"  # What a crash in mid-write leaves behind.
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

    def __init__(
        self,
        folder: Path,
        rules: Rules,
        settings: Settings,
        opponent: Agent | None = None,
        start: Bot | None = None,
    ) -> None:
        self.folder, self.rules, self.settings = folder, rules, settings
        self.opponent, self.start = opponent, start
        self.state = _saved_state(folder)

    @classmethod
    def create(
        cls,
        folder: FilePath,
        rules: Rules,
        settings: Settings,
        opponent: Agent | None = None,
        start: Bot | None = None,
    ) -> Self:
        """A new run, in a folder that is empty or not there yet.

        `opponent` and `start` stand in for what `settings.opponent` and `settings.start_from`
        would load. The folder keeps only the settings.
        """
        folder = Path(folder)
        _require_empty(folder)
        check_usable(rules, settings, opponent, start)
        description = {
            "format": FORMAT,
            "version": VERSION,
            "rules": rules.as_dict(),
            "settings": asdict(settings),
            "versions": {"python": platform.python_version()} | {n: version(n) for n in _LIBRARIES},
        }
        folder.mkdir(parents=True, exist_ok=True)
        with locked(folder):
            _require_empty(folder)  # Another process may have been quicker.
            write_atomically(folder / SETTINGS_FILE, json.dumps(description, indent=2) + "\n")
        return cls(folder, rules, settings, opponent, start)

    @classmethod
    def resume(cls, folder: FilePath, opponent: str | None = None) -> Self:
        """The run in this folder, as of its last checkpoint.

        If its opponent is `module:attribute`, name it again: a file never runs code by itself.
        """
        folder = Path(folder)
        with reading(folder / SETTINGS_FILE):
            found = parse_versioned(read_text(folder / SETTINGS_FILE, MEGABYTE), FORMAT, VERSION)
            rules = rules_from_dict(found.get("rules"))
            settings = Settings.from_dict(found.get("settings"))
        if names_code(settings.opponent) and opponent != settings.opponent:
            raise ValueError(
                f"the opponent of {folder} is Python code, and a file never runs code by itself: "
                f"to allow it, name it again with --opponent {quoted(settings.opponent)}"
            )
        return cls(folder, rules, settings)

    @property
    def steps(self) -> int:
        """The learner's decisions up to the last checkpoint."""
        return self.state.steps

    @property
    def seconds(self) -> float:
        """The time spent on training up to the last checkpoint."""
        return self.state.seconds

    def train(
        self, budget: Budget, on_progress: Callable[[Progress], object] | None = None
    ) -> None:
        """Train for this much more. Ctrl-C saves everything before it is raised."""
        with locked(self.folder):
            from .trainer import Trainer  # Brings torch with it.

            for draft in self.folder.glob(_DRAFTS):
                draft.unlink()
            self.state = _saved_state(self.folder)  # Another process may have trained it since.
            Trainer(self).train(budget, on_progress)


def _require_empty(folder: Path) -> None:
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
