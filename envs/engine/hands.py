"""Hands that change places or are shown, and what other seats remember of them."""

from ..compiler.intrinsics import array_at, clear_record, copy_record, lowest, scratch
from ..compiler.jit import compiled, inline
from . import piles
from .log import HOLDER, Event, note
from .seats import next_seat
from .state import CLUES, KNOWN, Known, Pile, Rulebook, Table


@inline
def known_to(rules: Rulebook, table: Table, seat: int) -> Known:
    return _memory(rules, table, seat) if table.log.known else rules.nothing_known


@inline
def _memory(rules: Rulebook, table: Table, seat: int) -> Known:
    return array_at(table.log.known, rules.players, KNOWN)[seat]


@inline
def _viewers(rules: Rulebook, table: Table) -> range:
    """The seats whose memories are kept: all or none."""
    return range(rules.players if table.log.known else 0)


@inline
def forget_known(rules: Rulebook, table: Table) -> None:
    for seat in _viewers(rules, table):
        clear_record(_memory(rules, table, seat))


@compiled
def forget_laid(rules: Rulebook, table: Table, seat: int, card: int) -> None:
    """The card may have been another copy, but nobody can be sure of the one that it knew."""
    for viewer in _viewers(rules, table):
        if piles.held(_memory(rules, table, viewer).held_by[seat]) >> card & 1:
            piles.remove(_memory(rules, table, viewer).held_by[seat], card)


@compiled
def show_hand(rules: Rulebook, table: Table, seat: int, viewer: int) -> None:
    if table.log.known:
        copy_record(_memory(rules, table, viewer).held_by[seat], table.hands[seat])
    _note_cards(table, Event.SHOWN, viewer, table.hands[seat], seat << HOLDER)


@compiled
def swap_hands(rules: Rulebook, table: Table, seat: int, other: int) -> None:
    note(table, Event.SWAPPED, seat, other)
    for each in (seat, other):
        _memorise(rules, table, each)
    _exchange(rules, table, seat, other)
    for each in (seat, other):
        _pick_up(rules, table, each)


@compiled
def rotate_hands(rules: Rulebook, table: Table) -> None:
    """Every hand passes to the next seat in the direction of play."""
    note(table, Event.ROTATED, 0, (table.public.direction + 1) // 2)
    for seat in range(rules.players):
        _memorise(rules, table, seat)
    seat = 0
    for _ in range(rules.players - 1):
        seat = next_seat(rules, table.public, seat)
        _exchange(rules, table, 0, seat)
    for seat in range(rules.players):
        _pick_up(rules, table, seat)


@compiled
def _memorise(rules: Rulebook, table: Table, seat: int) -> None:
    if table.log.known:
        copy_record(_memory(rules, table, seat).held_by[seat], table.hands[seat])


@compiled
def _exchange(rules: Rulebook, table: Table, seat: int, other: int) -> None:
    """All that is known of a hand goes with it."""
    public = table.public
    sizes, spare = public.hand_sizes, scratch(1, CLUES)[0]
    sizes[seat], sizes[other] = sizes[other], sizes[seat]
    piles.exchange(table.hands[seat], table.hands[other])
    copy_record(spare, public.clues[seat])
    copy_record(public.clues[seat], public.clues[other])
    copy_record(public.clues[other], spare)
    for viewer in _viewers(rules, table):
        piles.exchange(
            _memory(rules, table, viewer).held_by[seat],
            _memory(rules, table, viewer).held_by[other],
        )
    public.exposed = 0


@compiled
def _pick_up(rules: Rulebook, table: Table, seat: int) -> None:
    if table.log.known:
        piles.clear(_memory(rules, table, seat).held_by[seat])
    _note_cards(table, Event.RECEIVED, seat, table.hands[seat], 0)


@inline
def _note_cards(table: Table, kind: Event, seat: int, hand: Pile, detail: int) -> None:
    cards = piles.held(hand) if table.log.events else 0
    while cards:
        for _ in range(piles.copies(hand, lowest(cards))):
            note(table, kind, seat, lowest(cards) | detail)
        cards &= cards - 1
