"""`Batch`: many tables, each with a learner and its opponents, stepped by one compiled call."""

import functools
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
from gymnasium.error import ResetNeeded

from . import seeds
from .agent import Agent, policy_of, seeded_choice
from .checks import flag, quoted, whole_number
from .engine import single
from .engine.episodes import (
    DEAL,
    EPISODE,
    IDLE,
    MAX_OPPONENTS,
    OUTCOME,
    RESUME,
    SETUP,
    Status,
    advance,
    write_masks,
)
from .engine.policy import IN_PYTHON
from .engine.state import NOBODY, Array
from .observations.spaces import action_names, action_space, observation_space, refuse_action
from .rules import Rules
from .rules.rulebook import rulebook
from .terms import Terms
from .view import IllegalMove, View, copy_of, view_of

MAX_TABLES = 1 << 22
TABLES_PER_THREAD = 2048  # With fewer, waking a thread costs more than it saves.

# Plain ints, as an enum's lookups would be a tenth of a step.
PLAYING, WAITING, TRUNCATED, FORFEITED = (
    Status[name].value for name in ("PLAYING", "WAITING", "TRUNCATED", "FORFEITED")
)


class Step(NamedTuple):
    """New arrays with a row for each table."""

    observations: Array
    masks: Array
    outcomes: Array


