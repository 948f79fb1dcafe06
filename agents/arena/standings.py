"""`TournamentResult`: what a round robin showed."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Self

from wildsuit.envs.agent_api.random_moves import MoveCounts, RandomMoves, random_moves
from wildsuit.envs.files.disk import FilePath
from wildsuit.envs.files.outputs import GAMES_CSV, PICTURE, RATINGS_CSV, picture_format
from wildsuit.envs.rules import Rules

from .each_game import plain_rows, require_kept
from .ratings import Standing, fit_ratings
from .result import Evaluation
from .schedule import ScheduledMatch
from .statistics import Interval
from .text import csv_text, result_dict, what_was_played

FORMAT, VERSION = "wildsuit tournament", 1

Matrix = tuple[tuple[float | None, ...], ...]
IntervalMatrix = tuple[tuple[Interval | None, ...], ...]


@dataclass(frozen=True)
class TournamentResult:
    """`standings` has the best first. The matrices are in that order, and hold each row's result
    against each column, or `None` where no game was played. Intervals are 95%."""

    seed: int
    complete: bool  # False if the tournament was interrupted.
    target: int | None  # With one, each of the games is a whole match.
    adjusted: bool  # Whether the ratings and the matrices have the cards' luck taken out.
    games: int
    standings: tuple[Standing, ...]
    win_rates: Matrix = field(repr=False)
    win_rates_ci: IntervalMatrix = field(repr=False)
    points: Matrix = field(repr=False)
    points_ci: IntervalMatrix = field(repr=False)
    matches: tuple[Evaluation, ...] = field(repr=False)
    random_moves: dict[str, RandomMoves] = field(repr=False, hash=False)  # Of each `TextAgent`.
    rules: Rules = field(repr=False)

    @classmethod
    def of(
        cls, names: Sequence[str], matches: Mapping[tuple[int, int], ScheduledMatch], seed: int
    ) -> Self:
        begun = {pair: match for pair, match in matches.items() if match.tally.deals}
        results = {pair: Evaluation.of(match, seed) for pair, match in begun.items()}
        terms = next(iter(begun.values())).pairing.terms
        wins = {
            pair: (match.tally.adjusted if terms.adjust else match.tally.whole).wins
            for pair, match in begun.items()
        }
        ratings = fit_ratings(len(names), terms.rules.sides, wins, terms.adjust)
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
        cells = {pair: result.best_estimates for pair, result in results.items()}
        if terms.rules.sides == 2:
            cells |= {(other, one): cell.mirrored() for (one, other), cell in cells.items()}

        def matrix(name: str) -> Any:
            return tuple(
                tuple(getattr(cells.get((row, column)), name, None) for column in order)
                for row in order
            )

        return cls(
            seed=seed,
            complete=all(match.tally.deals == match.size for match in matches.values()),
            target=terms.target,
            adjusted=terms.adjust,
            games=sum(result.games for result in results.values()),
            standings=standings,
            win_rates=matrix("win_rate"),
            win_rates_ci=matrix("win_rate_ci"),
            points=matrix("points"),
            points_ci=matrix("points_ci"),
            matches=tuple(results.values()),
            random_moves=random_moves(sum((m.text_moves for m in begun.values()), MoveCounts())),
            rules=terms.rules,
        )

    def as_dict(self) -> dict[str, Any]:
        """Plain data, as `wildsuit tournament --json` prints it."""
        return result_dict(FORMAT, VERSION, self) | {
            "standings": [asdict(standing) for standing in self.standings],
            "matches": [match.as_dict() for match in self.matches],
        }

    def save_csv(self, path: FilePath) -> None:
        """Write a row for each agent: its rating, its win rate and points against each, and then
        their intervals."""
        names = [standing.agent for standing in self.standings]
        matrices = {"win_rate": self.win_rates, "points": self.points}
        for measure, intervals in (("win_rate", self.win_rates_ci), ("points", self.points_ci)):
            for end, word in enumerate(("low", "high")):
                ends = tuple(tuple(cell and cell[end] for cell in row) for row in intervals)
                matrices[f"{measure}_{word}"] = ends
        header = ["rank", "agent", "elo", "elo_low", "elo_high", "games"]
        header += [f"{measure} v {name}" for measure in matrices for name in names]
        cells = (itertools.chain(*row) for row in zip(*matrices.values(), strict=True))
        rows = [
            (rank, standing.agent, standing.elo, *standing.elo_ci, standing.games, *row)
            for rank, (standing, row) in enumerate(zip(self.standings, cells, strict=True), 1)
        ]
        RATINGS_CSV.write(path, csv_text([header, *rows]))

    def save_games_csv(self, path: FilePath) -> None:
        """Write a row for each game of each match. It needs `keep_games`."""
        header = ("agent", "opponent", *require_kept(self.matches[0].each_game).dtype.names)
        rows = (
            (match.agent, match.opponent, *row)
            for match in self.matches
            for row in plain_rows(require_kept(match.each_game))
        )
        GAMES_CSV.write(path, csv_text(itertools.chain([header], rows)))

    def save_picture(self, path: FilePath) -> None:
        """Draw the ratings and the win rates, as a `.png`, `.svg` or `.pdf`."""
        from .picture import draw_tournament  # Brings matplotlib with it.

        title = what_was_played(self.rules, self.games, self.target) + ", adjusted" * self.adjusted
        rates = self.win_rates, self.win_rates_ci, 1 / self.rules.sides
        PICTURE.write(path, draw_tournament(title, self.standings, *rates, picture_format(path)))
