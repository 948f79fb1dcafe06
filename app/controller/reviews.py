"""What the coach found in each finished game: the people's mistakes, and which are puzzles.

Each game has a small file of its own. It outlasts the kept game, and any process may write it.
"""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from msgspec import Meta

from wildsuit.agents.diagnosis.kinds import DECISIONS, kind_of
from wildsuit.envs.files import schema
from wildsuit.envs.files.disk import reading
from wildsuit.envs.rules.presets import PRESETS
from wildsuit.envs.utils.checks import one_of, whole_number

from . import stored
from .seated_match import SeatedMatch

if TYPE_CHECKING:
    from .analysis_board import AnalysisBoard

FORMAT, VERSION = "wildsuit-review", 1


class Mistake(schema.Schema):
    seat: int
    turn: Annotated[int, Meta(ge=0)]  # Its place among the record's moves.
    kind: str
    cost: Annotated[float, Meta(ge=0, le=1)]
    puzzle: Literal["new", "missed", "solved"] | None


class GameReview(schema.Schema):
    game: str
    seats: list[stored.StoredSeat]
    teams: bool
    counts: bool  # Towards the results.
    mistakes: list[Mistake]

    def cost(self, seat: int, kind: str | None = None) -> float:
        """The win chance that the seat lost by its mistakes, or by those of one kind."""
        return sum(m.cost for m in self.mistakes if m.seat == seat and kind in (None, m.kind))


def path_of(name: str) -> Path:
    """For the kept game that has this name."""
    return _folder() / f"{name}.json"


def reviewer(seated_match: SeatedMatch, board: "AnalysisBoard", name: str) -> Callable[[], None]:
    """What reviews the finished game and writes its file. The match may go on meanwhile."""
    path, lineup, number = path_of(name), seated_match.lineup, seated_match.number
    counts = number not in seated_match.taken_back and number not in seated_match.costs

    def review() -> None:
        mistakes = [each for seat in lineup.people for each in _mistakes(board, seat)]
        rules, seats = lineup.rules, stored.store_seats(lineup.seats)
        if not path.exists():  # Or its solved puzzles would be new again.
            write(path, GameReview(rules.game, seats, rules.teams, counts, mistakes))

    return review


def _mistakes(board: "AnalysisBoard", seat: int) -> Iterator[Mistake]:
    review = board.review(seat)
    turns = (number for number, turn in enumerate(board.game.history) if turn.seat == seat)
    for turn, moment in zip(turns, review.moments, strict=True):
        if moment.better:
            kind = kind_of(moment.view, moment.played.move, moment.better.move)
            is_puzzle = moment in review.dearest
            yield Mistake(seat, turn, kind, round(moment.cost, 4), "new" if is_puzzle else None)


def write(path: Path, review: GameReview) -> None:
    stored.write(path, schema.dump(review, FORMAT, VERSION))


def read(path: Path) -> GameReview:
    with reading(path):
        review = schema.read(path, stored.MAX_BYTES, GameReview, FORMAT, VERSION)
        review.game = one_of("game", review.game, PRESETS)
        players = len(stored.load_seats(review.seats, review.teams))
        for mistake in review.mistakes:
            whole_number("a mistake's seat", mistake.seat, 0, players - 1)
            mistake.kind = one_of("a mistake's kind", mistake.kind, DECISIONS)
        return review


def counted_games(complain: Callable[[str], object]) -> list[GameReview]:
    """Those that count towards the results, oldest match first."""
    found = stored.read_each(stored.files_in(_folder()), read, "a review", complain)
    return [review for review in found if review.counts]


def _folder() -> Path:
    return stored.data_folder() / "reviews"
