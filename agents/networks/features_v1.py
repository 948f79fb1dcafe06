"""The features of a move under any rules, from version 1 of the observation.

They are those of features.py, and then what the later rules, teams and matches add. So a network
for the first set is one for both with zeros for the new weights. Stored bots read these columns.
"""

import numpy as np

from wildsuit.envs.engine.jit import compiled, inline, kernel
from wildsuit.envs.engine.machine import popcount, scratch
from wildsuit.envs.engine.options import count_moves, lays_a_card, list_moves, matching
from wildsuit.envs.engine.state import (
    KINDS,
    MAY_PASS,
    OPTIONS,
    RANKS,
    SUITS,
    Array,
    Draw4,
    Effect,
    MoveKind,
    Phase,
    PlayDrawn,
    Rulebook,
    Struct,
)
from wildsuit.envs.observations import summary as at
from wildsuit.envs.observations import v0
from wildsuit.envs.observations.columns import TOP_RANKS
from wildsuit.envs.observations.summary import MAX_WIDTH as MAX_BYTES
from wildsuit.envs.observations.v0 import MAX_WIDTH as MAX_V0_WIDTH

from . import features
from .features import SURVEY

_HANDS, _CARDS, _ANSWERS, _RULES, _SIDES = 7, 6, 9, 12, 8
WIDTH = features.WIDTH + _HANDS + _CARDS + _ANSWERS + _RULES + _SIDES


@compiled
def as_v0(rules: Rulebook, seen: Array, row: Array) -> None:
    """The columns of version 0 that features.py reads, from the bytes of version 1."""
    for card in range(KINDS):
        row[v0.HAND + card], row[v0.DISCARDS + card] = (
            seen[at.HAND + card],
            seen[at.DISCARDS + card],
        )
    for rank in range(TOP_RANKS):
        row[v0.TOP_RANK + rank] = seen[at.TOP_RANK + rank]
    for suit in range(SUITS):
        row[v0.SUIT + suit] = seen[at.SUIT + suit]
        row[v0.OWN_LACKS + suit] = seen[at.OWN_LACKS + suit] / max(seen[at.HAND_SIZE], 1)
    row[v0.PHASE] = seen[at.PHASE + Phase.DREW.value]
    row[v0.HAND_SIZE], row[v0.DRAWN] = seen[at.HAND_SIZE] * v0.CARD, seen[at.DRAWN] * v0.CARD
    row[v0.STOCK_SIZE], row[v0.PENDING] = (
        seen[at.STOCK_SIZE] * v0.STOCK_CARD,
        seen[at.PENDING] * v0.CARD,
    )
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
def describe(
    rules: Rulebook, seen: Array, old: Array, survey: Struct, move: int, row: Array
) -> None:
    """`seen` is the compact observation, `old` its `as_v0`, and `survey` the survey of that."""
    features.describe(rules, old, survey, move, row[: features.WIDTH])
    plays = lays_a_card(rules, move)
    card = rules.option_of[move] if plays else survey.top
    suit = rules.suit_after[move] if plays else survey.suit
    kept = survey.held & ~((plays & (seen[at.HAND + card] < 2)) << card)
    start = features.WIDTH
    _describe_change_of_hands(rules, seen, move, card, row[start:])
    _describe_cards(rules, seen, plays, card, suit, kept, row[start + _HANDS :])
    start += _HANDS + _CARDS
    _describe_answers(rules, seen, survey, plays, card, kept, row[start:])
    _describe_rules(rules, row[start + _ANSWERS :])
    _describe_sides(rules, seen, row[:start], row[start + _ANSWERS + _RULES :])


@inline
def _cards_at(seen: Array, places: int) -> int:
    """The size of the hand so many places ahead."""
    return seen[at.width(places) + at.CARDS] + 0


