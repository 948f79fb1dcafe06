"""Each legal move, described by the position that it leaves: the input of our networks.

No column belongs to a particular suit or rank. Suits are listed from the one left in force, then
by the mover's length in them, so what a network learns about one card holds for all like it, at
any table size. Everything is worked out from the observation and the rules.

Stored bots read these columns, so what later rules need is added in features_v1.py.
"""

import numpy as np

from wildsuit.envs.compiler.intrinsics import copy_columns, lowest, popcount, scratch
from wildsuit.envs.compiler.jit import compiled, inline
from wildsuit.envs.engine import piles
from wildsuit.envs.engine.options import lays_a_card, matching
from wildsuit.envs.engine.state import (
    ANY_CARD,
    CARD_KINDS,
    CHALLENGE,
    DRAW,
    NO_SUIT,
    PASS,
    RANKS,
    SUITS,
    Array,
    Effect,
    Rulebook,
    Struct,
    record,
)
from wildsuit.envs.observations import v0 as at
from wildsuit.envs.observations.columns import TOP_RANKS

from .simd import masked_sum, not_zero

# Totals over some of the mover's cards, and over the same kinds of card elsewhere.
SUMS = record(
    mine="f4",
    my_tempo="f4",
    my_penalties="f4",
    my_value="f4",
    unseen="f4",
    rival="f4",  # The chance that any one card of the next player is among them.
    rival_tempo="f4",
    rival_penalties="f4",
)
_OF_HAND = 8  # A suit's columns that do not depend on who moves next.
SUIT_COLUMNS = record(columns=("f4", _OF_HAND))
_SUITLESS = ANY_CARD >> SUITS * RANKS << SUITS * RANKS
WILD = SUITS  # Wilds are summed as a fifth suit.
SURVEY = record(
    held="i8",
    top="i8",
    suit="i8",
    unseen_total="f4",
    rival_value="f4",
    unseen=("f4", CARD_KINDS),
    rival=("f4", CARD_KINDS),
    sums=(SUMS, SUITS + 1),
    suits=(SUIT_COLUMNS, SUITS),  # After a move that lays no card of that suit.
)

_MOVE, _HAND, _TABLE, _RIVALS, _PER_SUIT = 11, 17, 8, 14, 10
WIDTH = _MOVE + _HAND + _TABLE + _RIVALS + SUITS * _PER_SUIT
HAND_VALUE, RIVAL_VALUE = _MOVE + 6, _MOVE + _HAND + _TABLE + 9  # Columns, in points / 50.


@compiled
def survey_position(rules: Rulebook, seen: Array, survey: Struct) -> None:
    """What the descriptions of all moves have in common."""
    rival = at.OWN_WIDTH
    survey.held, survey.top, survey.suit = not_zero(seen[at.HAND :], 1, 0) & ANY_CARD, 0, 0
    unseen, chances = survey.unseen, survey.rival
    for card in range(CARD_KINDS):
        unseen[card] = (
            np.float32(rules.copies[card]) - seen[at.DISCARDS + card] - seen[at.HAND + card]
        )
    for suit in range(SUITS):
        for rank in range(RANKS):
            lacked = max(seen[rival + at.LACKS_SUIT + suit], seen[rival + at.LACKS_RANK + rank])
            chances[suit * RANKS + rank] = lacked
    wilds = rules.wilds | _SUITLESS
    while wilds:
        chances[lowest(wilds)] = seen[rival + at.LACKS_WILD]
        wilds &= wilds - 1
    for card in range(CARD_KINDS):
        chances[card] = unseen[card] * (np.float32(1.001) - chances[card])
    survey.unseen_total = np.float32(1e-6) + masked_sum(unseen, ANY_CARD)
    possible, value, cards = np.float32(1e-6), np.float32(0), not_zero(chances, 1, 0) & ANY_CARD
    while cards:  # In order, as in `total`: suits that tie are ranked by this sum's rounding.
        possible += chances[lowest(cards)]
        cards &= cards - 1
    for card in range(CARD_KINDS):
        chances[card] /= possible
        value += chances[card] * np.float32(rules.value[card])
    survey.rival_value = value
    top_rank = not_zero(seen[at.TOP_RANK :], 1, 0) & (1 << TOP_RANKS) - 1
    for card in range(CARD_KINDS - 1, -1, -1):
        if top_rank >> rules.rank[card] & 1 and rules.copies[card] > 0:
            survey.top = card  # Any card of the top card's rank will do.
            break
    for suit in range(SUITS):
        survey.suit = suit if seen[at.SUIT + suit] > 0 else survey.suit
        _sum_cards(rules, seen, survey, rules.of_suit[suit], survey.sums[suit])
        _survey_suit(seen, survey, survey.sums[suit], survey.suits[suit].columns)
    _sum_cards(rules, seen, survey, rules.wilds, survey.sums[WILD])


