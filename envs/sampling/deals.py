"""Deals that one seat could not tell from the true one. constraints.py says what that takes.

A local search takes up the demands in order of time. When one is missed, it trades cards until all
so far are met again, as WalkSAT does for clauses. Trades that break none then mix the deal towards
a uniform draw.
"""

import numpy as np

from ..compiler.intrinsics import copy_record, scratch
from ..compiler.jit import compiled, inline, kernel
from ..engine import piles
from ..engine.rng import below, keyed
from ..engine.state import ANY_CARD, MAX_CARDS, PILE, Array, Pile, Struct, record
from .constraints import NEVER, Demand, is_free, read_demands

_TRADES_TO_REPAIR = 20_000  # After one missed demand.
_ONE_WORSENING_IN = 60  # Such trades get the search out of dead ends.
_TRADES_TO_MIX, _SLOTS_TO_MIX = 24, 128  # For each free slot in a hand, up to so many.

SEARCH = record(
    horizon="i8",  # The latest demand that has been taken up,
    faults="i8",  # and the sum of the faults so far.
    key="i8",
    rolls="i8",
    draw4s="i8",
    slots="i8",
    mixed=("i8", _SLOTS_TO_MIX),  # The latest free slots that went into hands,
    mixed_count="i8",  # and their number.
)


@kernel
def sample_deal(
    book: Array, seen: Array, key: int, slots: Array, demands: Array, searches: Array
) -> bool:
    """Give each slot a card, and tell whether a deal was found that meets every demand."""
    search = searches[0]
    search.slots, demand_count = read_demands(book[0], seen, keyed(key, 0), slots, demands)
    search.faults, search.key, search.rolls, search.draw4s = 0, keyed(key, 1), 0, book[0].draw4s
    for place in range(demand_count):
        search.horizon = place
        _update(search, slots, demands, place, place)
        for _ in range(_TRADES_TO_REPAIR if search.faults else 0):
            _repair(search, slots, demands)
            if search.faults == 0:
                break
        if search.faults:
            return False
    _mix(search, slots, demands)
    return True


@inline
def roll(search: Struct, bound: int) -> int:
    search.rolls += 1
    return below(keyed(search.key, search.rolls), bound)


@compiled
def _update(search: Struct, slots: Array, demands: Array, place: int, until: int) -> None:
    """Play a hand through from this demand, until it is past the other and holds what it did."""
    if place > search.horizon:
        return
    cards = scratch(1, PILE)[0]
    piles.clear(cards)
    if demands[place].earlier != NEVER:
        copy_record(cards, demands[demands[place].earlier].held)
    while place <= search.horizon:
        demand = demands[place]
        faults = _meet(search, slots, demand, cards)
        search.faults += faults - demand.faults
        demand.faults = faults
        if place >= until and not piles.differing(cards, demand.held):
            return
        copy_record(demand.held, cards)
        place = demand.later


@inline
def _meet(search: Struct, slots: Array, demand: Struct, cards: Pile) -> int:
    """Bring the hand past this demand, and count the cards by which it misses it."""
    kind, subject = demand.kind, demand.subject
    if kind == Demand.TAKE:
        piles.add(cards, slots[subject].card)
        return 1 - (slots[subject].allowed >> slots[subject].card & 1)
    if kind == Demand.RETURN:
        piles.add(cards, subject)
        return 0
    if kind == Demand.HOLD:
        if piles.held(cards) >> subject & 1 == 0:
            return 1
        piles.remove(cards, subject)
        return 0
    if demand.if_draw4 != NEVER and search.draw4s >> slots[demand.if_draw4].card & 1 == 0:
        return 0
    if kind == Demand.SOME:
        return 0 if piles.held(cards) & subject else 1
    wrong = piles.count(cards, subject)
    piles.keep(cards, ~subject)  # So that each wrong card counts once.
    return wrong


