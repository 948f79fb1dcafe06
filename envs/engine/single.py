"""Python's entry points for one table. Records arrive as arrays of one, which pass fastest."""

from ..observations.v0 import observe
from .jit import kernel
from .machine import copy_record
from .options import call_is_due, list_moves, options
from .policy import ask
from .rng import keyed
from .scoring import points, reward
from .state import Array
from .step import step
from .stock import deal, deal_from_stock


@kernel
def random_at(key: int, index: int) -> int:
    return keyed(key, index)


@kernel
def start(book: Array, table: Array, key: int, stacked: bool) -> None:
    if stacked:
        table[0].secrets.rng = key
        deal_from_stock(book[0], table[0])
    else:
        deal(book[0], table[0], key)


@kernel
def play(book: Array, table: Array, move: int, called: bool) -> None:
    step(book[0], table[0], move, called != call_is_due(book[0], table[0].public, move))


@kernel
def score(book: Array, table: Array, seat: int, for_wins: bool) -> tuple[int, float]:
    """The seat's points and reward."""
    return points(book[0], table[0], seat), reward(book[0], table[0], seat, for_wins)


@kernel
def look(book: Array, table: Array, seat: int, view: Array) -> None:
    """Copy what the seat knows."""
    public, seen = table[0].public, view[0]
    copy_record(seen.public, public)
    copy_record(seen.hand, table[0].hands[seat])
    seen.seat = seat
    seen.options = options(book[0], table[0]) if seat == public.to_move else 0


@kernel
def legal_moves(book: Array, view: Array, moves: Array) -> int:
    return list_moves(book[0], view[0].options, moves)


@kernel
def needs_call(book: Array, view: Array, move: int) -> bool:
    return call_is_due(book[0], view[0].public, move)


@kernel
def observation(book: Array, view: Array, out: Array) -> None:
    seen = view[0]
    observe(book[0], seen.public, seen.hand, seen.seat, seen.options, out)


@kernel
def choose(policy: Array, book: Array, view: Array, luck: int) -> int:
    seen = view[0]
    return ask(policy[0], book[0], seen.public, seen.hand, seen.options, luck)
