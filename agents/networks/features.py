"""The input of our networks: for each legal move, a row about the position that it leaves.

Everything is worked out from the rules and from `seen`, the bytes of the seat's `summary`, so a
network reads nothing that a user's agent cannot. No column belongs to a particular suit or rank.
Suits are listed from the one left in force, then by the mover's length in them, so what a network
learns about one card holds for all like it, at any table size.

`describe_position` writes once the columns that all moves share, and `describe_move` fills in the
rest. Stored bots read them, so none may move, nor change but in a new `Edition`.

The *rival* is the next player. A *tempo* card has an effect other than a penalty, as a skip has.
"""

import math
from enum import IntEnum
from itertools import accumulate

import numpy as np

from wildsuit.envs.compiler.intrinsics import copy_columns, lowest, popcount, scratch
from wildsuit.envs.compiler.jit import compiled, inline
from wildsuit.envs.engine import piles
from wildsuit.envs.engine.clues import MAX_LEANING
from wildsuit.envs.engine.options import lays_a_card, matching
from wildsuit.envs.engine.state import (
    ANY_CARD,
    CARD_KINDS,
    CHALLENGE,
    DRAW,
    MAX_SEATS,
    NO_SUIT,
    PASS,
    RANKS,
    SUITS,
    Array,
    Draw4,
    Effect,
    Known,
    MoveKind,
    Phase,
    Pile,
    PlayDrawn,
    Public,
    Rulebook,
    Struct,
    record,
)
from wildsuit.envs.observations import summary as at
from wildsuit.envs.observations.summary import MAX_WIDTH

from .objective import Objective, typical_winnings
from .simd import masked_sum, not_zero


class Edition(IntEnum):
    """How the columns are worked out. A stored bot gets them as it learnt them."""

    V0 = 0  # From what the first observation showed.
    SUMMARY = 1
    KNOWN_CARDS = 2  # Cards that were given away or shown count in all that is said of a hand.


# Where each group of columns starts.
_PER_SUIT = 10
(
    _MOVE, _HAND, _TABLE, _RIVALS, _SUITS,
    _NEW_HAND, _SPECIAL_CARDS, _LINKS, _REPLY, _LAST_PLAY, _POINTS_AT_RISK,
    _PHASE, _RULES, _DECK, _SEATS, _STAKES, WIDTH,
) = accumulate(
    (11, 17, 8, 14, SUITS * _PER_SUIT, 7, 11, 6, 7, 5, 2, 8, 17, 8, 6, 6), initial=0
)  # fmt: skip
MOVE_WIDTH = _PHASE  # From here on, no column depends on the move.
BASIC_WIDTH = _NEW_HAND  # The columns before the house rules'. A bot for `v0` has no others.
_HAND_VALUE, _RIVAL_VALUE = _HAND + 6, _RIVALS + 9  # Columns, in points / 50.

# Totals over some of the mover's cards, and over the same kinds of card elsewhere.
SUMS = record(
    mine="f4",
    my_tempo="f4",
    my_penalties="f4",
    my_value="f4",
    unseen="f4",
    rival="f4",  # The chance that any one card of the rival is among them.
    rival_tempo="f4",
    rival_penalties="f4",
)
WILD = SUITS  # Wilds are summed as a fifth suit.
_SUITLESS = ANY_CARD >> SUITS * RANKS << SUITS * RANKS
_OF_HAND = 8  # A suit's columns that do not depend on who moves next.
SUIT_COLUMNS = record(columns=("f4", _OF_HAND))
# What another player's moves have given away.
_NO_WILD, _NO_SUIT, _NO_RANK, _LACKS = accumulate((1, SUITS, RANKS), initial=0)
PLAYER = record(
    lacks=("f4", _LACKS),  # The share of its hand that is no wild, not of a suit, not of a rank.
    leaning=("f4", SUITS),  # From -1 for a suit that it avoids, to 1 for one that it seeks.
)
POSITION = record(
    top="i8",
    suit="i8",
    # Sets of cards.
    held="i8",
    hand_movers="i8",  # They swap or rotate hands.
    known="i8",  # To be in the rival's hand.
    bluffs="i8",  # Laying one would lose a challenge.
    natural="i8",  # Those other than wilds that the last move to be described would keep.
    awkward="i8",  # None of those can follow them.
    # 1 over the points that a side needs, or 0 outside a match.
    per_our_need="f4",
    per_their_need="f4",
    unseen_total="f4",
    rival_value="f4",  # What one of its cards is worth, on average.
    # For each card: the copies held, the copies unseen, and its chance to be a card of the rival's.
    hand=("f4", CARD_KINDS),
    unseen=("f4", CARD_KINDS),
    rival=("f4", CARD_KINDS),
    unseen_of_rank=("f4", RANKS),
    sums=(SUMS, SUITS + 1),
    suits=(SUIT_COLUMNS, SUITS),  # After a move that lays no card of that suit.
    players=(PLAYER, MAX_SEATS),  # By how many places ahead they sit.
    columns=("f4", WIDTH),  # What each move's row starts from.
)


