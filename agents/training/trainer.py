"""The training loop: learn, validate now and then, and keep the run's folder up to date."""

import io
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

import numpy as np
import torch
from torch.utils.tensorboard import SummaryWriter

from wildsuit.envs import seeds
from wildsuit.envs.agent import Agent
from wildsuit.envs.batch import Batch
from wildsuit.envs.checks import quoted
from wildsuit.envs.engine.state import Array
from wildsuit.envs.files import reading, write_atomically
from wildsuit.envs.rules import Rules

from ..arena.match import evaluate
from ..bot import SCORER, Bot, NetworkAgent, layers_in
from ..compiled.describe import WIDTH
from ..loader import BOT_FILE, load_agent, load_bot
from .checkpoint import Validation
from .curve import draw_curve
from .league import SNAPSHOTS, League
from .ppo import Learner
from .run import CHECKPOINT_FILE, Progress, Run
from .settings import Budget, Settings

CHECKPOINTS = 12  # For each budget, and at least one every five minutes.
MAX_SECONDS_UNSAVED = 300
VALIDATION_GAMES = 30_000
VALIDATION_SHARE = 50  # There is at most one validation game for this many steps of training.
_ADAM_PARTS = ("step", "exp_avg", "exp_avg_sq")


def check_usable(rules: Rules, settings: Settings) -> None:
    """Refuse settings that cannot be trained with, before any folder is made for them."""
    _rival(rules, settings)
    _first_layers(settings)
    try:
        torch.zeros(1, device=settings.device).item()
    except (RuntimeError, AssertionError, ImportError):
        raise ValueError(f"torch has no device {quoted(settings.device)} here: try cpu") from None


