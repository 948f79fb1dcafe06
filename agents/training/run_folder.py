"""`RunFolder`: what a training run keeps on disk, and the lock on it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from wildsuit.envs.agent_api.agent import Agent
from wildsuit.envs.rules import Rules

from ..networks.bot import Bot
from .checkpoint import Checkpoint
from .settings import Settings

SETTINGS_FILE, CHECKPOINT_FILE, LOCK_FILE = "run.json", "checkpoint.safetensors", ".lock"
_DRAFTS = f".{'[0-9a-f]' * 16}.tmp"  # What a crash in mid-write leaves behind.


class RunFolder:
    """A run's rules and settings, and in `state` its last checkpoint."""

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
