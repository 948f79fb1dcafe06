"""Deals that one seat could not tell from the true one, given all that it has seen.

Every card that leaves a stock is a *slot*, and a deal gives each slot a card. The slots of one
shuffle hold that shuffle's cards in some order, so trading the cards of two of them keeps the deck
whole. What was seen puts *demands* on each hand: it held the card that it laid, and lacked what a
draw proved it to. A local search trades cards until every demand is met, as WalkSAT does for
clauses. Trades that break none then mix the deal towards a uniform draw.
"""

from enum import IntEnum

import numpy as np

from . import piles
from .jit import compiled, inline, kernel
from .log import CAUSE, HIDDEN, MISCALLED, Cause, Event, attach, detach, move_and_phase, unpacked
from .machine import copy_record, lowest, popcount, scratch
from .options import allows, is_offer, is_over, lays_a_card, options
from .rng import below, keyed, shuffle
from .state import (
    ANY_CARD,
    MAX_CARDS,
    MAX_SEATS,
    NOBODY,
    PASS,
    PILE,
    Array,
    Phase,
    Pile,
    Rulebook,
    Struct,
    Table,
    record,
)
from .step import step

_END = -1
_TRADES_TO_REPAIR, _TRADES_TO_MIX = 4000, 12  # For each slot in a hand.
_ONE_WORSENING_IN = 400  # Such trades get the search out of dead ends.


class Demand(IntEnum):
    TAKE = 0  # The slot's card comes into the hand.
    HOLD = 1  # The card is in the hand, and leaves it.
    RETURN = 2  # It comes back, having been shown.
    LACK = 3  # The hand has none of the set.
    SOME = 4  # It has one at least.


# A hand's demands are a list in order of time, which follows it through swaps.
DEMAND = record(kind="i8", subject="i8", earlier="i8", later="i8")
SLOT = record(card="i8", allowed="i8", hand="i8", first="i8", size="i8")  # Of its shuffle.
HAND = record(first="i8", last="i8", faults="i8", fault="i8")  # `fault`: one unmet demand.


@kernel
def sample_deal(book: Array, seen: Array, key: int, slots: Array, demands: Array) -> bool:
    """Give each slot a card, and tell whether a deal was found that meets every demand."""
    hands = scratch(MAX_SEATS, HAND)[: book[0].players]
    slots = slots[: _read_demands(book[0], seen, key, slots, demands, hands)]
    held = 0
    for index in range(len(slots)):
        held += slots[index].hand != NOBODY and _is_free(slots[index])
    for hand in range(len(hands)):
        _check(hands[hand], slots, demands, keyed(key, -1))

    for attempt in range(_TRADES_TO_REPAIR * (held + 1)):
        hand = _faulty_hand(hands, keyed(key, 2 * attempt))
        if hand == NOBODY:
            _mix(hands, slots, demands, held, keyed(key, -2))
            return True
        _repair(hands, hand, slots, demands, keyed(key, 2 * attempt + 1))
    return False


@compiled
def _read_demands(
    rules: Rulebook, seen: Array, key: int, slots: Array, demands: Array, hands: Array
) -> int:
    """List the demands, and fill the slots at random. Returns how many slots there are."""
    hand_of, drawn = scratch(MAX_SEATS, np.int64), scratch(MAX_SEATS, np.int64)
    both = scratch(2, PILE)
    shuffled, discards = both[0], both[1]
    copy_record(shuffled, rules.deck)
    piles.clear(discards)
    for seat in range(rules.players):
        hand_of[seat], hands[seat].first, hands[seat].last = seat, _END, _END
    first, taken, size = 0, 0, rules.deck_size
    count, top, at_last_card, received = 0, 0, 0, 0
    _open_shuffle(slots, first, size)

    for place in range(len(seen)):
        kind, seat, payload = unpacked(seen[place])
        hand = hands[hand_of[seat]]
        if kind == Event.TOOK or kind == Event.STARTED or kind == Event.DISCARDED:
            card = payload & HIDDEN
            slots[taken].allowed = ANY_CARD if card == HIDDEN else 1 << card
            if kind == Event.TOOK:
                slots[taken].hand = hand_of[seat]
                count = _add(demands, count, hand, Demand.TAKE, taken)
                drawn[seat] = taken if payload >> CAUSE == Cause.DRAW else drawn[seat]
            elif card != HIDDEN:
                piles.add(discards, card)
                top = card
            taken += 1
        elif kind == Event.MOVE and lays_a_card(rules, move_and_phase(payload)[0]):
            move, phase = move_and_phase(payload)
            top, at_last_card = rules.option_of[move] + 0, count
            count = _add(demands, count, hand, Demand.LACK, 0)  # A challenge may fill this in.
            count = _add(demands, count, hand, Demand.HOLD, top)
            piles.add(discards, top)
            if phase == Phase.DREW:
                slots[drawn[seat]].allowed &= 1 << top
        elif kind == Event.LACKED:
            count = _add(demands, count, hand, Demand.LACK, payload)
        elif kind == Event.DREW_ONE_OF:
            slots[drawn[seat]].allowed &= payload
        elif kind == Event.BLUFFED or kind == Event.DID_NOT_BLUFF:
            demands[at_last_card].subject = payload
            demands[at_last_card].kind = (
                Demand.SOME if kind == Event.BLUFFED else Demand.LACK
            ).value
        elif kind == Event.SWAPPED:
            hand_of[seat], hand_of[payload] = hand_of[payload], hand_of[seat]
        elif kind == Event.ROTATED:
            for places in range(1, rules.players):
                other = places if payload else rules.players - places
                hand_of[0], hand_of[other] = hand_of[other], hand_of[0]
        elif kind == Event.RECEIVED:
            count = _add(demands, count, hand, Demand.HOLD, payload)
            received += 1
            if place + 1 == len(seen) or unpacked(seen[place + 1])[0] != Event.RECEIVED:
                for shown in range(count - received, count):
                    count = _add(demands, count, hand, Demand.RETURN, demands[shown].subject)
                received = 0
        elif kind == Event.RESHUFFLED:
            _fill_shuffle(slots[first:taken], shuffled, keyed(key, -3 - first))
            piles.remove(discards, top)
            copy_record(shuffled, discards)
            piles.clear(discards)
            piles.add(discards, top)
            first, size = taken, piles.count(shuffled, ANY_CARD)
            _open_shuffle(slots, first, size)
    _fill_shuffle(slots[first : first + size], shuffled, keyed(key, -3 - first))
    return first + size


