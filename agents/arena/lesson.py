"""`Lesson`: a training run against any agent, even one that exists only in memory."""

import dataclasses
import itertools
import math
import tempfile
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Self

from wildsuit.envs.agent import CompiledAgent
from wildsuit.envs.checks import one_of, quoted
from wildsuit.envs.rules import Rules

from ..bot import Bot
from ..expert import Expert
from ..loader import name_of
from ..training.run import SETTINGS_FILE, Progress, Run
from ..training.settings import SELF, Budget, Settings
from .match import enter, evaluate
from .pairing import Entrant
from .result import Interrupted

OnTraining = Callable[[Progress], object]

# Training takes its opponent by name. An agent that has none is lent one, as an attribute of this.
guests = SimpleNamespace()

_SECONDS_TO_REPRODUCE = 5


@dataclass(frozen=True)
class Lesson:
    """Settings, with the agent and the weights that they name already loaded."""

    rules: Rules
    settings: Settings
    rival: Entrant | None  # None in self-play.
    start: Bot | None
    by_name: bool  # Whether the names in `settings` would load those two here.

    @classmethod
    def plan(cls, rules: Rules, choices: Mapping[str, Any]) -> Self:
        """`choices` are training settings, in which `opponent` may be an object."""
        opponent, start_from = choices.get("opponent", Settings.opponent), choices.get("start_from")
        self_play = isinstance(opponent, str) and opponent.strip().casefold() == SELF
        rival = None if self_play else enter(opponent, rules)
        implied, names, start = _pace_for(rival), {"opponent": name_of(opponent)}, None
        if start_from is not None:
            start = _first_bot(start_from, rules, choices.get("reward", Settings.reward))
            implied |= {"width": len(start.layers[0][1]), "depth": max(len(start.layers) - 1, 1)}
            names["start_from"] = str(start_from)
        settings = Settings.from_dict(implied | dict(choices) | names)
        return cls(rules, settings, rival, start, isinstance(opponent, str | Path))

    def check(self) -> None:
        """Refuse now what would stop the training later."""
        from ..training.resources import check_usable  # Brings torch with it.

        try_out(self.rival, self.rules)
        with self._loadable_settings() as settings:
            check_usable(self.rules, settings)

    def train(self, folder: Path, budget: Budget, on_training: OnTraining | None) -> Run:
        """Train until the run in this folder, new or not, has had the whole budget.

        Ctrl-C raises `Interrupted`, with the run as its result.
        """
        with self._loadable_settings() as settings:
            if (folder / SETTINGS_FILE).exists():
                run = Run.resume(folder, settings.opponent)
                run.rules, run.settings = self.rules, settings
            else:
                run = Run.create(folder, self.rules, settings)
            try:
                if rest := _rest_of(budget, run):
                    run.train(rest, on_training)
            except KeyboardInterrupt:
                raise Interrupted(run) from None
            except ValueError:
                # Training keeps no history of its games, so a record has to come from a match.
                try_out(self.rival, self.rules, _SECONDS_TO_REPRODUCE)
                raise
        return run

    @contextmanager
    def _loadable_settings(self) -> Iterator[Settings]:
        """Settings whose names lead to this lesson's rival and weights, on this machine."""
        changes: dict[str, Any] = {}
        with ExitStack() as cleanup:
            if self.rival and not self.by_name:
                guest = type(self.rival.agent).__name__
                setattr(guests, guest, self.rival.agent)
                cleanup.callback(delattr, guests, guest)
                changes["opponent"] = f"{__name__}:guests.{guest}"
            if self.start and not self.by_name:
                scratch = cleanup.enter_context(tempfile.TemporaryDirectory(prefix="wildsuit-"))
                changes["start_from"] = str(Path(scratch, "start.safetensors"))
                self.start.save(changes["start_from"])
            yield dataclasses.replace(self.settings, **changes)


def try_out(entrant: Entrant | None, rules: Rules, seconds: float = 0) -> None:
    """Play a user's agent for this long, or a few games. If it fails, `AgentFailure` tells how."""
    if entrant is None or isinstance(entrant.agent, CompiledAgent):
        return
    deadline = time.monotonic() + seconds
    for seed in itertools.count():
        evaluate(entrant, "random", rules, games=10, seed=seed)
        if time.monotonic() >= deadline:
            return


def named_settings(choices: object, taken: Collection[str]) -> dict[str, Any]:
    """The same values under the settings' proper names. Those `taken` are set elsewhere."""
    if not isinstance(choices, Mapping):
        raise ValueError(f"settings must be a mapping of names, not {quoted(choices)}")
    names = [setting.name for setting in dataclasses.fields(Settings)]
    named = {}
    for typed, value in choices.items():
        name = one_of("setting", typed, names)
        if name in named:
            raise ValueError(f"the setting {name} is given twice")
        if name in taken:
            raise ValueError(f"{name} has an argument of its own here, and is not a setting")
        named[name] = value
    return named


def _pace_for(rival: Entrant | None) -> dict[str, Any]:
    """Fewer tables for a slow agent, so that an update still comes every second or so."""
    if rival is not None and isinstance(rival.agent, Expert):
        tables = 8
    elif rival is None or isinstance(rival.agent, CompiledAgent):
        return {}
    else:
        tables = 256
    rate = Settings.learning_rate * math.sqrt(tables / Settings.tables)  # Small batches are noisy.
    return {"tables": tables, "learning_rate": rate}


def _first_bot(start_from: object, rules: Rules, reward: str) -> Bot:
    from ..training.resources import named_bot  # Brings torch with it.

    if not isinstance(start_from, str | Path):
        raise ValueError(f"start_from must be trained or a bot's path, not {quoted(start_from)}")
    return named_bot(str(start_from), rules, reward)


def _rest_of(budget: Budget, run: Run) -> Budget | None:
    if budget.steps:
        return Budget(steps=budget.steps - run.steps) if budget.steps > run.steps else None
    minutes = (budget.minutes or 0) - run.seconds / 60
    return Budget(minutes=minutes) if minutes > 0 else None
