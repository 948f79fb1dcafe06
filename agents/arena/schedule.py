"""Cuts matches into stretches of deals, hands them to workers and adds up what comes back."""

import math
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait

from wildsuit.envs.failure import AgentFailure

from .pairing import Pairing
from .tally import Tally
from .workers import GAMES_A_CALL, Played, Workers, play_stretch

OnProgress = Callable[[int, int], object]  # Games played, and games in all.

_MAX_GROWTH = 32  # One quick deal says little about the next thousand.
POLL_SECONDS = 0.1  # On Windows, Ctrl-C does not end a wait.


class ScheduledMatch:
    """A pairing's deals, and how far they have got. `tally` covers deals from the first on."""

    def __init__(self, pairing: Pairing, deals: range) -> None:
        self.pairing = pairing
        self.size = len(deals)
        self.waiting = deals
        self.under_way: deque[Future[Played]] = deque()
        self.tally = Tally.empty(pairing.rules.sides)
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
            tally, seconds = self.under_way.popleft().result()
            self.tally += tally
            self._seconds_a_deal = max(seconds, 1e-6) / tally.deals


def play_matches(
    matches: Sequence[ScheduledMatch], workers: Workers, on_progress: OnProgress | None = None
) -> None:
    """Play the matches side by side, so that all have results if Ctrl-C comes."""
    away = [match for match in matches if workers.can_play(match.pairing)]
    here = [match for match in matches if match not in away]
    games = sum(match.size * match.tally.players for match in matches)
    running: set[Future[Played]] = set()
    try:
        while any(match.waiting or match.under_way for match in matches):
            while len(running) < workers.count and (match := _furthest_behind(away)):
                match.under_way.append(workers.start(match.pairing, match.next_stretch(workers)))
                running.add(match.under_way[-1])
            if match := _furthest_behind(here):
                match.tally += play_stretch(match.pairing, match.take(_deals_at_once(match)))[0]
            running = wait(running, 0 if match else POLL_SECONDS, FIRST_COMPLETED).not_done
            for match in away:
                match.collect()
            if on_progress:
                on_progress(sum(match.tally.games for match in matches), games)
    except AgentFailure as failure:
        failure.save_record()
        raise
    finally:
        workers.abandon()


def _deals_at_once(match: ScheduledMatch) -> int:
    """For agents in Python. It does not go by the clock, so a seed repeats their batches too."""
    return GAMES_A_CALL // match.tally.players if match.pairing.batched else 1


def _furthest_behind(matches: list[ScheduledMatch]) -> ScheduledMatch | None:
    unfinished = (match for match in matches if match.waiting)
    return max(unfinished, key=lambda match: len(match.waiting), default=None)
