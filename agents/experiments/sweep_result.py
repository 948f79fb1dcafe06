"""`SweepResult`: each setting's mean over its seeds, and the settings compared in pairs."""

import itertools
from dataclasses import astuple, dataclass, field
from typing import Any, Self

import msgspec
import numpy as np

from wildsuit.envs.engine.state import Array
from wildsuit.envs.files.disk import FilePath
from wildsuit.envs.files.outputs import CURVES_CSV, PICTURE, RUNS_CSV, picture_format
from wildsuit.envs.rules.changes import with_changes

from ..arena.statistics import Interval
from ..arena.text import csv_text, json_heading
from ..training.run_folder import Validation
from .sweep_file import Plan, RunResult, SweepFile, combinations
from .sweep_statistics import mean_curve, over_seeds, within

FORMAT, VERSION = "wildsuit sweep result", 1
MAX_COMPARED = 40  # Of more settings, only the best are paired and drawn.
_RUN_COLUMNS = ("setting", "seed", "steps", "seconds", "win_rate", "points")
_INTERVAL_COLUMNS = ("win_rate_low", "win_rate_high", "points_low", "points_high")


@dataclass(frozen=True)
class SettingResult:
    """`_sd` is the standard deviation between seeds, and `_ci` the 95% interval of the mean over
    all seeds and deals. One seed gives neither."""

    setting: int
    settings: dict[str, Any]
    runs: tuple[RunResult, ...]
    win_rate: float
    win_rate_sd: float | None
    win_rate_ci: Interval | None
    points: float
    points_sd: float | None
    points_ci: Interval | None
    covers_deals: bool  # False if a run is of version 1, and its bot is gone.
    curve: tuple[Validation, ...] = field(repr=False)  # Against the opponent in training.

    @classmethod
    def of(cls, settings: dict[str, Any], runs: tuple[RunResult, ...], file: SweepFile) -> Self:
        win_blocks, point_blocks = _blocks(runs, file) or (None, None)
        win_rate, deviation, interval = over_seeds([run.win_rate for run in runs], win_blocks)
        wins = win_rate, deviation, within(interval, 0, 1)
        points = over_seeds([run.points for run in runs], point_blocks)
        details = (file.details.get((run.setting, run.seed)) for run in runs)
        curve = mean_curve([detail.curve for detail in details if detail])
        return cls(runs[0].setting, settings, runs, *wins, *points, win_blocks is not None, curve)


@dataclass(frozen=True)
class Comparison:
    """The lead of `setting` over `other`, on the seeds that both have finished. Luck that the two
    shared cancels, so a lead can be clear while their own intervals overlap."""

    setting: int
    other: int
    seeds: int
    win_rate: float
    win_rate_ci: Interval | None
    points: float
    points_ci: Interval | None

    @classmethod
    def of(cls, pairs: list[tuple[RunResult, RunResult]], file: SweepFile) -> Self:
        ours, theirs = (_blocks(runs, file) for runs in zip(*pairs, strict=True))
        win_gaps, point_gaps = np.subtract(ours, theirs) if ours and theirs else (None, None)
        win_rate, _, win_rate_ci = over_seeds([a.win_rate - b.win_rate for a, b in pairs], win_gaps)
        points, _, points_ci = over_seeds([a.points - b.points for a, b in pairs], point_gaps)
        one, other = (run.setting for run in pairs[0])
        return cls(one, other, len(pairs), win_rate, within(win_rate_ci, -1, 1), points, points_ci)


@dataclass(frozen=True)
class SweepResult:
    folder: str
    complete: bool  # False if runs are still to be done.
    plan: Plan
    settings: tuple[SettingResult, ...]  # Those with a finished run, in the grid's order.
    comparisons: tuple[Comparison, ...] = field(repr=False)  # The highest win rate first.

    @classmethod
    def of(cls, file: SweepFile) -> Self:
        plan = file.plan
        finished = sorted(file.finished.values(), key=lambda run: run.seed)
        settings = tuple(
            SettingResult.of(values, runs, file)
            for number, values in enumerate(combinations(plan.grid), 1)
            if (runs := tuple(run for run in finished if run.setting == number))
        )
        comparisons = tuple(
            Comparison.of(pairs, file)
            for one, other in itertools.combinations(_best(settings), 2)
            if (pairs := [(a, b) for a in one.runs for b in other.runs if a.seed == b.seed])
        )
        return cls(str(file.folder), len(finished) == len(plan.runs), plan, settings, comparisons)

    def name_of(self, setting: int) -> str:
        """The values that tell this setting from the others."""
        grid, values = self.plan.grid, combinations(self.plan.grid)[setting - 1]
        varied = [name for name in grid if len(grid[name]) > 1] or list(grid)
        return " ".join(f"{name}={values[name]}" for name in varied) or "the defaults"

    def as_dict(self) -> dict[str, Any]:
        """Plain data, as `wildsuit sweep --json` prints it."""
        facts = msgspec.to_builtins(vars(self) | {"plan": None}) | {"plan": self.plan.as_dict()}
        return json_heading(FORMAT, VERSION, self.plan.rules) | facts

    def save_csv(self, path: FilePath) -> None:
        """Write a row for each finished run."""
        rows = [
            (
                *each.settings.values(),
                *astuple(run)[: len(_RUN_COLUMNS)],
                *(run.win_rate_ci or (None, None)),
                *(run.points_ci or (None, None)),
            )
            for each in self.settings
            for run in each.runs
        ]
        RUNS_CSV.write(
            path, csv_text([(*self.plan.grid, *_RUN_COLUMNS, *_INTERVAL_COLUMNS), *rows])
        )

    def save_curves_csv(self, path: FilePath) -> None:
        """Write a row for each point of each setting's learning curve."""
        header = [*self.plan.grid, "setting", *Validation.__struct_fields__]
        rows = [
            (*each.settings.values(), each.setting, *msgspec.structs.astuple(moment))
            for each in self.settings
            for moment in each.curve
        ]
        CURVES_CSV.write(path, csv_text([header, *rows]))

    def save_picture(self, path: FilePath) -> None:
        """Draw the settings' learning curves on one chart, as a `.png`, `.svg` or `.pdf`."""
        from ..training.curve import draw_curves  # Brings matplotlib with it.

        rules = self.plan.rules
        curves = {self.name_of(each.setting): each.curve for each in _best(self.settings)}
        title = f"{with_changes(rules)}, against the opponent in training, with 95% intervals"
        PICTURE.write(path, draw_curves(curves, title, rules.sides, picture_format(path)))


def _best(settings: tuple[SettingResult, ...]) -> list[SettingResult]:
    return sorted(settings, key=lambda each: -each.win_rate)[:MAX_COMPARED]


def _blocks(runs: tuple[RunResult, ...], file: SweepFile) -> tuple[Array, Array] | None:
    """The win rates and the points by run and block, if every run has them."""
    details = [
        file.details[key] for run in runs if (key := (run.setting, run.seed)) in file.details
    ]
    if len(details) < len(runs):
        return None
    return np.array([d.win_rates for d in details]), np.array([d.points for d in details])
