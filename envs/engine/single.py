"""Python's entry points for one table or view. Records pass fastest as arrays of one."""

from ..compiler.intrinsics import call_at
from ..compiler.jit import kernel
from .clues import add_lack, prove_lack
from .deal import deal, shuffle_deck
from .log import attach, detach, seen_by
from .options import call_is_due, list_moves
from .policy import call_policy, decision_key
from .rng import keyed, widened
from .scoring import add_game, points, reward
from .state import PRESUMED, Array
from .step import step
from .views import look


@kernel
def random_at(key: int, index: int) -> int:
    return keyed(key, index)


@kernel
def start(book: Array, table: Array, events: Array, key: int, stacked: bool) -> None:
    attach(table[0], events, table[:0])
    if stacked:
        table[0].secrets.rng = key
    else:
        shuffle_deck(book[0], table[0].secrets, key)
    deal(book[0], table[0])
    detach(table[0])


@kernel
def play(book: Array, table: Array, events: Array, known: Array, move: int, called: bool) -> None:
    attach(table[0], events, known)
    step(book[0], table[0], move, called != call_is_due(book[0], table[0].public, move))
    detach(table[0])


@kernel
def score(book: Array, table: Array, seat: int, for_wins: bool) -> tuple[int, float]:
    """The seat's points and reward."""
    return points(book[0], table[0], seat), reward(book[0], table[0], seat, for_wins)


@kernel
def tally_game(book: Array, scores: Array, winner: int, winnings: int) -> None:
    add_game(book[0], scores[0], winner, winnings)


@kernel
def state_lack(table: Array, events: Array, seat: int, cards: int) -> None:
    """For a typed position: the seat is known to hold none of these cards."""
    attach(table[0], events, table[:0])
    add_lack(table[0].public, seat, cards, PRESUMED, 0)
    prove_lack(table[0], seat, cards)
    detach(table[0])


@kernel
def take_view(
    book: Array, table: Array, events: Array, known: Array, seat: int, view: Array, seen: Array
) -> int:
    """Copy what the seat knows and the events that it saw, and return how many those are."""
    attach(table[0], events, known)
    look(book[0], table[0], seat, view[0])
    detach(table[0])
    return seen_by(events[: table[0].log.size], seat, seen)


@kernel
def legal_moves(book: Array, view: Array, moves: Array) -> int:
    return list_moves(book[0], view[0].options, moves)


@kernel
def needs_call(book: Array, view: Array, move: int) -> bool:
    return call_is_due(book[0], view[0].public, move)


@kernel
def calls_due(books: Array, book_of: Array, views: Array, moves: Array, due: Array) -> None:
    for row in range(len(views)):
        due[row] = call_is_due(books[book_of[row]], views[row].public, moves[row])


@kernel
def key_for(view: Array, game_key: int) -> int:
    return widened(decision_key(game_key, view[0].public))


@kernel
def observe(observer: int, book: Array, view: Array, row: Array) -> None:
    seen = view[0]
    facts = book[0], seen.public, seen.hand, seen.known, seen.options, seen.seat
    call_at(observer, (*facts, row.ctypes.data))


@kernel
def choose(
    policy: Array, books: Array, book_of: Array, views: Array, keys: Array, moves: Array
) -> None:
    """A compiled agent's move for each view."""
    for row in range(len(views)):
        view, rules = views[row], books[book_of[row]]
        moves[row] = call_policy(
            policy[0], rules, view.public, view.hand, view.known, view.options, keys[row]
        )


@kernel
def first_outside(actions: Array, count: int) -> int:
    """The first row whose action is not from 0 to `count - 1`, or -1.

    NumPy's `max` would use AVX-512, after which some Xeons run the whole step a quarter slower.
    """
    signs = 0
    for row in range(len(actions)):
        signs |= actions[row] | count - 1 - actions[row]
    for row in range(len(actions) * (signs < 0)):
        if not 0 <= actions[row] < count:
            return row
    return -1