@compiled
def describe_turn(
    rules: Rulebook,
    public: Public,
    hand: Pile,
    known: Known,
    legal: int,
    objective: int,
    edition: int,
    moves: Array,
    rows: Array,
) -> None:
    """`describe`, for the player who is to move at a table."""
    seen = scratch(MAX_WIDTH, np.uint8)
    at.observe(rules, public, hand, known, legal, public.to_move, seen)
    describe(rules, seen, objective, edition, moves, rows)


@compiled
def describe(
    rules: Rulebook, seen: Array, objective: int, edition: int, moves: Array, rows: Array
) -> None:
    """Write the moves' rows end to end, in this `Edition`."""
    position = scratch(1, POSITION)[0]
    describe_position(rules, seen, objective, edition, position)
    for place in range(len(moves)):
        describe_move(rules, seen, position, moves[place], rows[place * WIDTH :])


# What all moves of a position share.


@inline
def describe_position(
    rules: Rulebook, seen: Array, objective: int, edition: int, position: Struct
) -> None:
    """Fill in a `POSITION`."""
    for places in range(1, rules.players):
        _read_player(seen, places, edition, position.players[places])
    _read_top_card(rules, seen, position)
    _count_cards(rules, seen, position)
    _guess_rivals_cards(rules, position)
    reads_known = rules.shows_hands and edition == Edition.KNOWN_CARDS
    if reads_known:
        _allow_for_known_cards(rules, seen, position)
    for suit in range(SUITS):
        _sum_cards(rules, position, rules.of_suit[suit], position.sums[suit])
        _describe_suit(seen, position, position.sums[suit], position.suits[suit].columns)
    _sum_cards(rules, position, rules.wilds, position.sums[WILD])

    row, position.natural = position.columns[:], -1
    for column in range(WIDTH):
        row[column] = 0
    _describe_table(seen, position, row[_TABLE:])
    _describe_rivals(rules, seen, position, row[_RIVALS:])
    _describe_phase(rules, seen, position, reads_known or rules.hands_move, row[_PHASE:])
    _describe_rules(rules, row[_RULES:])
    _describe_deck(rules, position, row[_DECK:])
    _describe_seats(rules, seen, row[_SEATS:])
    _describe_stakes(rules, seen, objective, position, row[_STAKES:])
    row[_POINTS_AT_RISK + 1] = min(50 * row[_RIVAL_VALUE] * position.per_our_need, 2)


@inline
def _hand_size(seen: Array, places: int) -> int:
    """Of the player so many places ahead."""
    return seen[at.width(places) + at.CARDS] + 0


@inline
def _read_player(seen: Array, places: int, edition: int, player: Struct) -> None:
    block, cards = at.width(places), max(_hand_size(seen, places), 1)
    if edition != Edition.V0:
        share = np.float32(1) / np.float32(cards)
        for each in range(_LACKS):
            lacking = max(seen[block + at.LACKS_WILD + each], seen[block + at.PROVED_WILD + each])
            player.lacks[each] = np.float32(lacking) * share
    else:  # `v0` shows no proofs, and rounds its shares once.
        for each in range(_LACKS):
            player.lacks[each] = seen[block + at.LACKS_WILD + each] * (1 / cards)
    for suit in range(SUITS):
        player.leaning[suit] = seen[block + at.LEANING + suit] / MAX_LEANING - 1


