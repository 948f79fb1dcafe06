"""Lifetime results against each bot.

Each match rewrites one file of its own. So matches at the same time need no lock, a game that is
continued after a crash is not counted twice, and a damaged file loses only itself.
"""

import json
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from wildsuit.envs.checks import one_of
from wildsuit.envs.files import schema
from wildsuit.envs.files.disk import MEGABYTE, reading, write_atomically
from wildsuit.envs.messages import printable
from wildsuit.envs.rules.presets import PRESETS

from . import stored
from .lineup import Seat, game_title
from .sitting import Outcome, Sitting
from .words import counted

FORMAT, VERSION = "wildsuit-results", 1
MAX_BYTES = 4 * MEGABYTE


class _StoredResults(schema.Schema):
    game: str
    seats: list[stored.StoredSeat]
    outcomes: list[stored.StoredOutcome]


class Rivalry(NamedTuple):
    """What a lifetime score is kept for."""

    person: str
    game: str
    players: int
    bot: str


@dataclass
class Score:
    """A person's totals. Points are those won less those paid."""

    games: int = 0
    wins: int = 0
    points: int = 0


def write_results(sitting: Sitting) -> None:
    """Write the match's finished games to its own file."""
    seats, outcomes = (
        stored.store_seats(sitting.lineup.seats),
        stored.store_outcomes(sitting.outcomes),
    )
    data = schema.dump(_StoredResults(sitting.lineup.rules.game, seats, outcomes), FORMAT, VERSION)
    _folder().mkdir(parents=True, exist_ok=True)
    write_atomically(_folder() / f"{sitting.id}.json", json.dumps(data) + "\n")


def read_results(path: Path) -> tuple[str, tuple[Seat, ...], list[Outcome]]:
    """One match's game, seats and outcomes."""
    with reading(path):
        results = schema.read(path, MAX_BYTES, _StoredResults, FORMAT, VERSION)
        game, seats = one_of("game", results.game, PRESETS), stored.load_seats(results.seats)
        return game, seats, stored.load_outcomes(results.outcomes, len(seats))


def lifetime(complain: Callable[[str], object]) -> dict[Rivalry, Score]:
    """The totals of every match. `complain` hears of each file that cannot be read."""
    scores: dict[Rivalry, Score] = defaultdict(Score)
    for path in files():
        try:
            game, seats, outcomes = read_results(path)
        except ValueError as error:
            complain(f"skipped some results: {error}")
            continue
        for seat, rivalry in rivalries(game, seats):
            for winner, points in outcomes:
                score = scores[rivalry]
                score.games += 1
                score.wins += winner == seat
                score.points += points[seat]
    return dict(sorted(scores.items()))


def files() -> list[Path]:
    """The file of each match in which a person has finished a game against a bot."""
    return stored.files_in(_folder())


def rivalries(game: str, seats: tuple[Seat, ...]) -> list[tuple[int, Rivalry]]:
    """Each person's seat, paired with each kind of bot at the table."""
    bots = dict.fromkeys(seat.name for seat in seats if seat.bot)
    return [
        (number, Rivalry(seat.name, game, len(seats), bot))
        for number, seat in enumerate(seats)
        if not seat.bot
        for bot in bots
    ]


def result_lines(scores: dict[Rivalry, Score]) -> list[str]:
    """A sentence for each rivalry."""
    return [
        printable(
            f"{person} against {bot}, {game_title(game)} for {players}: won {score.wins:,} of "
            f"{counted(score.games, 'game')} ({score.wins / score.games:.0%}), "
            f"{score.points / score.games:+.1f} points a game"
        )
        for (person, game, players, bot), score in scores.items()
    ] or ["No games against bots have been finished yet."]


def _folder() -> Path:
    return stored.data_folder() / "results"
