"""wildsuit's work, through its public API.

Random legal actions are recorded first and then replayed from the same seed, so that the time is
the environment's and none of it a policy's.
"""

from typing import Any

import gymnasium
import numpy as np

import wildsuit

from .method import Work

CRAZY_EIGHTS, UNO = "wildsuit/CrazyEights-v0", "wildsuit/Uno-v0"


def whole_games(games: int, workers: int = 1) -> Work:
    def work() -> int:
        return wildsuit.evaluate("random", "random", games=games, seed=0, workers=workers).moves

    return work


def vector_steps(env_id: str, tables: int, steps: int, threads: int = 1) -> Work:
    env = gymnasium.make_vec(env_id, tables, threads=threads)
    rng, script, decisions = np.random.default_rng(0), [], 0
    last_seen, info = env.reset(seed=0)
    finished = np.zeros(tables, bool)
    for _ in range(steps):
        decisions += int((~finished).sum())  # A finished table spends this step on dealing.
        script.append(_random_legal(info["action_mask"], rng))
        last_seen, _, terminated, truncated, info = env.step(script[-1])
        finished = terminated | truncated

    def work() -> int:
        env.reset(seed=0)
        for actions in script:
            seen = env.step(actions)[0]
        assert np.array_equal(seen, last_seen), "the replay left the recorded games"
        return decisions

    return work


def single_steps(env_id: str, steps: int) -> Work:
    env = gymnasium.make(env_id)
    rng, script = np.random.default_rng(0), []
    _, info = env.reset(seed=0)
    for _ in range(steps):
        script.append(int(_random_legal(info["action_mask"], rng)))
        last_seen, _, terminated, truncated, info = env.step(script[-1])
        if terminated or truncated:
            _, info = env.reset()

    def work() -> int:
        env.reset(seed=0)
        for action in script:
            seen, _, terminated, truncated, _ = env.step(action)
            if terminated or truncated:
                env.reset()
        assert np.array_equal(seen, last_seen), "the replay left the recorded games"
        return steps

    return work


def _random_legal(masks: Any, rng: np.random.Generator) -> Any:
    return (rng.integers(1, 1 << 15, masks.shape, np.int16) * masks).argmax(axis=-1)
