"""The latest moves as one seat saw them, a row of bytes each, with the newest last."""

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
from ..engine.seats import places_ahead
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


@kernel
def history_of_view(book: Array, view: Array, events: Array, rows: Array) -> None:
    write_history(book[0], view[0].public, events, view[0].seat, rows)


@compiled
def write_history(rules: Rulebook, public: Public, events: Array, viewer: int, rows: Array) -> None:
    """Fill rows of zeros. Read backwards, what a move caused comes before the move."""
    row = MOVES - 1
    for place in range(len(events) - 1, -1, -1):
        event = as_seen(events[place], viewer)
        if event < 0:
            continue
        kind, seat, payload = unpacked(event)
        ahead = places_ahead(rules, public, viewer, seat)
        if kind == Event.STARTED:
            rows[row, KIND], rows[row, SEAT] = START, ahead
            rows[row, CARD], rows[row, SUIT] = 1 + payload, 1 + suit_of(rules, payload)
            return
        if kind == Event.MOVE:
            _write_move(rules, ahead, payload, rows[row])
            row -= 1
            if row < 0:
                return
        elif kind == Event.SWAPPED:
            rows[row, SWAPPED] = 1 + places_ahead(rules, public, viewer, payload)
        else:
            _write_consequence(kind, ahead, payload, rows[row])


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
    elif kind == Event.PENALISED:
        row[VICTIM] = 1 + ahead
    row[SKIPPED] += kind == Event.SKIPPED
    row[REVERSED] |= kind == Event.REVERSED
    row[ROTATED] |= kind == Event.ROTATED
    row[RESHUFFLED] |= kind == Event.RESHUFFLED
