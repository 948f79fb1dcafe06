"""The game line by line."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress

from wildsuit.controller import calls, coach, offers, scoresheet, warm_up
from wildsuit.controller.analysis_board import AnalysisBoard
from wildsuit.controller.controller import Controller
from wildsuit.controller.lineup import house_rules_lines, record_names
from wildsuit.controller.turn_loop import play_match
from wildsuit.envs.files.record import Record
from wildsuit.envs.game_state.view import View
from wildsuit.envs.games.game import Game
from wildsuit.envs.narration.events import events_of
from wildsuit.envs.narration.sentences import (
    cards_phrase,
    headline,
    narrate,
    narrate_deal,
    title,
)
from wildsuit.envs.narration.words import Phrase, counted, joined, mid_sentence, plain
from wildsuit.envs.rules.cards import CALL
from wildsuit.envs.utils.checks import quoted

from .line_io import LineIO, Quit
from .line_moves import MoveAsker

_HIDE = "Press Enter to hide your hand."


class LineGame(MoveAsker):
    """The front end for a `LineIO`. It waits `pace` seconds before each bot's move."""

    COMMANDS = {
        "hint": "the expert's chance of winning with each move, and why",
        **MoveAsker.COMMANDS,
        "undo": "take back your last choice; the game then stays out of your results",
        "score": "the tally",
        "quit": "leave; the game is saved",
    }

    def __init__(self, controller: Controller, io: LineIO, pace: float = 0) -> None:
        super().__init__(io, controller.names)
        self._controller, self.pace = controller, pace
        self._events_told = 0
        self._last_told: list[Phrase] = []  # Of the last event, which grows when an offer ends.
        self._mark_told()

    def run(self) -> None:
        """Play until the match is decided or the player leaves, and close its files."""
        controller = self._controller
        try:
            self._say(f"{controller.lineup.summary}. Type help at any time.")
            self._io.say_all(house_rules_lines(controller.game.rules))
            if self._io.interactive and (guidance := controller.guidance()):
                self._io.paragraph(guidance)
            # These coroutines block and never suspend, so one `send` runs the whole match.
            # `asyncio.run` would hold back a Ctrl-C until the next line of input.
            with suppress(Quit, StopIteration):
                play_match(controller, self).send(None)
        finally:
            farewell = controller.leave()
            self._io.say_all(["", *farewell] if farewell else [])

    # What the turn loop calls.

    def show_game(self) -> None:
        controller, game = self._controller, self._controller.game
        self._say()
        if game.history or controller.is_practice:
            self._say(f"{controller.game_label.capitalize()}, after move {game.move_count}", "bold")
        else:
            self._say(joined(controller.narrate_deal(), " "), "bold")
        self._mark_told()
        self._io.say_all(controller.autosave.take_notices())

    def show_moves(self) -> None:
        controller, told = self._controller, self._events_told
        for number, event in enumerate(controller.events[max(told - 1, 0) :], max(told, 1)):
            lines = controller.narrate(event, controller.at_keyboard)
            self._io.say_all(x for x in lines if number > told or x not in self._last_told)
        self._mark_told()
        self._io.say_all(controller.autosave.take_notices())

    def show_thinking(self, seat: int) -> None:
        """A line for it would only fill the screen."""

    async def run_bot(self, choose: Callable[[], str]) -> str:
        return choose()

    async def pause(self, seconds: float) -> None:
        time.sleep(seconds)
        if self._controller.can_call_late and self._io.has_typed(CALL):
            self._call_late()

    async def hand_over(self, seat: int) -> None:
        controller, io = self._controller, self._io
        if not io.interactive:  # In a pipe nobody looks, and every line is a move.
            return
        if controller.at_keyboard is not None:
            self._ask(_HIDE)
        io.clear()
        self._ask(f"Pass the keyboard to {mid_sentence(controller.names[seat])}, then press Enter.")
        for event in controller.catch_up(seat):
            io.say_all(controller.narrate(event, seat))

    async def who_claims(self, phase: str, people: Sequence[int]) -> int | None:
        controller, io = self._controller, self._io
        if io.interactive and controller.at_keyboard is not None:
            if controller.at_keyboard != controller.events[-1].turn.seat:
                self._ask(_HIDE)
            io.clear()
            io.say_all(controller.narrate(controller.events[-1], None))
        word = "add" if phase == "set" else "jump"
        question = f"{plain(offers.question(controller.game, phase))} ({word} NAME, or Enter)"
        while (typed := self._ask(question, f"no|{word} .*|")).casefold() not in ("", "no"):
            if (seat := self._seat_named(typed, f"{word} ")) in people:
                return seat
            claims = (f"{word} {controller.names[seat]}" for seat in people)
            self._say(f"{quoted(typed)} is not an answer: type {' or '.join(claims)} or no.")
        return None

    async def nothing_to_lay(self, hand: Sequence[str]) -> None:
        self._io.say_all(offers.nothing_to_lay(self._controller.game, hand))
        self._ask("Press Enter to pass.", "p|pass|")

    async def persons_move(self, view: View) -> str | None:
        self._mark_told()  # The hand may be another person's now, who has been told already.
        self._show_table(view)
        if self._io.interactive:
            warm_up.start()
        while True:
            typed = self._next_line(view)
            if typed.casefold() == "pass" and self._has_just_passed(view):
                self._say("That pass has been made for you.")
                continue
            if typed.casefold() == CALL:
                if self._call_late():
                    return None
                continue
            try:
                if typed.casefold() == "undo":
                    self._controller.take_back()
                    return None
                if move := self._whole_move(view, typed):
                    self._controller.check(view, move)
                    return move
            except ValueError as error:
                self._say(f"No move made: {error}.")

    async def show_result(self) -> None:
        controller = self._controller
        _show_ending(self._io, controller.game, controller.names)
        if not controller.is_retry:
            self._say(scoresheet.tally_line(controller.seated_match))

    async def wants_another(self) -> bool:
        controller, io = self._controller, self._io
        if controller.is_retry:
            return False
        if io.interactive:  # A script would only be slowed down.
            controller.start_review()
        question, answers = "Play again?", ["yes", "no", "review", "why", "try", "rules"]
        if controller.match.over:
            question, answers = "The match is over. Look at the last game?", answers[1:]
        while io.interactive or not controller.match.over:
            answer = io.pick(question, answers)
            if answer in ("yes", "no"):
                return answer == "yes"
            if answer == "review":
                show_review(io, controller.analysis_board())
                controller.start_review().result()
            elif answer == "why":
                io.say_all(coach.why_lines(controller.game, controller.bot_seats, controller.names))
            elif answer == "try":
                try_again(io, controller.analysis_board(), self.pace)
            else:
                self._show_rules(controller.game.rules)
        return False

    def _mark_told(self) -> None:
        controller = self._controller
        self._events_told = len(controller.events)
        if controller.events:
            self._last_told = controller.narrate(controller.events[-1], controller.at_keyboard)

    # Reading a move, and what a player can ask for instead.

    def _ask(self, question: str, answers: str = ".*") -> str:
        """An answer that is no move. A late call may come before it."""
        while (typed := self._io.prompt(question, f"{CALL}|{answers}")).casefold() == CALL:
            self._call_late()
        return typed

    def _call_late(self) -> bool:
        try:
            self._controller.call_late()
        except ValueError as error:
            self._say(f"No call made: {error}.")
            return False
        self._say(calls.IN_TIME)
        return True

    def _has_just_passed(self, view: View) -> bool:
        """Whether a `pass` is a script's or a habit's answer to a draw that needed none."""
        own = [turn for turn in view.history if turn.seat == view.seat][-1:]
        ended_a_draw = [(turn.move, turn.phase) for turn in own] == [("pass", "drew")]
        return ended_a_draw and "pass" not in view.legal_moves()

    def _run_command(self, command: str, view: View) -> bool:
        if command == "score":
            self._say(scoresheet.tally_line(self._controller.seated_match))
        elif command == "hint":
            self._io.say_all(coach.hint_lines(view, self._controller.names))
        else:
            return super()._run_command(command, view)
        return True


