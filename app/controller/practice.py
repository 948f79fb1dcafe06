"""Puzzles: the positions of a person's dearest mistakes, which come back until they are solved."""

from collections.abc import Callable, Collection
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from wildsuit.envs.files.disk import reading
from wildsuit.envs.narration.events import events_of
from wildsuit.envs.narration.sentences import move_in_words, narrate, title
from wildsuit.envs.narration.words import YOU, Phrase, counted, mid_sentence
from wildsuit.envs.utils.messages import cause_of

from . import coach, reviews, saves, stored, your_games
from .your_games import YourGame

MOST_CAUGHT_UP = 10  # Unreviewed games that a sitting begins by reviewing.


class _Open(NamedTuple):
    game: Path
    mistake: reviews.Mistake


class Puzzle:
    """It keeps only what the person could see, so nothing else can be shown or graded on."""

    def __init__(self, path: Path, mistake: reviews.Mistake) -> None:
        kept = YourGame(path)
        game, self.names = kept.seated_match.game, kept.seated_match.lineup.names
        self.file, self.mistake, self.when = reviews.path_of(path.stem), mistake, kept.when
        with reading(self.file):
            if [turn.seat for turn in game.history[mistake.turn :][:1]] != [mistake.seat]:
                raise ValueError(f"turn {mistake.turn} of its game is not seat {mistake.seat}'s")
        self.view = next(islice(game.replay(), mistake.turn, None)).view(mistake.seat)
        self.played = game.history[mistake.turn].text

    def log(self) -> list[list[Phrase]]:
        view = self.view
        return [narrate(event, view.rules, self.names, [view.seat]) for event in events_of(view)]


class Practice:
    """One sitting, with each open puzzle once: those missed before, and then the dearest.

    Making it takes a moment. With `people`, it has only the puzzles of those names.
    """

    def __init__(self, complain: Callable[[str], object], people: Collection[str] = ()) -> None:
        self._complain, self._people = complain, people
        self._catch_up()
        found = stored.read_each(saves.finished(), self._open_in, "a review", complain)
        self._open = sorted(
            (each for puzzles in found for each in puzzles),
            key=lambda each: (each.mistake.puzzle != "missed", -each.mistake.cost),
        )
        self._number = self._tried = self._solved = 0

    def next_puzzle(self) -> Puzzle | None:
        while self._number < len(self._open):
            self._number += 1
            try:
                return Puzzle(*self._open[self._number - 1])
            except ValueError as error:
                self._complain(f"skipped a puzzle: {error}")
        return None

    def heading(self, puzzle: Puzzle) -> list[str]:
        """The parts of a title."""
        again = ", again" * (puzzle.mistake.puzzle == "missed")
        name = puzzle.names[puzzle.view.seat]
        whose = "" if name == YOU else f" for {name}"
        place = f"Puzzle {self._number:,} of {len(self._open):,}{whose}{again}"
        return [place, title(puzzle.view.rules), puzzle.when]

    def answer(self, puzzle: Puzzle, move: str) -> tuple[str, list[Phrase]]:
        """Judge a legal move as the review does. Gives the verdict, and the reasons."""
        from wildsuit.agents.search.review import judge

        view, names = puzzle.view, puzzle.names
        moment = judge(view, view.spelt(*view.read_move(move)), names)
        self._tried, self._solved = self._tried + 1, self._solved + (not moment.better)
        try:
            _mark(puzzle, solved=not moment.better)
        except (OSError, ValueError) as error:
            self._complain(f"the answer could not be saved: {cause_of(error)}")
        then: Phrase = [
            f"In the game {mid_sentence(names[view.seat])} chose ",
            *move_in_words(view.rules.deck, puzzle.played, names),
            f", which cost {puzzle.mistake.cost:.1%} of a win.",
        ]
        verdict = "Not solved: it will come back" if moment.better else "Solved"
        return verdict, [*coach.moment_lines(moment, names), [], then]

    def summary(self) -> str:
        if not self._open:
            whose = " for that name" * bool(self._people)
            return f"There are no puzzles{whose}. Up to three come from each game's mistakes."
        left = len(self._open) - self._solved
        rest = f"Still to solve: {counted(left, 'puzzle')}." if left else "None is left."
        return f"Solved {self._solved:,} of {self._tried:,} tried. {rest}" if self._tried else rest

    def _catch_up(self) -> None:
        games = stored.read_each(your_games.unreviewed(), YourGame, "a game", self._complain)
        try:
            for game in islice(games, MOST_CAUGHT_UP):
                game.review()
        except (OSError, ValueError) as error:
            self._complain(f"a review could not be saved: {cause_of(error)}")

    def _open_in(self, game: Path) -> list[_Open]:
        if not (path := reviews.path_of(game.stem)).exists():
            return []
        review = reviews.read(path)
        return [
            _Open(game, mistake)
            for mistake in review.mistakes
            if mistake.puzzle in ("new", "missed")
            and (not self._people or review.seats[mistake.seat].name in self._people)
        ]


def _mark(puzzle: Puzzle, solved: bool) -> None:
    review = reviews.read(puzzle.file)  # Another of its puzzles may have been answered since.
    for mistake in review.mistakes:
        if mistake.turn == puzzle.mistake.turn:
            mistake.puzzle = "solved" if solved else "missed"
    reviews.write(puzzle.file, review)
