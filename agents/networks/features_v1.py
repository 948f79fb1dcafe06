"""The features of a move under any rules: those of features.py, and then more.

So a network for the first set is one for both with zeros for the new weights. Stored bots read
these columns. Throughout, `old` is version 0 of the observation, and `seen` is the compact one of
version 1, which is read only for what `old` lacks. All zeros there means "nothing more is known".
"""

import numpy as np

from wildsuit.envs.compiler.intrinsics import lowest, popcount
from wildsuit.envs.compiler.jit import compiled, inline
from wildsuit.envs.engine.options import lays_a_card, matching
from wildsuit.envs.engine.state import (
    CARD_KINDS,
    RANKS,
    SUITS,
    Array,
    Effect,
    MoveKind,
    Rulebook,
    Struct,
)
from wildsuit.envs.observations import summary as at
from wildsuit.envs.observations import v0
from wildsuit.envs.observations.columns import TOP_RANKS

from . import context, features
from .context import cards_at

_HANDS, _CARDS, _SHAPE, _REPLY, _TELLS, _STAKES = 7, 11, 6, 7, 5, 2
_OF_MOVE = features.WIDTH + _HANDS + _CARDS + _SHAPE + _REPLY + _TELLS + _STAKES
WIDTH = _OF_MOVE + context.WIDTH


@compiled
def as_v0(rules: Rulebook, seen: Array, row: Array) -> None:
    """The columns of version 0 that features read, from the bytes of version 1."""
    for card in range(CARD_KINDS):
        row[v0.HAND + card] = seen[at.HAND + card]
    for card in range(CARD_KINDS):
        row[v0.DISCARDS + card] = seen[at.DISCARDS + card]
    for rank in range(TOP_RANKS):
        row[v0.TOP_RANK + rank] = seen[at.TOP_RANK + rank]
    for suit in range(SUITS):
        row[v0.SUIT + suit] = seen[at.SUIT + suit]
        row[v0.OWN_LACKS + suit] = seen[at.OWN_LACKS + suit] / max(seen[at.HAND_SIZE], 1)
    for phase in range(v0.PHASES):
        row[v0.PHASE + phase] = seen[at.PHASE + 1 + phase]
    row[v0.HAND_SIZE] = seen[at.HAND_SIZE] * v0.CARD
    row[v0.DRAWN] = seen[at.DRAWN] * v0.CARD
    row[v0.STOCK_SIZE] = seen[at.STOCK_SIZE] * v0.STOCK_CARD
    row[v0.PENDING] = seen[at.PENDING] * v0.CARD
    row[v0.PASSES] = seen[at.PASSES] / rules.players
    row[v0.MOVES] = 1 - seen[at.MOVES_LEFT] / rules.max_moves
    for places in range(1, rules.players):
        old, new = v0.width(places), at.width(places)
        share = np.float32(1) / np.float32(max(seen[new + at.CARDS], 1))
        row[old + v0.CARDS] = seen[new + at.CARDS] * v0.CARD
        row[old + v0.FRESH] = seen[new + at.FRESH] * v0.CARD
        row[old + v0.SHED] = seen[new + at.SHED] * v0.CARD
        for column in range(1 + SUITS + RANKS):
            lacking = max(seen[new + at.LACKS_WILD + column], seen[new + at.PROVED_WILD + column])
            row[old + v0.LACKS_WILD + column] = np.float32(lacking) * share
        for suit in range(SUITS):
            row[old + v0.LEANING + suit] = seen[new + at.LEANING + suit] / 3 - 1


@compiled
def describe_further(
    rules: Rulebook, seen: Array, old: Array, survey: Struct, around: Struct, move: int, row: Array
) -> None:
    """Go on with a row that has the features of features.py. `around` is the position's context."""
    plays = lays_a_card(rules, move)
    card = rules.option_of[move] if plays else survey.top
    suit = rules.suit_after[move] if plays else survey.suit
    kept = survey.held & ~((plays & (old[v0.HAND + card] < 2)) << card)
    for column in range(features.WIDTH, _OF_MOVE):
        row[column] = 0
    rest = row[features.WIDTH :]
    if rules.hands_move:
        _describe_change_of_hands(rules, old, move, card, rest)
    rest = rest[_HANDS:]
    _describe_cards(rules, old, survey, around, plays, card, suit, kept, rest)
    rest = rest[_CARDS:]
    _describe_shape(rules, survey, around, kept, rest)
    rest = rest[_SHAPE:]
    _describe_reply(rules, old, survey, around, plays, card, suit, rest)
    rest = rest[_REPLY:]
    _describe_tells(rules, seen, survey, card, suit, rest)
    rest = rest[_TELLS:]
    rest[0] = min(50 * row[features.HAND_VALUE] * around.per_their_need, 2)
    rest[1] = min(50 * row[features.RIVAL_VALUE] * around.per_our_need, 2)
    for column in range(context.WIDTH):
        row[_OF_MOVE + column] = around.columns[column]


@inline
def _describe_change_of_hands(
    rules: Rulebook, old: Array, move: int, card: int, row: Array
) -> None:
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
            places = other if cards_at(old, other) < cards_at(old, places) else places
    row[0], row[1], row[2] = picks, swaps, rotates
    if places:
        given, got = old[v0.HAND_SIZE] / v0.CARD - plays, cards_at(old, places)
        row[3] = min(max(given - got, -8), 8) / 2
        row[4] = 4 / (1 + got) - 4 / (1 + given)
        row[5] = places == rules.sides
        row[6] = places == 1