@inline
def _survey_suit(seen: Array, survey: Struct, sums: Struct, row: Array) -> None:
    cards = min(seen[at.OWN_WIDTH + at.CARDS] / at.CARD, 8)
    _describe_holding(sums, 0, 0, 0, 0, row, 0)
    row[5] = 8 * sums.unseen / survey.unseen_total - 2
    row[6] = sums.rival * cards
    row[7] = (sums.rival_penalties + sums.rival_tempo) * cards


@inline
def _describe_holding(
    sums: Struct, gone: int, tempo: int, penalty: int, value: int, row: Array, start: int
) -> None:
    """The mover's cards of a suit, less one that is `gone` and its share of each sum."""
    row[start] = (sums.mine - gone) / 2
    row[start + 1] = sums.mine > gone
    row[start + 2] = sums.my_tempo - tempo
    row[start + 3] = (sums.my_penalties - penalty) / 2
    row[start + 4] = (sums.my_value - value) / 20


@compiled
def _sum_cards(rules: Rulebook, seen: Array, survey: Struct, cards: int, sums: Struct) -> None:
    mine = value = unseen = rival = np.float32(0)
    actions = cards & rules.actions
    while cards:
        card = lowest(cards)
        mine += seen[at.HAND + card]
        value += seen[at.HAND + card] * np.float32(rules.value[card])
        unseen += survey.unseen[card]
        rival += survey.rival[card]
        cards &= cards - 1
    sums.mine, sums.my_value, sums.unseen, sums.rival = mine, value, unseen, rival

    tempo = penalties = rival_tempo = rival_penalties = np.float32(0)
    while actions:
        card = lowest(actions)
        held, chance = seen[at.HAND + card], survey.rival[card]
        is_tempo, penalty = np.float32(_is_tempo(rules, card)), np.float32(rules.penalty[card])
        tempo += held * is_tempo
        penalties += held * penalty
        rival_tempo += chance * is_tempo
        rival_penalties += chance * penalty
        actions &= actions - 1
    sums.my_tempo, sums.my_penalties = tempo, penalties
    sums.rival_tempo, sums.rival_penalties = rival_tempo, rival_penalties


@inline
def _is_tempo(rules: Rulebook, card: int) -> int:
    return (rules.actions & ~rules.penalties) >> card & 1


@compiled
def describe(rules: Rulebook, seen: Array, survey: Struct, move: int, row: Array) -> None:
    plays = lays_a_card(rules, move)
    card = rules.option_of[move] if plays else survey.top
    suit = rules.suit_after[move] if plays else survey.suit
    kept = survey.held & ~((plays & (seen[at.HAND + card] < 2)) << card)
    responder = responders_block(rules, card) if plays else at.OWN_WIDTH

    _describe_move(rules, move, card, suit != survey.suit, row)
    _describe_hand(rules, seen, survey, plays, card, suit, kept, row[_MOVE:])
    _describe_table(seen, survey, suit, row[_MOVE + _HAND :])
    _describe_rivals(rules, seen, survey, card, suit, responder, row[_MOVE + _HAND + _TABLE :])
    _describe_suits(rules, seen, survey, plays, card, suit, responder, row[-SUITS * _PER_SUIT :])


@inline
def responders_block(rules: Rulebook, card: int) -> int:
    """Where the observation has the first opponent to move after this card."""
    effect, place = rules.effect[card], 0
    if effect == Effect.REVERSE:
        place = rules.players - 2
    elif effect == Effect.SKIP or (effect == Effect.PENALTY and rules.penalty_skips):
        place = min(1, rules.players - 2)
    return at.OWN_WIDTH + place * at.OPPONENT_WIDTH


