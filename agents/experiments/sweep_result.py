"""`SweepResult`: each setting's mean over its seeds, and their standard deviation."""

from dataclasses import asdict, astuple, dataclass, fields
from typing import Any, Self

from wildsuit.envs.files.disk import FilePath, write_atomically

from ..arena.statistics import Interval, mean_and_spread
from ..arena.text import csv_text, json_heading
from .sweep_file import Plan, RunResult, SweepFile, combinations

FORMAT, VERSION = "wildsuit sweep result", 1


@dataclass(frozen=True)
class SettingResult:
    """`_sd` is the standard deviation between seeds, and `_ci` the 95% interval of their mean.
    One seed gives neither."""

    setting: int
    settings: dict[str, Any]
    runs: tuple[RunResult, ...]
    win_rate: float
    win_rate_sd: float | None
    win_rate_ci: Interval | None
    points: float
    points_sd: float | None
    points_ci: Interval | None

    @classmethod
    def of(cls, settings: dict[str, Any], runs: tuple[RunResult, ...]) -> Self:
        win_rate, deviation, interval = mean_and_spread([run.win_rate for run in runs])
        interval = interval and (max(interval[0], 0.0), min(interval[1], 1.0))
        points = mean_and_spread([run.points for run in runs])
        return cls(runs[0].setting, settings, runs, win_rate, deviation, interval, *points)


@dataclass(frozen=True)
class SweepResult:
    folder: str
    complete: bool  # False if runs are still to be done.
    plan: Plan
    settings: tuple[SettingResult, ...]  # Those with a finished run, in the grid's order.

    @classmethod
    def of(cls, sweep_file: SweepFile) -> Self:
        plan = sweep_file.plan
        finished = sorted(sweep_file.finished.values(), key=lambda run: run.seed)
        settings = tuple(
            SettingResult.of(values, runs)
            for number, values in enumerate(combinations(plan.grid), 1)
            if (runs := tuple(run for run in finished if run.setting == number))
        )
        return cls(str(sweep_file.folder), len(finished) == len(plan.runs), plan, settings)

    def as_dict(self) -> dict[str, Any]:
        """Plain data, as `wildsuit sweep --json` prints it."""
        return json_heading(FORMAT, VERSION) | asdict(self) | {"plan": self.plan.as_dict()}

    def save_csv(self, path: FilePath) -> None:
        """Write a row for each finished run."""
        header = [*self.plan.grid, *(field.name for field in fields(RunResult))]
        rows = [
            (*each.settings.values(), *astuple(run)) for each in self.settings for run in each.runs
        ]
        write_atomically(path, csv_text([header, *rows]))
