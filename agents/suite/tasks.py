"""The tasks of `wildsuit-1`. All that defines them is in wildsuit-1.json, which never changes."""

import functools
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from wildsuit.envs.rules import Rules
from wildsuit.envs.utils.checks import one_of

SUITE = "wildsuit-1"
FILE = Path(__file__).with_name(f"{SUITE}.json")
TASKS = (
    "crazy-eights",
    "uno",
    "official",
    "points",
    "partners",
    "match",
    "new-rules",
    "equilibrium",
)
WIN_RATE, POINTS, EXPLOITABILITY = "win_rate", "points", "exploitability"


@dataclass(frozen=True)
class BenchmarkTask:
    """`gymnasium.make(task.env_id, **task.keywords)` is the place to train for it."""

    name: str
    env_id: str
    measure: str
    ends: tuple[float, float]  # The values of the measure that score 0 and 100.
    games: int  # In a standard score. With a target, each is a whole match.
    target: int | None
    opponents: tuple[str, ...]  # One of them has all the other sides' seats.
    partners: tuple[str, ...]
    rules: tuple[Rules, ...] = field(repr=False)  # Those that score.
    training_rules: tuple[Rules, ...] = field(repr=False)

    @classmethod
    def of(cls, name: str, frozen: dict[str, Any]) -> Self:
        def mixes(key: str) -> tuple[Rules, ...]:
            # Not through `make_rules`, so that no preset has a say.
            return tuple(Rules(**frozen["rules"] | changes) for changes in frozen.get(key, [{}]))

        plain = {key: frozen[key] for key in ("env_id", "measure", "games", "target")}
        lists = {key: tuple(frozen[key]) for key in ("ends", "opponents", "partners")}
        rules = {"rules": mixes("mixes"), "training_rules": mixes("training_mixes")}
        fields: dict[str, Any] = plain | lists | rules
        return cls(name, **fields)

    @property
    def reward(self) -> str:
        return "points" if self.measure == POINTS else "win"

    @property
    def keywords(self) -> dict[str, Any]:
        """For `gymnasium.make`, `make_vec` and `make_sb3_vec_env`."""
        rules = self.training_rules
        game = list(rules) if len(rules) > 1 else rules[0]
        keywords = {"game": game, "opponent": list(self.opponents), "reward": self.reward}
        extras = {"partner": list(self.partners), "target": self.target}
        return keywords | {name: value for name, value in extras.items() if value}

    def scaled(self, value: float) -> float:
        """The score for this value of the measure. It can be below 0, or above 100."""
        zero, hundred = self.ends
        return 100 * (value - zero) / (hundred - zero)


def benchmark_task(name: str) -> BenchmarkTask:
    """One of the eight tasks of the benchmark."""
    return _task(one_of("task", name, TASKS))


@functools.cache
def _task(name: str) -> BenchmarkTask:
    return BenchmarkTask.of(name, json.loads(FILE.read_text("utf-8"))[name])
