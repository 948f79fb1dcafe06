"""`Batch`: many tables, whose seats are compiled agents, agents in Python or a learner.

Everything that plays many games sits on this: the environments, the arena and training.
"""

import functools
import itertools
import os
import weakref
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from ..agent_api.agent import (
    Agent,
    BadAnswer,
    answer,
    illegal_answer,
    observation_kind,
    policy_of,
    reads_clues,
)
from ..agent_api.failure import failure_of
from ..agent_api.slots import SlotRange, slot_ranges
from ..agent_api.turns import Turns
from ..compiler.intrinsics import aligned_copy, aligned_zeros
from ..engine.episodes import EPISODE, LEARNER, Status
from ..engine.policy import EXTERNAL, POLICY, address_of
from ..engine.state import KNOWN, NOBODY, RULEBOOK, VIEW, Array
from ..game_state.engine_table import EngineTable, Origin
from ..game_state.facts import copy_of
from ..game_state.view import View
from ..games.game import Game
from ..games.match import checked_target
from ..observations import history
from ..observations.kinds import ObservationKind, Observations
from ..rules import Rules
from ..rules.rulebook import rulebook
from ..utils.checks import whole_number
from . import queries
from .kernel import IDLE, OUTCOME, RESUME, SETUP, SLICES, advance

MAX_TABLES = 1 << 22
TABLES_PER_THREAD = 2048  # With fewer, waking a thread costs more than it saves.
_LEAD = 512  # More tables for the caller, which starts first and would be slow to wake.
# Where the engine writes what the learner sees: its rows as bytes, its masks and its histories.
Shown: TypeAlias = tuple[Array, Array, Array]
NO_ROWS, NO_HISTORIES = np.empty((0, 0), np.uint8), np.empty((0, 0, 0), np.uint8)
NOTHING_SHOWN = NO_ROWS, np.empty((0, 0), np.int8), NO_HISTORIES

_PAUSED, _INT, _BOOL = Status.PAUSED.value, np.dtype(np.int64), np.dtype(bool)


@dataclass(frozen=True)
class Entrant:
    name: str
    agent: Agent


# What the engine tells of each decision: its seat, its slot and the stream that `draw_keys` takes
# its key from, and then first, done and illegal. A part lies in one piece, so it needs no copy.
Movers: TypeAlias = tuple[Array, Array]


def blank_movers(count: int) -> Movers:
    return np.empty((3, count), _INT), np.empty((3, count), _BOOL)


NO_REPORT = *blank_movers(0), np.empty((0, 0), np.float32)