@inline
def _read_top_card(rules: Rulebook, seen: Array, position: Struct) -> None:
    position.top = position.suit = 0
    for suit in range(SUITS):
        position.suit = suit if seen[at.SUIT + suit] else position.suit
    for card in range(CARD_KINDS - 1, -1, -1):
        if rules.copies[card] > 0 and seen[at.TOP_RANK + rules.rank[card]]:
            position.top = card  # Any card of the top card's rank will do.
            break


@inline
def _count_cards(rules: Rulebook, seen: Array, position: Struct) -> None:
    hand, unseen = position.hand, position.unseen
    for card in range(CARD_KINDS):
        held = np.int32(seen[at.HAND + card])
        hand[card] = held
        unseen[card] = np.int32(rules.copies[card] - seen[at.DISCARDS + card] - held)
    for rank in range(RANKS):
        copies = np.float32(0)
        for suit in range(SUITS):
            copies += unseen[suit * RANKS + rank]
        position.unseen_of_rank[rank] = copies
    position.held = not_zero(hand) & ANY_CARD
    position.unseen_total = np.float32(1e-6) + masked_sum(unseen, ANY_CARD)
    may_bluff = rules.draw4 == Draw4.CHALLENGE and position.held & rules.of_suit[position.suit] != 0
    position.bluffs = rules.draw4s * may_bluff


@inline
def _guess_rivals_cards(rules: Rulebook, position: Struct) -> None:
    chances, lacks = position.rival, position.players[1].lacks
    for suit in range(SUITS):
        for rank in range(RANKS):
            chances[suit * RANKS + rank] = max(lacks[_NO_SUIT + suit], lacks[_NO_RANK + rank])
    wilds = rules.wilds | _SUITLESS
    while wilds:
        chances[lowest(wilds)] = lacks[_NO_WILD]
        wilds &= wilds - 1
    for card in range(CARD_KINDS):
        chances[card] = position.unseen[card] * (np.float32(1.001) - chances[card])
    possible, value, cards = np.float32(1e-6), np.float32(0), not_zero(chances) & ANY_CARD
    while cards:  # In the cards' order: this sum's rounding ranks the suits that tie.
        possible += chances[lowest(cards)]
        cards &= cards - 1
    for card in range(CARD_KINDS):
        chances[card] /= possible
        value += chances[card] * _points_of(rules, card)
    position.rival_value = value


@compiled
def _allow_for_known_cards(rules: Rulebook, seen: Array, position: Struct) -> None:
    """Correct what each other player lacks, and the chances of the rival's cards."""
    for places in range(1, rules.players):
        known, cards, count = seen[at.width(places) + at.KNOWN_CARDS :], 0, 0
        for card in range(CARD_KINDS):
            cards, count = cards | (known[card] > 0) << card, count + known[card]
        if count == 0:
            continue
        lacks, share = position.players[places].lacks, count / max(_hand_size(seen, places), 1)
        ranks = _ranks_of(cards & ~_SUITLESS)
        lacks[_NO_WILD] = 0 if cards & rules.wilds else max(lacks[_NO_WILD], share)
        for suit in range(SUITS):
            held = cards & rules.of_suit[suit]
            lacks[_NO_SUIT + suit] = 0 if held else max(lacks[_NO_SUIT + suit], share)
        for rank in range(RANKS):
            held = ranks >> rank & 1
            lacks[_NO_RANK + rank] = 0 if held else max(lacks[_NO_RANK + rank], share)
        if places == 1:
            position.rival_value = 0
            for card in range(CARD_KINDS):
                chance = (1 - share) * position.rival[card] + share * known[card] / count
                position.rival[card] = chance
                position.rival_value += chance * _points_of(rules, card)


@inline
def _points_of(rules: Rulebook, card: int) -> np.float32:
    return np.float32(np.int32(rules.value[card]))  # Unlike int64s, many convert at a time.


@compiled
def _sum_cards(rules: Rulebook, position: Struct, cards: int, sums: Struct) -> None:
    mine = value = unseen = rival = np.float32(0)
    actions = cards & rules.actions
    while cards:
        card = lowest(cards)
        mine += position.hand[card]
        value += position.hand[card] * _points_of(rules, card)
        unseen += position.unseen[card]
        rival += position.rival[card]
        cards &= cards - 1
    sums.mine, sums.my_value, sums.unseen, sums.rival = mine, value, unseen, rival

    tempo = penalties = rival_tempo = rival_penalties = np.float32(0)
    while actions:
        card = lowest(actions)
        held, chance = position.hand[card], position.rival[card]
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


