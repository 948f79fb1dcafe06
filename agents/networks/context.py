"""The features that all of a position's moves share: the rules, the table and what is at stake.

`old` and `seen` are the two observations, as in features_v1.py.
"""

import math

import numpy as np

from wildsuit.envs.compiler.intrinsics import clear_record
from wildsuit.envs.compiler.jit import compiled, inline
from wildsuit.envs.engine.options import matching
from wildsuit.envs.engine.state import (
    CARD_KINDS,
    RANKS,
    SUITS,
    Array,
    Draw4,
    Effect,
    Phase,
    PlayDrawn,
    Rulebook,
    Struct,
    record,
)
from wildsuit.envs.observations import summary as at
from wildsuit.envs.observations import v0

from .objective import Objective, typical_winnings
from .simd import masked_sum

_PHASE, _RULES, _DECK, _TABLE, _STAKES = 8, 17, 8, 6, 6
WIDTH = _PHASE + _RULES + _DECK + _TABLE + _STAKES
CONTEXT = record(
    # Sets of cards.
    hand_movers="i8",
    known="i8",  # To be in the next hand.
    bluffs="i8",
    # 1 over the points that a side needs, or 0 outside a match.
    per_our_need="f4",
    per_their_need="f4",
    unseen_of_rank=("f4", RANKS),
    columns=("f4", WIDTH),
)


@inline
def cards_at(old: Array, places: int) -> float:
    """The size of the hand so many places ahead."""
    return old[v0.width(places) + v0.CARDS] / v0.CARD


@compiled
def describe_context(
    rules: Rulebook, seen: Array, old: Array, survey: Struct, objective: int, around: Struct
) -> None:
    clear_record(around)
    for suit in range(SUITS):
        for rank in range(RANKS):
            around.unseen_of_rank[rank] += survey.unseen[suit * RANKS + rank]
    if rules.draw4 == Draw4.CHALLENGE and survey.held & rules.of_suit[survey.suit]:
        around.bluffs = rules.draw4s
    rest = around.columns[:]
    _describe_phase(rules, seen, old, survey, around, rest)
    rest = rest[_PHASE:]
    _describe_rules(rules, rest)
    rest = rest[_RULES:]
    _describe_deck(rules, survey, around, rest)
    rest = rest[_DECK:]
    _describe_table(rules, old, rest)
    _describe_stakes(rules, seen, objective, around, rest[_TABLE:])


@inline
def _describe_phase(
    rules: Rulebook, seen: Array, old: Array, survey: Struct, around: Struct, row: Array
) -> None:
    known = 0
    for card in range(CARD_KINDS * rules.hands_move):
        copies = seen[at.width(1) + at.KNOWN_CARDS + card] + 0
        known += copies
        around.known |= (copies > 0) << card
        around.hand_movers |= (Effect.SWAP <= rules.effect[card] <= Effect.ROTATE) << card
    row[0] = known / max(cards_at(old, 1), 1)
    row[1], row[2] = seen[at.PHASE + Phase.SET.value], seen[at.PHASE + Phase.JUMP_IN.value]
    row[3], row[4] = seen[at.LAID_BY] == 1, rules.wilds >> survey.top & 1
    row[5] = old[v0.PASSES]
    row[6] = max(1 - (1 - old[v0.MOVES]) * rules.max_moves / 32, 0)
    if rules.draw4 == Draw4.CHALLENGE and seen[at.PENDING] and seen[at.LAID_BY]:
        suspect = at.width(min(seen[at.LAID_BY], rules.players - 1))
        for suit in range(SUITS):  # The chance that it was a bluff, if every such hand bluffs.
            open_cards = seen[suspect + at.CARDS] - np.int64(seen[suspect + at.LACKS_SUIT + suit])
            none = max(1 - survey.sums[suit].unseen / survey.unseen_total, 0) ** max(open_cards, 0)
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
def _describe_deck(rules: Rulebook, survey: Struct, around: Struct, row: Array) -> None:
    """What a card from the stock is likely to be."""
    penalties = value = np.float32(0)
    for card in range(CARD_KINDS):
        penalties += survey.unseen[card] * np.float32(rules.penalty[card])
        value += survey.unseen[card] * np.float32(rules.value[card])
    unseen, share = survey.unseen, 1 / survey.unseen_total
    row[0] = min(2 * penalties * share, 4)
    row[1] = min(value * share / 12, 4)
    row[2] = 4 * masked_sum(unseen, rules.turn_keepers) * share
    row[3] = 4 * masked_sum(unseen, around.hand_movers) * share
    row[4] = 3 * masked_sum(unseen, matching(rules, survey.top, survey.suit)) * share
    row[5] = (SUITS - rules.suit_count) / 2
    row[6] = rules.deck_size / 108
    row[7] = rules.draw4s != 0


@inline
def _describe_table(rules: Rulebook, old: Array, row: Array) -> None:
    """The seats beyond the next one."""
    if rules.players == 2:
        return
    cards, nearest = 0.0, 1
    for places in range(1, rules.players):
        cards += cards_at(old, places)
        if places != rules.sides and cards_at(old, places) < cards_at(old, nearest):
            nearest = places
    row[0] = min(cards / (rules.players - 1) / 4, 4)
    row[1] = 2 / (1 + cards_at(old, nearest))
    row[2] = 1 / nearest
    row[3] = 2 / (1 + cards_at(old, 2))
    row[4] = rules.players / 5
    row[5] = 2 / (1 + cards_at(old, rules.sides)) if rules.teams else 0


@inline
def _describe_stakes(
    rules: Rulebook, seen: Array, objective: int, around: Struct, row: Array
) -> None:
    target = _points(seen, at.TARGET) * (objective == Objective.MATCH)
    row[0] = objective == Objective.POINTS or target > 0  # Far from its end, a match is for points.
    if target:
        theirs, typical = 0, typical_winnings(rules)
        for places in range(1, rules.sides):
            theirs = max(theirs, _tally_at(rules, seen, places))
        we_need, they_need = max(target - _tally_at(rules, seen, 0), 1), max(target - theirs, 1)
        around.per_our_need, around.per_their_need = 1 / we_need, 1 / they_need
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
