"""Plays two moves out with `trained` in every seat, in worlds as likely as the real one.

The real hands alone would give a cost without bias, but one full of luck. So a Metropolis chain
starts from the real order of the stock, and swaps cards that the judged seats have not seen. It
keeps a swap if they would have seen the same game, with `trained` making the same moves. As it
starts from the real world, each of its worlds follows the exact posterior, however short it is.
"""

import numpy as np

from wildsuit.envs.compiler.intrinsics import copy_record, scratch
from wildsuit.envs.compiler.jit import compiled, inline, kernel
from wildsuit.envs.engine.deal import deal
from wildsuit.envs.engine.episodes import MISCALL
from wildsuit.envs.engine.hands import known_to
from wildsuit.envs.engine.log import MISCALLED, Event, as_seen, move_and_phase, unpacked
from wildsuit.envs.engine.options import allows, count_moves, is_forced, is_over, options
from wildsuit.envs.engine.policy import POLICY, call_policy
from wildsuit.envs.engine.rng import below, fraction, keyed, shuffle
from wildsuit.envs.engine.scoring import win_reward
from wildsuit.envs.engine.state import (
    KNOWN,
    MAX_CARDS,
    MAX_SEATS,
    TABLE,
    Array,
    Rulebook,
    Struct,
    Table,
    record,
)
from wildsuit.envs.engine.step import step

SWAPS = 16  # Tried between two playouts.
_RATING_STEPS = 16  # The network takes about as long for one move as the engine for so many.

_WORLD = record(table=TABLE, known=(KNOWN, MAX_SEATS))
CASE = record(
    # The game at its deal or, if later, just after the last reshuffle. Its stock is the chain.
    root=_WORLD,
    dealing="?",
    remembers="?",  # Whether these rules keep `known`.
    policy=POLICY,
    seats="i8",  # Those judged, as a set. `trained` had the others.
    mover="i8",
    phase="i8",
    played="i8",  # An action, with `MISCALL` added for a wrong call,
    usual="i8",  # and the one to compare it with.
    lost="f8",  # So far: how many more playouts the usual move has won,
    work="i8",  # and the time that it took, in the engine's steps.
)


@kernel
def compare(book: Array, cases: Array, past: Array, room: Array, key: int, count: int) -> None:
    """Add playouts to a case. `past` has the events since its root, and `room` holds one move's."""
    rules, case, world = book[0], cases[0], scratch(1, _WORLD)[0]
    places = scratch(MAX_CARDS, np.int64)
    held, unseen = _unseen_places(rules, case, past, places)
    for playout in range(count):
        luck = keyed(key, playout)
        for swap in range(SWAPS if held else 0):
            bits = keyed(luck, swap)
            one, other = places[below(keyed(bits, 0), held)], places[below(keyed(bits, 1), unseen)]
            _try_swap(rules, case, past, room, one, other, fraction(keyed(bits, 2)))
        _replay(rules, case, past, room, False, world)
        table = world.table
        table.log.events = 0
        table.secrets.rng = shuffle(table.secrets.stock, table.public.stock_size, keyed(luck, -1))
        gap = _play_out(rules, case, world, case.usual) - _play_out(rules, case, world, case.played)
        case.lost += gap * (rules.sides - 1) / rules.sides  # From rewards to shares of a win.


@inline
def _unseen_places(rules: Rulebook, case: Struct, past: Array, places: Array) -> tuple[int, int]:
    """List the places in the root's stock of the cards that other seats took, and then of those
    that are left. Returns how many were taken, and how many there are in all."""
    held, left = 0, rules.deck_size if case.dealing else case.root.table.public.stock_size + 0
    for event in past:
        kind, seat, _ = unpacked(event)
        left -= kind == Event.TOOK or kind == Event.STARTED
        if kind == Event.TOOK and not case.seats >> seat & 1:
            places[held] = left
            held += 1
    for place in range(left):
        places[held + place] = place
    return held, held + left


@compiled
def _try_swap(
    rules: Rulebook, case: Struct, past: Array, room: Array, one: int, other: int, chance: float
) -> None:
    stock, world = case.root.table.secrets.stock, scratch(1, _WORLD)[0]
    if stock[one] == stock[other]:
        return
    starters = _starters_left(rules, case)
    stock[one], stock[other] = stock[other], stock[one]
    if not (
        chance * _starters_left(rules, case) < starters
        and _replay(rules, case, past, room, False, world)  # Most fail without the network.
        and _replay(rules, case, past, room, True, world)
    ):
        stock[one], stock[other] = stock[other], stock[one]


@inline
def _starters_left(rules: Rulebook, case: Struct) -> int:
    """The start card was one of so many, so a deal is the less likely the more there were."""
    if not case.dealing:
        return 1
    count = 0
    for place in range(rules.deck_size - rules.players * rules.hand_size):
        count += rules.starters >> case.root.table.secrets.stock[place] & 1
    return count


@compiled
def _replay(
    rules: Rulebook, case: Struct, past: Array, room: Array, asks: bool, world: Struct
) -> bool:
    """Make the moves again from the root, and say whether the judged seats see the same.
    With `asks`, each other seat's move must be `trained`'s too."""
    _copy_world(rules, case, world, case.root)
    table, public, log, done = world.table, world.table.public, world.table.log, 0
    log.events, log.capacity, log.size = np.int64(room.ctypes.data), len(room), 0
    if case.dealing:
        deal(rules, table)
    while True:
        for event in room[: log.size]:
            if done == len(past) or not _look_alike(rules, case.seats, event, past[done]):
                return False
            done += 1
        if done == len(past):
            return public.to_move == case.mover and public.phase == case.phase
        kind, seat, payload = unpacked(past[done])
        move, log.size = move_and_phase(payload)[0], 0
        if kind != Event.MOVE or seat != public.to_move:
            return False
        if not allows(rules, options(rules, table), move):
            return False
        if asks and not case.seats >> seat & 1 and _usual_move(rules, case, table) != move:
            return False
        step(rules, table, move, payload >> MISCALLED & 1 != 0)
        case.work += 1


@inline
def _look_alike(rules: Rulebook, seats: int, event: int, other: int) -> bool:
    for seat in range(rules.players if event != other else 0):
        if seats >> seat & 1 and as_seen(event, seat) != as_seen(other, seat):
            return False
    return True


@compiled
def _play_out(rules: Rulebook, case: Struct, start: Struct, move: int) -> float:
    """The mover's reward. Unlike the search's rollout, this plays just as the arena would."""
    world = scratch(1, _WORLD)[0]
    _copy_world(rules, case, world, start)
    table = world.table
    step(rules, table, move % MISCALL, move >= MISCALL)
    while not is_over(table.public):
        step(rules, table, _usual_move(rules, case, table), False)
        case.work += 1
    return win_reward(rules, table.public.winner, case.mover)


@compiled
def _usual_move(rules: Rulebook, case: Struct, table: Table) -> int:
    seat, legal = table.public.to_move, options(rules, table)
    case.work += 0 if is_forced(rules, legal) else _RATING_STEPS * count_moves(rules, legal)
    hand, known = table.hands[seat], known_to(rules, table, seat)
    return call_policy(case.policy, rules, table.public, hand, known, legal, 0)


@inline
def _copy_world(rules: Rulebook, case: Struct, world: Struct, source: Struct) -> None:
    copy_record(world.table, source.table)
    for seat in range(rules.players * case.remembers):
        copy_record(world.known[seat], source.known[seat])
    world.table.log.known = np.int64(world.known.ctypes.data) * case.remembers