@compiled
def _repair(search: Struct, slots: Array, demands: Array) -> None:
    """Try one trade that could meet one of the missed demands."""
    place, passed = search.horizon, roll(search, search.faults)
    while demands[place].faults <= passed:
        passed -= demands[place].faults
        place -= 1
    missed = demands[place]
    if missed.kind == Demand.TAKE:
        slot, wanted = missed.subject, slots[missed.subject].allowed
    elif missed.if_draw4 != NEVER and roll(search, 2):
        slot, wanted = missed.if_draw4, ~search.draw4s
    else:
        cards = 1 << missed.subject if missed.kind == Demand.HOLD else missed.subject
        slot = _culprit(search, slots, demands, missed, cards)
        wanted = ~cards if missed.kind == Demand.LACK else cards
    if slot != NEVER and is_free(slots[slot]):
        other = _slot_with(search, slots, slot, wanted & slots[slot].allowed)
        tolerance = 0 if roll(search, _ONE_WORSENING_IN) else 1
        trade(search, slots, demands, slot, other, tolerance)


@compiled
def _culprit(search: Struct, slots: Array, demands: Array, missed: Struct, cards: int) -> int:
    """A slot of the hand that should take one of these cards or, for a lack, be rid of one.

    Half of the time it is one whose card no move has needed since. Recent ones are preferred.
    """
    spare, only_spare, reach = ANY_CARD, roll(search, 2), 4 << roll(search, 7)
    chosen, candidates, place = NEVER, 0, missed.earlier
    if missed.kind == Demand.LACK:
        cards &= piles.held(demands[place].held)
    while place != NEVER and cards and spare and candidates < reach:
        demand = demands[place]
        if only_spare:
            spare &= piles.held(demand.held)
        if demand.kind == Demand.LACK and demand.if_draw4 == NEVER:
            cards &= ~demand.subject  # No card from before this can be one of those.
        elif demand.kind == Demand.TAKE and is_free(slots[demand.subject]):
            slot = slots[demand.subject]
            has_one = cards >> slot.card & 1 != 0
            helps = has_one if missed.kind == Demand.LACK else not has_one
            if helps and spare >> slot.card & 1 and cards & slot.allowed:
                candidates += 1
                chosen = demand.subject if roll(search, candidates) == 0 else chosen
        place = demand.earlier
    return chosen


@compiled
def _slot_with(search: Struct, slots: Array, slot: int, cards: int) -> int:
    """A free slot of the same shuffle that has one of these cards, or else the slot itself."""
    found, count, first = scratch(MAX_CARDS, np.int64), 0, slots[slot].first
    for other in range(first, first + slots[slot].size):
        found[count] = other
        count += (cards >> slots[other].card & 1) & is_free(slots[other])
    return found[roll(search, count)] if count else slot


@compiled
def _mix(search: Struct, slots: Array, demands: Array) -> None:
    """Which slots are tried does not depend on their cards, so a uniform deal stays uniform."""
    count = 0
    for slot in range(search.slots - 1, -1, -1):
        if count < _SLOTS_TO_MIX and slots[slot].taken != NEVER and is_free(slots[slot]):
            search.mixed[count] = slot
            count += 1
    search.mixed_count = count
    for _ in range(_TRADES_TO_MIX * count):
        place = roll(search, count)
        one = search.mixed[place]
        if roll(search, 2):
            other = slots[one].first + roll(search, slots[one].size)
        else:  # A slot taken soon before, which more often can have the same card.
            other = search.mixed[min(place + 1 + roll(search, 8), count - 1)]
        if slots[other].first == slots[one].first and is_free(slots[other]):
            trade(search, slots, demands, one, other, 0)


@compiled
def trade(
    search: Struct, slots: Array, demands: Array, one: int, other: int, tolerance: int
) -> None:
    """Trade two slots' cards, and trade back if that adds more faults than are tolerated."""
    mine, theirs, most = slots[min(one, other)], slots[max(one, other)], search.faults + tolerance
    for _ in range(2 * (mine.card != theirs.card)):
        mine.card, theirs.card = theirs.card, mine.card
        if mine.hand == theirs.hand:
            _update(search, slots, demands, mine.taken, max(mine.named, theirs.named))
        else:
            _update(search, slots, demands, mine.taken, mine.named)
            _update(search, slots, demands, theirs.taken, theirs.named)
        if search.faults <= most:
            return
