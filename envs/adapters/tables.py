"""`make_tables`: a batch of games in which every seat is the caller's."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from ..agent_api.turns import Turns
from ..batches.batch import NO_REPORT, blank_movers
from ..batches.learner import KEYWORDS, Step
from ..rules import Rules
from .base import SEATING, BaseEnv, Games

_FLOAT = np.dtype(np.float32)


def make_tables(
    game: Games = "crazy-eights",
    tables: int = 1,
    *,
    seed: int | None = None,
    **keywords: Any,
) -> "Tables":
    """So many tables, each of which shows whoever is to move there.

    It takes the environments' keywords. From a list of rules for one deck, each game draws one.
    """
    if seated := keywords.keys() & set(SEATING):
        raise ValueError(f"every seat of make_tables is yours, so it takes no {min(seated)}")
    return Tables(game, tables, seed, keywords)


class Tables(BaseEnv):
    """A finished table deals again in the same step. docs/your-network.md describes the rest."""

    _keywords = ("render_mode", *KEYWORDS)

    def __init__(
        self, games: Games, size: int, seed: int | None, keywords: Mapping[str, Any]
    ) -> None:
        super().__init__(games, size, keywords)
        self.observation_space, self.action_space = self._spaces()  # Of one row.
        self.batch.seed(seed)
        self.batch.setup["deals_again"] = True
        self.batch.keep_logs()

    @property
    def rules(self) -> Sequence[Rules]:
        """Those that each game draws from."""
        return self.batch.mix

    @property
    def players(self) -> int:
        """At the largest table."""
        return self.batch.players

    def __len__(self) -> int:
        return self.batch.size

    def reset(self, *, seed: int | None = None, options: Mapping[str, Any] | None = None) -> Turns:
        """Deal at every table."""

        def work() -> Turns:
            if seed is not None:
                self.batch.seed(seed)
            return self._turns(self.batch.reset, options)

        return self.batch.exclusively(work)

    def step(self, actions: Any) -> Turns:
        """Make each table's move."""
        return self.batch.exclusively(self._step, actions)

    def render(self) -> tuple[Any, ...]:
        """Each table as its mover sees it."""
        return tuple(self.batch.exclusively(self._frames, range(len(self))))

    def _step(self, actions: Any) -> Turns:
        return self._turns(self.batch.advance, self.batch.orders_for(actions))

    def _turns(self, play: Callable[[Any], Step], argument: Any) -> Turns:
        batch = self.batch
        numbers, flags = movers = blank_movers(batch.size)
        rewards = np.empty((batch.size, batch.players), _FLOAT)
        batch.report = numbers, flags, rewards
        try:
            observations, masks, _ = play(argument)
        finally:
            batch.report = NO_REPORT  # The arrays are the caller's now.
        turns = batch.turns_of(batch.every_table, movers, batch.kind, masks)
        turns.observations, turns.rewards = observations, rewards
        turns.done, turns.illegal = flags[1], flags[2]
        if self._render_mode == "human":
            self._frames(range(len(self)))
        return turns
