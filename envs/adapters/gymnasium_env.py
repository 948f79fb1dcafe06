"""One table as a Gymnasium environment."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import gymnasium
import numpy as np
from numpy import empty

from ..batches.actions import checked_action
from ..batches.kernel import DEAL, RESUME, advance_one
from ..batches.learner import Step
from ..batches.render import METADATA
from ..compiler.jit import entry_point
from ..engine.episodes import Status
from ..engine.state import Array
from ..observations.kinds import Observations
from .one_seat import GymOneSeat, Opponents

# Looked up once, as is `empty`: an enum's lookups would be a tenth of a step.
_BYTE, _OVER = np.dtype(np.int8), Status.OVER.value
_DEAL = object()  # In place of an action.
_NONE: frozenset[int] = frozenset()
Transition = tuple[Observations, float, bool, bool, dict[str, Any]]


@dataclass(slots=True)
class _Episode:
    """Kept apart from the environment, whose own attributes are checked as they are set."""

    actions: frozenset[int] = _NONE  # All of them while it is in play.
    opponent: int = 0


class GymEnv(GymOneSeat, gymnasium.Env[Observations, Any]):
    """A learner against its opponents. docs/environments.md describes it."""

    metadata = METADATA

    def __init__(self, opponents: Opponents, render_mode: str | None = None) -> None:
        self.observation_space, self.action_space = self._sit_down(opponents.batch, opponents)
        self.render_mode = render_mode
        batch = self.batch
        batch.always_copy()  # One row is too little to be worth using again.
        self._width, self._dtype = batch.kind.width(batch.players), batch.kind.dtype
        self._actions, self._episode = len(batch.action_names), _Episode()
        self._every_action = frozenset(range(self._actions))
        self._direct = not batch.kind.has_history and batch.illegal == "forfeit"
        self._engine: Callable[..., int] | None = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_engine": None}

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, dict[str, Any]]:
        if self.batch.busy:
            self.batch.refuse_second_call()
        if seed is not None:
            super().reset(seed=seed)
            self.batch.exclusively(self.batch.seed, seed)
        if options is not None or not self._direct:
            observation, _, _, _, info = self._transition(self.batch.reset, options)
        else:
            observation, _, _, _, info = GymEnv.step(self, _DEAL)
        self._episode.actions = self._every_action
        info.pop("illegal", None)
        info["opponent"] = self._episode.opponent = self.batch.latest["opponent"].item()
        return observation, info

    def step(self, action: Any) -> Transition:
        # With the usual keywords this calls only the engine, as a call is a large part of a step.
        batch = self.batch
        if type(action) is not int or action not in self._episode.actions:
            action = self._order_for(action)
        if not self._direct:
            return self._transition(self._act, action)
        observation = empty(self._width, self._dtype)
        mask = empty(self._actions, _BYTE)
        engine = self._engine or self._find_engine(observation, mask)
        if batch.busy:
            batch.refuse_second_call()
        batch.busy = batch.dealt = True
        try:
            status = engine(batch.setups, action, observation, mask)
            if status and status != _OVER:  # At 0, the learner is to move.
                step = batch.advance(np.full(1, RESUME))
                observation, mask = step.observations[0], step.masks[0]
        except BaseException:  # Ctrl-C too, which can find another seat to move.
            batch.dealt, self._episode.actions = False, _NONE
            raise
        finally:
            batch.busy = False
        if status or self.render_mode:
            return self._with_outcome(observation, mask)
        opponent = self._episode.opponent
        return observation, 0.0, False, False, {"action_mask": mask, "opponent": opponent}

    def action_masks(self) -> Array:
        """Which actions are legal now, as MaskablePPO asks for them."""
        return self.batch.exclusively(self.batch.masks)[0]

    def state(self) -> Array:
        """Every hand, for a critic."""
        return self.batch.exclusively(self.batch.state)[0]

    def render(self) -> Any:
        return self.batch.exclusively(self._frames, [0])[0]

    def _act(self, action: int) -> Step:
        return self.batch.advance(self.batch.orders_for([action]))

    def _order_for(self, action: Any) -> int:
        if action is _DEAL:
            return DEAL
        if not self._episode.actions and not self.batch.busy:
            raise gymnasium.error.ResetNeeded("no episode is in play: call reset() first")
        return checked_action(action, self._actions)

    def _find_engine(self, observation: Array, mask: Array) -> Callable[..., int]:
        self._engine = entry_point(advance_one, (self.batch.setups, DEAL, observation, mask))
        return self._engine

    def _transition(self, work: Callable[[Any], Step], argument: Any) -> Transition:
        try:
            seen, masks, _ = self.batch.exclusively(work, argument)
        finally:
            if not self.batch.dealt:
                self._episode.actions = _NONE
        if self.batch.kind.has_history:
            return self._with_outcome({name: part[0] for name, part in seen.items()}, masks[0])
        return self._with_outcome(seen[0], masks[0])

    def _with_outcome(self, observation: Observations, mask: Array) -> Transition:
        outcome: Any = self.batch.outcomes.item(0)
        reward, points, opponent, _, done, won, winner, cut_short, illegal = outcome
        info = {"action_mask": mask, "opponent": opponent}
        if done:
            self._episode.actions = _NONE
            info["points"], info["won"], info["winner"] = points, won, winner
        if done or self.batch.illegal == "random":
            info["illegal"] = illegal
        if illegal:
            self.batch.warn_of_forfeits()
        if self.render_mode == "human":
            self.render()
        return observation, reward, done, cut_short, info
