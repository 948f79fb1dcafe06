"""`TableScreen`: the full-screen front end, from the deal to the last score."""

import asyncio
from collections.abc import Callable, Sequence

from rich.text import Text
from textual import work
from textual.binding import Binding

from wildsuit.controller import calls, offers, scoresheet, warm_up
from wildsuit.controller.controller import Controller, choices
from wildsuit.controller.lineup import house_rules_lines
from wildsuit.controller.turn_loop import play_match
from wildsuit.envs.game_state.view import View
from wildsuit.envs.narration.events import Event
from wildsuit.envs.narration.sentences import (
    card_of,
    headline,
    known_cards,
    title,
)
from wildsuit.envs.narration.words import Phrase, mid_sentence
from wildsuit.envs.rules import Rules
from wildsuit.envs.rules.cards import CATCH
from wildsuit.terminal.display import SLOWEST_PACE

from . import pages
from .asking import AskingScreen
from .background import in_background
from .board import LOG_LENGTH, log_entry
from .dialogs import EVERYWHERE, Cover, paragraphs
from .score import ScoreScreen
from .seats import shortened

_PACES = (0, 0.2, 0.4, 0.8, 1.5, 3, SLOWEST_PACE)
_MOVES_CAUGHT_UP = 4  # Shown on the cover between two people. The log has the rest.


