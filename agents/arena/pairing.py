"""`Pairing`: an agent, its opponents and the deals that they play."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from wildsuit.envs.agent_api.agent import answers_in_batches, is_compiled
from wildsuit.envs.batches.batch import Batch, Entrant
from wildsuit.envs.batches.kernel import DEAL
from wildsuit.envs.engine.state import Array
from wildsuit.envs.rules import Rules

from .dealer import Dealer

# Called whenever the engine pauses, with the games finished. It says whether to go on.
OnPause = Callable[[int], bool]

_TABLES = 1024  # For an agent that answers in batches. Its `slot_count` never changes.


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
    """The challenger plays each deal from each side. There is one opponent for all other seats,
    or one for each, from the seat after the challenger's."""

    challenger: Entrant
    opponents: tuple[Entrant, ...]
    terms: Terms

    @property
    def entrants(self) -> tuple[Entrant, ...]:
        return self.challenger, *self.opponents

    @property
    def compiled(self) -> bool:
        """Whether the engine can play whole games without coming back to Python."""
        return all(is_compiled(entrant.agent) for entrant in self.entrants)

    @property
    def batched(self) -> bool:
        return any(answers_in_batches(entrant.agent) for entrant in self.entrants)

    def play(
        self, deals: range, on_pause: OnPause = lambda _: True, listener: Listener | None = None
    ) -> Array:
        """The challenger's `results[deal, side]`."""
        terms, rules = self.terms, self.terms.rules
        # Otherwise one table, so that an agent that keeps state meets its games in a fixed order.
        batch = Batch([rules], _TABLES if self.batched else 1, terms.target)
        ours, others = rules.side_of(0), itertools.cycle(self.opponents)
        batch.seat_agents(
            [self.challenger if seat in ours else next(others) for seat in range(rules.players)]
        )
        batch.episodes["deal_stream"] = terms.deal_stream
        batch.episodes["agent_stream"] = terms.agent_stream
        if listener:
            batch.keep_logs()
            batch.episodes["listener"] = listener.address
            batch.episodes["notes"] = listener.notes.ctypes.data
        dealer, setup = Dealer(deals, rules.sides), batch.setup
        setup["dealer"], setup["dealers_notes"] = dealer.address, dealer.notes.ctypes.data
        setup["deals_again"] = True
        batch.run(np.full(batch.size, DEAL), wanted=lambda: on_pause(dealer.finished()))
        return dealer.results
