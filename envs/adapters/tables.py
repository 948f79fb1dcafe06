"""`make_tables`: a batch of games in which every seat is the caller's."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete

from ..agent_api.turns import Turns
from ..batches.batch import NO_REPORT, blank_movers
from ..batches.facade import SEATED, Facade
from ..batches.learner import KEYWORDS, LearnerBatch, Step
from ..engine.state import Array
from ..observations.spaces import observation_space
from ..rules import Rules, make_rules, split_keywords
from ..utils.checks import quoted

MAX_MIX = 4096
_FLOAT = np.dtype(np.float32)


def make_tables(
    game: str | Rules | Sequence[str | Rules] = "crazy-eights",
    tables: int = 1,
    *,
    seed: int | None = None,
    render_mode: str | None = None,
    **keywords: Any,
) -> "Tables":
    """So many tables, each of which shows whoever is to move there.

    It takes the environments' keywords. From a list of rules for one deck, each game draws one.
    """
    if seated := keywords.keys() & {*SEATED, "seat"}:
        raise ValueError(f"every seat of make_tables is yours, so it takes no {min(seated)}")
    options, house_rules = split_keywords(keywords, KEYWORDS)
    games: Any = game if isinstance(game, list | tuple) else [game]
    if not 1 <= len(games) <= MAX_MIX:
        raise ValueError(f"a list of rules must have 1 to {MAX_MIX:,} of them, not {len(games):,}")
    mix = [make_rules(each, **house_rules) for each in games]
    if other := next((each for each in mix if each.deck.name != mix[0].deck.name), None):
        raise ValueError(
            f"a list of rules must be for one deck, but {quoted(mix[0].game)} is for "
            f"{mix[0].deck.title} and {quoted(other.game)} for {other.deck.title}"
        )
    batch = LearnerBatch(mix, tables, **options)
    batch.seed(seed)
    return Tables(batch, render_mode)


class Tables(Facade):
    """A finished table deals again in the same step. docs/your-network.md describes the rest."""

    def __init__(self, batch: LearnerBatch, render_mode: str | None = None) -> None:
        self.batch, self.render_mode = batch, render_mode
        batch.setup["deals_again"] = True
        batch.keep_logs()
        # Of one row.
        self.observation_space = observation_space(batch.players, batch.kind)
        self.action_space = Discrete(len(batch.action_names))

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

    def state(self) -> Array:
        """Every hand, for a critic: 54 counts a seat, in the order of play from the mover."""
        return self.batch.exclusively(self.batch.state)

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
        if self.render_mode == "human":
            self._frames(range(len(self)))
        return turns
