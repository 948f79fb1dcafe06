"""Puzzles, line by line."""

from collections.abc import Callable, Collection
from contextlib import suppress

from wildsuit.controller.lineup import house_rules_lines
from wildsuit.controller.practice import Practice, Puzzle
from wildsuit.envs.game_state.view import View
from wildsuit.envs.narration.words import joined

from .line_io import LineIO, Quit
from .line_moves import MoveAsker

_MOVES_TOLD = 4


def practise(io: LineIO, complain: Callable[[str], object], people: Collection[str]) -> None:
    practice = Practice(complain, people)
    with suppress(Quit):
        while puzzle := practice.next_puzzle():
            io.say(f"{', '.join(practice.heading(puzzle))}. Find the best move, or skip.", "bold")
            if move := _PuzzleAsker(io, puzzle).ask():
                verdict, reasons = practice.answer(puzzle, move)
                io.say(f"{verdict}.", "bold")
                io.say_all(reasons)
                if io.interactive:
                    io.prompt("Press Enter to go on.")
            io.say()
    io.say(practice.summary())


class _PuzzleAsker(MoveAsker):
    COMMANDS = {
        **MoveAsker.COMMANDS,
        "log": "every move so far",
        "skip": "leave this puzzle for another time",
        "quit": "leave",
    }

    def __init__(self, io: LineIO, puzzle: Puzzle) -> None:
        super().__init__(io, puzzle.names)
        self._view, self._log = puzzle.view, [joined(move, " ") for move in puzzle.log()]

    def ask(self) -> str | None:
        """A legal move, or `None` to skip the puzzle."""
        view = self._view
        self._io.say_all([*house_rules_lines(view.rules), *self._log[-_MOVES_TOLD:]])
        self._show_table(view)
        while (typed := self._next_line(view)).casefold() != "skip":
            try:
                if move := self._whole_move(view, typed):
                    view.read_move(move)
                    return move
            except ValueError as error:
                self._say(f"No move made: {error}.")
        return None

    def _run_command(self, command: str, view: View) -> bool:
        if command == "hint":
            self._say("A puzzle has no hint. Any move shows the answer.")
        elif command == "log":
            self._io.say_all(self._log or ["No moves yet."])
        else:
            return super()._run_command(command, view)
        return True
