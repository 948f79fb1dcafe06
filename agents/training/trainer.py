"""The training loop: learn, validate now and then, and keep the run's folder up to date."""

import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import torch

from wildsuit.envs.agent_api.agent import answers_in_batches
from wildsuit.envs.batches.batch import Entrant
from wildsuit.envs.engine.state import Array
from wildsuit.envs.files.disk import reading, write_atomically
from wildsuit.envs.utils import seeds

from ..loader import BOT_FILE
from ..networks.bot import Bot, layers_in, objective_of
from .checkpoint import Checkpoint, Validation
from .clock import clock_without_compiling
from .curve import curve_csv, draw_curve
from .interrupts import deferred_ctrl_c
from .mix import Task, generalist_tasks
from .playing import TrainingTables
from .ppo import Learner
from .progress import Progress
from .resources import device_for, first_bot, of_run, require_shape, rival_for, spaces_for
from .run_folder import CHECKPOINT_FILE, RunFolder
from .settings import Budget
from .tensorboard_log import TensorBoardLog
from .validation import validate

CHECKPOINTS = 12  # For each budget, and at least one every five minutes.
MAX_SECONDS_UNSAVED = 300
AVERAGED_SHARE = 0.05  # The run's bot is a moving average over about this much of its steps.


class Trainer:
    """Trains a run for one budget. `run.state` moves on only when a checkpoint is on disk."""

    def __init__(self, run: RunFolder) -> None:
        rules, settings, saved = run.rules, run.settings, run.state
        self.run, self.settings = run, settings
        self.steps, self.seconds, self.history = saved.steps, saved.seconds, list(saved.history)
        self.rival = rival_for(rules, settings, run.opponent)
        # The seed includes the steps so far, so that a resumed run gets new deals.
        seed = seeds.key(settings.seed << 64 | self.steps, "training") % (1 << 62)
        if saved.steps:
            first = self._stored("")
            has_average = "average.layers.0.bias" in saved.tensors  # Version 1 has none.
            self.average = self._stored("average.") if has_average else first
        else:
            first = self.average = first_bot(rules, settings, run.start)
        tables, device = self._tables(first, seed), device_for(settings)
        self.learner = Learner(tables, first, spaces_for(rules, settings), settings, seed, device)
        self.learner.num_timesteps = self.steps
        if saved.steps:
            with reading(run.folder / CHECKPOINT_FILE):
                self.learner.muon.load(saved.tensors)
        self.log = TensorBoardLog(run.folder / "tensorboard", self.steps + 1)

    def train(self, budget: Budget, on_progress: Callable[[Progress], object] | None) -> None:
        """Spend the budget and save. Ctrl-C waits, so that no update is cut in half."""
        with _torch_threads(self.settings.threads), deferred_ctrl_c() as interrupted:
            with clock_without_compiling() as clock:
                self._loop(budget, on_progress, interrupted, clock)
            if not interrupted.is_set():
                self._validate()
            if self.steps:
                self._save()
                write_atomically(self.run.folder / "model.zip", self.learner.as_zip())
                self._save_curve()

    def _loop(
        self,
        budget: Budget,
        on_progress: Callable[[Progress], object] | None,
        interrupted: threading.Event,
        clock: Callable[[], float],
    ) -> None:
        def spent() -> float:
            return self.steps if budget.steps else self.seconds

        start = spent()
        length = budget.steps or 60 * (budget.minutes or 0)
        recent: deque[Array] = deque(maxlen=16)
        done, saves, saved_at, logged_at = 0.0, 1, self.seconds, -1.0
        began = clock() - self.seconds
        while done < 1 and not interrupted.is_set():
            self.learner.remaining = 1 - spent() / (start + length)
            recent.append(self.learner.collect_rollouts())
            self.learner.train()
            self._update_average(self.learner.num_timesteps - self.steps)
            self.steps = self.learner.num_timesteps
            self.seconds = clock() - began

            done = min((spent() - start) / length, 1)
            won, points = (_mean([games[name] for games in recent]) for name in ("won", "points"))
            if self.settings.self_play and self.history:  # Against itself it only ever breaks even.
                won, points = self.history[-1].win_rate, self.history[-1].points
            if on_progress:
                on_progress(Progress(done, self.steps, self.seconds, won, points))
            if self.seconds > logged_at + 1:
                logged_at = self.seconds
                results = {"rollout/win_rate": won, "rollout/points": points}
                self.log.add(self.steps, results | self.learner.logger.name_to_value)
            due = done * CHECKPOINTS >= saves or self.seconds > saved_at + MAX_SECONDS_UNSAVED
            if due and done < 1 and not interrupted.is_set():
                saves, saved_at = int(done * CHECKPOINTS) + 1, self.seconds
                self._validate()
                if answers_in_batches(self.rival):  # Validation has overwritten any memory it has.
                    self.learner.deal_anew()
                self._save()

    def _tables(self, bot: Bot, seed: int) -> TrainingTables:
        settings, objective = self.settings, objective_of(bot.reward, bot.trained_on)
        own = Task([self.run.rules], objective, settings.target, settings.tables)
        tasks = generalist_tasks(settings.tables, seed) if settings.mix else [own]
        name = settings.rival.removeprefix("<").removesuffix(">")
        opponent = None if settings.self_play else Entrant(name, self.rival)
        return TrainingTables(tasks, opponent, settings.threads, seed)

    def _update_average(self, new_steps: int) -> None:
        weight = min(new_steps / (AVERAGED_SHARE * (self.steps + new_steps)), 1)
        pairs = zip(self.average.layers, self.learner.bot().layers, strict=True)
        moved = [(w + weight * (v - w), b + weight * (c - b)) for (w, b), (v, c) in pairs]
        self.average = self.average.with_layers(moved)

    def _validate(self) -> None:
        if result := validate(self.average, self.rival, self.settings, self.steps):
            won, points = result.win_rate, result.points
            self.history.append(Validation.of(self.steps, self.seconds, result))
            self.log.add(self.steps, {"validation/win_rate": won, "validation/points": points})

    def _save(self) -> None:
        if "best.layers.0.bias" in self.run.state.tensors:  # The bot that version 1 had picked.
            picked = replace(self._stored("best."), notes=self.run.state.best_notes)
            picked.save(self.run.folder / "best.safetensors")
        latest = self.learner.bot()
        tensors = latest.tensors() | self.average.tensors("average.") | self.learner.muon.tensors()
        checkpoint = Checkpoint(self.steps, self.seconds, list(self.history), tensors)
        checkpoint.save(self.run.folder / CHECKPOINT_FILE)
        self.run.state = checkpoint
        notes = {"steps": self.steps, "minutes": round(self.seconds / 60, 1)}
        replace(latest, notes=notes).save(self.run.folder / "latest.safetensors")
        replace(self.average, notes=notes).save(self.run.folder / BOT_FILE)

    def _save_curve(self) -> None:
        title = f"{self.run.rules.game}, against {self.settings.rival}"
        curve = draw_curve(self.history, title, self.run.rules.sides)
        write_atomically(self.run.folder / "curve.png", curve)
        write_atomically(self.run.folder / "curve.csv", curve_csv(self.history))

    def _stored(self, prefix: str) -> Bot:
        with reading(self.run.folder / CHECKPOINT_FILE):
            bot = of_run(self.run.rules, self.settings, layers_in(self.run.state.tensors, prefix))
            require_shape(bot, self.settings)
            return bot


def _mean(parts: list[Array]) -> float:
    values = np.concatenate(parts)
    return float(values.mean()) if len(values) else 0.0


@contextmanager
def _torch_threads(count: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)
