"""A batch of tables as a Stable-Baselines3 `VecEnv`."""

import functools
import secrets
import warnings
from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn

from ..batches.learner import checked_time_limit
from ..batches.render import METADATA
from ..engine.state import Array
from ..game_state.facts import copy_of
from ..observations.kinds import Observations
from ..utils.checks import whole_number
from .base import SHARED_METHODS, BaseEnv, Games, Loader, rows_of

_METHODS = ("action_masks", "state", "render", *SHARED_METHODS)  # Those that a table has.


class SB3VecEnv(BaseEnv, VecEnv):
    """Many tables in one compiled call. A finished table deals again in the same step."""

    def __init__(
        self,
        load: Loader,
        size: int,
        seed: int | None,
        /,
        game: Games,
        max_episode_steps: int | None = None,
        **keywords: Any,
    ) -> None:
        BaseEnv.__init__(self, game, size, keywords, load)
        VecEnv.__init__(self, self.batch.size, *self._spaces())
        self.batch.seed(seed)
        self.batch.always_copy()  # SB3 keeps what it is given.
        self.metadata = dict(METADATA)
        self._lengths = np.zeros(self.batch.size, np.int64)
        self._limit = checked_time_limit(max_episode_steps)
        self._orders: Array | None = None

    def seed(self, seed: int | None = None) -> Sequence[int | None]:
        """Seed the whole batch at the next reset.

        SB3 would give table n the seed + n, and runs with seeds 0 and 1 would share their deals.
        """
        checked = secrets.randbits(63) if seed is None else whole_number("seed", seed, 0)
        self._seeds = [checked] * self.num_envs
        return self._seeds

    def reset(self) -> Observations:
        return self.batch.exclusively(self._reset)

    def step_async(self, actions: Array) -> None:
        self._orders = self.batch.exclusively(self.batch.orders_for, actions)

    def step_wait(self) -> VecEnvStepReturn:
        return self.batch.exclusively(self._step)

    def _reset(self) -> Observations:
        if self._seeds[0] is not None:
            self.batch.seed(self._seeds[0])
        step = self.batch.reset(self._options)
        self._reset_seeds()
        self._reset_options()
        self._lengths[:], self._orders = 0, None
        self.reset_infos = _infos(step.masks, step.outcomes)
        return self._shown(step.observations, step.masks)

    def _step(self) -> VecEnvStepReturn:
        orders, self._orders = self._orders, None
        if orders is None:
            raise RuntimeError("there is no step to wait for: call step_async first")
        step = self.batch.advance(orders)
        outcomes = copy_of(step.outcomes)
        finished = outcomes["done"].copy()
        self._lengths += 1
        if self._limit:
            finished |= self._lengths >= self._limit
        tables, shown = np.flatnonzero(finished), self._shown(step.observations, step.masks)
        endings = outcomes[tables].tolist(), self._lengths[tables].tolist(), rows_of(shown, tables)
        self._lengths[tables] = 0
        self.batch.deal_again(finished, step)

        infos = _infos(step.masks, outcomes)
        if self.batch.illegal == "random":
            for info, illegal in zip(infos, outcomes["illegal"].tolist(), strict=True):
                info["illegal"] = illegal
        fresh = _infos(step.masks[tables], step.outcomes[tables])
        for table, begun, outcome, length, seen in zip(
            tables.tolist(), fresh, *endings, strict=True
        ):
            reward, points, _, _, done, won, winner, _, illegal = outcome
            if done:
                infos[table] |= {"points": points, "won": won, "winner": winner, "illegal": illegal}
            infos[table] |= {
                "terminal_observation": seen,
                "TimeLimit.truncated": not done,  # At max_moves, nothing is left to estimate.
                "episode": {"r": reward, "l": length},  # What SB3's Monitor would add.
            }
            self.reset_infos[table] = begun
        if self.render_mode == "human":
            self._frames(range(self.num_envs))
        return shown, outcomes["reward"].astype(np.float32), finished, infos

    def action_masks(self) -> Array:
        """Which actions are legal now, a row for each table."""
        return self.batch.exclusively(self.batch.masks)

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        if method_name not in _METHODS:
            raise AttributeError(f"the tables have no method {method_name!r}")
        tables = self._tables(indices)
        if method_name == "render":
            return self.batch.exclusively(functools.partial(self._frames, tables, *args, **kwargs))
        if method_name not in SHARED_METHODS:
            return list(getattr(self, method_name)(*args, **kwargs)[tables])
        if method_name.startswith("set_"):
            self._require_all(indices)
        return [getattr(self, method_name)(*args, **kwargs)] * len(tables)

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        if attr_name in _METHODS:
            return [functools.partial(self._call, attr_name, n) for n in self._tables(indices)]
        return [getattr(self, attr_name)] * len(self._tables(indices))

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        self._require_all(indices)
        setattr(self, attr_name, value)

    def _call(self, method_name: str, table: int, *args: Any, **kwargs: Any) -> Any:
        return self.env_method(method_name, *args, indices=table, **kwargs)[0]

    def _tables(self, indices: VecEnvIndices) -> list[int]:
        every = range(self.num_envs)
        return list(every) if indices is None else [every[n] for n in self._get_indices(indices)]

    def _require_all(self, indices: VecEnvIndices) -> None:
        if len(set(self._tables(indices))) != self.num_envs:
            raise ValueError("the tables share their attributes, so set one for all of them")

    def env_is_wrapped(
        self,
        wrapper_class: type[gymnasium.Wrapper[Any, Any, Any, Any]],
        indices: VecEnvIndices = None,
    ) -> list[bool]:
        # Our infos carry `episode`, which is all that SB3 asks of a Monitor.
        return [wrapper_class.__name__ == "Monitor" for _ in self._tables(indices)]

    def get_images(self) -> Sequence[Array | None]:
        if self.render_mode == "rgb_array":
            return self.env_method("render")
        warnings.warn(f'images need render_mode="rgb_array", not {self.render_mode}', stacklevel=2)
        return [None] * self.num_envs

    def render(self, mode: str | None = None) -> Any:
        if self.render_mode in ("ansi", "human") and mode in (None, self.render_mode):
            frames = self.env_method("render")
            return "\n\n".join(frames) if self.render_mode == "ansi" else None
        return super().render(mode)

    def close(self) -> None:
        """There is nothing to release."""


def _infos(masks: Array, outcomes: Array) -> list[dict[str, Any]]:
    rows = zip(masks, outcomes["opponent"].tolist(), strict=True)
    return [{"action_mask": mask, "opponent": opponent} for mask, opponent in rows]
