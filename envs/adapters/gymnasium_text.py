"""`observation="text"`: the Gymnasium environments in words, for training language models."""

import string
from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces

from ..agent_api.replies import move_in
from ..batches.learner import LearnerBatch, Step
from ..game_state.view import IllegalMove, View
from ..narration.view_text import rules_text
from .base import BaseEnv, Loader
from .gymnasium_env import GymEnv
from .gymnasium_vector import GymVectorEnv

# Twenty recent moves could each hand the seat two whole decks, at 15 characters a card.
_LONGEST_TEXT = 100_000
_CHARACTERS = string.ascii_letters + string.digits + string.punctuation + " \n"


class Moves(spaces.Discrete):
    """The actions' numbers, and any text. A sample is a number, so that it can be masked."""

    def contains(self, x: Any) -> bool:
        return isinstance(x, str) or super().contains(x)


class _InWords(BaseEnv):
    """The tables step as ever, on their smallest observation, which words then replace."""

    def __init__(self, load: Loader, /, **keywords: Any) -> None:
        super().__init__(load, **keywords | {"observation": "compact"})  # type: ignore[arg-type]
        self.batch.keep_logs()

    def _spaces(self) -> tuple[Any, Moves]:
        seen, actions = super()._spaces()
        text = spaces.Text(_LONGEST_TEXT, charset=_CHARACTERS)
        seen = spaces.Dict(_worded(seen.spaces, text)) if isinstance(seen, spaces.Dict) else text
        return seen, Moves(actions.n)

    def _rules_text(self, view: View) -> str:
        return rules_text(view.rules, bool(view.target), self.batch.setup["manual_call"])


class TextEnv(_InWords, GymEnv):
    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> Any:
        seen, info = super().reset(seed=seed, options=options)
        view = self.batch.view(0)
        return _worded(seen, view.to_text()), info | {"rules": self._rules_text(view)}

    def step(self, action: Any) -> Any:
        if isinstance(action, str):
            action = _action_for(self.batch, 0, action) if self._in_play else 0
        seen, *outcome, info = super().step(action)
        view = self.batch.view(0)
        return _worded(seen, view.to_text()), *outcome, info | {"rules": self._rules_text(view)}


class TextVectorEnv(_InWords, GymVectorEnv):
    def __init__(self, load: Loader, /, **keywords: Any) -> None:
        super().__init__(load, **keywords)
        self.action_space = spaces.Tuple(Moves(len(self.action_names)) for _ in self._all_tables)

    def _reset(self, seed: Any, options: Any) -> Any:
        return self._told(*super()._reset(seed, options))

    def _step(self, actions: Any) -> Any:
        actions = actions.tolist() if isinstance(actions, np.ndarray) else actions
        if isinstance(actions, list | tuple) and len(actions) == self.num_envs:
            actions = [self._number(table, action) for table, action in enumerate(actions)]
        seen, *outcome, info = super()._step(actions)
        seen, info = self._told(seen, info)
        return seen, *outcome, info

    def _number(self, table: int, action: Any) -> Any:
        if not isinstance(action, str):
            return action
        return 0 if self._finished[table] else _action_for(self.batch, table, action)

    def _deal_again(self, step: Step, shown: Any, last: dict[str, Any]) -> dict[str, Any]:
        ends = {t: self.batch.view(t).to_text() for t in np.flatnonzero(self._finished).tolist()}
        info = super()._deal_again(step, shown, last)
        for table, text in ends.items():
            info["final_obs"][table] = _worded(info["final_obs"][table], text)
        return info

    def _told(self, seen: Any, info: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
        views = [self.batch.view(table) for table in range(self.num_envs)]
        rules = np.array([self._rules_text(view) for view in views], object)
        info |= {"rules": rules, "_rules": self._all_tables.copy()}
        return _worded(seen, tuple(view.to_text() for view in views)), info


def _worded(seen: Any, text: Any) -> Any:
    """The text in place of the array, and beside any mask."""
    return {**seen, "observation": text} if isinstance(seen, Mapping) else text


def _action_for(batch: LearnerBatch, table: int, text: str) -> int:
    """Text that names no legal move stands for an illegal action, which `illegal` then judges."""
    view = batch.view(table)
    if view.over:  # Before the learner had a decision, so any words will do for its one `pass`.
        return batch.action_names.index("pass")
    try:
        action, called = move_in(view, text)
    except IllegalMove as error:
        if batch.illegal == "raise":
            raise IllegalMove(f"at table {table}: " * (batch.size > 1) + str(error)) from None
        return min(set(range(batch.setup["moves"])) - set(view.legal_actions()))
    return int(action + batch.setup["moves"] * (called and batch.setup["manual_call"]))
