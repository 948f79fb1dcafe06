"""The order in which things happen in a match. Both front ends play through this one loop."""

import time
from collections.abc import Callable
from typing import Protocol

from wildsuit.envs.game_state.view import View

from .controller import Controller

OFFER_TIME = 0.4  # Seconds in which bots answer offers. It passes whether or not any is asked.


class FrontEnd(Protocol):
    """What the loop needs of a display. Whatever may have to wait is a coroutine."""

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

    async def persons_move(self, view: View) -> str | None:
        """A legal move from the person at the keyboard, or `None` after a move was taken back."""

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
    await _answer_secret_offers(controller, front_end)  # A save may have been made during one.
    front_end.show_game()
    while not controller.game.over:
        next_move = _bots_move if controller.bot_to_move else _persons_move
        if (move := await next_move(controller, front_end)) is None:
            front_end.show_game()
            continue
        controller.play(move)
        # A move is shown only after the offers that follow it, and always equally long after.
        due = time.monotonic() + min(front_end.pace, OFFER_TIME)
        if controller.offers_may_follow:
            await _answer_secret_offers(controller, front_end)
            await front_end.pause(max(due - time.monotonic(), 0))
        front_end.show_moves()


async def _bots_move(controller: Controller, front_end: FrontEnd) -> str:
    due = time.monotonic() + front_end.pace
    front_end.show_thinking(controller.movers_view().seat)
    move = await front_end.run_bot(controller.bots_choice())
    await front_end.pause(max(due - time.monotonic(), 0))
    return move


async def _persons_move(controller: Controller, front_end: FrontEnd) -> str | None:
    view = controller.movers_view()
    if controller.at_keyboard != view.seat:
        await front_end.hand_over(view.seat)
        controller.at_keyboard = view.seat
    return "pass" if drew_in_vain(view) else await front_end.persons_move(view)


async def _answer_secret_offers(controller: Controller, front_end: FrontEnd) -> None:
    """Go on until no offer is open, or one is for the person at the keyboard.

    Passing the keyboard would show that the next person holds the card, so it is laid for them.
    """
    while controller.offer_is_secret:
        if controller.bot_to_move:
            controller.play(await front_end.run_bot(controller.bots_choice()))
        else:
            view = controller.movers_view()
            controller.play(view.with_call(next(m for m in view.legal_moves() if m != "pass")))