class Batch:
    """The engine's arrays, and the loop that answers whatever the engine has to wait for."""

    def __init__(
        self, rules: Sequence[Rules], size: int, target: int | None, threads: int | None = 1
    ) -> None:
        self.mix = tuple(rules)
        self.size = whole_number("the number of environments", size, 1, MAX_TABLES)
        if threads is None:
            threads = max(1, min(cores(), self.size // TABLES_PER_THREAD))
        self.threads = whole_number("threads", threads, 1, 1024)
        self.players = max(each.players for each in self.mix)
        self.fewest_players = min(each.players for each in self.mix)
        self.slot_count = self.size * self.players
        self.books: Array = np.concatenate([rulebook(each) for each in self.mix], dtype=RULEBOOK)
        self.version = 0  # It changes whenever the tables do.
        self.origins: dict[int, tuple[int, Origin]] = {}  # By table, with the game's deal key.

        self.setups = np.zeros(1, SETUP)
        self.episodes: Array = aligned_zeros(self.size, EPISODE)
        self.outcomes = np.zeros(self.size, OUTCOME)
        self.events = np.zeros((self.size, 0), np.int64)
        self.known = np.zeros((self.size, self.players * self.books["shows_hands"].any()), KNOWN)
        self.rewards = np.zeros((self.size, 0))
        self.pasts = np.zeros((self.size, 0), history.PAST)
        self.report = NO_REPORT  # If it has room, the learner's movers and rewards go here.
        # Episodes name their agents by their places here. The first is the learner's.
        self.entrants: list[Entrant | None] = [None]
        self.policies = np.zeros(1, POLICY)
        self.slots: dict[int, SlotRange] = {}
        self.setup["target"], self.setup["opponent_count"] = checked_target(target), 1
        self.setup["players"] = self.players
        self._link()

    @property
    def setup(self) -> Any:
        return self.setups[0]

    def seat_agents(
        self,
        lineup: Sequence[Entrant | int],
        opponents: Sequence[Entrant] = (),
        partners: Sequence[Entrant] = (),
    ) -> None:
        """Say who plays the episodes that begin from now on. Those in play keep their agents.

        `lineup` goes round the table from the episode's seat. Beside agents it has `LEARNER`, and
        `DRAWN` for the one of `opponents` that each episode draws. It draws one of any
        `partners` too, for the seat opposite.
        """
        seated = *lineup, *opponents, *partners
        agents = {id(each): each for each in seated if isinstance(each, Entrant)}
        policies = [
            [policy_of(each.agent, rules) for rules in self.mix] for each in agents.values()
        ]
        in_play = {LEARNER, *np.unique(self.episodes["policies"]).tolist()}
        free = (place for place in range(len(in_play) + len(agents)) if place not in in_play)
        places = dict(zip(agents, free, strict=False))
        size = max(*in_play, *places.values(), LEARNER) + 1

        entrants = [self.entrants[place] if place in in_play else None for place in range(size)]
        self.entrants, self.policies = entrants, np.resize(self.policies, size)
        for (identity, entrant), (policy, *_) in zip(agents.items(), policies, strict=True):
            self.entrants[places[identity]], self.policies[places[identity]] = entrant, policy
        playing = {place: each.agent for place, each in enumerate(self.entrants) if each}
        self.slots = slot_ranges(playing, self.slot_count, self.slots.values())
        self.setup["lineup"][: len(lineup)] = [places.get(id(each), each) for each in lineup]
        self.setup["opponents"][: len(opponents)] = [places[id(each)] for each in opponents]
        self.setup["opponent_count"] = max(len(opponents), 1)
        self.setup["partners"][: len(partners)] = [places[id(each)] for each in partners]
        self.setup["partner_count"] = len(partners)
        if any(policy[0] == EXTERNAL for policy, *_ in policies):
            self.keep_logs()
        # Noting what moves give away takes time, so it is left out where nobody would read it.
        compiled_only = LEARNER not in lineup and not self.events.size
        scripted = all(cost == 0 for (_, _, cost, _), *_ in policies)
        unread = not any(reads_clues(each.agent) for each in agents.values())
        self.setup["skips_proofs"] = compiled_only and scripted
        self.setup["skips_clues"] = compiled_only and unread
        self._link()

    def keep_logs(self) -> None:
        """Log each game from the next deal on. Only views and histories need that."""
        if not self.events.shape[1]:
            self.make_room(0)
        self.setup["skips_proofs"] = self.setup["skips_clues"] = False

    def make_room(self, events: int) -> None:
        """Let each log hold this many events, and those of the next move."""
        margin = int(self.books["log_margin"].max())
        if events + margin > self.events.shape[1]:
            # Sparingly, as a step is slower the further apart the logs lie.
            room = max(events * 3 // 2, margin) + margin
            longer = aligned_zeros(self.size * room, np.int64).reshape(self.size, room)
            longer[:, : self.events.shape[1]] = self.events
            self.events = longer
            self._link()

    def run(
        self, orders: Array, shown: Shown = NOTHING_SHOWN, wanted: Callable[[], bool] = lambda: True
    ) -> None:
        """Carry out the orders, and play on until each table is done or waits for the learner."""
        unsettled = self._call_engine(orders, shown)
        while unsettled and wanted():
            orders, count = self._next_orders(unsettled)
            unsettled += self._call_engine(orders, shown) - count

    def _next_orders(self, unsettled: int) -> tuple[Array, int]:
        """Orders for some of the tables that wait for an agent or have paused, and how many."""
        tables, movers = np.empty(unsettled, np.int64), blank_movers(unsettled)
        masks = np.empty((unsettled, len(self.mix[0].deck.moves)), np.int8)
        place, count = queries.list_waiting(self.setups, tables, *movers, masks)
        if place != NOBODY:
            asked = movers[0][:, :count], movers[1][:, :count]
            return self._ask(place, tables[:count], asked, masks[:count]), count
        self.make_room(self.events.shape[1] and int(self.episodes["table"]["log"]["size"].max()))
        paused = self.outcomes["status"] == _PAUSED
        return np.where(paused, RESUME, IDLE), int(np.count_nonzero(paused))

    def turns_of(self, tables: Array, movers: Movers, kind: ObservationKind, masks: Array) -> Turns:
        numbers, flags = movers
        source = _Waiting(self, tables, numbers)
        return Turns(source, kind, masks, numbers[0], numbers[1], flags[0], self.slot_count)

    def game(self, table: int) -> Game:
        """A copy of the game at this table, with every hand. It has a past if logs are kept."""
        episode = self.episodes[table]
        record = np.frombuffer(bytearray(episode["table"].tobytes()), episode["table"].dtype)
        rules, size = self.mix[episode["book"]], max(record[0]["log"]["size"], 0)
        record[0]["log"]["size"] = size
        known = copy_of(self.known[table, : rules.players * rulebook(rules)[0]["shows_hands"]])
        copied = EngineTable(rulebook(rules), record, self.events[table, :size].copy(), known)
        key, origin = self.origins.get(table, (None, None))
        return Game.from_table(rules, copied, origin if key == episode["deal_key"] else None)

    def names_at(self, table: int) -> list[str]:
        episode = self.episodes[table]
        seats = episode["policies"][: self.mix[episode["book"]].players]
        return [getattr(self.entrants[place], "name", "learner") for place in seats]

    def _ask(self, place: int, tables: Array, movers: Movers, masks: Array) -> Array:
        entrant: Any = self.entrants[place]
        agent = entrant.agent
        turns = self.turns_of(tables, movers, observation_kind(agent), masks)
        if (share := self.slots.get(place)) and share.slot_count > self.slot_count:
            turns.slots, turns.slot_count = turns.slots + share.start, share.slot_count
        orders = np.full(self.size, IDLE)
        try:
            moves = answer(agent, turns)
            if (row := queries.give_orders(self.setups, tables, moves, orders)) != NOBODY:
                raise illegal_answer(turns.view(row), int(moves[row]), row, in_batch=True)
        except BadAnswer as bad:
            table, key = int(tables[bad.row]), int(turns.keys[bad.row])
            raise failure_of(bad, self.game(table), self.names_at(table), key) from bad.__cause__
        # An agent that keeps the turns can still read their observations once the tables move on.
        kept, turns = weakref.ref(turns), None  # type: ignore[assignment]
        getattr(kept(), "observations", None)
        return orders

    def _call_engine(self, orders: Array, shown: Shown = NOTHING_SHOWN) -> int:
        self.version += 1
        if self.threads == 1:
            return advance(self.setups, 0, orders, *shown, *self.report)
        lead = min(_LEAD, self.size // (16 * self.threads))
        ends = (lead + (self.size - lead) * (n + 1) // self.threads for n in range(self.threads))
        starts, (rows, masks, moves) = [0, *ends], shown
        mine, *others = (
            (self.setups, a, orders[a:b], rows[a:b], masks[a:b], moves[a:b], *self.report)
            for a, b in itertools.pairwise(starts)
        )
        running = [_pool(os.getpid()).submit(advance, *share) for share in others]
        try:
            return advance(*mine) + sum(future.result() for future in running)
        except BaseException:
            wait(running)  # Or after Ctrl-C they would write into tables that move on.
            raise

    def _link(self) -> None:
        """Tell the engine where the arrays lie."""
        for name in SLICES:
            array = getattr(self, name)
            self.setup[name] = array.ctypes.data, array.shape[-1]

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)  # Addresses do not survive a copy.
        self.episodes = aligned_copy(self.episodes)
        for place, entrant in enumerate(self.entrants):
            if entrant is not None:
                self.policies[place] = policy_of(entrant.agent, self.mix[0])
        self._link()


class _Waiting:
    """The source of a batch's turns. Only the keys can be read once the tables move on."""

    def __init__(self, batch: Batch, tables: Array, numbers: Array) -> None:
        self._batch, self._tables, self._version = batch, tables, batch.version
        self._numbers = numbers
        self.rules: Sequence[Rules] = batch.mix
        self.books = batch.books

    def observe(self, kind: ObservationKind) -> Observations:
        batch = self._current()
        count, padded = len(self._tables), batch.fewest_players < batch.players
        # A smaller table leaves its missing opponents at zero.
        rows = (np.zeros if padded else np.empty)((count, kind.width(batch.players)), kind.dtype)
        observer = address_of(kind.observer)
        queries.observe_movers(batch.setups, observer, self._tables, rows.view(np.uint8))
        if not kind.has_history:
            return rows
        moves = np.empty((count, *history.SHAPE), np.uint8)
        queries.histories_of_movers(batch.setups, self._tables, moves)
        return {"summary": rows, "history": moves}

    def keys(self) -> Array:
        keys = np.empty(len(self._tables), np.int64)
        queries.draw_keys(self._numbers[2], keys)
        return keys.view(np.uint64)

    def view(self, row: int) -> View:
        game = self._current().game(int(self._tables[row]))
        return game.view(game.to_move or 0)

    def records(self) -> Array:
        views = np.zeros(len(self._tables), VIEW)
        queries.view_movers(self._current().setups, self._tables, views)
        return views

    def rules_index(self) -> Array:
        return self._current().episodes["book"][self._tables].astype(np.int64)

    def _current(self) -> Batch:
        if self._batch.version != self._version:
            raise RuntimeError("these turns are out of date: the tables have moved on since")
        return self._batch


@functools.cache
def _pool(_process: int) -> ThreadPoolExecutor:
    """One pool per process, as a forked child has none of its parent's threads."""
    return ThreadPoolExecutor(cores())


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
