"""wildsuit's work, through its public API.

Random legal actions are recorded first and then replayed from the same seed, so that the time is
the environment's and none of it a policy's.
"""

from typing import Any

import gymnasium
import numpy as np

import wildsuit

from .method import Replay, Work

CRAZY_EIGHTS, UNO = "wildsuit/CrazyEights-v1", "wildsuit/Uno-v1"


def whole_games(games: int, workers: int = 1, agent: str = "random") -> Work:
    def work() -> int:
        return wildsuit.evaluate(agent, agent, games=games, seed=0, workers=workers).moves

    return work


def table_steps(observation: str, tables: int, steps: int, threads: int = 1) -> Work:
    """Every seat's steps at Crazy Eights, into arrays that are used again."""
    env = wildsuit.make_tables(tables=tables, observation=observation, copy=False, threads=threads)
    rng, script, turns = np.random.default_rng(0), [], env.reset(seed=0)
    for _ in range(steps):
        script.append(_random_legal(turns.masks, rng))
        turns = env.step(script[-1])
    last_seen = turns.observations.copy()

    def work() -> int:
        for actions in script:
            turns = env.step(actions)
        _require_same(turns.observations, last_seen)
        return tables * steps

    return Replay(lambda: env.reset(seed=0), work)


def vector_steps(env_id: str, tables: int, steps: int, threads: int = 1, **keywords: Any) -> Work:
    env = gymnasium.make_vec(env_id, tables, threads=threads, **keywords)
    rng, script, decisions = np.random.default_rng(0), [], 0
    last_seen, info = env.reset(seed=0)
    finished = np.zeros(tables, bool)
    for _ in range(steps):
        decisions += int((~finished).sum())  # A finished table spends this step on dealing.
        script.append(_random_legal(info["action_mask"], rng))
        last_seen, _, terminated, truncated, info = env.step(script[-1])
        finished = terminated | truncated
    last_seen = last_seen.copy()

    def work() -> int:
        for actions in script:
            seen = env.step(actions)[0]
        _require_same(seen, last_seen)
        return decisions

    return Replay(lambda: env.reset(seed=0), work)


def single_steps(env_id: str, steps: int) -> Work:
    env = gymnasium.make(env_id)
    rng, script = np.random.default_rng(0), []
    _, info = env.reset(seed=0)
    for _ in range(steps):
        script.append(int(rng.choice(np.flatnonzero(info["action_mask"]))))
        last_seen, _, terminated, truncated, info = env.step(script[-1])
        if terminated or truncated:
            _, info = env.reset()

    def work() -> int:
        env.reset(seed=0)
        for action in script:
            seen, _, terminated, truncated, _ = env.step(action)
            if terminated or truncated:
                env.reset()
        _require_same(seen, last_seen)
        return steps

    return work


def _require_same(seen: Any, recorded: Any) -> None:
    """The last thousand rows are enough to tell, and take no time that would show."""
    if isinstance(seen, dict):
        seen, recorded = seen["history"], recorded["history"]
    assert np.array_equal(seen[-1000:], recorded[-1000:]), "the replay left the recorded games"


def _random_legal(masks: Any, rng: np.random.Generator) -> Any:
    rows, actions = np.divmod(np.flatnonzero(masks.view(bool)), masks.shape[1])
    counts = np.bincount(rows)
    return actions[counts.cumsum() - 1 - rng.integers(counts)]