@inline
def _describe_change_of_hands(
    rules: Rulebook, seen: Array, move: int, card: int, row: Array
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
            places = other if _cards_at(seen, other) < _cards_at(seen, places) else places
    for column in range(_HANDS):
        row[column] = 0
    row[0], row[1], row[2] = picks, swaps, rotates
    if places:
        given, got = seen[at.HAND_SIZE] - (1 if plays else 0), _cards_at(seen, places)
        row[3] = min(max(given - got, -8), 8) / 2
        row[4] = 4 / (1 + got) - 4 / (1 + given)
        row[5] = seen[at.width(places) + at.PARTNER]
        row[6] = places == 1


@inline
def _describe_cards(
    rules: Rulebook, seen: Array, plays: bool, card: int, suit: int, kept: int, row: Array
) -> None:
    movers, answers, known, known_answers = 0, matching(rules, card, suit), 0, 0
    for other in range(KINDS * rules.hands_move):
        movers += (kept >> other & 1) * (Effect.SWAP <= rules.effect[other] <= Effect.ROTATE)
        copies = seen[at.width(1) + at.KNOWN_CARDS + other] + 0
        known, known_answers = known + copies, known_answers + copies * (answers >> other & 1)
    row[0] = plays * (rules.never_last >> card & 1)
    row[1] = kept != 0 and kept & ~rules.never_last == 0
    row[2] = plays * rules.sets * popcount(kept & rules.same_rank[card] & ~rules.wilds)
    row[3] = min(movers, 2)
    row[4] = known / max(_cards_at(seen, 1), 1)
    row[5] = known_answers > 0


@inline
def _describe_answers(
    rules: Rulebook, seen: Array, survey: Struct, plays: bool, card: int, kept: int, row: Array
) -> None:
    for phase in range(Phase.STACK.value, Phase.OFFER.value):
        row[phase - Phase.STACK.value] = seen[at.PHASE + phase]
    answers = rules.answers[card] * (rules.penalties >> card & 1) * plays
    row[5] = min(popcount(kept & answers), 2)
    row[6] = min(2 * features.total(survey.rival, answers) * _cards_at(seen, 1), 4)
    row[7] = row[8] = 0
    if rules.draw4 == Draw4.CHALLENGE and plays:
        row[7] = rules.draw4s >> card & 1 and kept & rules.of_suit[survey.suit] != 0  # A bluff.
    elif rules.draw4 == Draw4.CHALLENGE and seen[at.PENDING] and seen[at.LAID_BY]:
        suspect = at.width(min(seen[at.LAID_BY], rules.players - 1))
        for suit in range(SUITS):
            open_cards = seen[suspect + at.CARDS] - np.int64(seen[suspect + at.LACKS_SUIT + suit])
            none = max(1 - survey.sums[suit].unseen / survey.unseen_total, 0) ** max(open_cards, 0)
            row[8] += 2 * seen[at.COVERED_SUIT + suit] * (1 - none)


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


@inline
def _describe_sides(rules: Rulebook, seen: Array, first: Array, row: Array) -> None:
    """`first` has the features of features.py."""
    partner = rules.sides if rules.teams else 0
    target, ours, theirs = _points(seen, at.TARGET), _tally_at(rules, seen, 0), 0
    for places in range(1, rules.sides):
        theirs = max(theirs, _tally_at(rules, seen, places))
    for column in range(_SIDES):
        row[column] = 0
    if partner:
        row[0] = 2 / (1 + _cards_at(seen, partner))
    if target:
        we_need, they_need = max(target - ours, 1), max(target - theirs, 1)
        row[1], row[2] = 1, 2 * (ours - theirs) / target
        row[3], row[4] = 100 / (50 + we_need), 100 / (50 + they_need)
        row[5] = min(50 * first[features.HAND_VALUE] / they_need, 2)
        row[6] = min(50 * first[features.RIVAL_VALUE] / we_need, 2)
        row[7] = (np.sqrt(they_need) - np.sqrt(we_need)) / 8


@inline
def _tally_at(rules: Rulebook, seen: Array, places: int) -> int:
    """Of the side of the seat so many places ahead, which is less than half way round in teams."""
    own = _points(seen, at.width(places) + at.TALLY if places else at.OWN_TALLY)
    return own + _points(seen, at.width(places + rules.sides) + at.TALLY) if rules.teams else own


@inline
def _points(seen: Array, start: int) -> int:
    return 256 * seen[start] + seen[start + 1]


@inline
def _shown_options(seen: Array) -> int:
    """A finished game shows none, and gets `pass`."""
    legal = 0
    for option in range(OPTIONS):
        legal |= (seen[at.LEGAL + option] > 0) << option
    return legal if legal else MAY_PASS


@kernel
def count_all(books: Array, book_of: Array, observations: Array, counts: Array) -> None:
    """How many legal moves each observation shows."""
    for index in range(len(observations)):
        counts[index] = count_moves(books[book_of[index]], _shown_options(observations[index]))


@kernel
def describe_all(
    books: Array, book_of: Array, observations: Array, per_byte: Array, moves: Array, rows: Array
) -> None:
    """The legal moves of one observation after another, and a row for each.

    `per_byte` turns each of their float columns back into its byte.
    """
    seen, old = scratch(MAX_BYTES, np.uint8), scratch(MAX_V0_WIDTH, np.float32)
    survey, done = scratch(1, SURVEY)[0], 0
    for index in range(len(observations)):
        rules, floats = books[book_of[index]], observations[index]
        for column in range(len(floats)):
            seen[column] = np.int32(floats[column] * per_byte[column])
        as_v0(rules, seen, old)
        features.survey_position(rules, old, survey)
        for _ in range(list_moves(rules, _shown_options(floats), moves[done:])):
            describe(rules, seen, old, survey, moves[done], rows[done])
            done += 1
