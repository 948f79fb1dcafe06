"""`sweep`: train several settings with several seeds, and play all the bots on the same deals."""

import dataclasses
import os
import tempfile
from collections.abc import Callable, Mapping
from concurrent.futures import FIRST_COMPLETED, wait
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from wildsuit.envs.agent import Agent, name_of
from wildsuit.envs.batch import Entrant
from wildsuit.envs.failure import AgentFailure
from wildsuit.envs.files.disk import FilePath, write_atomically
from wildsuit.envs.rules import Rules, make_rules

from ..arena.cluster import Cluster
from ..arena.evaluate import enter, evaluate, seed_or_new, workers_from
from ..arena.result import Interrupted
from ..arena.schedule import POLL_SECONDS
from ..arena.workers import Workers
from ..loader import BOT_FILE, AgentSpec, load_bot, names_code
from ..networks.bot import NetworkAgent
from ..training.run_folder import SETTINGS_FILE, locked
from ..training.settings import Budget, named_settings
from .sweep_file import SWEEP_FILE, Plan, RunResult, SweepFile, combinations
from .sweep_result import SweepResult
from .training_job import TrainingJob, smoke_test

# Called with the runs done, which counts a fraction for the one in training, and the runs in all.
OnRuns = Callable[[float, int], object]


def sweep(
    folder: FilePath,
    game: str | Rules = "crazy-eights",
    *,
    grid: Mapping[str, Any] | None = None,
    seeds: int = 3,
    minutes: float | None = None,
    steps: int | None = None,
    against: AgentSpec = "heuristic",
    games: int = 10_000,
    seed: int | None = None,
    workers: int | Workers = 1,
    on_progress: OnRuns | None = None,
    **house_rules: Any,
) -> SweepResult:
    """Train each combination in `grid` with `seeds` seeds, for `minutes` or `steps` a run.

    `grid` gives training settings a value or a list of them: `{"width": [32, 64]}`. Every bot
    plays the same `games` against `against`. The same call again goes on where it stopped.
    With a `Cluster` as `workers` the runs train side by side, and otherwise one after another.
    Ctrl-C raises `Interrupted`, whose `result` covers the finished runs.
    """
    folder, rules, pool = Path(folder), make_rules(game, **house_rules), workers_from(workers)
    choices = {name: _listed(each) for name, each in named_settings(grid or {}, ["seed"]).items()}
    if seed is None and (folder / SWEEP_FILE).exists():
        seed = SweepFile.load(folder).plan.seed
    stored = {name: [_stored(value) for value in values] for name, values in choices.items()}
    seeds, minutes, steps, games = map(_plain, (seeds, minutes, steps, games))
    plan = Plan(rules, stored, seeds, seed_or_new(seed), minutes, steps, name_of(against), games)
    sweep_file = _sweep_file_for(folder, plan)
    jobs = [TrainingJob.plan(rules, each) for each in combinations(choices)]
    yardstick = enter(against, rules)
    if len(sweep_file.finished) < len(plan.runs):
        smoke_test(yardstick, rules)
        for job in jobs:
            job.check()
    folder.mkdir(parents=True, exist_ok=True)
    with locked(folder):
        sweep_file = _sweep_file_for(folder, plan)  # Another process may have added to it.
        sweep_file.save()
        due = [run for run in plan.runs if run not in sweep_file.finished]
        trials = [_Trial(plan, jobs[setting - 1], yardstick, setting, n) for setting, n in due]
        try:
            if isinstance(pool, Cluster):
                _run_on_cluster(trials, sweep_file, pool, on_progress or _ignore)
            else:
                _run_here(trials, sweep_file, pool, on_progress or _ignore)
        except KeyboardInterrupt:
            raise Interrupted(SweepResult.of(sweep_file)) from None
    return SweepResult.of(sweep_file)


def resume_sweep(
    folder: FilePath, *, workers: int | Workers = 1, on_progress: OnRuns | None = None
) -> SweepResult:
    """Go on with the sweep in this folder, by the plan that is stored there."""
    plan = SweepFile.load(Path(folder)).plan
    opponents = named_settings(plan.grid, ["seed"]).get("opponent", [])
    if any(names_code(str(name)) for name in (plan.against, *opponents)):
        raise ValueError(
            f"the sweep in {folder} plays Python code, and a file never runs code by itself: "
            "repeat the command that began it, with --out naming this folder"
        )
    arguments = {name: value for name, value in vars(plan).items() if name != "rules"}
    return sweep(folder, plan.rules, **arguments, workers=workers, on_progress=on_progress)


