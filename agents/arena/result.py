"""`Evaluation`: what a match showed."""

import itertools
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np

from wildsuit.envs.agent_api.failure import AgentFailure
from wildsuit.envs.agent_api.random_moves import RandomMoves, random_moves
from wildsuit.envs.engine.scoring import MAX_SCORELESS
from wildsuit.envs.engine.state import Array
from wildsuit.envs.files.disk import FilePath
from wildsuit.envs.files.outputs import GAMES_CSV
from wildsuit.envs.rules import Rules

from . import statistics
from .each_game import plain_rows, require_kept
from .pairing import Terms
from .schedule import ScheduledMatch
from .statistics import Interval
from .tally import Score, Tally, length_bands
from .text import csv_text, result_dict

FORMAT, VERSION = "wildsuit match", 1


class Interrupted(KeyboardInterrupt):
    """Ctrl-C came, and `result` holds what had been found by then."""

    def __init__(self, result: Any) -> None:
        super().__init__()
        self.result = result

    def __reduce__(self) -> tuple[type[Self], tuple[Any]]:
        return type(self), (self.result,)


def with_results(stop: KeyboardInterrupt | AgentFailure, result: Any) -> BaseException:
    """What to raise when Ctrl-C or an agent has stopped work that had this result, or none."""
    if isinstance(stop, AgentFailure):
        stop.result = result
        return stop
    return Interrupted(result) if result else stop


class Estimates(NamedTuple):
    win_rate: float
    win_rate_ci: Interval
    points: float
    points_ci: Interval

    def mirrored(self) -> Self:
        """What the other of two sides got."""
        (low, high), (least, most) = self.win_rate_ci, self.points_ci
        wins = 1 - self.win_rate, (1 - high, 1 - low)
        return type(self)(*wins, 0 - self.points, (0 - most, 0 - least))


@dataclass(frozen=True)
class SeatResult:
    seat: int  # In teams, the lower of the two.
    games: int
    win_rate: float
    win_rate_ci: Interval
    points: float
    points_ci: Interval


@dataclass(frozen=True)
class LengthResult:
    min_moves: int
    max_moves: int | None
    games: int
    win_rate: float
    win_rate_ci: Interval
    points: float
    points_ci: Interval


@dataclass(frozen=True)
class Evaluation:
    """The results of `agent`. Intervals are 95%, as (low, high).

    With a `target`, each of the `games` is a whole match.
    """

    agent: str
    opponent: str  # Several are joined by commas.
    partner: str | None  # If the agent had one seat of its team.
    seed: int
    complete: bool  # False if the match was interrupted.
    target: int | None
    games: int
    moves: int  # Of all seats, in all games.
    no_winner: int  # Such a game counts as an even share of a win.
    win_rate: float
    win_rate_ci: Interval
    points: float  # The mean of a game. Partners get the mean of theirs.
    points_ci: Interval
    # With `adjust`: estimates of the same two means, with the luck of the cards taken out.
    adjusted_win_rate: float | None
    adjusted_win_rate_ci: Interval | None
    adjusted_points: float | None
    adjusted_points_ci: Interval | None
    length: float = field(repr=False)  # The mean of a game's moves.
    length_ci: Interval = field(repr=False)
    opponents: tuple[str, ...] = field(repr=False)
    by_seat: tuple[SeatResult, ...] = field(repr=False)
    by_length: tuple[LengthResult, ...] = field(repr=False)
    random_moves: dict[str, RandomMoves] = field(repr=False, hash=False)  # Of each `TextAgent`.
    rules: Rules = field(repr=False)
    each_game: Array | None = field(repr=False, compare=False)  # With `keep_games`.

    @classmethod
    def of(cls, match: ScheduledMatch, seed: int) -> Self:
        pairing, terms, tally = match.pairing, match.pairing.terms, match.tally
        opponents = tuple(entrant.name for entrant in pairing.opponents)
        return cls(
            agent=pairing.challenger.name,
            opponent=", ".join(opponents),
            partner=pairing.partner.name if pairing.partner else None,
            seed=seed,
            complete=tally.deals == match.size,
            target=terms.target,
            moves=tally.moves.total,
            no_winner=tally.no_winner,
            **figures(tally.whole, terms),
            **_adjusted_figures(tally, terms),
            length=tally.moves.mean,
            length_ci=statistics.length_interval(tally.moves, _most_moves(terms)),
            opponents=opponents,
            by_seat=tuple(
                SeatResult(seat, **figures(score, terms))
                for seat, score in enumerate(tally.by_seat)
            ),
            by_length=_by_length(tally, terms),
            random_moves=random_moves(match.text_moves),
            rules=terms.rules,
            # Ctrl-C may have come between keeping some games and counting them.
            each_game=np.concatenate(match.games)[: tally.games] if terms.keep_games else None,
        )

    @property
    def best_estimates(self) -> Estimates:
        """The adjusted figures if there are any, and otherwise the plain ones."""
        prefix = "" if self.adjusted_win_rate is None else "adjusted_"
        return Estimates(*(getattr(self, prefix + name) for name in Estimates._fields))

    def as_dict(self) -> dict[str, Any]:
        """Plain data, as `wildsuit eval --json` prints it."""
        return result_dict(FORMAT, VERSION, self, left_out="each_game") | {
            "by_seat": tuple(map(asdict, self.by_seat)),
            "by_length": tuple(map(asdict, self.by_length)),
        }

    def save_games_csv(self, path: FilePath) -> None:
        """Write a row for each game. It needs `keep_games`."""
        games = require_kept(self.each_game)
        GAMES_CSV.write(path, csv_text(itertools.chain([games.dtype.names], plain_rows(games))))


def figures(score: Score, terms: Terms) -> dict[str, Any]:
    """The means of these games, and their intervals."""
    return {
        "games": score.wins.games,
        "win_rate": score.wins.mean,
        "win_rate_ci": statistics.win_rate_interval(score.wins),
        "points": score.points.mean,
        "points_ci": statistics.points_interval(score.points, _most_points(terms)),
    }


def _adjusted_figures(tally: Tally, terms: Terms) -> dict[str, Any]:
    names = [f"adjusted_{name}" for name in Estimates._fields]
    if not terms.adjust:
        return dict.fromkeys(names)
    wins, points = tally.adjusted
    win_rate = wins.mean, statistics.adjusted_win_rate_interval(wins)
    interval = statistics.points_interval(points, _most_points(terms))
    return dict(zip(names, (*win_rate, points.mean, interval), strict=True))


def _most_points(terms: Terms) -> float:
    """In a match, every other side can come near the target before the last game is paid."""
    return float(terms.rules.deck_value + (terms.rules.sides - 1) * (terms.target or 0))


def _most_moves(terms: Terms) -> float:
    """A match pays a point at least in every so many games."""
    games = MAX_SCORELESS * terms.rules.sides * terms.target if terms.target else 1
    return float(terms.rules.max_moves * games)


def _by_length(tally: Tally, terms: Terms) -> tuple[LengthResult, ...]:
    starts = length_bands(terms.target)
    ends = [*(start - 1 for start in starts[1:]), None]
    return tuple(
        LengthResult(start, end, **figures(score, terms))
        for start, end, score in zip(starts, ends, tally.by_length, strict=True)
        if score.wins.games
    )