@inline
def _describe_suit(seen: Array, position: Struct, sums: Struct, row: Array) -> None:
    cards = min(_hand_size(seen, 1), 8)
    _describe_holding(sums, 0, 0, 0, 0, row, 0)
    row[5] = 8 * sums.unseen / position.unseen_total - 2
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


@inline
def _describe_table(seen: Array, position: Struct, row: Array) -> None:
    stock = seen[at.STOCK_SIZE] + 0
    row[0] = min(stock, 96) / 32
    row[1] = 4 / (4 + stock)
    row[2] = stock == 0
    row[3] = seen[at.PHASE + Phase.DREW.value]
    row[4] = min(seen[at.PENDING] / 4, 4)
    row[5] = min(seen[at.DRAWN] / 2, 4)
    row[7] = 8 * position.sums[WILD].unseen / position.unseen_total


@inline
def _describe_rivals(rules: Rulebook, seen: Array, position: Struct, row: Array) -> None:
    rival, wilds = at.width(1), position.sums[WILD]
    cards = fewest = max(_hand_size(seen, 1), 1)
    for places in range(1, rules.players):
        fewest = min(fewest, _hand_size(seen, places))
    row[0] = cards / 4
    row[1] = 2 / (1 + cards)
    row[2] = cards == 1
    row[3] = seen[rival + at.FRESH] / cards
    row[4] = seen[rival + at.SHED] / (2 + cards)
    row[6] = min(2 * wilds.rival * cards, 4)
    row[7] = min(wilds.rival_penalties * cards, 4)
    row[9] = position.rival_value * cards / 50
    row[11] = 2 / (1 + _hand_size(seen, rules.players - 1))
    row[12] = 2 / (1 + fewest)
    row[13] = 2 / rules.players


@inline
def _describe_phase(
    rules: Rulebook, seen: Array, position: Struct, reads_known: bool, row: Array
) -> None:
    known = position.known = position.hand_movers = 0
    for card in range(CARD_KINDS * reads_known):
        copies = seen[at.width(1) + at.KNOWN_CARDS + card] + 0
        known += copies
        position.known |= (copies > 0) << card
        position.hand_movers |= (Effect.SWAP <= rules.effect[card] <= Effect.ROTATE) << card
    row[0] = known / max(_hand_size(seen, 1), 1)
    row[1], row[2] = seen[at.PHASE + Phase.SET.value], seen[at.PHASE + Phase.JUMP_IN.value]
    row[3], row[4] = seen[at.LAID_BY] == 1, rules.wilds >> position.top & 1
    row[5] = seen[at.PASSES] / rules.players
    row[6] = max(1 - seen[at.MOVES_LEFT] / 32, 0)
    if rules.draw4 == Draw4.CHALLENGE and seen[at.PENDING] and seen[at.LAID_BY]:
        suspect = at.width(min(seen[at.LAID_BY], rules.players - 1))
        for suit in range(SUITS):  # The chance that it was a bluff, if every such hand bluffs.
            open_cards = seen[suspect + at.CARDS] - np.int64(seen[suspect + at.LACKS_SUIT + suit])
            other_suits = max(1 - position.sums[suit].unseen / position.unseen_total, 0)
            none = other_suits ** max(open_cards, 0)
            row[7] += 2 * seen[at.COVERED_SUIT + suit] * (1 - none)


@inline
def _describe_rules(rules: Rulebook, row: Array) -> None:
    row[0] = rules.draw_freely
    row[1] = 1 - 1 / rules.draw_limit if rules.draw_limit else 1
    row[2] = rules.play_drawn == PlayDrawn.NEVER
    row[3] = rules.play_drawn == PlayDrawn.MUST
    row[4] = rules.play_drawn == PlayDrawn.ANY
    row[5] = rules.reshuffle
    row[6] = rules.penalty_skips
    row[7] = rules.stacking != 0
    row[8] = rules.sets
    row[9] = rules.jump_in
    row[10] = rules.hands_move
    row[11] = rules.teams
    row[12] = rules.draw4 == Draw4.NO_SUIT
    row[13] = rules.draw4 == Draw4.CHALLENGE
    row[14] = rules.never_last != 0
    row[15] = rules.players > 2
    row[16] = rules.skip_names_suit


