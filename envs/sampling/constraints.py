"""What one seat has seen, as demands on the cards that it has not.

Every card that leaves a stock is a *slot*, and a deal gives each slot a card. The slots of one
shuffle hold that shuffle's cards in some order, so trading the cards of two of them keeps the deck
whole. What was seen puts *demands* on each hand: it held the card that it laid, and lacked what a
draw proved it to.
"""

from enum import IntEnum

import numpy as np

from ..compiler.intrinsics import copy_record, lowest, scratch
from ..compiler.jit import compiled, inline
from ..engine import piles
from ..engine.log import CAUSE, HIDDEN, HOLDER, Cause, Event, move_and_phase, unpacked
from ..engine.options import bars_wilds, can_be_challenged, lays_a_card
from ..engine.rng import keyed, shuffle
from ..engine.state import (
    ANY_CARD,
    MAX_CARDS,
    MAX_SEATS,
    NO_SUIT,
    PILE,
    Array,
    Draw4,
    Phase,
    Pile,
    Rulebook,
    Struct,
    record,
)

NEVER = 1 << 40  # In place of a demand or a slot. It is later than all.


class Demand(IntEnum):
    TAKE = 0  # The slot's card comes into the hand.
    HOLD = 1  # The card is in the hand, and leaves it.
    RETURN = 2  # It comes back, having been shown.
    LACK = 3  # The hand has none of the set.
    SOME = 4  # It has one at least.


# Demands lie in order of time. Those of one hand are also a list, which follows it through swaps.
DEMAND = record(
    kind="i8",
    subject="i8",  # A slot, a card or a set of cards.
    if_draw4="i8",  # A slot. The demand counts only while that has a draw 4.
    event="i8",  # Its place in the log.
    hand="i8",  # Hands are numbered by the seats that they were dealt to.
    earlier="i8",
    later="i8",
    faults="i8",  # The cards by which it is missed,
    held=PILE,  # and the hand afterwards.
)
SLOT = record(
    card="i8",
    allowed="i8",
    keepable="i8",  # Those of `allowed` that its hand was never seen to lack afterwards.
    hand="i8",
    taken="i8",  # The first and the last demand that name it.
    named="i8",
    first="i8",  # Of its shuffle.
    size="i8",
)
_COUNTS = record(demands="i8", event="i8", last=("i8", MAX_SEATS))


def room_for(book: Array, seen: Array) -> tuple[Array, Array]:
    """Enough slots and demands for these events."""
    return np.zeros(len(seen) + book[0]["deck_size"], SLOT), np.zeros(2 * len(seen), DEMAND)


@inline
def is_free(slot: Struct) -> bool:
    return slot.allowed & slot.allowed - 1 != 0


