"""What the baselines are. Each is trained as a user would, and scored by `wildsuit.score`."""

import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import torch

import wildsuit
from wildsuit.agents.arena.evaluate import enter
from wildsuit.agents.arena.workers import Threads
from wildsuit.agents.suite.tasks import EXPLOITABILITY, SUITE, TASKS, BenchmarkTask
from wildsuit.agents.suite.trial import Trial
from wildsuit.agents.training.run import Run
from wildsuit.agents.training.settings import Budget, Settings
from wildsuit.agents.training.trainer import TASK_CHECKPOINTS, task_validation_games

SEEDS = (0, 1, 2)
Curve = list[tuple[int, float]]  # Steps, and the task's measure on the validation deals.
Learner = Callable[[BenchmarkTask, int, int, Path], tuple[Path, Curve]]

# Large batches and few passes, as in our learner: the environment is cheap and the update is not.
TABLES = 1024
SB3_SETTINGS = {
    "n_steps": 16,
    "batch_size": 1024,
    "gamma": 1.0,
    "gae_lambda": 0.8,
    "ent_coef": 0.01,
    "learning_rate": lambda remaining: 3e-3 * remaining,
}


def our_learner(task: BenchmarkTask, steps: int, seed: int, path: Path) -> tuple[Path, Curve]:
    """What `wildsuit train --task` does."""
    shutil.rmtree(path, ignore_errors=True)  # A resumed run would have other learning rates.
    run = Run.for_task(path, task.name, Settings(seed=seed, threads=1))
    run.train(Budget(steps=steps))
    moments = run.state.history if task.measure != EXPLOITABILITY else []
    return path, [(moment.steps, getattr(moment, task.measure)) for moment in moments]


def maskable_ppo(task: BenchmarkTask, steps: int, seed: int, path: Path) -> tuple[Path, Curve]:
    from sb3_contrib import MaskablePPO

    return _learn(MaskablePPO, "MlpPolicy", 2, task, steps, seed, path)


def ppo(task: BenchmarkTask, steps: int, seed: int, path: Path) -> tuple[Path, Curve]:
    from stable_baselines3 import PPO

    return _learn(PPO, wildsuit.sb3_policy(PPO), 1, task, steps, seed, path)


def _learn(
    algorithm: Any, policy: Any, epochs: int, task: BenchmarkTask, steps: int, seed: int, path: Path
) -> tuple[Path, Curve]:
    torch.distributions.Distribution.set_default_validate_args(False)  # It only costs time.
    env = wildsuit.make_sb3_vec_env(task.env_id, TABLES, skip_forced=True, **task.keywords)
    model = algorithm(policy, env, n_epochs=epochs, seed=seed, device="cpu", **SB3_SETTINGS)
    curve: Curve = []

    def validate() -> None:
        """As often and as long as our learner does."""
        if task.measure != EXPLOITABILITY:
            games = task_validation_games(task, model.num_timesteps)
            trial = Trial.validation(task, enter(model, task.training_rules[0]), games, seed)
            estimates = trial.play(Threads(1)).estimates
            curve.append((model.num_timesteps, getattr(estimates, task.measure)))

    def on_step(*_: Any) -> bool:
        part = len(curve) + 1
        if part < TASK_CHECKPOINTS and model.num_timesteps * TASK_CHECKPOINTS >= part * steps:
            validate()
        return True

    model.learn(steps, callback=on_step)
    validate()
    model.save(file := path.with_name(f"{path.name}.zip"))
    return file, curve


class Baseline(NamedTuple):
    title: str
    learner: Learner | None = None  # Without one, it is the built-in agent of its name.
    steps: int = 0
    effort: float = 1


BASELINES = {
    **{name: Baseline(name) for name in ("random", "simple", "heuristic", "trained")},
    "learner-1m": Baseline("wildsuit train, 1M", our_learner, 10**6),
    "maskable-ppo-1m": Baseline("MaskablePPO with MlpPolicy, 1M", maskable_ppo, 10**6),
    "ppo-1m": Baseline("PPO with sb3_policy, 1M", ppo, 10**6),
    "beginner": Baseline("beginner", effort=0.1),  # It plays in Python.
    "expert": Baseline("expert", effort=0.04),
    "learner-10m": Baseline("wildsuit train, 10M", our_learner, 10**7),
}


class Job(NamedTuple):
    baseline: str
    task: str
    seed: int  # Of the training and of the deals that score, so no two seeds share their luck.

    @property
    def name(self) -> str:
        return f"{self.baseline}.{self.task}.{self.seed}"

    def do(self, bots: Path) -> dict[str, Any]:
        baseline, task = BASELINES[self.baseline], wildsuit.benchmark_task(self.task)
        agent: str | Path = self.baseline
        curve: Curve = []
        if baseline.learner:
            bots.mkdir(exist_ok=True)
            agent, curve = baseline.learner(task, baseline.steps, self.seed, bots / self.name)
        card = wildsuit.score(agent, self.task, seed=self.seed, effort=baseline.effort)
        found = card.tasks[self.task]
        return self._asdict() | {
            "suite": SUITE,
            "score": found.score,
            "margin": found.estimate.margin,
            "games": found.games,
            "curve": [(steps, task.scaled(value)) for steps, value in curve],
        }


def all_jobs() -> list[Job]:
    """Seed by seed across the tasks, so that whatever is done by some time makes whole rows."""
    return [
        Job(name, task, seed)
        for name, baseline in BASELINES.items()
        for seed in (SEEDS if baseline.learner else SEEDS[:1])
        for task in TASKS
    ]