@inline
def _describe_deck(rules: Rulebook, position: Struct, row: Array) -> None:
    """What a card from the stock is likely to be."""
    unseen, share, cards = position.unseen, 1 / position.unseen_total, rules.penalties
    penalties = value = np.float32(0)
    for card in range(CARD_KINDS):
        value += unseen[card] * _points_of(rules, card)
    while cards:
        penalties += unseen[lowest(cards)] * np.float32(rules.penalty[lowest(cards)])
        cards &= cards - 1
    row[0] = min(2 * penalties * share, 4)
    row[1] = min(value * share / 12, 4)
    row[2] = 4 * _sum_in_order(unseen, rules.turn_keepers) * share
    row[3] = 4 * _sum_in_order(unseen, position.hand_movers) * share
    row[4] = 3 * masked_sum(unseen, matching(rules, position.top, position.suit)) * share
    row[5] = (SUITS - rules.suit_count) / 2
    row[6] = rules.deck_size / 108
    row[7] = rules.draw4s != 0


@inline
def _describe_seats(rules: Rulebook, seen: Array, row: Array) -> None:
    """The seats beyond the rival's."""
    if rules.players == 2:
        return
    cards, nearest = 0.0, 1
    for places in range(1, rules.players):
        cards += _hand_size(seen, places)
        if places != rules.sides and _hand_size(seen, places) < _hand_size(seen, nearest):
            nearest = places
    row[0] = min(cards / (rules.players - 1) / 4, 4)
    row[1] = 2 / (1 + _hand_size(seen, nearest))
    row[2] = 1 / nearest
    row[3] = 2 / (1 + _hand_size(seen, 2))
    row[4] = rules.players / 5
    row[5] = 2 / (1 + _hand_size(seen, rules.sides)) if rules.teams else 0


@inline
def _describe_stakes(
    rules: Rulebook, seen: Array, objective: int, position: Struct, row: Array
) -> None:
    target = _points(seen, at.TARGET) * (objective == Objective.MATCH)
    row[0] = objective == Objective.POINTS or target > 0  # Far from its end, a match is for points.
    position.per_our_need = position.per_their_need = 0
    if target:
        theirs, typical = 0, typical_winnings(rules)
        for places in range(1, rules.sides):
            theirs = max(theirs, _tally_at(rules, seen, places))
        we_need, they_need = max(target - _tally_at(rules, seen, 0), 1), max(target - theirs, 1)
        position.per_our_need, position.per_their_need = 1 / we_need, 1 / they_need
        lead = math.sqrt(they_need / typical) - math.sqrt(we_need / typical)
        row[1], row[2] = 1, min(max(lead, -2), 2)
        row[3], row[4] = 2 * typical / (typical + we_need), 2 * typical / (typical + they_need)
        row[5] = min(100 / typical, 4)


@inline
def _tally_at(rules: Rulebook, seen: Array, places: int) -> int:
    """Of the side of the seat so many places ahead, which is less than half way round in teams."""
    own = _points(seen, at.width(places) + at.TALLY if places else at.OWN_TALLY)
    return own + _points(seen, at.width(places + rules.sides) + at.TALLY) if rules.teams else own


@inline
def _points(seen: Array, start: int) -> int:
    return 256 * seen[start] + seen[start + 1]


# What belongs to one move. `card` and `suit` are those that it leaves on top and in force.


@compiled
def describe_move(rules: Rulebook, seen: Array, position: Struct, move: int, row: Array) -> None:
    """Write the move's row."""
    plays = lays_a_card(rules, move)
    card = rules.option_of[move] if plays else position.top
    suit = rules.suit_after[move] if plays else position.suit
    kept = position.held & ~((plays & (position.hand[card] < 2)) << card)
    responder = _responder(rules, card) if plays else 1

    if position.natural != kept & ~rules.wilds:  # It is the same after every wild.
        position.natural = kept & ~rules.wilds
        _describe_natural_cards(rules, position, position.columns[_HAND:])
        _describe_links(rules, position, position.columns[_LINKS:])
    copy_columns(row, 0, position.columns)
    _describe_kind(rules, move, card, suit != position.suit, row[_MOVE:])
    _describe_hand(rules, seen, position, plays, card, suit, kept, row[_HAND:])
    _describe_threat(rules, seen, position, card, suit, responder, row)
    _describe_suits(rules, position, plays, card, suit, responder, row[_SUITS:])
    if rules.hands_move:
        _describe_new_hand(rules, seen, move, card, row[_NEW_HAND:])
    _describe_special_cards(rules, seen, position, plays, card, suit, kept, row[_SPECIAL_CARDS:])
    _describe_reply(rules, seen, position, card, suit, responder, row[_REPLY:])
    _describe_last_play(rules, seen, position, card, suit, row[_LAST_PLAY:])
    row[_POINTS_AT_RISK] = min(50 * row[_HAND_VALUE] * position.per_their_need, 2)


