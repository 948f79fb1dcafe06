"""`Scorecard`: what the benchmark showed."""

from dataclasses import asdict, dataclass, field
from typing import Any, Self

from wildsuit.envs.agent_api.random_moves import RandomMoves
from wildsuit.envs.files.disk import FilePath
from wildsuit.envs.files.outputs import PICTURE, picture_format

from ..arena.statistics import Interval
from ..arena.text import json_heading
from ..suite.tasks import SUITE, TASKS, BenchmarkTask
from ..suite.trial import Estimate
from . import scoreboard

FORMAT, VERSION = "wildsuit scorecard", 1


@dataclass(frozen=True)
class TaskScore:
    """0 is `random`, and 100 the reference or an equilibrium. Intervals are 95%."""

    score: float
    score_ci: Interval
    measure: str  # What `value` is: `win_rate`, `points` a game, or `exploitability`.
    value: float
    value_ci: Interval
    games: int  # Or matches. An exact figure has none.
    note: str = ""

    @classmethod
    def of(
        cls, task: BenchmarkTask, value: float, interval: Interval, games: int, note: str = ""
    ) -> Self:
        low, high = map(task.scaled, interval)
        return cls(task.scaled(value), (low, high), task.measure, value, interval, games, note)

    @property
    def estimate(self) -> Estimate:
        low, high = self.score_ci
        return Estimate(self.score, max(self.score - low, high - self.score))


@dataclass(frozen=True)
class Scorecard:
    agent: str
    seed: int
    effort: float  # The games played, as a multiple of the standard number.
    complete: bool  # False after Ctrl-C, or an error from a `TextAgent`.
    tasks: dict[str, TaskScore]
    unplayed: dict[str, str]  # The cause, for each task that the agent could not play.
    suite: str = SUITE
    random_moves: dict[str, RandomMoves] = field(default_factory=dict)  # Of a `TextAgent`.

    @property
    def score(self) -> float | None:
        """The mean over the tasks, if all of them were played."""
        return self.mean.mean if self._has_all else None

    @property
    def score_ci(self) -> Interval | None:
        return self.mean.interval if self._has_all else None

    @property
    def mean(self) -> Estimate:
        """Over the tasks that were played, however few."""
        return Estimate.mean_of([each.estimate for each in self.tasks.values()])

    @property
    def standing(self) -> dict[str, list[str]]:
        """The scoreboard's rows that it is `behind`, `level` with and `ahead` of, at its tasks."""
        return scoreboard.standing(self.mean, scoreboard.rows_at(self.tasks))

    @property
    def _has_all(self) -> bool:
        return self.complete and len(self.tasks) == len(TASKS)

    def as_dict(self) -> dict[str, Any]:
        """Plain data, as `wildsuit score --json` prints it."""
        derived = {name: getattr(self, name) for name in ("score", "score_ci", "standing")}
        return json_heading(FORMAT, VERSION) | asdict(self) | derived

    def save_picture(self, path: FilePath) -> None:
        """Draw each task's score among the scoreboard's, as .png, .svg or .pdf."""
        from .picture import draw_card  # Matplotlib takes a while to import.

        scores = {name: each.estimate for name, each in self.tasks.items()}
        effort = f", at effort {self.effort:g}" * (self.effort != 1)
        title = f"{self.agent} on {self.suite}{effort}{', interrupted' * (not self.complete)}"
        overall = self.mean if self._has_all else None
        PICTURE.write(path, draw_card(title, scores, overall, picture_format(path)))
