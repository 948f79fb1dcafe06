"""`sweep`: train several settings with several seeds, and measure all the bots alike."""

import dataclasses
import os
import tempfile
from collections.abc import Callable, Mapping
from concurrent.futures import FIRST_COMPLETED, wait
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from wildsuit.envs.agent_api.agent import Agent, name_of
from wildsuit.envs.agent_api.failure import AgentFailure
from wildsuit.envs.batches.batch import Entrant
from wildsuit.envs.files.disk import FilePath, write_atomically
from wildsuit.envs.rules import Rules, make_rules

from ..arena.cluster import Cluster
from ..arena.evaluate import deals_for, enter, seed_or_new, terms_for, workers_from
from ..arena.pairing import Pairing
from ..arena.result import Interrupted, figures
from ..arena.schedule import POLL_SECONDS, OnProgress, ScheduledMatch, play_matches
from ..arena.workers import Threads, Workers
from ..loader import AgentSpec, load_bot
from ..networks.bot import NetworkAgent
from ..spec import BOT_FILE, names_code
from ..training.run_folder import (
    CHECKPOINT_FILE,
    SETTINGS_FILE,
    Checkpoint,
    Validation,
    locked,
    thinned,
)
from ..training.settings import REMOVED_SETTING, Budget, named_settings
from .sweep_file import (
    MAX_CURVE_POINTS,
    SWEEP_FILE,
    Plan,
    RunDetail,
    RunResult,
    SweepFile,
    combinations,
)
from .sweep_result import SweepResult
from .training_job import TrainingJob, smoke_test

# Called with the runs done, which counts a fraction for the one in training, and the runs in all.
OnRuns = Callable[[float, int], object]
_Finished = tuple[RunResult, RunDetail]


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
    target: int | None = None,
    seed: int | None = None,
    workers: int | Workers = 1,
    on_progress: OnRuns | None = None,
    **house_rules: Any,
) -> SweepResult:
    """Train each combination in `grid` with `seeds` seeds, for `minutes` or `steps` a run.

    `grid` gives training settings a value or a list of them: `{"width": [32, 64]}`. Every bot
    plays `games` against `against`, on the same deals unless that agent may remember them.
    A `target` makes those whole matches, and is the target in training too unless `grid` has one.
    The same call again goes on where it stopped.
    With a `Cluster` as `workers` the runs train side by side, and otherwise one after another.
    Ctrl-C raises `Interrupted`, whose `result` covers the finished runs.
    """
    folder, rules, pool = Path(folder), make_rules(game, **house_rules), workers_from(workers)
    choices = {name: _listed(each) for name, each in named_settings(grid or {}, ["seed"]).items()}
    if (folder / SWEEP_FILE).exists():
        begun = SweepFile.load(folder).plan
        seed = begun.seed if seed is None else seed
        choices = _with_removed_setting(choices, begun.grid)
    stored = {name: [_stored(value) for value in values] for name, values in choices.items()}
    seeds, minutes, steps, games, target = map(_plain, (seeds, minutes, steps, games, target))
    seed = seed_or_new(seed)
    plan = Plan(rules, stored, seeds, seed, minutes, steps, name_of(against), games, target)
    sweep_file = _sweep_file_for(folder, plan)
    each_setting = map(_without_removed_setting, combinations(choices))
    jobs = [TrainingJob.plan(rules, {"target": target} | each) for each in each_setting]
    yardstick = enter(against, rules)
    if len(sweep_file.finished) < len(plan.runs):
        smoke_test(yardstick, rules)
        for job in jobs:
            job.check()
    folder.mkdir(parents=True, exist_ok=True)
    with locked(folder):
        sweep_file = _sweep_file_for(folder, plan)  # Another process may have added to it.
        sweep_file.save()
        trials = [_Trial(plan, jobs[run[0] - 1], yardstick, *run) for run in plan.runs]
        due = [each for each in trials if (each.setting, each.seed) not in sweep_file.finished]
        try:
            _add_lost_details(trials, sweep_file, pool)
            if isinstance(pool, Cluster):
                _run_on_cluster(due, sweep_file, pool, on_progress or _ignore)
            else:
                _run_here(due, sweep_file, pool, on_progress or _ignore)
        except KeyboardInterrupt:
            raise Interrupted(SweepResult.of(sweep_file)) from None
    return SweepResult.of(sweep_file)