@inline
def _responder(rules: Rulebook, card: int) -> int:
    """How many places ahead the first other player to move after this card sits."""
    effect = rules.effect[card]
    if effect == Effect.REVERSE:
        return rules.players - 1
    if effect == Effect.SKIP or (effect == Effect.PENALTY and rules.penalty_skips):
        return min(2, rules.players - 1)
    return 1


@inline
def _describe_kind(rules: Rulebook, move: int, card: int, switches: bool, row: Array) -> None:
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
    position: Struct,
    plays: bool,
    card: int,
    suit: int,
    kept: int,
    row: Array,
) -> None:
    """The cards that are kept, and how easily they could go out."""
    size = float(seen[at.HAND_SIZE]) - plays
    wild = plays * (rules.wilds >> card & 1)
    value = -plays * rules.value[card] + 0.0
    for each in range(SUITS + 1):
        value += position.sums[each].my_value
    natural = position.natural
    followers = kept & matching(rules, card, suit)
    run, then_playable = _run_of(rules, kept, followers)
    left_after_run = size - _count_held(position, run, card, plays) - (then_playable != 0)

    row[0] = size / 4
    row[1] = 2 / (1 + size)
    row[2] = size == 1
    row[3] = position.sums[WILD].mine - wild
    row[4] = kept & rules.wilds != 0
    row[5] = (position.sums[WILD].my_penalties - wild * rules.penalty[card]) / 4
    row[6] = value / 50
    row[8] = followers & natural != 0
    row[9] = popcount(natural & rules.same_rank[card])
    row[10] = popcount(
        _ranks_of(natural & rules.of_suit[suit]) & _ranks_of(natural & ~rules.of_suit[suit])
    )
    row[11] = popcount(run) / 2
    row[12] = then_playable & natural != 0
    row[13] = 1 / (1 + max(left_after_run, 0))


@inline
def _ranks_of(cards: int) -> int:
    return (cards | cards >> RANKS | cards >> 2 * RANKS | cards >> 3 * RANKS) & (1 << RANKS) - 1


@inline
def _ranks_held_twice(cards: int) -> int:
    """The ranks that these cards have in more than one suit."""
    return _ranks_of(cards & (cards >> RANKS | cards >> 2 * RANKS | cards >> 3 * RANKS))


@inline
def _run_of(rules: Rulebook, kept: int, followers: int) -> tuple[int, int]:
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
def _count_held(position: Struct, cards: int, played: int, plays: bool) -> float:
    """The copies of these cards that the move leaves in the hand."""
    total = -1.0 * (plays * (cards >> played & 1))
    while cards:
        total += position.hand[lowest(cards)]
        cards &= cards - 1
    return total


@inline
def _describe_natural_cards(rules: Rulebook, position: Struct, row: Array) -> None:
    """Their ranks, and the chance that they cannot follow a random unseen card."""
    natural, ranks, awkward = position.natural, _ranks_of(position.natural), 0
    for suit in range(SUITS):
        awkward |= rules.of_suit[suit] * (natural & rules.of_suit[suit] == 0) & ~(
            ranks << suit * RANKS
        )
    position.awkward = awkward
    row[7] = popcount(ranks) / 4
    row[14] = 2 * masked_sum(position.unseen, awkward) / position.unseen_total
    row[16] = popcount(ranks & _ranks_held_twice(natural)) / 2


@inline
def _sum_in_order(amounts: Array, cards: int) -> float:
    """A sum in another order would round otherwise, and a stored bot's ties would change."""
    summed = np.float32(0)
    while cards:
        summed += amounts[lowest(cards)]
        cards &= cards - 1
    return float(summed)


