"""A rough forecast of the next few turns between two open hands.

It follows one plain line of play, and counts each turn by how likely that line is to have held.
It knows only the commonest rules: being wrong costs some variance, and never adds bias.
"""

from wildsuit.envs.compiler.intrinsics import lowest, popcount, scratch
from wildsuit.envs.compiler.jit import compiled, inline
from wildsuit.envs.engine import piles
from wildsuit.envs.engine.log import Cause
from wildsuit.envs.engine.options import matching
from wildsuit.envs.engine.state import (
    ANY_CARD,
    MAX_CARDS,
    SUITS,
    Array,
    PlayDrawn,
    Rulebook,
    Struct,
    record,
)

from .replay import cards_to_come

_SHED, _NEARER, _WILDS_SPENT, _WON = range(4)  # What is forecast for each of the two.
_EACH = 4
OUTLOOK = 2 * _EACH

_HAND = record(cards="i8", unknown="i8")  # A set, and how many more it will have taken.
_TURNS, _LEAST_CHANCE = 14, 0.08
# The chance that the line holds: after a choice, and for each unknown card in the mover's hand.
_AFTER_A_CHOICE, _PER_UNKNOWN_CARD = 0.7, 0.75


@compiled
def add_outlook(
    rules: Rulebook, replay: Struct, seat: int, cause: int, card: int, chance: float, row: Array
) -> None:
    """Add `chance` times the forecast if the seat takes this card: its own, then the other's."""
    hands, top, suit = scratch(2, _HAND), replay.top, replay.suit
    hands[0].cards = piles.held(replay.hands[seat]) | 1 << card
    hands[1].cards = piles.held(replay.hands[1 - seat])
    hands[0].unknown, hands[1].unknown = cards_to_come(rules, replay, cause), 0
    stock = MAX_CARDS if rules.reshuffle else piles.count(replay.stock, ANY_CARD) - 1
    stock = max(stock - hands[0].unknown, 0)
    mover, passes, holds = int(not _keeps_turn(rules, replay, cause, card)), 0, 1.0
    for _ in range(_TURNS):
        hand, other, weight = hands[mover], hands[1 - mover], chance * holds
        own, others = row[_EACH * mover :], row[_EACH * (1 - mover) :]
        playable = hand.cards & matching(rules, top, suit)
        if playable:
            choices = playable & ~rules.wilds if playable & ~rules.wilds else playable
            top, passes = _pick(rules, hand.cards, choices), 0
            _note_change(hand, -1, weight, own)
            hand.cards ^= 1 << top
            suit = piles.suit_of(rules, top)
            if rules.wilds >> top & 1:
                own[_WILDS_SPENT] += weight
                suit = _longest_suit(rules, hand.cards)
            if hand.cards | hand.unknown == 0:
                own[_WON] += weight
                return
            if rules.penalty[top]:
                stock -= _take(other, min(rules.penalty[top], stock), weight, others)
            holds *= _AFTER_A_CHOICE if choices & choices - 1 else 1.0
        else:
            passes += stock == 0
            for _ in range(hand.unknown):
                holds *= _PER_UNKNOWN_CARD
            stock -= _take(hand, min(1, stock), chance * holds, own)
        if passes == 2:
            ahead = _value(rules, hand.cards) < _value(rules, other.cards)
            row[_EACH * (mover if ahead else 1 - mover) + _WON] += chance * holds
        if passes == 2 or holds < _LEAST_CHANCE:
            return
        mover = mover if playable and rules.turn_keepers >> top & 1 else 1 - mover


@inline
def _keeps_turn(rules: Rulebook, replay: Struct, cause: int, card: int) -> bool:
    if cause != Cause.DRAW:
        return not rules.penalty_skips
    fits = matching(rules, replay.top, replay.suit) >> card & 1 != 0
    return rules.play_drawn != PlayDrawn.NEVER and (fits or rules.draw_limit != 1)


@inline
def _pick(rules: Rulebook, held: int, choices: int) -> int:
    """The card that leaves the most to follow it."""
    best, most = lowest(choices), -1
    left = choices if choices & choices - 1 else 0
    while left:
        card = lowest(left)
        length = popcount(held & rules.of_suit[piles.suit_of(rules, card)])
        merit = 2 * length + (rules.turn_keepers >> card & 1 != 0 and length > 1)
        if merit > most:
            best, most = card, merit
        left &= left - 1
    return best


@inline
def _longest_suit(rules: Rulebook, held: int) -> int:
    longest = 0
    for suit in range(1, SUITS):
        if popcount(held & rules.of_suit[suit]) > popcount(held & rules.of_suit[longest]):
            longest = suit
    return longest


@inline
def _take(hand: Struct, count: int, weight: float, row: Array) -> int:
    _note_change(hand, count, weight, row)
    hand.unknown += count
    return count


@inline
def _note_change(hand: Struct, change: int, weight: float, row: Array) -> None:
    """A card counts for more the nearer its hand is to empty."""
    size = popcount(hand.cards) + hand.unknown
    row[_SHED] -= weight * change / 4
    row[_NEARER] -= weight * 2 * change / ((1 + size) * (1 + size + change))


@compiled
def _value(rules: Rulebook, cards: int) -> int:
    total = 0
    while cards:
        total += rules.value[lowest(cards)]
        cards &= cards - 1
    return total