@inline
def _describe_move(rules: Rulebook, move: int, card: int, switches: bool, row: Array) -> None:
    plays = lays_a_card(rules, move)
    row[0] = move == DRAW
    row[1] = move == PASS
    row[2] = move == CHALLENGE
    row[3] = plays * (rules.wilds >> card & 1)
    row[4] = plays * rules.penalty[card] / 2
    row[5] = plays & (rules.effect[card] == Effect.SKIP)
    row[6] = plays & (rules.effect[card] == Effect.REVERSE)
    row[7] = plays & (rules.effect[card] == Effect.AGAIN)
    row[8] = plays * (rules.turn_keepers >> card & 1)
    row[9] = plays * rules.value[card] / 20
    row[10] = switches


@inline
def _describe_hand(
    rules: Rulebook,
    seen: Array,
    survey: Struct,
    plays: bool,
    card: int,
    suit: int,
    kept: int,
    row: Array,
) -> None:
    size = seen[at.HAND_SIZE] / at.CARD - plays
    wild = plays * (rules.wilds >> card & 1)
    value = -plays * rules.value[card] + 0.0
    for each in range(SUITS + 1):
        value += survey.sums[each].my_value
    natural = kept & ~rules.wilds
    ranks = ranks_of(natural)
    followers = kept & matching(rules, card, suit)
    run, then_playable = run_of(rules, kept, followers)
    left_after_run = size - count_held(seen, run, card, plays) - (then_playable != 0)
    stuck_on_any, stuck_on_reply = _chances_to_be_stuck(rules, survey, natural, card, suit)

    row[0] = size / 4
    row[1] = 2 / (1 + size)
    row[2] = size == 1
    row[3] = survey.sums[WILD].mine - wild
    row[4] = kept & rules.wilds != 0
    row[5] = (survey.sums[WILD].my_penalties - wild * rules.penalty[card]) / 4
    row[6] = value / 50
    row[7] = popcount(ranks) / 4
    row[8] = followers & natural != 0
    row[9] = popcount(natural & rules.same_rank[card])
    row[10] = popcount(
        ranks_of(natural & rules.of_suit[suit]) & ranks_of(natural & ~rules.of_suit[suit])
    )
    row[11] = popcount(run) / 2
    row[12] = then_playable & natural != 0
    row[13] = 1 / (1 + max(left_after_run, 0))
    row[14] = 2 * stuck_on_any
    row[15] = 2 * stuck_on_reply
    row[16] = popcount(ranks_of(natural) & _ranks_held_twice(natural)) / 2


@inline
def ranks_of(cards: int) -> int:
    return (cards | cards >> RANKS | cards >> 2 * RANKS | cards >> 3 * RANKS) & (1 << RANKS) - 1


@inline
def _ranks_held_twice(cards: int) -> int:
    """The ranks that these cards have in more than one suit."""
    return ranks_of(cards & (cards >> RANKS | cards >> 2 * RANKS | cards >> 3 * RANKS))


