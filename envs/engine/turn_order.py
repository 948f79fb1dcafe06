"""Passing the turn on."""

from ..compiler.jit import inline
from .log import Event, note
from .seats import next_seat
from .state import Phase, Public, Rulebook, Table


@inline
def start_turn(public: Public) -> None:
    public.phase = Phase.TURN.value
    public.drawn = 0


@inline
def end_turn(rules: Rulebook, public: Public) -> None:
    public.to_move = next_seat(rules, public, public.to_move)
    start_turn(public)


@inline
def lose_turns(rules: Rulebook, table: Table, count: int) -> None:
    """Skip so many seats, from the one to move. Between two players, any number skips one."""
    for _ in range(min(count, 1) if rules.players == 2 else count):
        note(table, Event.SKIPPED, table.public.to_move, 0)
        end_turn(rules, table.public)


@inline
def end_game(public: Public, ending: Phase, winner: int) -> None:
    public.phase = ending.value
    public.winner = winner
