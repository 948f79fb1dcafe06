"""The order in which things happen in a match. Both front ends play through this one loop."""

from collections.abc import Callable
from typing import Protocol

from wildsuit.envs.view import View

from .controller import Controller
from .narration import Event


class FrontEnd(Protocol):
    """What the loop needs of a display. Whatever may have to wait is a coroutine."""

    def show_game(self) -> None:
        """A game has been dealt, or is being continued."""

    def show_move(self, event: Event) -> None:
        """A move has been made."""

    async def hand_over(self, seat: int) -> None:
        """Hide the open hand, and wait until this seat's person has the keyboard."""

    async def persons_move(self, view: View) -> str:
        """A legal move from the person at the keyboard."""

    async def bots_move(self, choose: Callable[[], str]) -> str:
        """What `choose` returns, after a pause in which people can follow the game."""

    async def show_result(self) -> None:
        """The game is over."""

    async def wants_another(self) -> bool:
        """Whether to deal again. It must be false once the match is decided."""


async def play_match(controller: Controller, front_end: FrontEnd) -> None:
    """Play one game after another, for as long as they are wanted."""
    while True:
        await _play_game(controller, front_end)
        await front_end.show_result()
        if not (controller.plays_on_unasked or await front_end.wants_another()):
            return
        controller.deal_again()


async def _play_game(controller: Controller, front_end: FrontEnd) -> None:
    front_end.show_game()
    while not controller.game.over:
        if controller.bot_to_move:
            move = await front_end.bots_move(controller.bots_choice())
        else:
            view = controller.movers_view()
            if controller.at_keyboard != view.seat:
                await front_end.hand_over(view.seat)
                controller.at_keyboard = view.seat
            move = "pass" if drew_in_vain(view) else await front_end.persons_move(view)
        front_end.show_move(controller.play(move))


def drew_in_vain(view: View) -> bool:
    """Whether a draw has left nothing to do but pass, which is then done for the player."""
    return view.phase == "drew" and view.legal_moves() == ["pass"]
