"""`MatchResult`: what a match showed."""

from dataclasses import asdict, dataclass, field
from typing import Any, Self

from wildsuit.envs.rules import Rules

from . import statistics
from .schedule import ScheduledMatch
from .statistics import Interval
from .tally import LENGTH_BANDS, Tally

FORMAT, VERSION = "wildsuit match", 1


class Interrupted(KeyboardInterrupt):
    """Ctrl-C came, and `result` holds what had been found by then."""

    def __init__(self, result: Any) -> None:
        super().__init__()
        self.result = result


@dataclass(frozen=True)
class SeatResult:
    seat: int
    games: int
    win_rate: float
    points: float


@dataclass(frozen=True)
class LengthResult:
    min_moves: int
    max_moves: int | None
    games: int
    win_rate: float
    points: float


@dataclass(frozen=True)
class MatchResult:
    """The results of `agent`. Intervals are 95%, as (low, high)."""

    agent: str
    opponent: str
    seed: int
    complete: bool  # False if the match was interrupted.
    games: int
    moves: int  # Of all seats, in all games.
    no_winner: int  # Such a game counts as 1/players of a win.
    win_rate: float
    win_rate_ci: Interval
    points: float  # The mean of a game.
    points_ci: Interval
    by_seat: tuple[SeatResult, ...] = field(repr=False)
    by_length: tuple[LengthResult, ...] = field(repr=False)
    rules: Rules = field(repr=False)

    @classmethod
    def of(cls, match: ScheduledMatch, seed: int) -> Self:
        pairing, tally = match.pairing, match.tally
        rules = pairing.rules
        return cls(
            agent=pairing.challenger.name,
            opponent=pairing.opponent.name,
            seed=seed,
            complete=tally.deals == match.size,
            games=tally.games,
            moves=tally.moves,
            no_winner=tally.no_winner,
            win_rate=statistics.win_rate(tally),
            win_rate_ci=statistics.win_rate_interval(tally),
            points=tally.points / tally.games,
            points_ci=statistics.points_interval(tally, float(rules.deck_value)),
            by_seat=_by_seat(tally),
            by_length=_by_length(tally),
            rules=rules,
        )

    def as_dict(self) -> dict[str, Any]:
        """Plain data, as `wildsuit eval --json` prints it."""
        return {"format": FORMAT, "version": VERSION, **asdict(self), "rules": self.rules.as_dict()}


def _by_seat(tally: Tally) -> tuple[SeatResult, ...]:
    sums = zip(tally.shares_by_seat, tally.points_by_seat, strict=True)
    return tuple(
        SeatResult(seat, tally.deals, shares / tally.games, points / tally.deals)
        for seat, (shares, points) in enumerate(sums)
    )


def _by_length(tally: Tally) -> tuple[LengthResult, ...]:
    ends = [*(start - 1 for start in LENGTH_BANDS[1:]), None]
    sums = tally.games_by_length, tally.shares_by_length, tally.points_by_length
    return tuple(
        LengthResult(start, end, games, shares / (games * tally.players), points / games)
        for start, end, games, shares, points in zip(LENGTH_BANDS, ends, *sums, strict=True)
        if games
    )
