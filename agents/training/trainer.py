"""The training loop: update, validate now and then, and keep the run's folder up to date."""

import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import torch
from numba.core import event
from threadpoolctl import threadpool_limits

from wildsuit.envs.agent_api.agent import answers_in_batches, is_compiled, may_remember
from wildsuit.envs.batches.batch import Entrant
from wildsuit.envs.engine.state import Array
from wildsuit.envs.files.disk import reading, write_atomically
from wildsuit.envs.rules.changes import with_changes
from wildsuit.envs.utils import seeds

from ..arena.evaluate import evaluate
from ..arena.result import Estimates
from ..arena.workers import Threads
from ..networks.bot import Bot, NetworkAgent, layers_in, objective_of
from ..spec import BOT_FILE
from ..suite.tasks import BenchmarkTask
from ..suite.trial import Trial, pool
from .curve import curve_csv, draw_curve
from .event_log import EventLog
from .first_bot import bot_of_run, first_bot, require_shape
from .mix import Task, generalist_tasks
from .model_zip import model_zip
from .playing import TrainingTables
from .ppo import Learner
from .run_folder import CHECKPOINT_FILE, Checkpoint, RunFolder, Validation
from .settings import Budget, Progress, Settings
from .team import Team

CHECKPOINTS = 12  # For each budget, and at least one every five minutes.
MAX_SECONDS_UNSAVED = 300
MIN_GAMES, MAX_GAMES = 100, 20_000  # In a validation.
# A validation has one game for this many steps so far. Against a slow opponent there are fewer
# games, or validating would take longer than learning.
STEPS_PER_GAME, STEPS_PER_SLOW_GAME = 200, 2000
# A task's validation plays a whole pool, so there are fewer of them, and smaller.
TASK_CHECKPOINTS, STEPS_PER_TASK_GAME = 4, 400


