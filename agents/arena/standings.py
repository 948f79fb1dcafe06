"""`TournamentResult`: what a round robin showed."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Self

from wildsuit.envs.files.disk import FilePath, write_atomically
from wildsuit.envs.rules import Rules

from .ratings import Standing, fit_ratings
from .result import MatchResult
from .schedule import ScheduledMatch
from .text import csv_text

FORMAT, VERSION = "wildsuit tournament", 1

Matrix = tuple[tuple[float | None, ...], ...]


@dataclass(frozen=True)
class TournamentResult:
    """`standings` has the best first. The matrices are in that order, and hold each row's result
    against each column, or `None` where no game was played. Intervals are 95%."""

    seed: int
    complete: bool  # False if the tournament was interrupted.
    games: int
    standings: tuple[Standing, ...]
    win_rates: Matrix = field(repr=False)
    points: Matrix = field(repr=False)
    matches: tuple[MatchResult, ...] = field(repr=False)
    rules: Rules = field(repr=False)

    @classmethod
    def of(
        cls, names: Sequence[str], matches: Mapping[tuple[int, int], ScheduledMatch], seed: int
    ) -> Self:
        begun = {pair: match for pair, match in matches.items() if match.tally.deals}
        results = {pair: MatchResult.of(match, seed) for pair, match in begun.items()}
        rules = next(iter(results.values())).rules
        ratings = fit_ratings(len(names), {pair: match.tally for pair, match in begun.items()})
        # Rounded, so that the last bit of a sum does not decide a tie.
        order = sorted(range(len(names)), key=lambda agent: -round(float(ratings.elo[agent]), 6))
        standings = tuple(
            Standing(
                agent=names[agent],
                elo=float(ratings.elo[agent]),
                elo_ci=ratings.interval(agent),
                lead_ci=None if after is None else ratings.lead_interval(agent, after),
                games=sum(result.games for pair, result in results.items() if agent in pair),
            )
            for agent, after in zip(order, [*order[1:], None], strict=True)
        )
        win_rates = {pair: result.win_rate for pair, result in results.items()}
        points = {pair: result.points for pair, result in results.items()}
        if rules.players == 2:
            win_rates |= {(other, one): 1 - rate for (one, other), rate in win_rates.items()}
            points |= {(other, one): 0 - mean for (one, other), mean in points.items()}

        def matrix(cells: Mapping[tuple[int, int], float]) -> Matrix:
            return tuple(tuple(cells.get((row, column)) for column in order) for row in order)

        return cls(
            seed=seed,
            complete=all(match.tally.deals == match.size for match in matches.values()),
            games=sum(result.games for result in results.values()),
            standings=standings,
            win_rates=matrix(win_rates),
            points=matrix(points),
            matches=tuple(results.values()),
            rules=rules,
        )

    def as_dict(self) -> dict[str, Any]:
        """Plain data, as `wildsuit tournament --json` prints it."""
        nested = {
            "standings": [asdict(standing) for standing in self.standings],
            "matches": [match.as_dict() for match in self.matches],
            "rules": self.rules.as_dict(),
        }
        return {"format": FORMAT, "version": VERSION, **vars(self) | nested}

    def save_csv(self, path: FilePath) -> None:
        """Write a row for each agent: its rating, then its win rate and points against each."""
        names = [standing.agent for standing in self.standings]
        header = ["rank", "agent", "elo", "elo_low", "elo_high", "games"]
        header += [f"{measure} v {name}" for measure in ("win_rate", "points") for name in names]
        agents = zip(self.standings, self.win_rates, self.points, strict=True)
        rows = [
            (rank, standing.agent, standing.elo, *standing.elo_ci, standing.games, *rates, *points)
            for rank, (standing, rates, points) in enumerate(agents, 1)
        ]
        write_atomically(path, csv_text([header, *rows]))

    def save_picture(self, path: FilePath) -> None:
        """Draw the ratings and the win rates, as a `.png`, `.svg` or `.pdf`."""
        from .picture import draw_tournament, picture_format  # Brings matplotlib with it.

        players = self.rules.players
        title = f"{self.rules.game}, {players} players, {self.games:,} games"
        picture = draw_tournament(
            title, self.standings, self.win_rates, players, picture_format(path)
        )
        write_atomically(path, picture)
