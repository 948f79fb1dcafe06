"""A game's moves as the table sees them. A declined offer is not one of them."""

from dataclasses import dataclass, replace
from typing import Protocol

from ..game_state.history import OFFERS, PlayedMove
from ..game_state.view import View
from ..rules import Rules


class Played(Protocol):
    """What it takes to tell a `Game`, which imports its own drawing and so cannot be imported."""

    rules: Rules

    @property
    def opening(self) -> PlayedMove: ...
    @property
    def history(self) -> list[PlayedMove]: ...
    @property
    def phase(self) -> str: ...
    @property
    def winner(self) -> int | None: ...
    @property
    def winners(self) -> list[int]: ...
    @property
    def points(self) -> list[int]: ...


@dataclass(frozen=True)
class Event:
    """A move and all that it caused. The cards that a seat gained are for its eyes only."""

    turn: PlayedMove
    next_phase: str

    @property
    def settled(self) -> bool:
        """Whether the move's effects have acted, and do not wait for an offer or a swap."""
        return self.next_phase not in (*OFFERS, "swap")


def events_of(game: Played | View) -> list[Event]:
    """An event for each move that `move_count` counts."""
    events: list[Event] = []
    phases = [*(turn.phase for turn in game.history), game.phase]
    for turn, next_phase in zip(game.history, phases[1:], strict=True):
        add_turn(events, turn, next_phase)
    return events


def add_turn(events: list[Event], turn: PlayedMove, next_phase: str) -> None:
    """Add a move. What follows a declined offer is put down to the card that was laid."""
    if turn.declined:
        laid = events.pop().turn
        turn = replace(
            turn,
            **{name: getattr(laid, name) for name in _OF_THE_MOVE_ITSELF},
            reshuffled=laid.reshuffled or turn.reshuffled,
            taken=tuple(sorted(laid.taken + turn.taken)),
        )
    events.append(Event(turn, next_phase))


_OF_THE_MOVE_ITSELF = ("seat", "move", "phase", "called", "miscalled", "fined")