@compiled
def _add(demands: Array, count: int, hand: Struct, kind: Demand, subject: int) -> int:
    demand = demands[count]
    demand.kind, demand.subject, demand.earlier, demand.later = kind.value, subject, hand.last, _END
    if hand.last == _END:
        hand.first = count
    else:
        demands[hand.last].later = count
    hand.last = count
    return count + 1


@compiled
def _open_shuffle(slots: Array, first: int, size: int) -> None:
    for index in range(first, first + size):
        slot = slots[index]
        slot.allowed, slot.hand, slot.first, slot.size = ANY_CARD, NOBODY, first, size


@compiled
def _fill_shuffle(slots: Array, cards: Pile, key: int) -> None:
    """The cards that were seen go to their slots, and the others anywhere."""
    for index in range(len(slots)):
        if not _is_free(slots[index]):
            slots[index].card = lowest(slots[index].allowed)
            piles.remove(cards, slots[index].card)
    rest = scratch(MAX_CARDS, np.int8)
    left = piles.lay_out(cards, rest)
    shuffle(rest, left, key)
    for index in range(len(slots)):
        if _is_free(slots[index]):
            left -= 1
            slots[index].card = rest[left]


@inline
def _is_free(slot: Struct) -> bool:
    return popcount(slot.allowed) > 1


@compiled
def _check(hand: Struct, slots: Array, demands: Array, key: int) -> None:
    """Play the hand through, count the demands that it fails, and pick one of them."""
    cards = scratch(1, PILE)[0]
    piles.clear(cards)
    hand.faults, place = 0, hand.first
    while place != _END:
        kind, subject, faults = demands[place].kind, demands[place].subject, 0
        if kind == Demand.TAKE:
            piles.add(cards, slots[subject].card)
            faults = 1 - (slots[subject].allowed >> slots[subject].card & 1)
        elif kind == Demand.RETURN:
            piles.add(cards, subject)
        elif kind == Demand.HOLD and piles.held(cards) >> subject & 1:
            piles.remove(cards, subject)
        elif kind == Demand.HOLD or (kind == Demand.SOME and not piles.held(cards) & subject):
            faults = 1
        elif kind == Demand.LACK and piles.held(cards) & subject:
            faults = piles.count(cards, subject)
            piles.keep(cards, ~subject)  # So that each wrong card counts once.
        if faults:
            hand.faults += faults
            hand.fault = place if below(keyed(key, place), hand.faults) < faults else hand.fault
        place = demands[place].later


@inline
def _faulty_hand(hands: Array, key: int) -> int:
    start = below(key, len(hands))
    for offset in range(len(hands)):
        if hands[(start + offset) % len(hands)].faults:
            return (start + offset) % len(hands)
    return NOBODY


