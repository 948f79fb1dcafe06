"""The order in which things happen in a match. Both front ends play through this one loop."""

import time
from collections.abc import Callable, Sequence
from typing import Protocol

from wildsuit.envs.game_state.history import OFFERS
from wildsuit.envs.game_state.view import View
from wildsuit.envs.narration.sentences import card_of

from . import offers
from .controller import Controller

OFFER_TIME = 0.4  # Seconds in which bots answer offers. It passes whether or not any is asked.
CALL_PACES = 3  # A bot waits so many times as long while a person can still make a missed call.


class FrontEnd(Protocol):
    """What the loop needs of a display. Whatever may have to wait is a coroutine.

    While it waits, a person may make a late call, which gives the controller another `game`.
    """

    pace: float  # Seconds before a bot's move.

    def show_game(self) -> None:
        """A game has been dealt, or goes on from a position."""

    def show_moves(self) -> None:
        """The controller has new events, or more to say about the last one."""

    def show_thinking(self, seat: int) -> None:
        """It is this bot's turn."""

    async def run_bot(self, choose: Callable[[], str]) -> str:
        """What `choose` returns. Nothing may show that it was called."""

    async def pause(self, seconds: float) -> None:
        """Wait, and change nothing that is shown."""

    async def hand_over(self, seat: int) -> None:
        """Hide the open hand, and wait until this seat's person has the keyboard."""

    async def who_claims(self, phase: str, people: Sequence[int]) -> int | None:
        """Hide the open hand, and ask all these people whether one wants to lay on the top card."""

    async def nothing_to_lay(self, hand: Sequence[str]) -> None:
        """Stand in for an offer that the person does not have: it takes one answer too."""

    async def persons_move(self, view: View) -> str | None:
        """A legal move from the person at the keyboard, or `None` if the game was changed."""

    async def show_result(self) -> None:
        """The game is over."""

    async def wants_another(self) -> bool:
        """Whether to deal again. It must be false if the match has no next game."""


async def play_match(controller: Controller, front_end: FrontEnd) -> None:
    """Play one game after another, for as long as they are wanted."""
    while True:
        await _play_game(controller, front_end)
        await front_end.show_result()
        if not (controller.plays_on_unasked or await front_end.wants_another()):
            return
        controller.deal_again()


def drew_in_vain(view: View) -> bool:
    """Whether a draw has left nothing to do but pass, which is then done for the player."""
    return view.phase == "drew" and view.legal_moves() == ["pass"]


async def _play_game(controller: Controller, front_end: FrontEnd) -> None:
    await _settle_offers(controller, front_end)  # A save may have been made during them.
    front_end.show_game()
    while not controller.game.over:
        turns = len(controller.game.history)
        next_move = _bots_move if controller.bot_to_move else _persons_move
        if move := await next_move(controller, front_end):
            controller.play(move)
            await _settle_offers(controller, front_end)
        taken_back = len(controller.game.history) < turns
        (front_end.show_game if taken_back else front_end.show_moves)()


async def _bots_move(controller: Controller, front_end: FrontEnd) -> str | None:
    game = controller.game
    due = time.monotonic() + front_end.pace * (CALL_PACES if controller.can_call_late else 1)
    front_end.show_thinking(controller.movers_view().seat)
    move = await front_end.run_bot(controller.bots_choice())
    await front_end.pause(max(due - time.monotonic(), 0))
    return move if controller.game is game else None


async def _persons_move(controller: Controller, front_end: FrontEnd) -> str | None:
    if controller.at_keyboard != (seat := controller.game.to_move or 0):
        await front_end.hand_over(seat)
        controller.at_keyboard = seat
    view = controller.movers_view()
    return "pass" if drew_in_vain(view) else await front_end.persons_move(view)


async def _settle_offers(controller: Controller, front_end: FrontEnd) -> None:
    """Go through the offers that may follow the last move, whether or not anybody has one."""
    phases = list(OFFERS)
    while phases and controller.events:
        phase, moves = phases.pop(0), controller.game.move_count
        if seats := offers.could_be_offered(controller.game, controller.events[-1].turn, phase):
            await _settle(controller, front_end, phase, seats)
        if controller.game.move_count > moves:  # The card that was added has offers of its own.
            phases = list(OFFERS)


async def _settle(
    controller: Controller, front_end: FrontEnd, phase: str, seats: Sequence[int]
) -> None:
    """One kind of offer on one card. That of a lone person is left open, as an ordinary move."""
    people = [seat for seat in seats if seat in controller.people and controller.hot_seat]
    claims = await _claims(controller, front_end, phase, people) if people else {}
    due, moves = time.monotonic() + min(front_end.pace, OFFER_TIME), controller.game.move_count
    while (controller.game.phase, controller.game.move_count) == (phase, moves):
        if controller.bot_to_move:
            controller.play(await front_end.run_bot(controller.bots_choice()))
        elif people:
            controller.play(claims.get(controller.movers_view().seat, "pass"))
        else:
            break
    if set(seats) != {controller.at_keyboard}:
        await front_end.pause(max(due - time.monotonic(), 0))


async def _claims(
    controller: Controller, front_end: FrontEnd, phase: str, people: list[int]
) -> dict[int, str]:
    """The card that one of these people wants to lay, by its seat.

    Anybody may look at their hand and pass, so that a look tells the others nothing.
    """
    with controller.effects_untold():
        front_end.show_moves()
        while True:
            if people != [controller.at_keyboard]:
                controller.at_keyboard = await front_end.who_claims(phase, people)
            if (seat := controller.at_keyboard) is None:
                return {}
            if view := offers.offer_to(controller.game, seat, phase):
                if (move := await front_end.persons_move(view)) is None:
                    continue
                if card_of(move) != "pass":
                    return {seat: move}
            else:
                await front_end.nothing_to_lay(offers.hand_before_effects(controller.game, seat))
            if people == [seat]:
                return {}