class Trainer:
    """One sitting of a run."""

    def __init__(self, run: Run) -> None:
        self.run, self.state, self.settings = run, run.state, run.settings
        self.rival = _rival(run.rules, self.settings)
        batch = Batch(
            run.rules,
            self.settings.tables,
            [self.rival],
            reward=self.settings.reward,
            skip_forced=True,
            threads=self.settings.threads,
        )
        # Keyed by the steps so far, so that a resumed run gets new deals.
        seed = seeds.key(self.settings.seed << 64 | self.state.steps, "training") % (1 << 63)
        self.learner = Learner(batch, self.settings, seed)
        self.league = League(self.rival, [])
        self.best: Bot | None = None
        if self.state.tensors:
            with reading(run.folder / CHECKPOINT_FILE):
                self._restore(self.state.tensors)
        elif layers := _first_layers(self.settings):
            self._load_weights(Bot(run.rules, layers))

    def train(self, budget: Budget, on_progress: Callable[[Progress], object] | None) -> None:
        log = SummaryWriter(self.run.folder / "tensorboard", purge_step=self.state.steps + 1)
        with closing(log), _torch_threads(self.settings.threads), _deferred_ctrl_c() as interrupted:
            self._loop(budget, on_progress, log, interrupted)
            self._validate(log, quickly=interrupted.is_set())
            self._save()
            self._save_extras()
        if interrupted.is_set():
            raise KeyboardInterrupt

    def _loop(
        self,
        budget: Budget,
        on_progress: Callable[[Progress], object] | None,
        log: SummaryWriter,
        interrupted: threading.Event,
    ) -> None:
        state = self.state

        def spent() -> float:
            return state.steps if budget.steps else state.seconds

        start = spent()
        end = start + (budget.steps or 60 * (budget.minutes or 0))
        recent: deque[Array] = deque(maxlen=16)
        saves, saved_at, logged_at = 1, state.seconds, -1.0
        began = time.monotonic() - state.seconds
        while spent() < end and not interrupted.is_set():
            if self.settings.self_play:
                self.learner.batch.set_opponents(self.league.opponents(self._bot()))
            recent.append(self.learner.iterate(remaining=1 - spent() / end))
            state.steps += self.settings.tables * self.settings.rollout
            state.seconds = time.monotonic() - began

            done = min((spent() - start) / (end - start), 1)
            won, points = (_mean([games[name] for games in recent]) for name in ("won", "points"))
            if on_progress:
                on_progress(Progress(done, state.steps, state.seconds, won, points))
            if state.seconds > logged_at + 1:
                logged_at = state.seconds
                scalars = {"rollout/win_rate": won, "rollout/points": points}
                for name, value in (scalars | self.learner.model.logger.name_to_value).items():
                    log.add_scalar(name, value, state.steps)
            due = done * CHECKPOINTS >= saves or state.seconds > saved_at + MAX_SECONDS_UNSAVED
            if due and done < 1:
                saves, saved_at = int(done * CHECKPOINTS) + 1, state.seconds
                self._validate(log)
                if self.settings.self_play:
                    self.league.remember(self._bot())
                self._save()

    def _bot(self) -> Bot:
        """The learner as it is now."""
        weights = {
            name: t.cpu().numpy().copy() for name, t in self.learner.policy.state_dict().items()
        }
        notes = {"steps": self.state.steps, "minutes": round(self.state.seconds / 60, 1)}
        return Bot(self.run.rules, layers_in(weights), reward=self.settings.reward, notes=notes)

    def _validate(self, log: SummaryWriter, quickly: bool = False) -> None:
        """Measure the learner, and keep it if it is better than the best on the same deals."""
        state, bot = self.state, self._bot()
        games = min(VALIDATION_GAMES, max(state.steps // VALIDATION_SHARE, 100))
        if quickly and self.best:
            return
        result = self._measure(bot, games)
        state.history.append(Validation(state.steps, state.seconds, *result))
        log.add_scalar("validation/win_rate", result[0], state.steps)
        log.add_scalar("validation/points", result[1], state.steps)
        aim = 0 if self.settings.reward == "win" else 1
        if self.best and self._best_result[0] != games:
            self._best_result = games, self._measure(self.best, games)
        if not self.best or result[aim] >= self._best_result[1][aim]:
            self.best, self._best_result = bot, (games, result)

    _best_result: tuple[int, tuple[float, float]] = (0, (0.0, 0.0))  # Over how many games.

    def _measure(self, bot: Bot, games: int) -> tuple[float, float]:
        result = evaluate(
            NetworkAgent("learner", bot),
            self.rival,
            self.run.rules,
            games=games,
            seed=self.settings.seed,
            workers=self.settings.threads,
            stream="validation",
        )
        return result.win_rate, result.points

    def _save(self) -> None:
        latest = self._bot()
        best = self.best or latest
        tensors = latest.tensors() | best.tensors("best.")
        for number, snapshot in enumerate(self.league.snapshots):
            tensors |= snapshot.tensors(f"snapshot{number}.")
        for number, parts in self.learner.policy.optimizer.state_dict()["state"].items():
            tensors |= {f"adam.{number}.{n}": parts[n].cpu().numpy() for n in _ADAM_PARTS}
        self.state.tensors = tensors
        self.state.save(self.run.folder / CHECKPOINT_FILE)
        latest.save(self.run.folder / "latest.safetensors")
        best.save(self.run.folder / BOT_FILE)

    def _save_extras(self) -> None:
        """What resuming does not need."""
        model = io.BytesIO()
        self.learner.model.num_timesteps = self.state.steps
        self.learner.model.save(model)
        write_atomically(self.run.folder / "model.zip", model.getvalue())
        rival = "heuristic" if self.settings.self_play else self.settings.opponent
        curve = draw_curve(self.state.history, f"{self.run.rules.game}, against {rival}")
        write_atomically(self.run.folder / "curve.png", curve)

    def _restore(self, tensors: dict[str, Array]) -> None:
        def bot(prefix: str) -> Bot:
            return Bot(self.run.rules, layers_in(tensors, prefix), reward=self.settings.reward)

        self._load_weights(bot(""))
        self.best = bot("best.")
        prefixes = [f"snapshot{number}." for number in range(SNAPSHOTS)]
        kept = [bot(prefix) for prefix in prefixes if f"{prefix}layers.0.bias" in tensors]
        self.league = League(self.rival, kept)

        optimiser = self.learner.policy.optimizer
        saved = optimiser.state_dict()
        for number, weights in enumerate(
            self.learner.policy.parameters() if self.state.steps else ()
        ):
            parts = {name: tensors.get(f"adam.{number}.{name}") for name in _ADAM_PARTS}
            if [getattr(part, "shape", None) for part in parts.values()] != [
                (),
                *[weights.shape] * 2,
            ]:
                raise ValueError("the optimiser's state does not fit the network")
            saved["state"][number] = {name: torch.tensor(part) for name, part in parts.items()}
        optimiser.load_state_dict(saved)

    def _load_weights(self, bot: Bot) -> None:
        _require_shape(bot, self.settings)
        self.learner.policy.load_state_dict({n: torch.tensor(t) for n, t in bot.tensors().items()})


def _rival(rules: Rules, settings: Settings) -> Agent:
    """The fixed opponent. In self-play it anchors the league and judges the checkpoints."""
    name = "heuristic" if settings.self_play else settings.opponent
    return load_agent(name, rules, seed=settings.seed)


def _first_layers(settings: Settings) -> list[tuple[Array, Array]]:
    if settings.start_from is None:
        return []
    bot = load_bot(settings.start_from)
    with reading(settings.start_from):
        _require_shape(bot, settings)
    return bot.layers


def _require_shape(bot: Bot, settings: Settings) -> None:
    found = [weight.shape[1] for weight, _ in bot.layers]
    if bot.architecture != SCORER or found != [WIDTH, *[settings.width] * settings.depth]:
        raise ValueError(
            f"a {bot.architecture} network with hidden layers of {found[1:]} does not fit "
            f"a {SCORER} with width={settings.width} and depth={settings.depth}"
        )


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


@contextmanager
def _deferred_ctrl_c() -> Iterator[threading.Event]:
    """The first Ctrl-C sets the event, so that no update is cut in half. A second one is raised."""
    interrupted = threading.Event()
    if threading.current_thread() is not threading.main_thread():
        yield interrupted
        return

    def defer(*_: object) -> None:
        interrupted.set()
        signal.signal(signal.SIGINT, before)

    before = signal.signal(signal.SIGINT, defer)
    try:
        yield interrupted
    finally:
        signal.signal(signal.SIGINT, before)
