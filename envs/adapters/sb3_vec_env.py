"""A batch of tables as a Stable-Baselines3 `VecEnv`."""

import secrets
from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn

from ..checks import whole_number
from ..engine.state import Array
from ..learner import LearnerBatch, Step
from ..observations.kinds import Observations
from ..render import METADATA, checked_render_mode, render
from .one_seat import OneSeat, Opponents


class SB3VecEnv(OneSeat, VecEnv):
    """Many tables in one compiled call. A finished table deals again in the same step."""

    def __init__(
        self,
        batch: LearnerBatch,
        opponents: Opponents | None = None,
        render_mode: str | None = None,
    ) -> None:
        spaces = self._sit_down(batch, opponents)
        self.batch.copies = True  # SB3 keeps what it is given.
        self.render_mode = checked_render_mode(render_mode)
        super().__init__(self.batch.size, *spaces)
        self.metadata = dict(METADATA)
        self._lengths = np.zeros(self.batch.size, np.int64)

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
        self._lengths[:] = 0
        self.reset_infos = _infos(step.masks, step.outcomes)
        return step.observations

    def _step(self) -> VecEnvStepReturn:
        step = self.batch.advance(self._orders)
        outcomes = step.outcomes.copy()
        finished = outcomes["done"].copy()
        self._lengths += 1
        tables = np.flatnonzero(finished)
        endings = outcomes[tables].tolist(), self._lengths[tables].tolist(), _rows(step, tables)
        self._lengths[tables] = 0
        self.batch.deal_again(finished, step)

        infos = _infos(step.masks, outcomes)
        if self.batch.illegal == "random":
            for info, illegal in zip(infos, outcomes["illegal"].tolist(), strict=True):
                info["illegal"] = illegal
        for table, outcome, length, seen in zip(tables.tolist(), *endings, strict=True):
            reward, points, _, _, _, won, winner, _, illegal = outcome
            infos[table] |= {
                "points": points,
                "won": won,
                "winner": winner,
                "illegal": illegal,
                "terminal_observation": seen,
                "TimeLimit.truncated": False,  # Even at max_moves, nothing is left to estimate.
                "episode": {"r": reward, "l": length},  # What SB3's Monitor would add.
            }
        if self.render_mode == "human":
            self.render()
        return step.observations, outcomes["reward"].astype(np.float32), finished, infos

    def action_masks(self) -> Array:
        """Which actions are legal now, a row for each table."""
        return self.batch.masks()

    def state(self) -> Array:
        """Every hand, for a critic, a row for each table."""
        return self.batch.state()

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        tables = list(self._get_indices(indices))
        if method_name == "render":
            return [render(self.batch.view(table), self.render_mode) for table in tables]
        if method_name in ("action_masks", "state"):
            return list(getattr(self, method_name)(*args, **kwargs)[tables])
        if method_name != "set_opponents":
            raise AttributeError(f"the tables have no method {method_name!r}")
        self._require_all(indices)
        self.set_opponents(*args, **kwargs)
        return [None] * len(tables)

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self, attr_name)] * len(list(self._get_indices(indices)))

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        self._require_all(indices)
        setattr(self, attr_name, value)

    def _require_all(self, indices: VecEnvIndices) -> None:
        if len(set(self._get_indices(indices))) != self.num_envs:
            raise ValueError("the tables share their attributes, so set one for all of them")

    def env_is_wrapped(
        self,
        wrapper_class: type[gymnasium.Wrapper[Any, Any, Any, Any]],
        indices: VecEnvIndices = None,
    ) -> list[bool]:
        # Our infos carry `episode`, which is all that SB3 asks of a Monitor.
        return [wrapper_class.__name__ == "Monitor" for _ in self._get_indices(indices)]

    def get_images(self) -> Sequence[Array | None]:
        return self.env_method("render")

    def render(self, mode: str | None = None) -> Any:
        if self.render_mode in ("ansi", "human"):
            frames = self.env_method("render")
            return "\n\n".join(frames) if self.render_mode == "ansi" else None
        return super().render(mode)

    def close(self) -> None:
        """There is nothing to release."""


def _infos(masks: Array, outcomes: Array) -> list[dict[str, Any]]:
    rows = zip(masks, outcomes["opponent"].tolist(), strict=True)
    return [{"action_mask": mask, "opponent": opponent} for mask, opponent in rows]


def _rows(step: Step, tables: Array) -> Sequence[Observations]:
    """A copy of each of these tables' observations."""
    if isinstance(step.observations, dict):
        parts = step.observations.items()
        return [{name: part[table].copy() for name, part in parts} for table in tables]
    return step.observations[tables]