@inline
def run_of(rules: Rulebook, kept: int, followers: int) -> tuple[int, int]:
    """The cards that could be played on while keeping the turn, and those that could end that."""
    run, reach = 0, followers
    while reach & rules.turn_keepers & ~rules.wilds & ~run:
        card = lowest(reach & rules.turn_keepers & ~rules.wilds & ~run)
        run |= 1 << card
        reach |= kept & matching(rules, card, card // RANKS)
    if reach & rules.turn_keepers & rules.wilds:
        run, reach = kept & rules.turn_keepers, kept
    return run, reach & ~run


@inline
def count_held(seen: Array, cards: int, played: int, plays: bool) -> float:
    total = -1.0 * (plays * (cards >> played & 1))
    while cards:
        total += seen[at.HAND + lowest(cards)]
        cards &= cards - 1
    return total


@inline
def _chances_to_be_stuck(
    rules: Rulebook, survey: Struct, natural: int, card: int, suit: int
) -> tuple[float, float]:
    """That these cards cannot follow a random unseen card, and the rival's reply to this one."""
    ranks = ranks_of(natural)
    awkward = 0
    for each in range(SUITS):
        if natural & rules.of_suit[each] == 0:
            awkward |= rules.of_suit[each] & ~(ranks << each * RANKS)
    replies = matching(rules, card, suit) & ~rules.wilds
    unseen = float(masked_sum(survey.unseen, awkward)) / survey.unseen_total
    any_reply = survey.sums[suit].rival + total(survey.rival, replies & ~rules.of_suit[suit])
    return unseen, total(survey.rival, awkward & replies) / (any_reply + 1e-6)


@inline
def total(amounts: Array, cards: int) -> float:
    """In the cards' order, so that a stored bot breaks its ties as it always has."""
    summed = np.float32(0)
    while cards:
        summed += amounts[lowest(cards)]
        cards &= cards - 1
    return float(summed)


@inline
def _describe_table(seen: Array, survey: Struct, suit: int, row: Array) -> None:
    stock = seen[at.STOCK_SIZE] / at.STOCK_CARD
    row[0] = min(stock, 96) / 32
    row[1] = 4 / (4 + stock)
    row[2] = stock == 0
    row[3] = seen[at.PHASE]
    row[4] = min(seen[at.PENDING] * 2, 4)
    row[5] = min(seen[at.DRAWN] * 4, 4)
    row[6] = seen[at.OWN_LACKS + suit]
    row[7] = 8 * survey.sums[WILD].unseen / survey.unseen_total


@inline
def _describe_rivals(
    rules: Rulebook,
    seen: Array,
    survey: Struct,
    card: int,
    suit: int,
    responder: int,
    row: Array,
) -> None:
    rival, wilds = at.OWN_WIDTH, survey.sums[WILD]
    cards = max(seen[rival + at.CARDS], at.CARD) / at.CARD
    by_rank = total(survey.rival, rules.same_rank[card] & ~rules.wilds & ~rules.of_suit[suit])
    fewest = cards
    for block in range(rival, at.width(rules.players), at.OPPONENT_WIDTH):
        fewest = min(fewest, seen[block + at.CARDS] / at.CARD)
    previous = at.width(rules.players) - at.OPPONENT_WIDTH

    row[0] = cards / 4
    row[1] = 2 / (1 + cards)
    row[2] = cards == 1
    row[3] = seen[rival + at.FRESH] / at.CARD / cards
    row[4] = seen[rival + at.SHED] / at.CARD / (2 + cards)
    row[5] = 2 * max(1 - survey.sums[suit].rival - by_rank, 0) ** int(cards)
    row[6] = min(2 * wilds.rival * cards, 4)
    row[7] = min(wilds.rival_penalties * cards, 4)
    row[8] = min(4 * by_rank * cards, 4)
    row[9] = survey.rival_value * cards / 50
    row[10] = 2 / (1 + seen[responder + at.CARDS] / at.CARD)
    row[11] = 2 / (1 + seen[previous + at.CARDS] / at.CARD)
    row[12] = 2 / (1 + fewest)
    row[13] = 2 / rules.players


@inline
def _describe_suits(
    rules: Rulebook,
    seen: Array,
    survey: Struct,
    plays: bool,
    card: int,
    in_force: int,
    responder: int,
    row: Array,
) -> None:
    priority, starts = scratch(SUITS, np.float32), scratch(SUITS, np.int64)
    laid = piles.suit_of(rules, card) if plays else NO_SUIT
    for suit in range(SUITS):
        sums = survey.sums[suit]
        length = sums.mine - (suit == laid) * 1.0
        priority[suit] = 1000 * (suit == in_force) + length + sums.my_tempo / 8 - sums.rival / 8
        starts[suit] = 0
    for suit in range(SUITS):
        for earlier in range(suit):
            overtakes = priority[suit] > priority[earlier]
            starts[earlier] += _PER_SUIT * overtakes
            starts[suit] += _PER_SUIT * (1 - overtakes)
    for suit in range(SUITS):
        copy_columns(row, starts[suit], survey.suits[suit].columns)
        row[starts[suit] + _OF_HAND] = seen[responder + at.LACKS_SUIT + suit]
        row[starts[suit] + _OF_HAND + 1] = 2 * seen[responder + at.LEANING + suit]
    if laid != NO_SUIT:
        tempo, penalty, value = _is_tempo(rules, card), rules.penalty[card], rules.value[card]
        _describe_holding(survey.sums[laid], 1, tempo, penalty, value, row, starts[laid])