@inline
def _describe_cards(
    rules: Rulebook,
    old: Array,
    survey: Struct,
    around: Struct,
    plays: bool,
    card: int,
    suit: int,
    kept: int,
    row: Array,
) -> None:
    answers = rules.answers[card] * (rules.penalties >> card & 1) * plays
    row[0] = plays * (rules.never_last >> card & 1)
    row[1] = kept != 0 and kept & ~rules.never_last == 0
    row[2] = plays * rules.sets * popcount(kept & rules.same_rank[card] & ~rules.wilds)
    row[3] = min(popcount(kept & around.hand_movers), 2)
    row[4] = around.known & matching(rules, card, suit) != 0
    row[5] = min(popcount(kept & answers), 2)
    row[6] = min(2 * features.total(survey.rival, answers) * cards_at(old, 1), 4)
    row[7] = plays and around.bluffs >> card & 1
    row[8] = min(popcount(kept & rules.suit_namers & ~rules.wilds), 2)
    pivots = kept & rules.suit_namers & rules.turn_keepers & ~rules.wilds
    if pivots:
        # Such a card lets a run go on in any suit, so only the other cards stand in its way.
        run, _ = features.run_of(rules, kept, kept & matching(rules, card, suit))
        others = features.count_held(old, kept & ~rules.turn_keepers, card, plays)
        row[9], row[10] = run & pivots != 0, 2 / max(others, 1)


@inline
def _describe_shape(rules: Rulebook, survey: Struct, around: Struct, kept: int, row: Array) -> None:
    """How well the cards that are kept lead to one another, and what else would let them out."""
    natural = kept & ~rules.wilds & (1 << SUITS * RANKS) - 1
    lonely, dearest, fewest_outs, outs, cards = 0, 0, 1.0, 0.0, natural
    while cards:
        card = lowest(cards)
        suit = card // RANKS
        lonely += natural & (rules.of_suit[suit] | rules.same_rank[card]) == 1 << card
        dearest = max(dearest, rules.value[card])
        own = survey.sums[suit].unseen + around.unseen_of_rank[card % RANKS] - survey.unseen[card]
        outs, fewest_outs = outs + own, min(fewest_outs, own / survey.unseen_total)
        cards &= cards - 1
    chains, cards = 0, natural
    while cards:
        chains, cards = chains + 1, cards & ~_chain(rules, cards)
    row[0] = lonely / 2
    row[1] = chains / 2
    row[2] = chains == 1
    row[3] = min(dearest / 20, 4)
    if natural:
        row[4] = 8 * fewest_outs - 2
        row[5] = 8 * outs / (popcount(natural) * survey.unseen_total) - 2


@inline
def _chain(rules: Rulebook, cards: int) -> int:
    """Those of the cards that the first one leads to, by suits and ranks."""
    chain, before = cards & rules.of_suit[lowest(cards) // RANKS] | 1 << lowest(cards), 0
    while chain != before:
        before, ranks = chain, features.ranks_of(chain)
        for suit in range(SUITS):
            chain |= cards & rules.of_suit[suit] * (cards >> suit * RANKS & ranks != 0)
    return chain


@inline
def _describe_reply(
    rules: Rulebook,
    old: Array,
    survey: Struct,
    around: Struct,
    plays: bool,
    card: int,
    suit: int,
    row: Array,
) -> None:
    """Who moves next, and how the card suits that player and the partner."""
    block = features.responders_block(rules, card) if plays else v0.OWN_WIDTH
    cards, rank = old[block + v0.CARDS] / v0.CARD, min(rules.rank[card], RANKS - 1)
    of_rank = (around.unseen_of_rank[rank] - survey.unseen[card]) * (~rules.wilds >> card & 1)
    answers = (
        survey.sums[suit].unseen * (1 - old[block + v0.LACKS_SUIT + suit])
        + of_rank * (1 - old[block + v0.LACKS_RANK + rank])
        + survey.sums[features.WILD].unseen * (1 - old[block + v0.LACKS_WILD])
    )
    row[0] = 2 * max(1 - answers / survey.unseen_total, 0) ** int(cards)
    row[1] = cards == 1
    row[2] = old[block + v0.LACKS_RANK + rank]
    row[3] = old[block + v0.LACKS_WILD]
    if rules.teams:
        partner = v0.width(rules.sides)
        row[4] = block == partner
        row[5] = old[partner + v0.LACKS_SUIT + suit]
        row[6] = 2 * old[partner + v0.LEANING + suit]


@inline
def _describe_tells(
    rules: Rulebook, seen: Array, survey: Struct, card: int, suit: int, row: Array
) -> None:
    """What the player of the top card did about this suit and rank."""
    if seen[at.LAID_BY]:
        by_wild = rules.wilds >> survey.top & 1
        was, stays = seen[at.COVERED_SUIT + suit] != 0, suit == survey.suit
        row[0] = by_wild and stays
        row[1] = by_wild and was and not stays
        row[2] = not by_wild and stays and not was
        row[3] = not by_wild and was and not stays
        row[4] = not by_wild and rules.rank[card] == rules.rank[survey.top] and not stays
