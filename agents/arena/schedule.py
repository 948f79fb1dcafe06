"""Cuts matches into stretches of deals, hands them to workers and adds up what comes back."""

import math
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait

from wildsuit.envs.agent_api.failure import AgentFailure
from wildsuit.envs.agent_api.random_moves import MoveCounts
from wildsuit.envs.engine.state import Array

from .pairing import Pairing
from .tally import Tally
from .workers import BATCHED_GAMES_A_CALL, Played, Workers, play_stretch

OnProgress = Callable[[int, int], object]  # Games played, and games in all.

_MAX_GROWTH = 32  # One quick deal says little about the next thousand.
_FIRST_BATCH, _BATCH_GROWTH = 64, 63
POLL_SECONDS = 0.1  # On Windows, Ctrl-C does not end a wait.


class ScheduledMatch:
    """A pairing's deals, and how far they have got. `tally` covers deals from the first on."""

    def __init__(self, pairing: Pairing, deals: range) -> None:
        self.pairing = pairing
        self.size, self.sides = len(deals), pairing.terms.rules.sides
        self.waiting = deals
        self.under_way: deque[Future[Played]] = deque()
        self.tally = Tally.empty(pairing.terms.rules)
        self.games: list[Array] = []  # Each game's result, if those are kept.
        self.text_moves = MoveCounts()
        self._seconds_a_deal = math.inf

    def take(self, count: int) -> range:
        deals, self.waiting = self.waiting[:count], self.waiting[count:]
        return deals

    def next_stretch(self, workers: Workers) -> range:
        """As many deals as fit the workers' time, for a game takes from microseconds to seconds."""
        in_time = workers.stretch_seconds / self._seconds_a_deal
        # Stretches shrink towards the end, so that the workers finish together.
        fair_share = max(math.ceil(len(self.waiting) / workers.count), in_time / 100)
        return self.take(max(1, int(min(in_time, fair_share, _MAX_GROWTH * self.tally.deals))))

    def collect(self) -> None:
        """Count finished stretches in order. Counting the quickest first would favour short games
        in an interrupted match, and leave it to chance which failure is reported."""
        while self.under_way and self.under_way[0].done():
            self.add(self.under_way.popleft().result())

    def add(self, played: Played) -> None:
        self.games += played.games
        self.text_moves += played.text_moves
        self.tally += played.tally
        self._seconds_a_deal = max(played.seconds, 1e-6) / played.tally.deals


def play_matches(
    matches: Sequence[ScheduledMatch], workers: Workers, on_progress: OnProgress | None = None
) -> None:
    """Play the matches side by side, so that all have results if Ctrl-C comes."""
    away = [match for match in matches if workers.can_play(match.pairing)]
    here = [match for match in matches if match not in away]
    games = sum(match.size * match.sides for match in matches)
    running: set[Future[Played]] = set()
    reported_at = time.monotonic()

    def report(uncounted: int = 0) -> None:
        nonlocal reported_at
        reported_at = time.monotonic()
        if on_progress:
            on_progress(sum(match.tally.games for match in matches) + uncounted, games)

    def on_pause(finished: int) -> bool:
        # Not in a first stretch: whoever sees progress and stops must get some results.
        if match and match.tally.deals and time.monotonic() > reported_at + POLL_SECONDS:
            report(finished)
        return True

    try:
        while any(match.waiting or match.under_way for match in matches):
            while len(running) < workers.count and (match := _furthest_behind(away)):
                match.under_way.append(workers.start(match.pairing, match.next_stretch(workers)))
                running.add(match.under_way[-1])
            if match := _furthest_behind(here):
                match.add(play_stretch(match.pairing, match.take(_deals_at_once(match)), on_pause))
            running = wait(running, 0 if match else POLL_SECONDS, FIRST_COMPLETED).not_done
            for match in away:
                match.collect()
            report()
    except AgentFailure as failure:
        failure.save_record()
        raise
    finally:
        workers.abandon()


def _deals_at_once(match: ScheduledMatch) -> int:
    """For agents in Python. It does not go by the clock, so a seed repeats their batches too.

    Batches start small, so that even a slow agent soon has results to show after Ctrl-C.
    """
    if rounds := match.pairing.rounds_in_text(match.tally.deals):
        return rounds
    games = min(max(_FIRST_BATCH, _BATCH_GROWTH * match.tally.games), BATCHED_GAMES_A_CALL)
    return games // match.sides if match.pairing.batched else 1


def _furthest_behind(matches: list[ScheduledMatch]) -> ScheduledMatch | None:
    unfinished = (match for match in matches if match.waiting)
    return max(unfinished, key=lambda match: len(match.waiting), default=None)
