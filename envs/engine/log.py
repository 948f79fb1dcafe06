"""The log of a game: all that happened, as events of one int64 each.

An event is its kind, a seat and a payload. `seen_by` keeps what one seat saw of them, and views,
the history observation and the sampling of games read nothing else.
"""

from collections.abc import Iterable
from enum import IntEnum
from typing import TypeVar

import numpy as np

from ..compiler.intrinsics import array_at
from ..compiler.jit import inline
from .state import PASS, Array, Phase, Table

Events = TypeVar("Events", int, Array)

HIDDEN = 63  # In place of a card that this seat did not see.
CAUSE = 6  # Where the cause lies in the payload of a card taken,
HOLDER = 6  # and the holder in that of a card shown.
# Where the parts lie in a move's payload, after the move's own number.
CALLED, MISCALLED, PHASE, PENDING = 9, 10, 11, 15


class Event(IntEnum):
    MOVE = 0
    TOOK = 1  # A card from the stock.
    STARTED = 2  # The dealer turned up the start card.
    DISCARDED = 3  # A card that lay in the discards when a typed position began.
    PENALISED = 4
    SKIPPED = 5
    REVERSED = 6
    RESHUFFLED = 7
    SWAPPED = 8  # With the seat in the payload.
    ROTATED = 9  # The payload is 1 if the hands went towards higher seats.
    RECEIVED = 10  # A card of the seat's new hand.
    # What a move proved. The payload is a set of cards.
    LACKED = 11  # The seat held none of them.
    DREW_ONE_OF = 12
    BLUFFED = 13  # It held one of them as it laid the top card,
    DID_NOT_BLUFF = 14  # or it held none.
    SHOWN = 15  # A card of the hand that the seat challenged.


class Cause(IntEnum):
    DEAL = 0
    DRAW = 1
    PENALTY = 2
    FINE = 3


@inline
def attach(table: Table, events: Array, known: Array) -> None:
    """Tell the table where its log lies during this call. An empty array keeps nothing."""
    table.log.events = np.int64(events.ctypes.data) if len(events) else 0
    table.log.capacity = len(events)
    table.log.known = np.int64(known.ctypes.data) if len(known) else 0


@inline
def detach(table: Table) -> None:
    table.log.events = table.log.known = 0
    table.log.skips_proofs = table.log.skips_clues = False


@inline
def note(table: Table, kind: Event, seat: int, payload: int) -> None:
    log = table.log
    if log.events:
        array_at(log.events, log.capacity, np.int64)[log.size] = (
            kind.value | seat << 4 | payload << 8
        )
        log.size += 1


@inline
def note_move(table: Table, move: int, called: bool, miscalled: bool) -> None:
    public = table.public
    context = public.phase << PHASE | public.pending << PENDING
    note(
        table,
        Event.MOVE,
        public.to_move,
        move | called << CALLED | miscalled << MISCALLED | context,
    )


def logged(events: Iterable[tuple[int, int, int]]) -> Array:
    """Events that no move caused, from each one's kind, seat and payload."""
    return np.array(
        [kind | int(seat) << 4 | int(data) << 8 for kind, seat, data in events], np.int64
    )


# Python reads events with these too.


@inline
def unpacked(event: Events) -> tuple[Events, Events, Events]:
    """The kind, the seat and the payload. In Python, also of each in an array."""
    return event & 15, event >> 4 & 15, event >> 8


@inline
def move_and_phase(payload: int) -> tuple[int, int]:
    return payload & (1 << CALLED) - 1, payload >> PHASE & 15


@inline
def as_seen(event: int, viewer: int) -> int:
    """The event as this seat saw it, or -1 if it saw nothing."""
    kind, seat, payload = unpacked(event)
    if seat == viewer:
        return event
    if kind == Event.TOOK:
        return event | HIDDEN << 8
    move, phase = move_and_phase(payload)
    declined = kind == Event.MOVE and move == PASS and phase >= Phase.SET
    return -1 if declined or kind == Event.RECEIVED or kind == Event.SHOWN else event


@inline
def seen_by(events: Array, viewer: int, seen: Array) -> int:
    """Write the events that this seat saw, and return how many there are."""
    size = 0
    for event in events:
        seen[size] = as_seen(event, viewer)
        size += seen[size] >= 0
    return size