class Batch:
    """The environments' shared core. docs/environments.md explains the keywords."""

    def __init__(
        self,
        rules: Rules,
        size: int,
        opponents: Sequence[Agent],
        *,
        reward: str = "points",
        seat: int | None = None,
        skip_forced: bool = False,
        illegal: str = "forfeit",
        call: str = "auto",
        threads: int | None = None,
    ) -> None:
        self.rules = rules
        self.size = whole_number("the number of environments", size, 1, MAX_TABLES)
        terms = Terms(rules, reward, illegal, call)
        self.raises = terms.raises
        if threads is None:
            threads = max(1, min(_cores(), self.size // TABLES_PER_THREAD))
        self.threads = whole_number("threads", threads, 1, 1024)
        self.action_names = action_names(rules, terms.manual_call)
        self.action_space = action_space(rules, terms.manual_call)
        self.observation_space = observation_space(rules)
        (self.width,) = self.observation_space.shape

        self.setups = np.zeros(1, SETUP)
        setup = self.setups[0]
        setup["rules"] = rulebook(rules)[0]
        setup["seat"] = NOBODY if seat is None else whole_number("seat", seat, 0, rules.players - 1)
        setup["for_wins"] = terms.for_wins
        setup["skip_forced"] = flag("skip_forced", skip_forced)
        setup["manual_call"] = terms.manual_call
        setup["forfeit_points"] = terms.forfeit_points
        setup["forfeit_reward"] = terms.forfeit_reward
        self.set_opponents(opponents)

        self.episodes = np.zeros(self.size, EPISODE)
        self.dealt = False
        self.seed(None)

    def set_opponents(self, opponents: Sequence[Agent]) -> None:
        """Each episode draws one of these. A game in play keeps its place in the list."""
        count = whole_number("the number of opponents", len(opponents), 1, MAX_OPPONENTS)
        policies = [policy_of(opponent, self.rules) for opponent in opponents]
        self.opponents = list(opponents)
        self.setups[0]["opponents"] = [policies[place % count] for place in range(MAX_OPPONENTS)]
        self.setups[0]["opponent_count"] = count
        self._may_wait = any(address == IN_PYTHON for address, _ in policies)

    def seed(self, seed: int | None, tables: slice = slice(None)) -> None:
        """Start these tables on new streams of games, from their next deal."""
        episodes = self.episodes[tables]
        episodes["deal_key"] = seeds.keys(seed, "environment deals", len(episodes))
        episodes["luck_key"] = seeds.keys(seed, "environment luck", len(episodes))
        episodes["number"] = 0

    def seed_each(self, table_seeds: Sequence[int | None]) -> None:
        """Seed each table as a lone environment would be. `None` leaves one as it is."""
        if len(table_seeds) != self.size:
            raise ValueError(f"expected {self.size} seeds, not {len(table_seeds)}")
        for table, seed in enumerate(table_seeds):
            if seed is not None:
                self.seed(seed, slice(table, table + 1))

    def reset(self) -> Step:
        self.dealt = True
        return self.advance(np.full(self.size, DEAL))

    def orders_for(self, actions: Any, ignored: Array | None = None) -> Array:
        """A checked copy of the learners' actions. Nothing else may reach the engine."""
        self._require_deal()
        try:
            given = np.asarray(actions)
        except ValueError:  # A ragged list.
            given = np.empty(0)
        if given.shape != (self.size,) or given.dtype.kind not in "iu":
            raise ValueError(f"expected {self.size} whole-number actions, not {quoted(actions)}")
        orders = given.astype(np.int64)
        if orders.view(np.uint64).max() >= len(self.action_names):  # Negative ones are huge here.
            refuse_action(given[orders.view(np.uint64).argmax()].item(), len(self.action_names))
        if self.raises:
            masks = self.masks()
            illegal = masks[np.arange(self.size), orders] == 0
            for table in np.flatnonzero(illegal if ignored is None else illegal & ~ignored):
                legal = ", ".join(self.action_names[each] for each in np.flatnonzero(masks[table]))
                raise IllegalMove(
                    f"action {orders[table]} ({self.action_names[orders[table]]}) is illegal"
                    + (f" at table {table}" if self.size > 1 else "")
                    + f": the legal moves are {legal}"
                )
        return orders

    def advance(self, orders: Array) -> Step:
        """Carry out checked actions, or the engine's orders."""
        step = self.blank_step()
        self._run(orders, step)
        return step

    def blank_step(self) -> Step:
        return Step(
            np.empty((self.size, self.width), np.float32),
            np.empty((self.size, len(self.action_names)), np.int8),
            np.empty(self.size, OUTCOME),
        )

    def masks(self) -> Array:
        """Each learner's legal actions now, in a new array."""
        self._require_deal()
        masks = np.empty((self.size, len(self.action_names)), np.int8)
        write_masks(self.setups, self.episodes, masks)
        return masks

    def deal_again(self, finished: Array, step: Step) -> None:
        """Start new games at these tables, and put their first observations in the step."""
        self._run(np.where(finished, DEAL, IDLE), step._replace(outcomes=step.outcomes.copy()))

    def view(self, table: int) -> View:
        """What this table's learner knows."""
        self._require_deal()
        return view_of(self.rules, self._table(table), int(self.episodes[table]["seat"]))

    def _move_for_opponent(self, table: int) -> None:
        """Ask the opponent in Python for which this table waits."""
        episode = self.episodes[table]
        opponent = self.opponents[episode["opponent"] % len(self.opponents)]
        view = view_of(self.rules, self._table(table), int(episode["table"]["public"]["to_move"]))
        luck = single.random_at(int(episode["luck_key"]), int(episode["number"]))
        try:
            # Read from a second view, as the opponent is free to scribble on its own.
            move = seeded_choice(opponent, View(self.rules, copy_of(view.record)), luck)
            action, called = view.read_move(move)
        except IllegalMove as error:
            raise IllegalMove(f"the opponent {opponent!r} made an illegal move: {error}") from None
        single.play(rulebook(self.rules), self._table(table), action, called)

    def _require_deal(self) -> None:
        if not self.dealt:
            raise ResetNeeded("no episode is in play: call reset() first")

    def _table(self, table: int) -> Array:
        return self.episodes["table"][table : table + 1]

    def _run(self, orders: Array, step: Step) -> None:
        self._call_engine(orders, step)
        while self._may_wait and (waiting := step.outcomes["status"] == Status.WAITING).any():
            self.dealt = False  # If an opponent raises, no learner can act until a reset.
            for table in np.flatnonzero(waiting).tolist():
                self._move_for_opponent(table)
            self.dealt = True
            self._call_engine(np.where(waiting, RESUME, IDLE), step)

    def _call_engine(self, orders: Array, step: Step) -> None:
        if self.threads == 1:
            advance(self.setups, self.episodes, orders, *step)
            return
        split = (np.array_split(array, self.threads) for array in (self.episodes, orders, *step))
        mine, *others = zip(*split, strict=True)
        running = [_pool(os.getpid()).submit(advance, self.setups, *share) for share in others]
        advance(self.setups, *mine)
        for future in running:
            future.result()

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.set_opponents(self.opponents)  # Addresses do not survive a copy.


@functools.cache
def _pool(_process: int) -> ThreadPoolExecutor:
    """One pool per process, as a forked child has none of its parent's threads."""
    return ThreadPoolExecutor(_cores())


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