def try_again(io: LineIO, board: AnalysisBoard, pace: float) -> None:
    """Ask for a move of a finished game, and play on from just before it."""
    while (typed := io.prompt("From which move? (its number, or back)")) != "back":
        try:
            if not (typed.isdecimal() and len(typed) < 9):
                raise ValueError(f"{quoted(typed)} is not a move's number")
            seat = board.seats[0] if len(board.seats) == 1 else None
            retry = Controller.of_retry(board, int(typed), seat)
        except ValueError as error:
            io.say(f"Cannot try again: {error}.")
        else:
            LineGame(retry, io, pace).run()
            return


def show_record(io: LineIO, record: Record) -> None:
    """Print a whole game, with every hand open."""
    game, names = record.game, record_names(record)
    deck, deal = game.rules.deck, next(record.replay())
    io.say(f"{title(game.rules)}, {counted(game.move_count, 'move')}", "bold")
    io.say_all(house_rules_lines(game.rules))
    if record.note:
        io.say(record.note)
    for seat, name in enumerate(names):
        io.say([f"{name} started with ", *cards_phrase(deck, deal.hand(seat)), "."])
    io.say(joined(narrate_deal(game, names), " "))
    io.say()
    for number, event in enumerate(events_of(game), 1):
        io.say(
            [f"{number:4}. ", *joined(narrate(event, game.rules, names, range(game.players)), " ")]
        )
    if game.to_move is None:
        _show_ending(io, game, names)
    else:
        io.say_all(["", f"The record ends here, with {mid_sentence(names[game.to_move])} to move."])


def show_review(io: LineIO, board: AnalysisBoard) -> None:
    """Print the mistakes of the reviewed seats."""
    for seat in board.seats:
        io.say_all(["", f"Reviewing the moves of {mid_sentence(board.names[seat])}..."])
        io.say_all(coach.review_lines(board.game, board.review(seat), board.names))


def _show_ending(io: LineIO, game: Game, names: Sequence[str]) -> None:
    io.say_all(["", *scoresheet.hands_added_up(game, names)])
    io.say(headline(game, names), "bold")