class TableScreen(AskingScreen[ValueError | None]):
    """Closes when the player asks for the menu, or with the error of a bot that could not move."""

    BINDINGS = [
        Binding("h", "hint", "Hint"),
        Binding("z", "take_back", show=False),
        Binding("tab", "next_hand", "Next hand"),
        Binding("l", "whole_log", show=False),
        Binding("plus,equals_sign", "change_pace(-1)", show=False),
        Binding("minus", "change_pace(1)", show=False),
        Binding("m", "dismiss", "Menu"),
        *EVERYWHERE,
    ]
    rules: Rules

    def __init__(self, controller: Controller, pace: float) -> None:
        super().__init__()
        self.controller, self.rules, self.pace = controller, controller.game.rules, pace
        self._watched = 0  # The bot whose hand is shown when no person plays.
        self.names = controller.names
        self._events: list[Event] = []  # Those shown. The controller may be ahead, in an offer.
        self._opening: list[list[Phrase]] = []  # What the log says before the first move.

    def on_mount(self) -> None:
        self._play_match()

    @property
    def viewer(self) -> int | None:
        """The seat whose hand is shown."""
        return self.controller.at_keyboard if self.controller.people else self._watched

    @work
    async def _play_match(self) -> None:
        failure = None
        try:
            await play_match(self.controller, self)
        except ValueError as error:
            failure = error
        await self._until_in_front()
        self.dismiss(failure)

    # What the turn loop calls.

    def show_game(self) -> None:
        changes: list[list[Phrase]] = [[[line]] for line in house_rules_lines(self.rules)]
        self._opening = [*changes, self.controller.narrate_deal()]
        if guidance := self.controller.guidance():
            self._opening.insert(0, [[guidance]])
        self.show_moves()

    def show_moves(self) -> None:
        self._events = list(self.controller.events)
        if not self.controller.effects_wait:
            self._show("")

    def show_thinking(self, seat: int) -> None:
        names = self.controller.names
        watched = "" if self.controller.people else f"   Below: the hand of {names[self._watched]}"
        self._board.say(f"{names[seat]} is thinking…{watched}")

    async def run_bot(self, choose: Callable[[], str]) -> str:
        return await in_background(choose)

    async def pause(self, seconds: float) -> None:
        # Even with no pace there is a pause, in which the screen is drawn and keys are read.
        await asyncio.sleep(max(seconds, 0.001))
        await self._until_in_front()

    async def hand_over(self, seat: int) -> None:
        controller, name = self.controller, mid_sentence(self.controller.names[seat])
        if self.viewer is not None and controller.events[-1].turn.seat == self.viewer:
            self._show(f"Next to move: {name}.")
            await asyncio.sleep(self.pace)  # Lets the last mover see what the move has brought.
        controller.at_keyboard = None
        self._show("")  # Or the last hand would show for a moment when the cover comes off.
        # Not Enter, or pressing it twice for a move would show the next hand.
        show = ("space", "Space shows the hand", None)
        await self._ask_under_cover([f"Pass the keyboard to {name}"], self._in_public(seat), [show])

    async def who_claims(self, phase: str, people: Sequence[int]) -> int | None:
        controller = self.controller
        controller.at_keyboard = None
        self.visible = False  # Its prompt and its keys would tell what the last look found.
        self.refresh_bindings()
        looks = [
            (str(key % 10), f"[{key % 10}] {shortened(controller.names[seat], 10)}", seat)
            for key, seat in enumerate(people, 1)
        ]
        text = self._in_public(None) + "\nYour number shows your hand, and you may still pass."
        question = offers.question(controller.game, phase)
        return await self._ask_under_cover(
            question, text, [*looks, ("enter,p", "Enter: nobody", None)]
        )

    async def nothing_to_lay(self, hand: Sequence[str]) -> None:
        cards, nothing = offers.nothing_to_lay(self.controller.game, hand)
        await self._ask_under_cover(nothing, paragraphs([cards]), [("p,enter", "p passes", None)])

    async def _ask_under_cover(
        self, heading: Phrase, text: Text, answers: Sequence[tuple[str, str, int | None]]
    ) -> int | None:
        await self._until_in_front()
        return await self.app.push_screen_wait(Cover(heading, text, answers))

    def _in_public(self, seat: int | None) -> Text:
        """The last moves as an onlooker saw them, from this seat's own if it is among them."""
        events = self.controller.events if seat is None else self.controller.catch_up(seat)
        told = (self.controller.narrate(event, None) for event in events[-_MOVES_CAUGHT_UP:])
        return Text("\n").join(map(log_entry, told))

    async def persons_move(self, view: View) -> str | None:
        self.asked = view
        self._show("")
        self.call_after_refresh(warm_up.start)
        return await self._chosen_move(view)

    async def show_result(self) -> None:
        controller = self.controller
        self._show(Text(headline(controller.game, controller.names), "bold"))
        controller.start_review()
        await asyncio.sleep(self.pace * (4 if controller.plays_on_unasked else 1.5))
        await self._until_in_front()

    async def wants_another(self) -> bool:
        return await self.app.push_screen_wait(ScoreScreen(self.controller))

    # What is shown.

    def _show(self, prompt: str | Text) -> None:
        controller, game = self.controller, self.controller.game
        goal = f" · first to {target:,} points" if (target := controller.match.target) else ""
        self._heading.update(f"{title(self.rules)} · {controller.game_label}{goal}", layout=False)
        log = [controller.narrate(event, self.viewer) for event in self._events[-LOG_LENGTH:]]
        self._board.show(
            self.asked or game.view(self.viewer or 0),
            controller.names,
            hand=[] if self.viewer is None else game.hand(self.viewer),
            log=[*self._opening, *log],
            playable=choices(self.asked) if self.asked else None,
            tally=scoresheet.side_tallies(controller.match),
        )
        self._board.say(prompt)
        self.visible = True
        for notice in controller.autosave.take_notices():
            self.notify(notice, severity="warning", markup=False, timeout=10)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "next_hand":
            return not self.controller.people
        if action in ("play_chosen", "move", "toggle_call", "hint") and not self.controller.people:
            return False
        return super().check_action(action, parameters)

    # What the player does.

    def _check(self, view: View, move: str) -> None:
        self.controller.check(view, move)

    def _call_apart(self) -> None:
        try:
            self.controller.call_late()
        except ValueError as error:
            self.notify(f"No call made: {error}.", severity="warning")
        else:
            self.notify(calls.IN_TIME, timeout=2)
            if self.asked and CATCH in self.asked.legal_moves():
                self._give_answer(None)

    def action_hint(self) -> None:
        def point_to(ranked: list[str]) -> None:
            self._board.hand.choose(card_of(ranked[0]))

        if self.asked:
            self.app.push_screen(pages.hint_page(self.asked, self.controller.names, point_to))

    def action_take_back(self) -> None:
        if not self._answer:
            return
        try:
            self.controller.take_back()
        except ValueError as error:
            self._board.say(Text(f"Nothing was taken back: {error}.", "bold"))
        else:
            self._give_answer(None)

    def action_next_hand(self) -> None:
        self._watched = (self._watched + 1) % self.rules.players
        self._show(f"Below: the hand of {self.controller.names[self._watched]}")

    def action_whole_log(self) -> None:
        moves = (self.controller.narrate(event, self.viewer) for event in self._events)
        known = known_cards(self.asked, self.controller.names) if self.asked else []
        self.app.push_screen(pages.log_page(moves, known))

    def action_change_pace(self, step: int) -> None:
        nearest = min(range(len(_PACES)), key=lambda place: abs(_PACES[place] - self.pace))
        self.pace = _PACES[min(max(nearest + step, 0), len(_PACES) - 1)]
        self.app.clear_notifications()
        self.notify(f"Bots wait {self.pace:g} s before a move.", timeout=1.5)