def resume_sweep(
    folder: FilePath, *, workers: int | Workers = 1, on_progress: OnRuns | None = None
) -> SweepResult:
    """Go on with the sweep in this folder, by the plan that is stored there."""
    plan = SweepFile.load(Path(folder)).plan
    grid = _without_removed_setting(plan.grid)
    opponents = named_settings(grid, ["seed"]).get("opponent", [])
    if any(names_code(str(name)) for name in (plan.against, *opponents)):
        raise ValueError(
            f"the sweep in {folder} plays Python code, and a file never runs code by itself: "
            "repeat the command that began it, with --out naming this folder"
        )
    arguments = {name: value for name, value in vars(plan).items() if name != "rules"}
    arguments["grid"] = grid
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

    def run(self, folder: Path, workers: Workers, on_share: Callable[[float], object]) -> _Finished:
        plan, settings = self.plan, dataclasses.replace(self.job.settings, seed=self.seed)
        job = dataclasses.replace(self.job, settings=settings)
        run = job.train(folder, Budget(plan.minutes, plan.steps), lambda now: on_share(now.done))
        found, detail = self.measure(folder, workers, lambda *_: on_share(1))
        return RunResult(self.setting, self.seed, run.steps, run.seconds, **found), detail

    def measure(
        self, folder: Path, workers: Workers, on_progress: OnProgress | None = None
    ) -> tuple[dict[str, Any], RunDetail]:
        """The figures of the bot in this folder."""
        plan, bot = self.plan, Entrant(self.name, NetworkAgent(self.name, load_bot(folder)))
        deals = deals_for(plan.games, plan.rules)
        terms = terms_for(plan.rules, plan.seed, deals, plan.target)
        pairing = Pairing(bot, (self.against,), terms)
        # One opponent meets every bot, so if it may remember, each gets deals of its own.
        first = 0 if pairing.mirrored else deals * plan.runs.index((self.setting, self.seed))
        parts = (range(first + block.start, first + block.stop) for block in plan.blocks)
        blocks = [ScheduledMatch(pairing, part) for part in parts]
        play_matches(blocks, workers, on_progress)
        tallies = [block.tally for block in blocks]
        found = figures(sum(tallies[1:], tallies[0]).whole, terms)
        del found["games"]
        win_rates, points = ([tally.whole[n].mean for tally in tallies] for n in range(2))
        return found, RunDetail(win_rates, points, _curve_in(folder))


def _curve_in(folder: Path) -> list[Validation]:
    if not (folder / CHECKPOINT_FILE).exists():  # A cluster sends only the bot.
        return []
    return thinned(Checkpoint.load(folder / CHECKPOINT_FILE).history, MAX_CURVE_POINTS)


def _add_lost_details(trials: list[_Trial], sweep_file: SweepFile, workers: Workers) -> None:
    """A run of version 1 gets its detail from its bot, if that is still there."""
    for trial in trials:
        key, folder = (trial.setting, trial.seed), sweep_file.folder / trial.name
        lost = key in sweep_file.finished and key not in sweep_file.details
        if lost and (folder / BOT_FILE).exists():
            sweep_file.add(sweep_file.finished[key], trial.measure(folder, workers)[1])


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
        sweep_file.add(*trial.run(folder, workers, on_share))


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
                (finished, bot), folder = future.result(), running.pop(future)
                folder.mkdir(exist_ok=True)
                write_atomically(folder / BOT_FILE, bot)
                sweep_file.add(*finished)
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
) -> tuple[_Finished, bytes]:
    opponent, against = agents
    # The node has given this run one of its cores.
    settings = dataclasses.replace(job.settings, threads=job.settings.threads or 1)
    job = dataclasses.replace(job, settings=settings, opponent=opponent)
    trial = _Trial(plan, job, against, setting, seed)
    with tempfile.TemporaryDirectory(prefix="wildsuit-") as scratch:
        return trial.run(Path(scratch), Threads(1), _ignore), Path(scratch, BOT_FILE).read_bytes()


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


def _with_removed_setting(grid: dict[str, Any], stored: dict[str, Any]) -> dict[str, Any]:
    """An older sweep keeps that setting in its grid, whose combinations number its runs."""
    items = list(grid.items())
    if REMOVED_SETTING in stored:
        place = list(stored).index(REMOVED_SETTING)
        items.insert(place, (REMOVED_SETTING, stored[REMOVED_SETTING]))
    return dict(items)


def _without_removed_setting(settings: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if name != REMOVED_SETTING}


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