@dataclass(frozen=True)
class _Trial:
    """One training run of the sweep, and the match that measures its bot."""

    plan: Plan
    job: TrainingJob
    against: Entrant
    setting: int
    seed: int

    @property
    def name(self) -> str:
        return f"setting-{self.setting}-seed-{self.seed}"

    def run(
        self, folder: Path, workers: int | Workers, on_share: Callable[[float], object]
    ) -> RunResult:
        plan, settings = self.plan, dataclasses.replace(self.job.settings, seed=self.seed)
        job = dataclasses.replace(self.job, settings=settings)
        run = job.train(folder, Budget(plan.minutes, plan.steps), lambda now: on_share(now.done))
        match = evaluate(
            NetworkAgent(self.name, load_bot(folder)),
            self.against,
            plan.rules,
            games=plan.games,
            seed=plan.seed,
            workers=workers,
            on_progress=lambda *_: on_share(1),
        )
        return RunResult(
            self.setting, self.seed, run.steps, run.seconds, match.win_rate, match.points
        )


def _run_here(
    trials: list[_Trial], sweep_file: SweepFile, workers: Workers, on_progress: OnRuns
) -> None:
    total = len(sweep_file.plan.runs)

    def on_share(share: float) -> None:
        on_progress(len(sweep_file.finished) + share, total)

    for trial in trials:
        folder = sweep_file.folder / trial.name
        if not (folder / SETTINGS_FILE).exists():
            (folder / BOT_FILE).unlink(missing_ok=True)  # A cluster sent it, and a crash followed.
        sweep_file.add(trial.run(folder, workers, on_share))


def _run_on_cluster(
    trials: list[_Trial], sweep_file: SweepFile, cluster: Cluster, on_progress: OnRuns
) -> None:
    try:
        running = {}
        for trial in trials:
            agents = [trial.job.opponent, trial.against]
            bare = dataclasses.replace(trial.job, opponent=None)
            arguments = trial.plan, bare, trial.setting, trial.seed
            running[cluster.call(_run_on_node, agents, *arguments)] = sweep_file.folder / trial.name
        while running:
            for future in wait(running, POLL_SECONDS, FIRST_COMPLETED).done:
                (result, bot), folder = future.result(), running.pop(future)
                folder.mkdir(exist_ok=True)
                write_atomically(folder / BOT_FILE, bot)
                sweep_file.add(result)
            on_progress(len(sweep_file.finished), len(sweep_file.plan.runs))
    except AgentFailure as failure:
        failure.save_record()  # The node saved it on a disk of its own.
        raise
    finally:
        cluster.abandon()


def _run_on_node(
    agents: list[Any],
    plan: Plan,
    job: TrainingJob,
    setting: int,
    seed: int,
) -> tuple[RunResult, bytes]:
    opponent, against = agents
    trial = _Trial(plan, dataclasses.replace(job, opponent=opponent), against, setting, seed)
    with tempfile.TemporaryDirectory(prefix="wildsuit-") as scratch:
        return trial.run(Path(scratch), 1, _ignore), Path(scratch, BOT_FILE).read_bytes()


def _sweep_file_for(folder: Path, plan: Plan) -> SweepFile:
    if not (folder / SWEEP_FILE).exists():
        # Hidden files are the lock, and drafts that a crash left behind.
        if folder.exists() and any(not file.name.startswith(".") for file in folder.iterdir()):
            raise ValueError(f"{folder} is not empty and holds no sweep: choose another folder")
        return SweepFile(folder, plan)
    sweep_file = SweepFile.load(folder)
    stored = vars(sweep_file.plan)
    if changed := [name for name, value in vars(plan).items() if value != stored[name]]:
        raise ValueError(
            f"{folder} holds a sweep that differs in {', '.join(changed)}: "
            "go on with that one with --resume, or choose another folder"
        )
    if combinations(plan.grid) != combinations(sweep_file.plan.grid):
        raise ValueError(f"{folder} holds this sweep with its settings in another order: keep it")
    return sweep_file


def _listed(values: Any) -> list[Any]:
    several = isinstance(values, list | tuple | range | np.ndarray)
    return [_plain(value) for value in (values if several else [values])]


def _plain(value: Any) -> Any:
    """NumPy's numbers as Python's, which JSON can hold."""
    return value.item() if isinstance(value, np.generic) else value


def _stored(value: Any) -> Any:
    return name_of(value) if isinstance(value, Agent | os.PathLike) else value


def _ignore(*_: object) -> None:
    pass
