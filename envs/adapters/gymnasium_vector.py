"""A batch of tables as a Gymnasium vector environment."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy import empty

from ..batches.kernel import OUTCOME
from ..batches.learner import Step, checked_time_limit
from ..batches.queries import split_outcomes
from ..batches.render import METADATA
from ..engine.state import Array
from ..observations.kinds import Observations
from ..utils.checks import one_of, quoted
from .base import SHARED_METHODS, BaseEnv, Games, Loader, rows_of, seeding

Transition = tuple[Observations, Array, Array, Array, dict[str, Any]]
_REWARD, _POINTS, _OPPONENT, _WINNER, _FLAG = (
    OUTCOME[name] for name in ("reward", "points", "opponent", "winner", "done")
)
_SAME_STEP, _DISABLED = AutoresetMode.SAME_STEP, AutoresetMode.DISABLED


class GymVectorEnv(BaseEnv, VectorEnv[Observations, Array, Array]):
    """Many tables in one compiled call. `autoreset_mode` says when a finished one deals again."""

    metadata = METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}
    np_random = seeding(VectorEnv.np_random)
    _keywords = (*BaseEnv._keywords, "autoreset_mode")

    def __init__(
        self,
        load: Loader,
        /,
        num_envs: int = 1,
        game: Games = "crazy-eights",
        max_episode_steps: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        **keywords: Any,
    ) -> None:
        if not isinstance(autoreset_mode, AutoresetMode):
            names = [mode.value for mode in AutoresetMode]
            autoreset_mode = one_of("autoreset_mode", autoreset_mode, names)
        self._mode = AutoresetMode(autoreset_mode)
        self.metadata = METADATA | {"autoreset_mode": self._mode}
        super().__init__(game, num_envs, keywords, load)
        self.batch.seed(self.np_random_seed)  # So that it repeats a run that was given no seed.
        self.num_envs = self.batch.size
        self.single_observation_space, self.single_action_space = self._spaces()
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self._limit = checked_time_limit(max_episode_steps)
        self._finished, self._steps = np.zeros(self.num_envs, bool), np.zeros(self.num_envs, int)
        self._all_tables = ~self._finished

    @property
    def autoreset_mode(self) -> AutoresetMode:
        return self._mode

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Observations, dict[str, Any]]:
        return self.batch.exclusively(self._reset, seed, options)

    def step(self, actions: Array) -> Transition:
        return self.batch.exclusively(self._step, actions)

    def action_masks(self) -> Array:
        """Which actions are legal now, a row for each table."""
        return self.batch.exclusively(self.batch.masks)

    def call(self, name: str, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """As in Gymnasium's own vector environments, for the attributes that the tables share."""
        if name not in SHARED_METHODS:
            raise AttributeError(f"call takes one of {', '.join(SHARED_METHODS)}, not {name!r}")
        return (getattr(self, name)(*args, **kwargs),) * self.num_envs

    def render(self) -> Any:
        return tuple(self.batch.exclusively(self._frames, range(self.num_envs)))

    def _reset(self, seed: Any, options: Any) -> tuple[Observations, dict[str, Any]]:
        chosen = self._all_tables
        if isinstance(options, dict) and "reset_mask" in options:
            options = dict(options)
            chosen = self._checked_reset_mask(options.pop("reset_mask"))
        if isinstance(seed, list | tuple):
            self.batch.seed_each(seed, chosen)
        elif seed is not None:
            super().reset(seed=seed)
            self.batch.seed(self.np_random_seed, chosen)
        step = self.batch.reset(options, chosen)
        self._finished[chosen], self._steps[chosen] = False, 0
        if self._render_mode == "human":
            self._frames(range(self.num_envs))
        info = self._info(step) if chosen.all() else _only(chosen, self._info(step))
        return self._shown(step.observations, step.masks), info

    def _checked_reset_mask(self, chosen: Any) -> Array:
        is_mask = isinstance(chosen, np.ndarray) and chosen.dtype == bool
        if not (is_mask and chosen.shape == (self.num_envs,) and chosen.any()):
            raise ValueError(
                f"reset_mask must be a NumPy array of {self.num_envs} bools, "
                f"one or more of them true, not {quoted(chosen)}"
            )
        if not chosen.all():
            self.batch.require_deal()
        return chosen

    def _step(self, actions: Array) -> Transition:
        batch, finished, size = self.batch, self._finished, self.num_envs
        if self._mode is _DISABLED and finished.any():
            raise ResetNeeded(f"table {finished.argmax()} has finished: reset it with a reset_mask")
        step = batch.advance(batch.orders_for(actions, finished))
        rewards, points, flags = (
            empty(size, _REWARD),
            empty(size, _POINTS),
            empty((11, size), _FLAG),
        )
        opponents, winners = empty(size, _OPPONENT), empty(size, _WINNER)
        any_ended = split_outcomes(step.outcomes, rewards, points, opponents, winners, flags)
        truncated, terminated, self._finished = flags[0], flags[3], flags[10]
        info = {"action_mask": step.masks, "_action_mask": flags[4]}
        info["opponent"], info["_opponent"] = opponents, flags[5]
        if any_ended:
            info["points"], info["_points"] = points, flags[6]
            info["won"], info["_won"] = flags[1], flags[7]
            info["winner"], info["_winner"] = winners, flags[8]
            info["illegal"], info["_illegal"] = flags[2], flags[9]
        if batch.illegal == "random":
            info["illegal"], info["_illegal"] = flags[2], ~finished
        if self._limit:
            self._steps[:] = (self._steps + 1) * ~finished
            truncated |= self._steps >= self._limit
            self._finished |= truncated
        shown = self._shown(step.observations, step.masks)
        if self._mode is _SAME_STEP and self._finished.any():
            info = self._deal_again(step, shown, info)
        if self._render_mode == "human":
            self._frames(range(self.num_envs))
        return shown, rewards, terminated, truncated, info

    def _deal_again(self, step: Step, shown: Observations, last: dict[str, Any]) -> dict[str, Any]:
        """Put new episodes in the step. The `info` that this returns has the ends of the old."""
        ended, final_obs = self._finished.copy(), np.full(self.num_envs, None)
        tables = np.flatnonzero(ended)
        for table, seen in zip(tables.tolist(), rows_of(shown, tables), strict=True):
            final_obs[table] = seen
        info: dict[str, Any] = {"final_obs": final_obs, "_final_obs": ended}
        info |= {"final_info": _only(ended, last), "_final_info": ended.copy()}
        if self.batch.illegal == "random":
            info["illegal"], info["_illegal"] = last["illegal"] & ~ended, ~ended
        self.batch.deal_again(ended, step)
        self._finished[:], self._steps[tables] = False, 0
        return info | self._info(step)

    def _info(self, step: Step) -> dict[str, Any]:
        return {
            "action_mask": step.masks,
            "_action_mask": self._all_tables.copy(),
            "opponent": self.batch.latest["opponent"].copy(),
            "_opponent": self._all_tables.copy(),
        }


def _only(tables: Array, info: dict[str, Array]) -> dict[str, Any]:
    """A copy with zeros for the other tables, as Gymnasium fills what a table does not report."""
    return {name: (values.T * tables).T for name, values in info.items()}