@inline
def _describe_threat(
    rules: Rulebook, seen: Array, position: Struct, card: int, suit: int, responder: int, row: Array
) -> None:
    """What the rival may reply, and whether the mover could follow that. These lie scattered."""
    replies, cards = matching(rules, card, suit) & ~rules.wilds, max(_hand_size(seen, 1), 1)
    by_rank = _sum_in_order(position.rival, replies & ~rules.of_suit[suit])
    awkward = _sum_in_order(position.rival, replies & position.awkward)
    row[_HAND + 15] = 2 * awkward / (position.sums[suit].rival + by_rank + 1e-6)
    row[_TABLE + 6] = seen[at.OWN_LACKS + suit] / max(seen[at.HAND_SIZE], 1)
    row[_RIVALS + 5] = 2 * max(1 - position.sums[suit].rival - by_rank, 0) ** cards
    row[_RIVALS + 8] = min(4 * by_rank * cards, 4)
    row[_RIVALS + 10] = 2 / (1 + _hand_size(seen, responder))


@inline
def _describe_suits(
    rules: Rulebook,
    position: Struct,
    plays: bool,
    card: int,
    in_force: int,
    responder: int,
    row: Array,
) -> None:
    """The suit in force first, and then the others from the mover's longest."""
    priority, starts = scratch(SUITS, np.float32), scratch(SUITS, np.int64)
    laid = piles.suit_of(rules, card) if plays else NO_SUIT
    for suit in range(SUITS):
        sums = position.sums[suit]
        length = sums.mine - (suit == laid) * 1.0
        priority[suit] = 1000 * (suit == in_force) + length + sums.my_tempo / 8 - sums.rival / 8
        starts[suit] = 0
    for suit in range(SUITS):
        for earlier in range(suit):
            overtakes = priority[suit] > priority[earlier]
            starts[earlier] += _PER_SUIT * overtakes
            starts[suit] += _PER_SUIT * (1 - overtakes)
    for suit in range(SUITS):
        copy_columns(row, starts[suit], position.suits[suit].columns)
        row[starts[suit] + _OF_HAND] = position.players[responder].lacks[_NO_SUIT + suit]
        row[starts[suit] + _OF_HAND + 1] = 2 * position.players[responder].leaning[suit]
    if laid != NO_SUIT:
        tempo, penalty, value = _is_tempo(rules, card), rules.penalty[card], rules.value[card]
        _describe_holding(position.sums[laid], 1, tempo, penalty, value, row, starts[laid])


@inline
def _describe_new_hand(rules: Rulebook, seen: Array, move: int, card: int, row: Array) -> None:
    """The hand that a swap or a rotation would bring."""
    plays, picks = lays_a_card(rules, move), rules.kind_of[move] == MoveKind.SWAP
    swaps = plays and rules.effect[card] == Effect.SWAP
    rotates = plays and rules.effect[card] == Effect.ROTATE
    places = 0  # Where the hand lies that the move would bring.
    if picks:
        places = 1 + move - rules.move_of[rules.option_of[move]]
    elif rotates:
        places = rules.players - 1
    elif swaps:
        places = 1
        for other in range(2, rules.players):
            places = other if _hand_size(seen, other) < _hand_size(seen, places) else places
    row[0], row[1], row[2] = picks, swaps, rotates
    if places:
        given, got = float(seen[at.HAND_SIZE]) - plays, _hand_size(seen, places)
        row[3] = min(max(given - got, -8), 8) / 2
        row[4] = 4 / (1 + got) - 4 / (1 + given)
        row[5] = places == rules.sides
        row[6] = places == 1


