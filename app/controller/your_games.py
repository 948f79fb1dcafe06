"""The games that a user has left unfinished or has finished, as both front ends list them."""

import time
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path

from wildsuit.envs.files.outputs import PAGE, RECORD, require_outputs
from wildsuit.envs.files.record import Record
from wildsuit.envs.narration.sentences import headline
from wildsuit.envs.utils.messages import printable

from . import reviews, saves, stored
from .analysis_board import AnalysisBoard

NO_GAMES = "You have no games yet. Each one that you play is kept here."


class YourGame:
    """A saved match, or a finished game with its match as it stood then."""

    def __init__(self, path: Path) -> None:
        self.path, self.seated_match = path, saves.read_match(path)
        self.finished, self.written = saves.is_finished(path), stored.written(path)
        self.when = time.strftime("%Y-%m-%d %H:%M", time.localtime(self.written // 10**9))

    @property
    def state(self) -> str:
        game, names = self.seated_match.game, self.seated_match.lineup.names
        if self.finished:
            return headline(game, names)
        return "Between two games." if game.over else f"Unfinished, move {game.move_count + 1}."

    @property
    def summary(self) -> str:
        return f"{self.seated_match.lineup.summary}; game {self.seated_match.number}"

    @cached_property
    def board(self) -> AnalysisBoard:
        """For a review, which `ValueError` refuses as long as the game has hidden cards."""
        if not self.finished:
            raise ValueError("it is unfinished, and that would show its hidden cards")
        lineup = self.seated_match.lineup
        return AnalysisBoard(self.seated_match.game, lineup.names, lineup.people)

    def review(self) -> None:
        """Have its mistakes in the results and the puzzles, if they are not there yet."""
        reviews.reviewer(self.seated_match, self.board, self.path.stem)()

    def export(self) -> str:
        """Write its record and its page to the current folder, and say so."""
        board, stem = self.board, f"wildsuit-{self.path.stem}"
        file, page = f"{stem}.json", f"{stem}.html"
        require_outputs({"the record": (file, RECORD), "the page": (page, PAGE)})
        record = Record(board.game, tuple(board.names))
        record.save(file)
        PAGE.write(page, record.to_html([board.review(seat) for seat in board.seats]))
        return printable(f"Wrote {file} and {page} in {Path.cwd()}")

    def save(self) -> Path:
        """The file to continue from."""
        if self.finished:
            raise ValueError("it is finished")
        return self.path

    def discard(self) -> None:
        saves.claim(self.save())[1].delete()


def listed(complain: Callable[[str], object]) -> Iterator[YourGame]:
    """The unfinished and then the finished, newest first. Each is replayed as it is asked for."""
    paths = [*saves.unfinished(), *saves.finished()]
    return stored.read_each(paths, YourGame, "a game", complain)


def left_one_last() -> bool:
    """Whether the game that was played last is unfinished."""
    newest = [*saves.unfinished()[:1], *saves.finished()[:1]]
    return bool(newest) and not saves.is_finished(max(newest, key=stored.written))


def unreviewed() -> list[Path]:
    """The finished games that were left before their reviews were done, newest first."""
    return [path for path in saves.finished() if not reviews.path_of(path.stem).exists()]
