"""`TrainingJob`: a training run against any agent, even one that exists only in memory."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, Self

from wildsuit.envs.agent_api.agent import (
    Agent,
    answers_in_batches,
    is_compiled,
    is_stateless,
    name_of,
)
from wildsuit.envs.batches.batch import Entrant
from wildsuit.envs.rules import Rules
from wildsuit.envs.utils.checks import quoted

from ..arena.evaluate import enter, evaluate
from ..arena.result import Interrupted
from ..networks.bot import Bot
from ..search.expert import Expert
from ..training.first_bot import defaults_from, named_bot
from ..training.run import Run, check_usable
from ..training.run_folder import SETTINGS_FILE
from ..training.settings import SELF, Budget, Progress, Settings

OnTraining = Callable[[Progress], object]

_TRIAL_SEED = 1 << 64  # So that a smoke test shows the agent no deal on which it is then scored.


@dataclass(frozen=True)
class TrainingJob:
    """Settings, with the agent and the weights that they name already loaded."""

    rules: Rules
    settings: Settings
    opponent: Entrant | None  # None in self-play.
    start: Bot | None

    @classmethod
    def plan(cls, rules: Rules, choices: Mapping[str, Any]) -> Self:
        """`choices` are training settings, in which `opponent` may be an object."""
        opponent, start_from = choices.get("opponent", Settings.opponent), choices.get("start_from")
        self_play = isinstance(opponent, str) and opponent.strip().casefold() == SELF
        entrant = None if self_play else enter(opponent, rules)
        # An object's name gets brackets, or resuming the run could load a namesake in its place.
        name = (
            name_of(opponent) if isinstance(opponent, str | PathLike) else f"<{name_of(opponent)}>"
        )
        implied, names, start = _settings_for_speed(entrant), {"opponent": name}, None
        if start_from is not None:
            aims = {key: choices[key] for key in ("reward", "target", "mix") if key in choices}
            start = _first_bot(start_from, rules, Settings(name, **aims))
            implied |= defaults_from(str(start_from), start)
            names["start_from"] = str(start_from)
        return cls(rules, Settings.from_dict(implied | dict(choices) | names), entrant, start)

    def check(self) -> None:
        """Refuse now what would stop the training later."""
        smoke_test(self.opponent, self.rules)
        check_usable(self.rules, self.settings, self._agent, self.start)

    def train(self, folder: Path, budget: Budget, on_training: OnTraining | None) -> Run:
        """Train until the run in this folder, new or not, has had the whole budget.

        Ctrl-C raises `Interrupted`, with the run as its result.
        """
        open_run = Run if (folder / SETTINGS_FILE).exists() else Run.create
        run = open_run(folder, self.rules, self.settings, self._agent, self.start)
        try:
            if rest := _remaining(budget, run):
                run.train(rest, on_training)
        except KeyboardInterrupt:
            raise Interrupted(run) from None
        return run

    @property
    def _agent(self) -> Agent | None:
        return self.opponent.agent if self.opponent else None


def smoke_test(entrant: Entrant | None, rules: Rules) -> None:
    """Play a few games with a user's agent, so that most of its faults show before any work."""
    if entrant is not None and not is_stateless(entrant.agent):
        evaluate(entrant, "random", rules, games=10, seed=_TRIAL_SEED, stream="validation")


def _settings_for_speed(opponent: Entrant | None) -> dict[str, Any]:
    """Fewer tables for a slow agent, so that an update still comes every second or so."""
    if opponent is not None and isinstance(opponent.agent, Expert):
        tables = 8
    elif opponent is None or is_compiled(opponent.agent) or answers_in_batches(opponent.agent):
        return {}
    else:
        tables = 256
    rate = Settings.learning_rate * math.sqrt(tables / Settings.tables)  # Small batches are noisy.
    return {"tables": tables, "learning_rate": rate}


def _first_bot(start_from: object, rules: Rules, settings: Settings) -> Bot:
    if not isinstance(start_from, str | Path):
        raise ValueError(f"start_from must be trained or a bot's path, not {quoted(start_from)}")
    return named_bot(str(start_from), rules, settings)


def _remaining(budget: Budget, run: Run) -> Budget | None:
    if budget.steps:
        return Budget(steps=budget.steps - run.steps) if budget.steps > run.steps else None
    minutes = (budget.minutes or 0) - run.seconds / 60
    return Budget(minutes=minutes) if minutes > 0 else None