@inline
def _describe_special_cards(
    rules: Rulebook,
    seen: Array,
    position: Struct,
    plays: bool,
    card: int,
    suit: int,
    kept: int,
    row: Array,
) -> None:
    """Cards that a house rule bears on: last cards, sets, swaps, stacks and bluffs."""
    answers = rules.answers[card] * (rules.penalties >> card & 1) * plays
    row[0] = plays * (rules.never_last >> card & 1)
    row[1] = kept != 0 and kept & ~rules.never_last == 0
    row[2] = plays * rules.sets * popcount(kept & rules.same_rank[card] & ~rules.wilds)
    row[3] = min(popcount(kept & position.hand_movers), 2)
    row[4] = position.known & matching(rules, card, suit) != 0
    row[5] = min(popcount(kept & answers), 2)
    row[6] = min(2 * _sum_in_order(position.rival, answers) * _hand_size(seen, 1), 4)
    row[7] = plays and position.bluffs >> card & 1
    row[8] = min(popcount(kept & rules.suit_namers & ~rules.wilds), 2)
    pivots = kept & rules.suit_namers & rules.turn_keepers & ~rules.wilds
    if pivots:
        # Such a card lets a run go on in any suit, so only the other cards stand in its way.
        run, _ = _run_of(rules, kept, kept & matching(rules, card, suit))
        others = _count_held(position, kept & ~rules.turn_keepers, card, plays)
        row[9], row[10] = run & pivots != 0, 2 / max(others, 1)


@inline
def _describe_links(rules: Rulebook, position: Struct, row: Array) -> None:
    """How well the cards that are kept lead to one another, and what else would let them out."""
    natural = position.natural & (1 << SUITS * RANKS) - 1
    lonely, dearest, cards = 0, 0, natural
    fewest_outs, outs = position.unseen_total, np.float32(0)
    while cards:
        card = lowest(cards)
        suit = card // RANKS
        lonely += natural & (rules.of_suit[suit] | rules.same_rank[card]) == 1 << card
        dearest = max(dearest, rules.value[card])
        own = (
            position.sums[suit].unseen
            + position.unseen_of_rank[card % RANKS]
            - position.unseen[card]
        )
        outs, fewest_outs = outs + own, min(fewest_outs, own)
        cards &= cards - 1
    chains = _count_chains(natural)
    row[0] = lonely / 2
    row[1] = chains / 2
    row[2] = chains == 1
    row[3] = min(dearest / 20, 4)
    row[4] = 8 * fewest_outs / position.unseen_total - 2 if natural else 0
    row[5] = 8 * outs / (popcount(natural) * position.unseen_total) - 2 if natural else 0


@inline
def _count_chains(cards: int) -> int:
    """The groups of these cards that lead to one another, by suits and ranks."""
    chains = 0
    for suit in range(SUITS):
        ranks = cards >> suit * RANKS & (1 << RANKS) - 1
        ends_here = ranks != 0
        for later in range(suit + 1, SUITS):  # A suit that shares a rank takes the group over.
            meets = cards >> later * RANKS & ranks != 0
            cards |= ranks * meets << later * RANKS
            ends_here &= not meets
        chains += ends_here
    return chains


@inline
def _describe_reply(
    rules: Rulebook, seen: Array, position: Struct, card: int, suit: int, responder: int, row: Array
) -> None:
    """Who moves next, and how the card suits that player and the partner."""
    cards, lacks = _hand_size(seen, responder), position.players[responder].lacks
    rank, natural = min(rules.rank[card], RANKS - 1), ~rules.wilds >> card & 1
    of_rank = (position.unseen_of_rank[rank] - position.unseen[card]) * natural
    answers = (
        position.sums[suit].unseen * (1 - lacks[_NO_SUIT + suit])
        + of_rank * (1 - lacks[_NO_RANK + rank])
        + position.sums[WILD].unseen * (1 - lacks[_NO_WILD])
    )
    row[0] = 2 * max(1 - answers / position.unseen_total, 0) ** cards
    row[1] = cards == 1
    row[2] = lacks[_NO_RANK + rank]
    row[3] = lacks[_NO_WILD]
    if rules.teams:
        partner = position.players[rules.sides]
        row[4] = responder == rules.sides
        row[5] = partner.lacks[_NO_SUIT + suit]
        row[6] = 2 * partner.leaning[suit]


@inline
def _describe_last_play(
    rules: Rulebook, seen: Array, position: Struct, card: int, suit: int, row: Array
) -> None:
    """What the player of the top card did about this suit and rank."""
    if seen[at.LAID_BY]:
        by_wild = rules.wilds >> position.top & 1
        was, stays = seen[at.COVERED_SUIT + suit] != 0, suit == position.suit
        row[0] = by_wild and stays
        row[1] = by_wild and was and not stays
        row[2] = not by_wild and stays and not was
        row[3] = not by_wild and was and not stays
        row[4] = not by_wild and rules.rank[card] == rules.rank[position.top] and not stays
