"""`SweepFile`: a sweep's plan and finished runs, as its folder keeps them in sweep.json."""

import itertools
import json
import math
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

from msgspec import structs

from wildsuit.envs.files import schema
from wildsuit.envs.files.disk import MEGABYTE, reading, write_atomically
from wildsuit.envs.games.match import checked_target
from wildsuit.envs.rules import Rules, rules_from_dict
from wildsuit.envs.utils.checks import at, quoted, whole_number

from ..arena.evaluate import MAX_GAMES, deals_for
from ..arena.statistics import Interval
from ..training.run_folder import Points, Seconds, Steps, Validation, WinRate
from ..training.settings import Budget

FORMAT, VERSION = "wildsuit sweep", 2
SWEEP_FILE = "sweep.json"
MAX_RUNS = 1000
MAX_BYTES = 32 * MEGABYTE
MAX_CURVE_POINTS = 50
_BLOCKS = 40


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
    target: int | None = None  # With one, the bots are measured in whole matches.

    def __post_init__(self) -> None:
        for name, values in self.grid.items():
            _check_values(name, values)
        whole_number("seeds", self.seeds, 1, MAX_RUNS)
        whole_number("seed", self.seed, 0)
        whole_number("games", self.games, 1, MAX_GAMES)
        checked_target(self.target)
        Budget(self.minutes, self.steps)
        if self.seeds * math.prod(map(len, self.grid.values())) > MAX_RUNS:
            raise ValueError(f"a sweep has at most {MAX_RUNS:,} runs: try fewer seeds or values")

    @property
    def runs(self) -> list[tuple[int, int]]:
        """Each (setting, seed). Every setting has its first seed before any has a second."""
        settings = range(1, len(combinations(self.grid)) + 1)
        return [(number, self.seed + n) for n in range(self.seeds) for number in settings]

    @property
    def blocks(self) -> list[range]:
        """The deals, in parts of one size. How results vary between them shows the deals' noise."""
        deals = deals_for(self.games, self.rules)
        count = min(deals, _BLOCKS)
        return [range(deals * n // count, deals * (n + 1) // count) for n in range(count)]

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
    win_rate_ci: Interval | None = None  # Version 1 has no intervals.
    points_ci: Interval | None = None


class RunDetail(schema.Schema):
    """A run's results in each of the plan's blocks, and its validations in training."""

    win_rates: list[WinRate]
    points: list[Points]
    curve: list[Validation]


class _StoredPlan(schema.Schema):
    rules: dict[str, Any]
    grid: dict[str, Any]
    seeds: int
    seed: int
    minutes: float | None
    steps: int | None
    against: str
    games: int
    target: int | None = None


class _StoredRun(schema.Schema, omit_defaults=True):
    setting: int
    seed: int
    steps: Steps
    seconds: Seconds
    win_rate: WinRate
    points: Points
    win_rate_ci: tuple[WinRate, WinRate] | None = None
    points_ci: tuple[Points, Points] | None = None
    detail: RunDetail | None = None


class _StoredSweep(schema.Schema):
    plan: _StoredPlan
    runs: list[_StoredRun]


@dataclass
class SweepFile:
    folder: Path
    plan: Plan
    finished: dict[tuple[int, int], RunResult] = field(default_factory=dict)  # By setting and seed.
    details: dict[tuple[int, int], RunDetail] = field(default_factory=dict)  # Not in version 1.

    def add(self, result: RunResult, detail: RunDetail) -> None:
        key = result.setting, result.seed
        self.details[key], self.finished[key] = detail, result
        self.save()

    def save(self) -> None:
        runs = [
            _StoredRun(**asdict(self.finished[run]), detail=self.details.get(run))
            for run in sorted(self.finished)
        ]
        data = schema.dump(_StoredSweep(_StoredPlan(**self.plan.as_dict()), runs), FORMAT, VERSION)
        write_atomically(self.folder / SWEEP_FILE, json.dumps(data, indent=2) + "\n")

    @classmethod
    def load(cls, folder: Path) -> Self:
        with reading(folder / SWEEP_FILE):
            stored = schema.read(folder / SWEEP_FILE, MAX_BYTES, _StoredSweep, FORMAT, VERSION)
            with at("plan"):
                fields = structs.asdict(stored.plan)
                plan = Plan(rules_from_dict(fields.pop("rules")), **fields)
            due, loaded = set(plan.runs), cls(folder, plan)
            for number, run in enumerate(stored.runs, 1):
                with at(f"run {number}"):
                    if (key := (run.setting, run.seed)) not in due or key in loaded.finished:
                        raise ValueError("it is not in the plan, or is listed twice")
                    fields = structs.asdict(run)
                    if detail := fields.pop("detail"):
                        loaded.details[key] = _checked_detail(detail, len(plan.blocks))
                    loaded.finished[key] = RunResult(**fields)
            return loaded


def _checked_detail(detail: RunDetail, blocks: int) -> RunDetail:
    if not len(detail.win_rates) == len(detail.points) == blocks:
        raise ValueError(f"detail must have win_rates and points for {blocks} blocks")
    steps = [moment.steps for moment in detail.curve]
    if len(steps) > MAX_CURVE_POINTS or steps != sorted(steps):
        raise ValueError(f"a curve has at most {MAX_CURVE_POINTS} points, in order of steps")
    return detail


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
