"""`Run`: start a training run, or go on with one."""

import json
import platform
from collections.abc import Callable
from dataclasses import asdict, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self

from wildsuit.envs.agent_api.agent import Agent, name_of
from wildsuit.envs.agent_api.failure import AgentFailure
from wildsuit.envs.files import schema
from wildsuit.envs.files.disk import MEGABYTE, FilePath, read_text, reading, write_atomically
from wildsuit.envs.rules import Rules, rules_from_dict
from wildsuit.envs.utils.checks import quoted
from wildsuit.envs.utils.version import RELEASE

from ..networks.bot import Bot
from ..spec import names_code
from ..suite.tasks import EXPLOITABILITY, BenchmarkTask, benchmark_task
from .first_bot import first_bot, fitted_to_trained
from .run_folder import SETTINGS_FILE, RunFolder, locked, require_empty
from .settings import REMOVED_SETTING, SELF, Budget, Progress, Settings

FORMAT, VERSION = "wildsuit run", 3
POOL = "pool"  # In place of an opponent, where a task has several.
_LIBRARIES = ("numba", "numpy", "torch", "stable-baselines3", "sb3-contrib")


class _StoredRun(schema.Schema):
    rules: dict[str, Any]
    settings: dict[str, Any]
    versions: dict[str, Any] = {}  # Of Python and the libraries, for people.
    task: str | None = None


class Run(RunFolder):
    """Make one with `create`, `for_task` or `resume`, then `train` it as often as you like."""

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
        would load. The folder keeps only the settings, so an object that they do not name is
        stored as `<its name>`, and a resumed run asks for it again.
        """
        folder = Path(folder)
        require_empty(folder)
        settings = settings if start else fitted_to_trained(rules, settings)
        if opponent is not None and settings.opponent == Settings.opponent != name_of(opponent):
            settings = replace(settings, opponent=f"<{name_of(opponent)}>")
        if start and settings.start_from is None:
            settings = replace(settings, start_from="<a bot>")
        check_usable(rules, settings, opponent, start)
        return cls(folder, rules, settings, opponent, start)._with_folder()

    @classmethod
    def for_task(
        cls, folder: FilePath, name: str, settings: Settings, start: Bot | None = None
    ) -> Self:
        """A new run for a task of the benchmark, which sets the rules, the aim and the others."""
        folder, task = Path(folder), benchmark_task(name)
        require_empty(folder)
        fixed, rules = task_settings(task), task.training_rules[0]
        for setting, value in fixed.items():
            if getattr(settings, setting) not in (value, getattr(Settings, setting)):
                raise ValueError(f"the task {task.name} has its own {setting}: leave it out")
        settings = replace(settings, **fixed)
        settings = settings if start else fitted_to_trained(rules, settings, task)
        if start and settings.start_from is None:
            settings = replace(settings, start_from="<a bot>")
        first_bot(rules, settings, start, task)
        settings.torch_device()
        return cls(folder, rules, settings, None, start, task)._with_folder()

    def _with_folder(self) -> Self:
        folder, task = self.folder, self.task.name if self.task else None
        versions = {"python": platform.python_version(), "wildsuit": RELEASE}
        versions |= {name: version(name) for name in _LIBRARIES}
        facts = _StoredRun(self.rules.as_dict(), asdict(self.settings), versions, task)
        stored = schema.dump(facts, FORMAT, VERSION)
        folder.mkdir(parents=True, exist_ok=True)
        with locked(folder):
            require_empty(folder)  # Another process may have been quicker.
            write_atomically(folder / SETTINGS_FILE, json.dumps(stored, indent=2) + "\n")
        return self

    @classmethod
    def resume(cls, folder: FilePath, opponent: str | None = None) -> Self:
        """The run in this folder, as of its last checkpoint.

        If its opponent is `module:attribute`, name it again: a file never runs code by itself.
        """
        folder = Path(folder)
        with reading(folder / SETTINGS_FILE):
            data = schema.parse_json(read_text(folder / SETTINGS_FILE, MEGABYTE))
            stored = schema.load(data, _StoredRun, FORMAT, VERSION)
            if data["version"] == 2:
                stored.settings.pop(REMOVED_SETTING, None)
            if data["version"] < 3 and stored.settings.get("threads") == 1:
                del stored.settings["threads"]  # That was the default.
            rules, settings = rules_from_dict(stored.rules), Settings.from_dict(stored.settings)
            task = None if stored.task is None else benchmark_task(stored.task)
        if names_code(settings.opponent) and opponent != settings.opponent:
            raise ValueError(
                f"the opponent of {folder} is Python code, and a file never runs code by itself: "
                f"to allow it, name it again with --opponent {quoted(settings.opponent)}"
            )
        return cls(folder, rules, settings, task=task)

    def train(
        self, budget: Budget, on_progress: Callable[[Progress], object] | None = None
    ) -> None:
        """Train for this much more. Ctrl-C saves everything before it is raised."""
        with self.claimed():
            from .trainer import Trainer  # Brings torch with it.

            try:
                Trainer(self).train(budget, on_progress)
            except AgentFailure as failure:
                failure.save_record()
                raise


def task_settings(task: BenchmarkTask) -> dict[str, Any]:
    """The settings that a task decides. Only self-play leads to an equilibrium."""
    opponent = SELF if task.measure == EXPLOITABILITY else POOL
    return {"opponent": opponent, "reward": task.reward, "target": task.target, "mix": False}


def check_usable(
    rules: Rules, settings: Settings, opponent: Agent | None, start: Bot | None
) -> None:
    """Refuse settings that cannot be trained with, before any folder is made for them."""
    settings.load_rival(rules, opponent)
    first_bot(rules, settings, start)
    settings.torch_device()
