"""`Pairing`: an agent, its opponents and the deals that they play."""

import itertools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from wildsuit.envs.agent_api.agent import answers_in_batches, is_stateless, may_remember
from wildsuit.envs.agent_api.text_agent import TextAgent
from wildsuit.envs.batches.batch import Batch, Entrant
from wildsuit.envs.batches.kernel import DEAL
from wildsuit.envs.engine.episodes import Status
from wildsuit.envs.engine.state import Array
from wildsuit.envs.games.game import Game
from wildsuit.envs.rules import Rules

from .dealer import Dealer

# Called whenever the engine pauses, with the games finished. It says whether to go on.
OnPause = Callable[[int], bool]

_TABLES = 1024  # For an agent that answers in batches. So its `slot_count` stays the same.


@dataclass(frozen=True)
class Terms:
    """All about a pairing but its agents.

    Cards and the agents' random numbers follow from the two streams and the deal's number, so a
    deal is the same anywhere.
    """

    rules: Rules
    deal_stream: int
    agent_stream: int
    target: int | None = None  # With one, a deal is a whole match.
    keep_games: bool = False
    adjust: bool = False


class Listener(Protocol):
    """A C function that the engine calls with each finished game and its log, and its own data."""

    address: int
    notes: Array


@dataclass(frozen=True)
class Pairing:
    """The challenger plays a round of games, one from each side, for each number in `deals`.

    There is one opponent for all other seats, or one for each, from the seat after the
    challenger's. Without a `partner`, the challenger has both seats of its team.
    """

    challenger: Entrant
    opponents: tuple[Entrant, ...]
    terms: Terms
    partner: Entrant | None = None

    @property
    def entrants(self) -> tuple[Entrant, ...]:
        return self.challenger, self.partner or self.challenger, *self.opponents

    @property
    def mirrored(self) -> bool:
        """Whether a round's games share one deal. That would show a memory the other hands."""
        return not any(may_remember(entrant.agent) for entrant in self.entrants)

    def deal_numbers(self, deals: range) -> Array:
        """What the games of these rounds are dealt, as `[round, side]`."""
        rounds, sides = np.array(deals)[:, None], self.terms.rules.sides
        return rounds if self.mirrored else rounds * sides + np.arange(sides)

    @property
    def stateless(self) -> bool:
        """Whether threads can share its agents, whose work is in compiled code."""
        return all(is_stateless(entrant.agent) for entrant in self.entrants)

    @property
    def batched(self) -> bool:
        return any(answers_in_batches(entrant.agent) for entrant in self.entrants)

    @property
    def names(self) -> dict[int, str]:
        """What to call each agent, by its `id`. No two have the same name."""
        names: dict[int, str] = {}
        for entrant in self.entrants:
            again = f" ({len(names) + 1})" * (entrant.name in names.values())
            names.setdefault(id(entrant.agent), entrant.name + again)
        return names

    def rounds_in_text(self, played: int) -> int | None:
        """How many rounds to play at once after so many, if some agent is asked in text.

        That may take seconds a move, and a stop loses the rounds in play. So they start with one,
        and grow until they fill a call of `ask`.
        """
        agents = (entrant.agent for entrant in self.entrants)
        games = max((each.batch_size for each in agents if isinstance(each, TextAgent)), default=0)
        return max(1, min(3 * played, games // self.terms.rules.sides)) if games else None

    def play(
        self, deals: range, on_pause: OnPause = lambda _: True, listener: Listener | None = None
    ) -> Array:
        """The challenger's `results[deal, side]`."""
        with self._seated(deals, _TABLES) as (batch, dealer):
            if listener:
                batch.keep_logs()
                batch.episodes["listener"] = listener.address
                batch.episodes["notes"] = listener.notes.ctypes.data
            batch.setup["deals_again"] = True
            batch.run(np.full(batch.size, DEAL), wanted=lambda: on_pause(dealer.finished()))
        return dealer.results

    def games(self, deals: range, tables: int, on_pause: Callable[[int], object]) -> Iterator[Game]:
        """The same single games, whole and in order. A batch has at most so many `tables`."""

        def wanted() -> bool:
            on_pause(first + int((batch.outcomes["status"][:count] == Status.OVER).sum()))
            return True

        with self._seated(deals, tables) as (batch, dealer):
            batch.keep_logs()
            for first in range(0, dealer.results.size, batch.size):
                count = min(batch.size, dealer.results.size - first)
                batch.run(np.full(batch.size, DEAL), wanted=wanted)
                yield from map(batch.game, range(count))

    @contextmanager
    def _seated(self, deals: range, tables: int) -> Iterator[tuple[Batch, Dealer]]:
        terms, rules = self.terms, self.terms.rules
        # Otherwise one table, so that an agent that keeps state meets its games in a fixed order.
        batch = Batch([rules], tables if self.batched else 1, terms.target)
        ours = dict(zip(rules.side_of(0), self.entrants, strict=False))
        others = itertools.cycle(self.opponents)
        batch.seat_agents([ours.get(seat) or next(others) for seat in range(rules.players)])
        lineups = np.tile(batch.setup["lineup"], (2, 1))
        if self.partner:  # The challenger takes each seat of its team in turn.
            lineups[1, : rules.players] = np.roll(lineups[0, : rules.players], rules.sides)
        batch.episodes["deal_stream"] = terms.deal_stream
        batch.episodes["agent_stream"] = terms.agent_stream
        dealer, setup = Dealer(deals, rules.sides, self.mirrored, lineups), batch.setup
        setup["dealer"], setup["dealers_notes"] = dealer.address, dealer.notes.ctypes.data
        try:
            yield batch, dealer
        finally:
            batch.slots.clear()  # An agent that keeps its turns keeps the batch too.
