"""`Ledger`: a sweep's plan and finished runs, as its folder keeps them in sweep.json."""

import itertools
import json
import math
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any, Self

from wildsuit.envs.checks import at, quoted, real_number, table_of, whole_number
from wildsuit.envs.files.disk import MEGABYTE, parse_versioned, read_text, reading, write_atomically
from wildsuit.envs.rules import Rules, rules_from_dict

from ..arena.evaluate import MAX_GAMES
from ..training.settings import Budget

FORMAT, VERSION = "wildsuit sweep", 1
LEDGER_FILE = "sweep.json"
MAX_RUNS = 1000
MAX_BYTES = 2 * MEGABYTE


@dataclass(frozen=True)
class Plan:
    """All that decides a sweep's results. Agents and bots appear by name."""

    rules: Rules
    grid: dict[str, list[Any]]  # The values to try for each setting.
    seeds: int
    seed: int  # It deals the matches, and the runs' seeds count up from it.
    minutes: float | None
    steps: int | None
    against: str
    games: int

    def __post_init__(self) -> None:
        if not isinstance(self.grid, dict):
            raise ValueError(f"grid must be a table of settings, not {quoted(self.grid)}")
        for name, values in self.grid.items():
            _check_values(name, values)
        whole_number("seeds", self.seeds, 1, MAX_RUNS)
        whole_number("seed", self.seed, 0)
        whole_number("games", self.games, 1, MAX_GAMES)
        Budget(self.minutes, self.steps)
        if not isinstance(self.against, str):
            raise ValueError(f"against must be an agent's name, not {quoted(self.against)}")
        if self.seeds * math.prod(map(len, self.grid.values())) > MAX_RUNS:
            raise ValueError(f"a sweep has at most {MAX_RUNS:,} runs: try fewer seeds or values")

    @property
    def runs(self) -> list[tuple[int, int]]:
        """Each (setting, seed). Seeds come last, so an early stop has tried every setting."""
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

    def __post_init__(self) -> None:
        for name in ("setting", "seed", "steps"):
            whole_number(name, getattr(self, name), 0)
        real_number("seconds", self.seconds, 0, 1e12)
        real_number("win_rate", self.win_rate, 0, 1)
        real_number("points", self.points, -1e4, 1e4)


@dataclass
class Ledger:
    folder: Path
    plan: Plan
    finished: dict[tuple[int, int], RunResult] = field(default_factory=dict)  # By setting and seed.

    def add(self, result: RunResult) -> None:
        self.finished[result.setting, result.seed] = result
        self.save()

    def save(self) -> None:
        runs = [asdict(self.finished[run]) for run in sorted(self.finished)]
        data = {"format": FORMAT, "version": VERSION, "plan": self.plan.as_dict(), "runs": runs}
        write_atomically(self.folder / LEDGER_FILE, json.dumps(data, indent=2) + "\n")

    @classmethod
    def load(cls, folder: Path) -> Self:
        with reading(folder / LEDGER_FILE):
            data = parse_versioned(read_text(folder / LEDGER_FILE, MAX_BYTES), FORMAT, VERSION)
            with at("plan"):
                stored = _fields_of(Plan, data.get("plan"))
                plan = Plan(rules_from_dict(stored.pop("rules")), **stored)
            if not isinstance(runs := data.get("runs"), list):
                raise ValueError(f"runs must be a list, not {quoted(runs)}")
            ledger, due = cls(folder, plan), set(plan.runs)
            for number, entry in enumerate(runs, 1):
                with at(f"run {number}"):
                    result = RunResult(**_fields_of(RunResult, entry))
                    if (run := (result.setting, result.seed)) not in due:
                        raise ValueError("it is not in the plan, or is listed twice")
                due.remove(run)
                ledger.finished[run] = result
            return ledger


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


def _fields_of(kind: Any, data: object) -> dict[str, Any]:
    return table_of("it", data, [each.name for each in fields(kind)])