class Trainer:
    """Trains a run for one budget. `run.state` moves on only when a checkpoint is on disk."""

    def __init__(self, run: RunFolder) -> None:
        settings, saved = run.settings, run.state
        self.run, self.settings = run, settings
        self.seconds, self.history = saved.seconds, list(saved.history)
        task, partners = run.task, list[Entrant]()
        if task:
            self.rivals, partners = pool(task.opponents, task), pool(task.partners, task)
        else:
            name = settings.rival.removeprefix("<").removesuffix(">")
            self.rivals = [Entrant(name, settings.load_rival(run.rules, run.opponent))]
        # The seed includes the steps so far, so that a resumed run gets new deals.
        seed = seeds.key(settings.seed << 64 | saved.steps, "training") % (1 << 62)
        first = self._stored("") if saved.steps else first_bot(run.rules, settings, run.start, task)

        objective = objective_of(first.reward, first.trained_on)
        rules = list(task.training_rules) if task else [run.rules]
        own = Task(rules, objective, settings.target, settings.tables)
        tasks = generalist_tasks(settings.tables, seed) if settings.mix else [own]
        opponents = [] if settings.self_play else self.rivals
        team = Team(settings.thread_count)
        tables = TrainingTables(tasks, settings.rollout, team, seed, opponents, partners)
        self.learner = Learner(first, tables, settings, seed)
        if saved.steps:
            self._restore(saved)

    def train(self, budget: Budget, on_progress: Callable[[Progress], object] | None) -> None:
        """Spend the budget and save. Ctrl-C waits, so that no update is cut in half."""
        learner, settings = self.learner, self.settings
        checkpoints = TASK_CHECKPOINTS if self.run.task else CHECKPOINTS
        log = EventLog(self.run.folder / "tensorboard", learner.steps + 1)
        with (
            # The libraries' own threads spin as they wait, which would ruin a run beside this one.
            threadpool_limits(1, "blas"),
            _torch_threads(settings.threads or 1),  # An opponent may use torch.
            _deferred_ctrl_c() as interrupted,
            _clock_without_compiling() as clock,
        ):
            start = learner.steps if budget.steps else self.seconds
            length = budget.steps or 60 * (budget.minutes or 0)
            recent: deque[Array] = deque(maxlen=16)
            spent, done, saves, saved_at, logged_at = start, 0.0, 1, self.seconds, -1.0
            began = clock() - self.seconds
            while done < 1 and not interrupted.is_set():
                results, figures = learner.update(remaining=1 - spent / (start + length))
                recent.append(results)
                self.seconds = clock() - began
                spent = learner.steps if budget.steps else self.seconds
                done = min((spent - start) / length, 1)

                episodes, *totals = np.sum(recent, axis=0).tolist()
                won, points = (total / max(episodes, 1) for total in totals)
                if settings.self_play and self.history:  # Against itself it only breaks even.
                    won, points = self.history[-1].win_rate, self.history[-1].points
                if on_progress:
                    on_progress(Progress(done, learner.steps, self.seconds, won, points))
                if self.seconds > logged_at + 1:
                    logged_at = self.seconds
                    log.add(learner.steps, "rollout", win_rate=won, points=points)
                    log.add(learner.steps, "train", **figures)

                due = done * checkpoints >= saves or self.seconds > saved_at + MAX_SECONDS_UNSAVED
                if due and done < 1 and not interrupted.is_set():
                    saves, saved_at = int(done * checkpoints) + 1, self.seconds
                    self._validate(log)
                    if any(answers_in_batches(rival.agent) for rival in self.rivals):
                        learner.tables.deal()  # Validation has overwritten its memory.
                    self._save_checkpoint()
            if not interrupted.is_set():
                self._validate(log)
            if learner.steps:
                self._save_checkpoint()
                self._save_zip_and_curve()

    def _validate(self, log: EventLog) -> None:
        """Measure the average on deals that training, `eval` and `score` never deal."""
        steps, agent = self.learner.steps, NetworkAgent("learner", self.learner.average)
        if task := self.run.task:
            games, seed = task_validation_games(task, steps), self.settings.seed
            trial = Trial.validation(task, Entrant(agent.name, agent), games, seed)
            trial.play(Threads(self.settings.thread_count))
            self._note(log, trial.games, trial.estimates)
        else:
            self._validate_against_rival(agent, log)

    def _validate_against_rival(self, agent: NetworkAgent, log: EventLog) -> None:
        settings, steps, rival = self.settings, self.learner.steps, self.rivals[0].agent
        games = min(
            MAX_GAMES, steps // (STEPS_PER_GAME if is_compiled(rival) else STEPS_PER_SLOW_GAME)
        )
        if games // settings.episode_games < MIN_GAMES:
            return
        result = evaluate(
            agent,
            rival,
            self.run.rules,
            games=games // settings.episode_games,
            seed=settings.seed + (steps << 64) * may_remember(rival),  # Then new deals.
            workers=settings.thread_count,
            stream="validation",
            target=settings.target,
        )
        self._note(log, result.games, result.best_estimates)

    def _note(self, log: EventLog, games: int, result: Estimates) -> None:
        steps = self.learner.steps
        self.history.append(Validation.of(steps, self.seconds, games, result))
        log.add(steps, "validation", win_rate=result.win_rate, points=result.points)

    def _save_checkpoint(self) -> None:
        run, learner = self.run, self.learner
        if "best.layers.0.bias" in run.state.tensors:  # Version 1's pick gets a file of its own.
            best = replace(self._stored("best."), notes=run.state.best_notes)
            best.save(run.folder / "best.safetensors")
        tensors = learner.latest.tensors() | learner.average.tensors("average.")
        tensors |= {n: learner.device.get(t).copy() for n, t in learner.optimiser.state().items()}
        checkpoint = Checkpoint(learner.steps, self.seconds, list(self.history), tensors)
        checkpoint.save(run.folder / CHECKPOINT_FILE)
        run.state = checkpoint
        notes = {"steps": learner.steps, "minutes": round(self.seconds / 60, 1)}
        replace(learner.latest, notes=notes).save(run.folder / "latest.safetensors")
        replace(learner.average, notes=notes).save(run.folder / BOT_FILE)

    def _save_zip_and_curve(self) -> None:
        folder, rules, learner = self.run.folder, self.run.rules, self.learner
        model = model_zip(learner.latest, self.settings, learner.steps)
        write_atomically(folder / "model.zip", model)
        title = f"{with_changes(rules)}, against {self.settings.rival}"
        if task := self.run.task:
            title = f"The task {task.name}, against its pool"
        write_atomically(folder / "curve.png", draw_curve(self.history, title, rules.sides))
        write_atomically(folder / "curve.csv", curve_csv(self.history))

    def _restore(self, saved: Checkpoint) -> None:
        self.learner.steps = saved.steps
        if "average.layers.0.bias" in saved.tensors:  # Version 1 has none.
            self.learner.average = self._stored("average.")
        with reading(self.run.folder / CHECKPOINT_FILE):
            for name, tensor in self.learner.optimiser.state().items():
                if name not in saved.tensors or saved.tensors[name].shape != tensor.shape:
                    raise ValueError("the optimiser's state does not fit the network")
                tensor[...] = self.learner.device.put(saved.tensors[name])

    def _stored(self, prefix: str) -> Bot:
        with reading(self.run.folder / CHECKPOINT_FILE):
            layers = layers_in(self.run.state.tensors, prefix)
            bot = bot_of_run(self.run.rules, self.settings, layers, self.run.task)
            require_shape(bot, self.settings)
            return bot


def task_validation_games(task: BenchmarkTask, steps: int) -> int:
    games = min(steps // STEPS_PER_TASK_GAME, MAX_GAMES)
    return max(games // Settings(target=task.target).episode_games, 1)


@contextmanager
def _torch_threads(count: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)


@contextmanager
def _clock_without_compiling() -> Iterator[Callable[[], float]]:
    """A clock that stops while Numba compiles, so a first run trains as long as any other."""
    compiling = event.TimingListener()
    with event.install_listener("numba:compiler_lock", compiling):
        yield lambda: time.monotonic() - (compiling.duration if compiling.done else 0)


@contextmanager
def _deferred_ctrl_c() -> Iterator[threading.Event]:
    """The first Ctrl-C sets the event, and is raised when the block ends. A second is not held."""
    pressed = threading.Event()
    before = signal.getsignal(signal.SIGINT)
    # Only the main thread gets signals, and a process that ignores Ctrl-C should go on doing so.
    if threading.current_thread() is not threading.main_thread() or not callable(before):
        yield pressed
        return

    def defer(*_: object) -> None:
        pressed.set()
        signal.signal(signal.SIGINT, before)

    signal.signal(signal.SIGINT, defer)
    try:
        yield pressed
    finally:
        signal.signal(signal.SIGINT, before)
    if pressed.is_set():
        raise KeyboardInterrupt
