"""Who plays a stretch of deals: what the schedule asks of workers, and threads that provide it."""

import time
from concurrent.futures import Future
from typing import NamedTuple, Protocol, runtime_checkable

from wildsuit.envs.agent_api.random_moves import MoveCounts, counting
from wildsuit.envs.engine.state import Array
from wildsuit.envs.utils.checks import whole_number
from wildsuit.envs.utils.daemons import start_daemon

from .each_game import game_rows
from .luck.ledger import Ledger
from .pairing import OnPause, Pairing
from .tally import Tally

MAX_WORKERS = 256
GAMES_A_CALL = 16_384  # This bounds memory, and keeps the sums in the processor's cache.
# An agent that answers in batches gets small ones while the last games of a call end.
BATCHED_GAMES_A_CALL = 32_768


class Played(NamedTuple):
    tally: Tally
    games: list[Array]  # Each game's result, if those are kept.
    seconds: float
    text_moves: MoveCounts


@runtime_checkable
class Workers(Protocol):
    stretch_seconds: float  # Long enough to be worth handing over.

    @property
    def count(self) -> int:
        """How many stretches to have under way."""

    def can_play(self, pairing: Pairing) -> bool:
        """If not, the calling thread plays it."""

    def start(self, pairing: Pairing, deals: range) -> Future[Played]:
        """Have these deals played."""

    def abandon(self) -> None:
        """Nobody waits any more for what is under way."""


def play_stretch(pairing: Pairing, deals: range, on_pause: OnPause = lambda _: True) -> Played:
    """What it returns means nothing once `on_pause` has said to stop."""
    started, terms, rules = time.perf_counter(), pairing.terms, pairing.terms.rules
    size = (BATCHED_GAMES_A_CALL if pairing.batched else GAMES_A_CALL) // rules.sides
    tally, games, text_moves = Tally.empty(rules), [], MoveCounts()
    for part in (deals[first : first + size] for first in range(0, len(deals), size)):
        if on_pause(0):
            ledger = Ledger(part, rules.sides) if terms.adjust else None
            with counting(pairing.names) as counts:
                results = pairing.play(part, on_pause, ledger)
            luck = ledger.luck if ledger else None
            text_moves += counts
            tally += Tally.of(results, rules, terms.target, luck)
            if terms.keep_games:
                games.append(game_rows(results, pairing.deal_numbers(part), rules, luck))
    return Played(tally, games, time.perf_counter() - started, text_moves)


class Threads:
    """The engine releases the GIL, so threads are all that compiled agents need."""

    stretch_seconds = 0.25

    def __init__(self, count: int) -> None:
        self.count = whole_number("workers", count, 1, MAX_WORKERS)
        self._round = 0

    def can_play(self, pairing: Pairing) -> bool:
        # An agent in Python would gain nothing, and may keep state or not be thread-safe.
        return pairing.stateless

    def start(self, pairing: Pairing, deals: range) -> Future[Played]:
        begun_in = self._round
        return start_daemon(lambda: play_stretch(pairing, deals, lambda _: self._round == begun_in))

    def abandon(self) -> None:
        """Each thread ends when the engine next pauses."""
        self._round += 1
