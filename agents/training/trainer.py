"""The training loop: learn, validate now and then, and keep the run's folder up to date."""

import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
import torch

from wildsuit.envs import seeds
from wildsuit.envs.agent import Agent, answers_in_batches
from wildsuit.envs.batches.batch import Entrant
from wildsuit.envs.batches.learner import LearnerBatch
from wildsuit.envs.engine.state import Array
from wildsuit.envs.files.disk import reading, write_atomically

from ..loader import BOT_FILE
from ..networks.bot import Bot, layers_in
from .checkpoint import Checkpoint, Validation
from .clock import clock_without_compiling
from .curve import curve_csv, draw_curve
from .interrupts import deferred_ctrl_c
from .league import SNAPSHOTS, League
from .ppo import Learner
from .progress import Progress
from .resources import device_for, first_bot, observation_for, require_shape, rival_for
from .run_folder import CHECKPOINT_FILE, RunFolder
from .settings import Budget
from .tensorboard_log import TensorBoardLog
from .validation import Validator

CHECKPOINTS = 12  # For each budget, and at least one every five minutes.
MAX_SECONDS_UNSAVED = 300


class Trainer:
    """Trains a run for one budget. `run.state` moves on only when a checkpoint is on disk."""

    def __init__(self, run: RunFolder) -> None:
        rules, settings, saved = run.rules, run.settings, run.state
        self.run, self.settings = run, settings
        self.steps, self.seconds, self.history = saved.steps, saved.seconds, list(saved.history)
        self.rival = rival_for(rules, settings, run.opponent)
        with reading(run.folder / CHECKPOINT_FILE):
            first = Bot(rules, layers_in(saved.tensors)) if saved.steps else None
        first = first or first_bot(rules, settings, run.start)
        kind = observation_for(rules, settings, first).name
        batch = LearnerBatch(
            [rules],
            settings.tables,
            v0_actions=kind == "v0",
            observation=kind,
            target=settings.target,
            reward=settings.reward,
            skip_forced=True,
            threads=settings.threads,
        )
        self._seat(batch, [self.rival])
        # The seed includes the steps so far, so that a resumed run gets new deals.
        seed = seeds.key(settings.seed << 64 | self.steps, "training") % (1 << 63)
        self.learner = Learner(batch, settings, seed, device_for(settings))
        self.league = League(self.rival, [])
        self.validator = Validator(rules, settings, self.rival)
        if saved.steps:
            with reading(run.folder / CHECKPOINT_FILE):
                self._restore(saved.tensors)
        elif first:
            self.learner.load_weights((first if kind == "v0" else first.reading_v1()).tensors())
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
                write_atomically(self.run.folder / "model.zip", self.learner.as_zip(self.steps))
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
            if self.settings.self_play:
                self._seat(self.learner.batch, self.league.opponents(self._bot()))
            recent.append(self.learner.iterate(remaining=1 - spent() / (start + length)))
            self.steps += self.settings.tables * self.settings.rollout
            self.seconds = clock() - began

            done = min((spent() - start) / length, 1)
            won, points = (_mean([games[name] for games in recent]) for name in ("won", "points"))
            if on_progress:
                on_progress(Progress(done, self.steps, self.seconds, won, points))
            if self.seconds > logged_at + 1:
                logged_at = self.seconds
                results = {"rollout/win_rate": won, "rollout/points": points}
                self.log.add(self.steps, results | self.learner.model.logger.name_to_value)
            due = done * CHECKPOINTS >= saves or self.seconds > saved_at + MAX_SECONDS_UNSAVED
            if due and done < 1 and not interrupted.is_set():
                saves, saved_at = int(done * CHECKPOINTS) + 1, self.seconds
                self._validate()
                if answers_in_batches(self.rival):  # Validation has overwritten any memory it has.
                    self.learner.deal_anew()
                if self.settings.self_play:
                    self.league.remember(self._bot())
                self._save()

    def _seat(self, batch: LearnerBatch, opponents: list[Agent]) -> None:
        name = self.settings.rival.removeprefix("<").removesuffix(">")
        batch.set_opponents([Entrant(name, agent) for agent in opponents])

    def _bot(self) -> Bot:
        """The learner as it is now."""
        notes = {"steps": self.steps, "minutes": round(self.seconds / 60, 1)}
        layers = layers_in(self.learner.weights())
        return Bot(self.run.rules, layers, reward=self.settings.reward, notes=notes)

    def _validate(self) -> None:
        if result := self.validator.consider(self._bot(), self.steps):
            won, points = result.win_rate, result.points
            self.history.append(Validation.of(self.steps, self.seconds, result))
            self.log.add(self.steps, {"validation/win_rate": won, "validation/points": points})

    def _save(self) -> None:
        latest = self._bot()
        best = self.validator.best or latest
        tensors = latest.tensors() | best.tensors("best.") | self.learner.optimiser_state()
        for number, snapshot in enumerate(self.league.snapshots):
            tensors |= snapshot.tensors(f"snapshot{number}.")
        checkpoint = Checkpoint(self.steps, self.seconds, list(self.history), tensors, best.notes)
        checkpoint.save(self.run.folder / CHECKPOINT_FILE)
        self.run.state = checkpoint
        latest.save(self.run.folder / "latest.safetensors")
        best.save(self.run.folder / BOT_FILE)

    def _save_curve(self) -> None:
        title = f"{self.run.rules.game}, against {self.settings.rival}"
        curve = draw_curve(self.history, title, self.run.rules.sides)
        write_atomically(self.run.folder / "curve.png", curve)
        write_atomically(self.run.folder / "curve.csv", curve_csv(self.history))

    def _restore(self, tensors: dict[str, Array]) -> None:
        def bot(prefix: str) -> Bot:
            found = Bot(self.run.rules, layers_in(tensors, prefix), reward=self.settings.reward)
            require_shape(found, self.settings)
            return found

        self.learner.load_weights(bot("").tensors())
        self.learner.load_optimiser_state(tensors)
        self.validator.best = bot("best.")
        self.validator.best.notes.update(self.run.state.best_notes)
        prefixes = [f"snapshot{number}." for number in range(SNAPSHOTS)]
        kept = [bot(prefix) for prefix in prefixes if f"{prefix}layers.0.bias" in tensors]
        self.league = League(self.rival, kept)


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
