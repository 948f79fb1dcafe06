"""`SweepFile`: a sweep's plan and finished runs, as its folder keeps them in sweep.json."""

import itertools
import json
import math
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

from msgspec import structs

from wildsuit.envs.checks import at, quoted, whole_number
from wildsuit.envs.files import schema
from wildsuit.envs.files.disk import MEGABYTE, reading, write_atomically
from wildsuit.envs.rules import Rules, rules_from_dict

from ..arena.evaluate import MAX_GAMES
from ..training.checkpoint import Points, Seconds, Steps, WinRate
from ..training.settings import Budget

FORMAT, VERSION = "wildsuit sweep", 1
SWEEP_FILE = "sweep.json"
MAX_RUNS = 1000
MAX_BYTES = 2 * MEGABYTE


@dataclass(frozen=True)
class Plan:
    """All that decides a sweep's results. Agents and bots appear by name."""

    rules: Rules
    grid: dict[str, list[Any]]  # The values to try for each setting.
    seeds: int
    seed: int  # The seed of every match, and of the first run of each setting.
    minutes: float | None
    steps: int | None
    against: str
    games: int

    def __post_init__(self) -> None:
        for name, values in self.grid.items():
            _check_values(name, values)
        whole_number("seeds", self.seeds, 1, MAX_RUNS)
        whole_number("seed", self.seed, 0)
        whole_number("games", self.games, 1, MAX_GAMES)
        Budget(self.minutes, self.steps)
        if self.seeds * math.prod(map(len, self.grid.values())) > MAX_RUNS:
            raise ValueError(f"a sweep has at most {MAX_RUNS:,} runs: try fewer seeds or values")

    @property
    def runs(self) -> list[tuple[int, int]]:
        """Each (setting, seed). Every setting has its first seed before any has a second."""
        settings = range(1, len(combinations(self.grid)) + 1)
        return [(number, self.seed + n) for n in range(self.seeds) for number in settings]

    def as_dict(self) -> dict[str, Any]:
        return vars(self) | {"rules": self.rules.as_dict()}


@dataclass(frozen=True)
class RunResult:
    """One trained bot, and how it did on the sweep's deals."""

    setting: int  # Its place among the grid's combinations, from 1.
    seed: int
    steps: int
    seconds: float
    win_rate: float
    points: float


class _StoredPlan(schema.Schema):
    rules: dict[str, Any]
    grid: dict[str, Any]
    seeds: int
    seed: int
    minutes: float | None
    steps: int | None
    against: str
    games: int


class _StoredRun(schema.Schema):
    setting: int
    seed: int
    steps: Steps
    seconds: Seconds
    win_rate: WinRate
    points: Points


class _StoredSweep(schema.Schema):
    plan: _StoredPlan
    runs: list[_StoredRun]


@dataclass
class SweepFile:
    folder: Path
    plan: Plan
    finished: dict[tuple[int, int], RunResult] = field(default_factory=dict)  # By setting and seed.

    def add(self, result: RunResult) -> None:
        self.finished[result.setting, result.seed] = result
        self.save()

    def save(self) -> None:
        runs = [_StoredRun(**asdict(self.finished[run])) for run in sorted(self.finished)]
        data = schema.dump(_StoredSweep(_StoredPlan(**self.plan.as_dict()), runs), FORMAT, VERSION)
        write_atomically(self.folder / SWEEP_FILE, json.dumps(data, indent=2) + "\n")

    @classmethod
    def load(cls, folder: Path) -> Self:
        with reading(folder / SWEEP_FILE):
            stored = schema.read(folder / SWEEP_FILE, MAX_BYTES, _StoredSweep, FORMAT, VERSION)
            with at("plan"):
                fields = structs.asdict(stored.plan)
                plan = Plan(rules_from_dict(fields.pop("rules")), **fields)
            due, finished = set(plan.runs), {}
            for number, run in enumerate(stored.runs, 1):
                if (key := (run.setting, run.seed)) not in due or key in finished:
                    raise ValueError(f"run {number}: it is not in the plan, or is listed twice")
                finished[key] = RunResult(**structs.asdict(run))
            return cls(folder, plan, finished)


def combinations(grid: dict[str, list[Any]]) -> list[dict[str, Any]]:
    """Each way to take one value of every setting."""
    return [dict(zip(grid, values, strict=True)) for values in itertools.product(*grid.values())]


def _check_values(name: str, values: object) -> None:
    if not isinstance(values, list) or not 1 <= len(values) <= MAX_RUNS:
        raise ValueError(f"{quoted(name)} needs 1 to {MAX_RUNS:,} values, not {quoted(values)}")
    for value in values:
        if not isinstance(value, str | int | float | None):
            raise ValueError(f"{quoted(name)} takes numbers or text, not {quoted(value)}")
    if len(set(values)) < len(values):
        raise ValueError(f"{quoted(name)} has a value twice: {quoted(values)}")