@compiled
def _repair(hands: Array, hand: int, slots: Array, demands: Array, key: int) -> None:
    """Try one trade that could meet the hand's unmet demand."""
    fault = demands[hands[hand].fault]
    # The cards that it would help to take, or to be rid of.
    wanted = 1 << fault.subject if fault.kind == Demand.HOLD else fault.subject
    culprit, candidates = NOBODY, 0
    if fault.kind == Demand.TAKE:
        culprit, wanted = fault.subject, slots[fault.subject].allowed
    place = _END if fault.kind == Demand.TAKE else fault.earlier
    while place != _END and wanted:
        demand = demands[place]
        if demand.kind == Demand.LACK:
            wanted &= ~demand.subject  # No card from before this can be one of those.
        elif demand.kind == Demand.TAKE and _is_free(slots[demand.subject]):
            slot = slots[demand.subject]
            is_wanted = wanted >> slot.card & 1
            if is_wanted if fault.kind == Demand.LACK else wanted & slot.allowed and not is_wanted:
                candidates += 1
                culprit = demand.subject if below(keyed(key, place), candidates) == 0 else culprit
        place = demand.earlier
    if culprit != NOBODY:
        if fault.kind == Demand.LACK:
            wanted = ~fault.subject
        elif fault.kind != Demand.TAKE:
            wanted = 1 << fault.subject if fault.kind == Demand.HOLD else fault.subject
        other = _slot_with(slots, culprit, wanted, keyed(key, -1))
        worsening = below(keyed(key, -2), _ONE_WORSENING_IN) == 0
        _trade(hands, slots, demands, culprit, other, 2 * worsening, keyed(key, -3))
    else:
        _check(hands[hand], slots, demands, keyed(key, -3))


@inline
def _slot_with(slots: Array, slot: int, cards: int, key: int) -> int:
    """A free slot of the same shuffle that has one of these cards, or else the slot itself."""
    chosen, candidates, first = slot, 0, slots[slot].first
    for other in range(first, first + slots[slot].size):
        if cards >> slots[other].card & 1 and _is_free(slots[other]):
            candidates += 1
            chosen = other if below(keyed(key, other), candidates) == 0 else chosen
    return chosen


@compiled
def _mix(hands: Array, slots: Array, demands: Array, held: int, key: int) -> None:
    for attempt in range(_TRADES_TO_MIX * len(slots) * (held > 0)):
        bits = keyed(key, attempt)
        slot = below(bits, len(slots))
        if slots[slot].hand != NOBODY and _is_free(slots[slot]):
            other = slots[slot].first + below(keyed(bits, 0), slots[slot].size)
            if _is_free(slots[other]):
                _trade(hands, slots, demands, slot, other, 0, bits)


@compiled
def _trade(
    hands: Array, slots: Array, demands: Array, one: int, other: int, tolerance: int, key: int
) -> None:
    """Trade two slots' cards, and trade back if that adds more faults than are tolerated."""
    mine, theirs = slots[one].hand, slots[other].hand
    for _ in range(2):
        slots[one].card, slots[other].card = slots[other].card, slots[one].card
        added = 0
        for hand in (mine, NOBODY if theirs == mine else theirs):
            if hand != NOBODY:
                added -= hands[hand].faults
                _check(hands[hand], slots, demands, key)
                added += hands[hand].faults
        if added <= tolerance:
            return


@kernel
def replay(
    book: Array, tables: Array, events: Array, known: Array, seen: Array, cards: Array, end: Array
) -> bool:
    """Play the moves that were seen on a sampled deal, and tell whether it ends in this view.

    `cards` are those of the later shuffles. Offers that were not seen are declined.
    """
    rules, table, view = book[0], tables[0], end[0]
    attach(table, events, known)
    legal, used = True, 0
    for place in range(len(seen)):
        kind, seat, payload = unpacked(seen[place])
        if kind == Event.MOVE and legal:
            move, phase = move_and_phase(payload)
            used += _decline_until(rules, table, seat, phase, cards[used:])
            legal = table.public.to_move == seat and allows(rules, options(rules, table), move)
            if legal:
                used += _step(rules, table, move, payload >> MISCALLED & 1 != 0, cards[used:])
    if view.public.phase != Phase.OFFER:
        _decline_until(rules, table, view.public.to_move, view.public.phase, cards[used:])
    detach(table)
    return legal and (not is_over(table.public) or table.public.winner == view.public.winner)


@compiled
def _decline_until(rules: Rulebook, table: Table, seat: int, phase: int, cards: Array) -> int:
    public, used = table.public, 0
    while is_offer(public) and (public.to_move != seat or public.phase != phase):
        used += _step(rules, table, PASS, False, cards[used:])
    return used


@compiled
def _step(rules: Rulebook, table: Table, move: int, miscalled: bool, cards: Array) -> int:
    """Play the move. A reshuffle takes its order from `cards`, and their number is returned."""
    secrets = table.secrets
    size = table.public.discard_size - 1 + lays_a_card(rules, move)
    secrets.scripted = scripted = 0 < size <= len(cards)
    for place in range(size * scripted):
        secrets.stock[MAX_CARDS - 1 - place] = cards[place]
    step(rules, table, move, miscalled)
    reshuffled, secrets.scripted = scripted and not secrets.scripted, False
    return size * reshuffled
