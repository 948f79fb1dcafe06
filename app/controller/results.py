"""Lifetime results against each bot.

Each match rewrites one file of its own. So matches at the same time need no lock, a game that is
continued after a crash is not counted twice, and a damaged file loses only itself.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from wildsuit.envs.files import schema
from wildsuit.envs.files.disk import reading
from wildsuit.envs.games.match import Outcome
from wildsuit.envs.narration.sentences import game_title
from wildsuit.envs.narration.words import counted
from wildsuit.envs.rules.presets import PRESETS
from wildsuit.envs.utils.checks import one_of
from wildsuit.envs.utils.messages import printable

from . import reviews, stored
from .lineup import Lineup, Seat
from .seated_match import SeatedMatch

FORMAT, VERSION = "wildsuit-results", 2


class _StoredResults(schema.Schema):
    game: str
    seats: list[stored.StoredSeat]
    outcomes: list[stored.StoredOutcome]
    teams: bool = False  # Version 1 lacks this and the next.
    costs: list[stored.StoredCosts] = []


class Results(NamedTuple):
    """Those of one match."""

    game: str
    seats: tuple[Seat, ...]
    teams: bool
    outcomes: list[Outcome]
    costs: dict[int, list[float | None]]  # By the outcome's number, from 1.


class Rivalry(NamedTuple):
    """What a lifetime score is kept for."""

    person: str
    game: str
    players: int
    bot: str
    teams: bool = False


@dataclass
class Score:
    """A person's totals. Points are those won less those paid, shared with a partner."""

    games: int = 0
    wins: int = 0
    points: float = 0
    costs: list[float] = field(default_factory=list)  # Of each reviewed game.


def write_results(seated_match: SeatedMatch) -> None:
    """Write the match's finished games to its own file, but for those with a move taken back."""
    rules, seats = seated_match.lineup.rules, stored.store_seats(seated_match.lineup.seats)
    numbered = enumerate(seated_match.match.outcomes, 1)
    games = {n: outcome for n, outcome in numbered if n not in seated_match.taken_back}
    outcomes = stored.store_outcomes(list(games.values()))
    costs = [seated_match.costs.get(number, []) for number in games]
    results = _StoredResults(rules.game, seats, outcomes, rules.teams, costs)
    stored.write(_folder() / f"{seated_match.id}.json", schema.dump(results, FORMAT, VERSION))


def read_results(path: Path) -> Results:
    with reading(path):
        results = schema.read(path, stored.MAX_BYTES, _StoredResults, FORMAT, VERSION)
        game = one_of("game", results.game, PRESETS)
        seats = stored.load_seats(results.seats, results.teams)
        outcomes = stored.load_outcomes(results.outcomes, len(seats))
        costs = stored.load_costs(results.costs, len(outcomes), len(seats))
        return Results(game, seats, results.teams, outcomes, costs)


def lifetime(
    complain: Callable[[str], object], reviewed: Iterable[reviews.GameReview] = ()
) -> dict[Rivalry, Score]:
    """The totals of every match. `complain` hears of each file that cannot be read."""
    scores: dict[Rivalry, Score] = defaultdict(Score)
    matches = stored.read_each(files(), read_results, "some results", complain)
    for game, seats, teams, outcomes, costs in matches:
        for person, side, rivalry in _rivalries(game, seats, teams):
            for number, (winner, points) in enumerate(outcomes, 1):
                score = scores[rivalry]
                score.games += 1
                score.wins += winner in side
                score.points += sum(points[seat] for seat in side) / len(side)
                if number in costs and (cost := costs[number][person]) is not None:
                    score.costs.append(cost)
    for review in reviewed:
        seats = stored.load_seats(review.seats)
        for person, _, rivalry in _rivalries(review.game, seats, review.teams):
            if rivalry in scores:
                scores[rivalry].costs.append(review.cost(person))
    return dict(sorted(scores.items()))


def files() -> list[Path]:
    """The file of each match in which a person has finished a game against a bot."""
    return stored.files_in(_folder())


def rivalries_at(lineup: Lineup) -> list[Rivalry]:
    """The lifetime scores that a match with this line-up adds to."""
    return [each for *_, each in _rivalries(lineup.rules.game, lineup.seats, lineup.rules.teams)]


def _rivalries(
    game: str, seats: tuple[Seat, ...], teams: bool
) -> Iterator[tuple[int, range, Rivalry]]:
    """Each person's seat and its side, paired with each kind of bot in the other seats."""
    sides = len(seats) // 2 if teams else len(seats)
    for number, seat in enumerate(seats):
        side = range(number % sides, len(seats), sides)
        bots = (other.name for n, other in enumerate(seats) if other.bot and n not in side)
        for bot in () if seat.bot else dict.fromkeys(bots):
            yield number, side, Rivalry(seat.name, game, len(seats), bot, teams)


def result_lines(scores: dict[Rivalry, Score]) -> list[str]:
    """A sentence for each rivalry."""
    return [
        printable(
            f"{person} against {bot}, {table_name(game, players, teams)}: "
            f"won {score.wins:,} of "
            f"{counted(score.games, 'game')} ({score.wins / score.games:.0%}), "
            f"{score.points / score.games:+.1f} points a game{_mean_cost(score.costs)}"
        )
        for (person, game, players, bot, teams), score in scores.items()
    ] or ["No games against bots have been finished yet."]


def table_name(game: str, players: int, teams: bool) -> str:
    return f"{game_title(game)} for {players}{' in teams' * teams}"


def _mean_cost(costs: list[float]) -> str:
    if not costs:
        return ""
    return f"; mistakes cost {fmean(costs):.1%} of a win a game, in {len(costs):,} reviewed"


def _folder() -> Path:
    return stored.data_folder() / "results"