@compiled
def read_demands(
    rules: Rulebook, seen: Array, key: int, slots: Array, demands: Array
) -> tuple[int, int]:
    """List the demands, and fill the slots at random. Returns how many there are of each."""
    hand_of, drawn = scratch(MAX_SEATS, np.int64), scratch(MAX_SEATS, np.int64)
    both, counts = scratch(2, PILE), scratch(1, _COUNTS)[0]
    shuffled, discards = both[0], both[1]
    copy_record(shuffled, rules.deck)
    piles.clear(discards)
    counts.demands = 0
    for seat in range(rules.players):
        hand_of[seat], counts.last[seat] = seat, NEVER
    first, taken, size = 0, 0, rules.deck_size
    top, suit, at_draw4, received = 0, NO_SUIT, 0, 0
    _open_shuffle(slots, first, size)

    for place in range(len(seen)):
        kind, seat, payload = unpacked(seen[place])
        hand, counts.event = hand_of[seat], place
        follow_hands(rules, seen[place], hand_of)
        if kind == Event.TOOK or kind == Event.STARTED or kind == Event.DISCARDED:
            card, slot = payload & HIDDEN, slots[taken]
            slot.allowed = ANY_CARD if card == HIDDEN else 1 << card
            if kind == Event.TOOK:
                slot.hand = hand
                slot.taken = slot.named = _add(demands, counts, hand, Demand.TAKE, taken)
                drawn[seat] = taken if payload >> CAUSE == Cause.DRAW else drawn[seat]
            elif card != HIDDEN:
                piles.add(discards, card)
                top, suit = card, piles.suit_of(rules, card)
                if kind == Event.STARTED:  # A typed position can begin with a draw 4.
                    at_draw4 = _add(demands, counts, hand, Demand.LACK, 0)
            taken += 1
        elif kind == Event.MOVE and lays_a_card(rules, move_and_phase(payload)[0]):
            move, phase = move_and_phase(payload)
            top, suit = rules.option_of[move] + 0, rules.suit_after[move] + 0
            if can_be_challenged(rules, top):  # A challenge fills this in.
                at_draw4 = _add(demands, counts, hand, Demand.LACK, 0)
            _add(demands, counts, hand, Demand.HOLD, top)
            piles.add(discards, top)
            if phase == Phase.DREW:
                slots[drawn[seat]].allowed &= 1 << top
        elif kind == Event.LACKED:
            _add(demands, counts, hand, Demand.LACK, payload)
        elif kind == Event.DREW_ONE_OF:
            slots[drawn[seat]].allowed &= payload
            if rules.draw4 == Draw4.NO_SUIT and suit != NO_SUIT and not bars_wilds(rules, top):
                # Whether a draw 4 was playable depends on the rest of the hand.
                demand = Demand.LACK if payload & rules.wilds & ~rules.draw4s else Demand.SOME
                added = _add(demands, counts, hand, demand, rules.of_suit[suit])
                demands[added].if_draw4, slots[drawn[seat]].named = drawn[seat], added
        elif kind == Event.BLUFFED or kind == Event.DID_NOT_BLUFF:
            demands[at_draw4].subject = payload
            demands[at_draw4].kind = (Demand.SOME if kind == Event.BLUFFED else Demand.LACK).value
        elif kind == Event.RECEIVED or kind == Event.SHOWN:
            hand = hand_of[payload >> HOLDER] if kind == Event.SHOWN else hand
            _add(demands, counts, hand, Demand.HOLD, payload & HIDDEN)
            received += 1
            if place + 1 == len(seen) or unpacked(seen[place + 1])[0] != kind:
                for shown in range(counts.demands - received, counts.demands):
                    _add(demands, counts, hand, Demand.RETURN, demands[shown].subject)
                received = 0
        elif kind == Event.RESHUFFLED:
            _fill_shuffle(slots[first:taken], shuffled, keyed(key, first))
            piles.remove(discards, top)
            copy_record(shuffled, discards)
            piles.clear(discards)
            piles.add(discards, top)
            first, size = taken, piles.count(shuffled, ANY_CARD)
            _open_shuffle(slots, first, size)
    _fill_shuffle(slots[first : first + size], shuffled, keyed(key, first))
    return first + size, counts.demands


@inline
def follow_hands(rules: Rulebook, event: int, hand_of: Array) -> None:
    """Keep track of which hand each seat holds."""
    kind, seat, payload = unpacked(event)
    if kind == Event.SWAPPED:
        hand_of[seat], hand_of[payload] = hand_of[payload], hand_of[seat]
    elif kind == Event.ROTATED:
        for places in range(1, rules.players):
            other = places if payload else rules.players - places
            hand_of[0], hand_of[other] = hand_of[other], hand_of[0]


@compiled
def _add(demands: Array, counts: Struct, hand: int, kind: Demand, subject: int) -> int:
    place, demand = counts.demands, demands[counts.demands]
    demand.kind, demand.subject, demand.faults = kind.value, subject, 0
    demand.event, demand.hand = counts.event, hand
    demand.earlier, demand.later, demand.if_draw4 = counts.last[hand], NEVER, NEVER
    if demand.earlier != NEVER:
        demands[demand.earlier].later = place
    counts.last[hand], counts.demands = place, place + 1
    return place


@compiled
def _open_shuffle(slots: Array, first: int, size: int) -> None:
    for index in range(first, first + size):
        slot = slots[index]
        slot.allowed, slot.first, slot.size = ANY_CARD, first, size
        slot.hand = slot.taken = slot.named = NEVER


@compiled
def _fill_shuffle(slots: Array, cards: Pile, key: int) -> None:
    """The cards that were seen go to their slots, and the others anywhere.

    A card that was told at a real table may not be there. Its slot then misses its demand.
    """
    for index in range(len(slots)):
        slot = slots[index]
        seen = 0 if is_free(slot) else slot.allowed & piles.held(cards)
        slot.card = lowest(seen) if seen else NEVER
        if seen:
            piles.remove(cards, slot.card)
    rest = scratch(MAX_CARDS, np.int8)
    left = piles.lay_out(cards, rest)
    shuffle(rest, left, key)
    for index in range(len(slots)):
        if slots[index].card == NEVER:
            left -= 1
            slots[index].card = rest[left]
