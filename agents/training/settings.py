"""What can be chosen about a training run, how long it goes on, and what it reports meanwhile."""

import dataclasses
import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Self

from wildsuit.envs.agent_api.agent import Agent
from wildsuit.envs.batches.batch import cores
from wildsuit.envs.games.match import checked_target
from wildsuit.envs.rules import Rules
from wildsuit.envs.utils.checks import (
    flag,
    one_of,
    properly_named,
    quoted,
    real_number,
    whole_number,
)

from ..arena.workers import MAX_WORKERS
from ..loader import load_for_mix

if TYPE_CHECKING:
    import torch

SELF = "self"
REMOVED_SETTING = "observation"  # Older runs and sweeps may hold it. It has no effect.
MAX_STEPS = 10**15
_WINNINGS_A_GAME = 25  # Points, roughly.
# These keep an update within a few gigabytes, and a checkpoint within the limit on our files.
_PRODUCT_LIMITS = {
    ("tables", "rollout"): 1 << 20,
    ("tables", "width", "depth"): 1 << 25,
    ("width", "width", "depth"): 1 << 22,
}


def _setting(default: Any, least: float, most: float) -> Any:
    return field(default=default, metadata={"range": (least, most)})


@dataclass(frozen=True)
class Settings:
    """The defaults are tuned for minutes on two cores. docs/training.md lists them."""

    opponent: str = "heuristic"  # An agent's name, or `self` for every seat.
    reward: str = "points"
    seed: int = 0
    device: str = "cpu"
    start_from: str | None = None  # `trained` or a bot's path: the weights to begin with.
    target: int | None = None  # With one, an episode is a match.
    mix: bool = False  # Train a generalist, over random rules for both decks and every objective.

    threads: int = _setting(0, 0, MAX_WORKERS)  # 0 is one for each core. No result depends on it.
    tables: int = _setting(1024, 2, 65_536)  # Games played at once; also the minibatch.
    rollout: int = _setting(16, 1, 1024)  # Decisions at each table between updates.
    epochs: int = _setting(1, 1, 100)  # Passes over each rollout.
    width: int = _setting(64, 1, 2048)  # Units in each hidden layer.
    depth: int = _setting(2, 1, 8)  # Hidden layers.
    learning_rate: float = _setting(4e-3, 1e-8, 1)  # At the start; it falls to zero.
    entropy: float = _setting(0.05, 0, 10)  # Weight of the entropy bonus; it falls to zero.
    gae_lambda: float = _setting(0.5, 0, 1)  # How far a target looks: 0 one step, 1 to the end.
    clip_range: float = _setting(0.2, 0.001, 10)  # PPO's limit on a change of probability.
    value_weight: float = _setting(1.0, 0, 100)  # Weight of the value loss.

    def __post_init__(self) -> None:
        for name in ("opponent", "device", *["start_from"] * (self.start_from is not None)):
            if not isinstance(getattr(self, name), str):
                raise ValueError(f"{name} must be text, not {quoted(getattr(self, name))}")
        object.__setattr__(self, "reward", one_of("reward", self.reward, ("points", "win")))
        object.__setattr__(self, "seed", whole_number("seed", self.seed, 0))
        object.__setattr__(self, "target", checked_target(self.target) or None)
        object.__setattr__(self, "mix", flag("mix", self.mix))
        if self.mix and (not self.self_play or self.target):
            raise ValueError("a mix is played with opponent=self, and has its own targets")
        for setting in dataclasses.fields(self):
            if "range" in setting.metadata:
                check = whole_number if setting.type is int else real_number
                value = check(setting.name, getattr(self, setting.name), *setting.metadata["range"])
                object.__setattr__(self, setting.name, value)  # JSON cannot hold NumPy's numbers.
        for names, most in _PRODUCT_LIMITS.items():
            if math.prod(getattr(self, name) for name in names) > most:
                raise ValueError(f"{' times '.join(names)} must be at most {most:,}")

    @property
    def self_play(self) -> bool:
        return self.opponent.strip().casefold() == SELF

    @property
    def thread_count(self) -> int:
        return self.threads or min(cores(), MAX_WORKERS)

    @property
    def episode_games(self) -> int:
        """About how many games an episode has, which sets how many are worth evaluating."""
        return 1 + (self.target or 0) // _WINNINGS_A_GAME

    @property
    def rival(self) -> str:
        """The fixed opponent that the learner is measured against."""
        return "heuristic" if self.self_play else self.opponent

    def load_rival(self, rules: Rules, given: Agent | None) -> Agent:
        if given is None and is_an_object(self.rival):
            raise ValueError(
                f"the opponent was the object {quoted(self.rival[1:-1])}, which no folder can "
                "keep: in Python, set run.opponent to it again"
            )
        return load_for_mix(self.rival if given is None else given, [rules], seed=self.seed)

    def torch_device(self) -> "torch.device":
        """The device, once it has been seen to work."""
        import torch  # It takes seconds, for which a refusal of anything else need not wait.

        name = self.device.strip().casefold()
        if name == "auto":
            found = torch.accelerator.current_accelerator(check_available=True)
            return found or torch.device("cpu")
        try:
            torch.zeros(1, device=name).item()
        except (RuntimeError, AssertionError, ImportError):
            raise ValueError(
                f"torch has no device {quoted(self.device)} here: try --device cpu"
            ) from None
        return torch.device(name)

    @classmethod
    def from_dict(cls, data: object) -> Self:
        return cls(**named_settings(data))


def is_an_object(name: str) -> bool:
    """Whether a setting stands for an object that was handed to the run."""
    return name.startswith("<") and name.endswith(">")


NAMES = tuple(setting.name for setting in dataclasses.fields(Settings))


def named_settings(choices: object, taken: Collection[str] = ()) -> dict[str, Any]:
    """The same values under the settings' proper names. Those `taken` are set elsewhere."""
    if not isinstance(choices, Mapping):
        raise ValueError(f"settings must be a table of names and values, not {quoted(choices)}")
    named = properly_named("setting", choices, NAMES)
    if clashes := [name for name in named if name in taken]:
        raise ValueError(f"{clashes[0]} has an argument of its own here, and is not a setting")
    return named


@dataclass(frozen=True)
class Budget:
    """How long to train: minutes on the clock, or steps, which are the learner's decisions."""

    minutes: float | None = None
    steps: int | None = None

    def __post_init__(self) -> None:
        if (self.minutes is None) == (self.steps is None):
            raise ValueError("a budget is either minutes or steps")
        if self.steps is not None:
            whole_number("steps", self.steps, 1, MAX_STEPS)
        elif real_number("minutes", self.minutes, 0, 1e6) == 0:
            raise ValueError("minutes must be more than 0")


@dataclass(frozen=True)
class Progress:
    """Where training stands. The results are of recent training games, with exploration on."""

    done: float  # The share of this budget.
    steps: int
    seconds: float
    win_rate: float
    points: float
