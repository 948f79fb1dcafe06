"""Whole tables that agree with what one seat knows, drawn in proportion to how likely they are."""

import numpy as np

from wildsuit.envs.compiler.intrinsics import copy_record, lowest, scratch
from wildsuit.envs.compiler.jit import compiled, inline
from wildsuit.envs.engine import piles
from wildsuit.envs.engine.clues import fresh_cards
from wildsuit.envs.engine.log import detach
from wildsuit.envs.engine.options import can_be_challenged
from wildsuit.envs.engine.rng import below, fraction, keyed, shuffle
from wildsuit.envs.engine.state import (
    ANY_CARD,
    CARD_KINDS,
    GROUPS,
    MAX_CARDS,
    MAX_SEATS,
    PRESUMED,
    PROVED,
    Array,
    Known,
    Pile,
    Public,
    Rulebook,
    Struct,
    Table,
    record,
)

ATTEMPTS = 16
FRESH = GROUPS
ANY_SEAT = -1  # As a set.

# A place in an opponent's hand that needs a card.
SLOT = record(lacks="i8", seat="i1", filled="?")


@compiled
def determinise(
    rules: Rulebook,
    public: Public,
    hand: Pile,
    known: Known,
    legal: int,
    odds: Array,
    key: int,
    world: Table,
) -> None:
    """Fill `world` with a table at which the mover would know just what it knows.

    Counts and the last reshuffle are always honoured. So are the clues, unless no deal fits them,
    as can happen when a player has held back a playable card.
    """
    unseen = scratch(CARD_KINDS, np.int64)
    for attempt in range(ATTEMPTS):
        for card in range(CARD_KINDS):
            seen = piles.copies(public.discards, card) + piles.copies(hand, card)
            unseen[card] = rules.copies[card] - seen
        if _deal_hands(rules, public, known, odds, unseen, keyed(key, attempt), world):
            break
    detach(world)
    copy_record(world.public, public)
    copy_record(world.hands[public.to_move], hand)

    secrets, size = world.secrets, 0
    for card in range(CARD_KINDS):
        for _ in range(unseen[card]):
            secrets.stock[size] = card
            size += 1
    secrets.rng = shuffle(secrets.stock, size, keyed(key, ATTEMPTS))
    for place in range(public.stock_size, size):  # A typed position may leave discards unnamed.
        piles.add(world.public.discards, secrets.stock[place])
    secrets.drawn_card = legal & ANY_CARD
    secrets.scripted = secrets.bluffed = False
    if public.pending and can_be_challenged(rules, public.top):
        suspect = world.hands[public.laid_by]
        secrets.bluffed = piles.held(suspect) & rules.of_suit[public.covered_suit] != 0


@compiled
def _deal_hands(
    rules: Rulebook,
    public: Public,
    known: Known,
    odds: Array,
    unseen: Array,
    key: int,
    world: Table,
) -> bool:
    """Move cards from `unseen` to the opponents, and tell whether every clue was honoured."""
    slots = scratch(MAX_CARDS, SLOT)
    slots = slots[: _list_slots(rules, public, key, slots)]
    for seat in range(MAX_SEATS):
        piles.clear(world.hands[seat])
    honoured = True

    for seat in range(rules.players * rules.shows_hands):
        cards = piles.held(known.held_by[seat])
        while cards:
            for _ in range(piles.copies(known.held_by[seat], lowest(cards))):
                _fill(
                    slots[_slot_for(slots, lowest(cards), 1 << seat)], lowest(cards), unseen, world
                )
            cards &= cards - 1

    # A card that was not in the last reshuffle cannot be in the stock.
    for card in range(CARD_KINDS):
        for _ in range(unseen[card] - piles.copies(public.stock_source, card)):
            honoured &= _fill(slots[_slot_for(slots, card, ANY_SEAT)], card, unseen, world)

    for place in range(len(slots)):
        slot = slots[place]
        if not slot.filled:
            card = _likely_card(odds[slot.seat], slot.lacks, unseen, keyed(key, place))
            honoured &= _fill(slot, card, unseen, world)
    return honoured


@inline
def _fill(slot: Struct, card: int, unseen: Array, world: Table) -> bool:
    """Put the card in the slot, and tell whether that honours the slot's clues."""
    slot.filled = True
    piles.add(world.hands[slot.seat], card)
    unseen[card] -= 1
    return slot.lacks >> card & 1 == 0


@inline
def _list_slots(rules: Rulebook, public: Public, key: int, slots: Array) -> int:
    """The hardest to fill come first, which are the oldest groups."""
    size, first_seat, listed = 0, below(key, rules.players), scratch(MAX_SEATS, np.int64)
    for seat in range(rules.players):
        listed[seat] = 0
    for group in range(GROUPS + 1):
        for offset in range(rules.players):
            seat = (first_seat + offset) % rules.players
            clues, fresh = public.clues[seat], group == FRESH
            cards = (
                fresh_cards(public, seat, PRESUMED) if fresh else clues.sizes[PRESUMED, group] + 0
            )
            for _ in range(cards * (seat != public.to_move)):
                slot = slots[size]
                slot.seat, slot.filled = seat, False
                slot.lacks = 0 if fresh else clues.lacks[PRESUMED, group]
                slot.lacks |= _proved_of(clues, listed[seat])
                size, listed[seat] = size + 1, listed[seat] + 1
    return size


@inline
def _proved_of(clues: Struct, age: int) -> int:
    """What is proved of the card at this place in a hand, counted from the oldest."""
    for group in range(GROUPS):
        age -= clues.sizes[PROVED, group]
        if age < 0:
            return clues.lacks[PROVED, group]
    return 0


@inline
def _slot_for(slots: Array, card: int, seats: int) -> int:
    """These seats' first open slot that may hold the card, or failing that the last open one."""
    last_open = 0
    for place in range(len(slots)):
        if not slots[place].filled and seats >> slots[place].seat & 1:
            last_open = place
            if slots[place].lacks >> card & 1 == 0:
                break
    return last_open


@inline
def _likely_card(odds: Struct, lacks: int, unseen: Array, key: int) -> int:
    running, total = scratch(CARD_KINDS, np.float64), 0.0
    for card in range(CARD_KINDS):
        total += unseen[card] * (1e-9 if lacks >> card & 1 else odds.of_card[card])
        running[card] = total
    mark, chosen = total * fraction(key), 0
    for card in range(CARD_KINDS):
        chosen += running[card] <= mark
    return chosen
