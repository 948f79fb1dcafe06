"""The latest moves as one seat saw them, a row of bytes each, with the newest last."""

import numpy as np

from ..compiler.intrinsics import array_at, clear_record, copy_columns, copy_record, scratch
from ..compiler.jit import compiled, inline, kernel
from ..engine.log import (
    CALLED,
    CAUSE,
    HIDDEN,
    MISCALLED,
    Cause,
    Event,
    as_seen,
    move_and_phase,
    unpacked,
)
from ..engine.piles import suit_of
from ..engine.seats import next_seat, places_ahead
from ..engine.state import (
    CARD_KINDS,
    MAX_CARDS,
    MAX_SEATS,
    MAX_SKIPS,
    SUITS,
    Array,
    MoveKind,
    Public,
    Rulebook,
    Struct,
    record,
)

MOVES = 64
START = 2 + MoveKind.CARD.value  # The `kind` of the start card's row.

# name: the highest value. Where a column can be empty, it holds 1 more than the number.
COLUMNS = {
    "kind": START,
    "seat": MAX_SEATS - 1,
    "card": CARD_KINDS,
    "suit": SUITS + 1,
    "phase": 6,
    "called": 1,
    "miscalled": 1,
    "drawn": CARD_KINDS,
    "victim": MAX_SEATS,
    "dealt": MAX_CARDS,
    "fined": 2,
    "skipped": MAX_SKIPS + 1,
    "reversed": 1,
    "swapped": MAX_SEATS,
    "rotated": 1,
    "reshuffled": 1,
}
(
    KIND, SEAT, CARD, SUIT, PHASE, WAS_CALLED, WAS_MISCALLED, DRAWN, VICTIM, DEALT, FINED, SKIPPED,
    REVERSED, SWAPPED, ROTATED, RESHUFFLED,
) = range(len(COLUMNS))  # fmt: skip
SHAPE = MOVES, len(COLUMNS)

_WIDTH, _BYTES = len(COLUMNS), MOVES * len(COLUMNS)
_ROW, _WINDOW = record(columns=("u1", _WIDTH)), record(columns=("u1", _BYTES))
_FEW_EVENTS = 3 * MOVES  # So many are read sooner than searched.
# What a seat has been shown of its game, so that only the events since then have to be read.
PAST = record(
    game="i8",  # Its key.
    next_seat="i8",  # Rows count seats in the order of play, so a reverse outdates them.
    events="i8",  # How many have been read. With 0, the rest is void.
    first="i8",  # The history is the `MOVES` rows from this one, and slides along them.
    rows=(_ROW, 2 * MOVES),
)


@kernel
def history_of_view(book: Array, view: Array, events: Array, rows: Array) -> None:
    write_history(book[0], view[0].public, events, view[0].seat, rows.ctypes.data)


@inline
def write_history(
    rules: Rulebook, public: Public, events: Array, viewer: int, address: int
) -> None:
    past = scratch(1, PAST)[0]
    past.events = 0
    update_history(rules, public, events, viewer, past, address)


@inline
def update_history(
    rules: Rulebook, public: Public, events: Array, viewer: int, past: Struct, address: int
) -> None:
    """Add the new events to the seat's past, and write its history at the address."""
    following = next_seat(rules, public, viewer)
    if past.events == 0 or past.next_seat != following:
        past.events, past.next_seat, past.first = _oldest_shown(events, viewer), following, 0
        clear_record(_window(past))
    for place in range(past.events, len(events)):
        event = as_seen(events[place], viewer)
        if event < 0:
            continue
        kind, seat, payload = unpacked(event)
        ahead = places_ahead(rules, public, viewer, seat)
        if kind == Event.MOVE or kind == Event.STARTED:
            _add_row(past)
        row = past.rows[past.first + MOVES - 1].columns
        if kind == Event.MOVE:
            _write_move(rules, ahead, payload, row)
        elif kind == Event.STARTED:
            row[KIND], row[SEAT] = START, ahead
            row[CARD], row[SUIT] = 1 + payload, 1 + suit_of(rules, payload)
        elif kind == Event.SWAPPED:
            row[SWAPPED] = 1 + places_ahead(rules, public, viewer, payload)
        elif past.first:  # No row tells of the deal.
            _write_consequence(kind, ahead, payload, row)
    past.events = len(events)
    copy_columns(array_at(address, _BYTES, np.uint8), 0, _window(past).columns)


@compiled
def _oldest_shown(events: Array, viewer: int) -> int:
    """The place of the event that begins the first row, or an earlier one."""
    place, moves = len(events) * (len(events) > _FEW_EVENTS), 0
    while place and moves < MOVES:
        place -= 1
        event = as_seen(events[place], viewer)
        moves += (event >= 0) & (unpacked(event)[0] == Event.MOVE)
    return place


@inline
def _window(past: Struct) -> Struct:
    return array_at(past.rows[past.first].columns.ctypes.data, 1, _WINDOW)[0]


@inline
def _add_row(past: Struct) -> None:
    if past.first == MOVES:
        latest, past.first = _window(past), 0
        copy_record(_window(past), latest)
    clear_record(past.rows[past.first + MOVES])
    past.first += 1


@inline
def _write_move(rules: Rulebook, ahead: int, payload: int, row: Array) -> None:
    move, phase = move_and_phase(payload)
    row[KIND], row[SEAT], row[PHASE] = 1 + rules.kind_of[move], ahead, phase
    row[WAS_CALLED], row[WAS_MISCALLED] = payload >> CALLED & 1, payload >> MISCALLED & 1
    if rules.kind_of[move] == MoveKind.CARD:
        row[CARD], row[SUIT] = 1 + rules.option_of[move], 1 + rules.suit_after[move]


@inline
def _write_consequence(kind: int, ahead: int, payload: int, row: Array) -> None:
    if kind == Event.TOOK:
        card, cause = payload & HIDDEN, payload >> CAUSE
        row[DEALT] += cause == Cause.PENALTY
        row[FINED] += cause == Cause.FINE
        if cause == Cause.DRAW and card != HIDDEN:
            row[DRAWN] = 1 + card
    elif kind == Event.PENALISED and not row[VICTIM]:
        row[VICTIM] = 1 + ahead
    elif kind < Event.RECEIVED:
        row[SKIPPED] += kind == Event.SKIPPED
        row[REVERSED] |= kind == Event.REVERSED
        row[ROTATED] |= kind == Event.ROTATED
        row[RESHUFFLED] |= kind == Event.RESHUFFLED
