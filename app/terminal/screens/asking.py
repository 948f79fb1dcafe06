"""`AskingScreen`: a table at which a person makes a move, in a game or in a puzzle."""

import asyncio
from collections.abc import Sequence

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.screen import Screen
from textual.widgets import Footer, Static

from wildsuit.controller import calls
from wildsuit.controller.controller import choices
from wildsuit.envs.game_state.history import OFFERS
from wildsuit.envs.game_state.view import IllegalMove, View
from wildsuit.envs.narration.sentences import catchable, what_is_asked
from wildsuit.envs.narration.words import YOU
from wildsuit.envs.rules import Rules
from wildsuit.envs.rules.cards import CALL, CATCH, SWAP

from . import pages
from .board import Board
from .dialogs import Answer
from .hand import Hand
from .pickers import SeatPicker, SuitPicker
from .themes import BADGE


class AskingScreen(Screen[Answer]):
    """A subclass sets `asked`, draws the board, and then waits for `_chosen_move`."""

    BINDINGS = [
        Binding("left", "move_cursor(-1)", show=False),
        Binding("right", "move_cursor(1)", show=False),
        Binding("up", "scroll_hand(-1)", show=False),
        Binding("down", "scroll_hand(1)", show=False),
        Binding("enter", "play_chosen", "Play", key_display="enter"),
        Binding("d", "move('draw')", "Draw"),
        Binding("p", "move('pass')", "Pass"),
        Binding("c", "move('challenge')", "Challenge"),
        Binding("k", "move('catch')", "Catch"),
        Binding("u", "toggle_call", "UNO!"),
        Binding("i", "unseen", show=False),
    ]
    rules: Rules | None = None
    names: Sequence[str] = ()

    def __init__(self) -> None:
        super().__init__()
        self.asked: View | None = None  # The position in which a person is to move now.
        self._answer: asyncio.Future[str | None] | None = None
        self._calling = False
        self._resumed = asyncio.Event()

    def compose(self) -> ComposeResult:
        self._heading, self._board = Static(id="heading", markup=False), Board()
        yield from (self._heading, self._board, Footer())

    def on_screen_resume(self) -> None:
        self._resumed.set()

    async def _until_in_front(self) -> None:
        """Play waits while the player reads a page."""
        while not self.is_active:
            self._resumed.clear()
            await self._resumed.wait()

    async def _chosen_move(self, view: View) -> str | None:
        answer = self._answer = asyncio.get_running_loop().create_future()
        self._board.say(self._question(view))
        self.refresh_bindings()
        if view.phase == "swap" and CATCH not in view.legal_moves():
            await self._until_in_front()
            self.action_move(SWAP)
        return await answer

    def _check(self, view: View, move: str) -> None:
        """Raise `ValueError` for a move that is not to be made."""
        view.read_move(move)

    def _question(self, view: View) -> Text:
        name = self.names[view.seat]
        yours = " Your chance " if view.phase in OFFERS else " Your turn "
        whose = Text.assemble((yours if name == YOU else f" {name} ", BADGE), " ")
        if self._calling:
            return Text.assemble(whose, (" UNO! ", "bold reverse"), " goes with your next move.")
        if offenders := catchable(view, self.names):
            return whose + Text(f"Press k to catch {offenders} without the call, before you move.")
        if calls.may_be_due(view):
            reminder = " Press u first, to call UNO."
        elif view.phase in OFFERS:
            reminder = " (Enter or p)"
        else:
            new_here = view.move_count < view.players and self._board.hand.chosen
            reminder = " Choose with ← → and Enter, or click." if new_here else ""
        return whose + Text(what_is_asked(view) + reminder)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """Which keys the footer offers. It is only asked again at a person's turn."""
        if action == "play_chosen" and self.asked:
            return self._enter_would_play() is not None
        if action == "move" and parameters != ("draw",):
            return bool(self.asked and parameters[0] in self.asked.legal_moves())
        return action != "toggle_call" or bool(self.rules and self.rules.uno_call)

    def action_move(self, choice: str) -> None:
        """Make a move, asking first for any suit or seat that it needs, or say why not."""
        if not (view := self.asked):
            return
        if len(moves := choices(view).get(choice, [choice])) > 1:
            picker = (SeatPicker if choice == SWAP else SuitPicker)(view, self.names, moves)
            picker.has_hint = hasattr(self, "action_hint")
            self.app.push_screen(picker, lambda move: self.action_move(move) if move else None)
            return
        move = f"{moves[0]} {CALL}" if self._calling else moves[0]
        try:
            self._check(view, move)
        except ValueError as error:
            self._calling &= isinstance(error, IllegalMove)  # The next key must not insist.
            reason = str(error).partition(" (you may")[0]  # The hand's marks say the rest.
            self._board.say(Text(f"No move made: {reason}.", "bold"))
            return
        self._give_answer(move)

    def _give_answer(self, move: str | None) -> None:
        if self._answer:
            self._answer.set_result(move)
        self.asked, self._answer, self._calling = None, None, False

    def action_play_chosen(self) -> None:
        if choice := self._enter_would_play():
            self.action_move(choice)

    def _enter_would_play(self) -> str | None:
        """The card under the cursor, or else the only move that there is."""
        moves = [move for move in choices(self.asked) if move != CATCH] if self.asked else []
        return self._board.hand.chosen or (moves[0] if len(moves) == 1 else None)

    def on_hand_clicked(self, message: Hand.Clicked) -> None:
        self._board.hand.choose(message.card)
        self.action_move(message.card)

    def on_piles_stock_clicked(self) -> None:
        self.action_move("draw")

    def action_toggle_call(self) -> None:
        if self.asked and calls.may_be_due(self.asked):
            self._calling = not self._calling
            self._board.say(self._question(self.asked))
        else:
            self.app.clear_notifications()
            self._call_apart()

    def _call_apart(self) -> None:
        """Answer a call that no move needs now."""
        self.notify("No call is due.", severity="warning")

    def action_move_cursor(self, step: int) -> None:
        self._board.hand.move_cursor(step)
        if self.asked:
            self._board.say(self._question(self.asked))

    def action_scroll_hand(self, rows: int) -> None:
        self._board.hand.scroll_rows(rows)

    def action_unseen(self) -> None:
        if self.asked:
            self.app.push_screen(pages.unseen_page(self.asked, self.names))
