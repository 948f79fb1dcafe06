"""The layout of a game in memory.

A *card* is a kind of card, numbered `suit * 13 + rank`, with UNO's two wilds at 52 and 53. A set
of cards is an int64 with one bit each. Three more bits stand for draw, pass and challenge, so
everything a player may do is one int64 too: its *options*. A *move* is an index into the deck's
list of moves, the same number that the environments take as an action.
"""

from enum import IntEnum
from typing import Any, TypeAlias

import numpy as np

SUITS = 4
RANKS = 13
KINDS = 54
MAX_SEATS = 10
MAX_CARDS = 216
MAX_MOVE_KINDS = 79
GROUPS = 3
NOBODY = -1
CALL_FINE = 2
CHALLENGE_FINE = 2

DRAW, PASS, CHALLENGE = 0, 1, 2
ANY_CARD = (1 << KINDS) - 1
MAY_DRAW, MAY_PASS, MAY_CHALLENGE = (1 << KINDS + move for move in (DRAW, PASS, CHALLENGE))
OPTIONS = KINDS + 3


class Phase(IntEnum):
    TURN = 0
    DREW = 1  # Only the card just drawn may be played.
    STACK = 2  # A penalty waits to be passed on or taken.
    CHALLENGE = 3  # A draw 4 waits to be challenged or taken.
    WENT_OUT = 4
    BLOCKED = 5
    OUT_OF_MOVES = 6


class Effect(IntEnum):
    NONE = 0
    SKIP = 1
    REVERSE = 2
    AGAIN = 3
    PENALTY = 4


class PlayDrawn(IntEnum):
    NEVER = 0
    MAY = 1
    MUST = 2
    ANY = 3


class Draw4(IntEnum):
    ANY = 0
    NO_SUIT = 1
    CHALLENGE = 2


def record(**fields: Any) -> np.dtype[np.void]:
    return np.dtype(list(fields.items()), align=True)


# How many of each card: four sets, one per binary digit of the count. See piles.py.
PILE = record(ones="i8", twos="i8", fours="i8", eights="i8")

RULEBOOK = record(
    players="i8",
    hand_size="i8",
    draw_freely="?",
    draw_limit="i8",
    play_drawn="i8",
    reshuffle="?",
    penalty_skips="?",
    stacking="?",
    draw4="i8",
    uno_call="?",
    max_moves="i8",
    deck=PILE,
    deck_size="i8",
    deck_cards=("i1", MAX_CARDS),
    # Sets of cards.
    wilds="i8",
    draw4s="i8",
    suit_namers="i8",
    starters="i8",
    penalties="i8",
    turn_keepers="i8",  # At this table size, their player moves next.
    of_suit=("i8", SUITS),  # Wilds belong to no suit.
    # One row per card.
    copies=("i8", KINDS),
    same_rank=("i8", KINDS),
    rank=("i8", KINDS),
    value=("i8", KINDS),
    effect=("i8", KINDS),
    penalty=("i8", KINDS),
    # Moves, and their options and suits.
    move_count="i8",
    option_of=("i8", MAX_MOVE_KINDS),
    suit_after=("i8", MAX_MOVE_KINDS),
    move_of=("i8", OPTIONS),  # A card that names a suit has four moves in a row, from this one.
)

# What the last move caused, for telling it in words.
AFTERMATH = record(fined="i1", victim="i1", dealt="i2", skipped="i1", reshuffled="?")

# What everyone at the table has seen.
PUBLIC = record(
    moves="i4",
    phase="i1",
    to_move="i1",
    direction="i1",
    top="i1",
    suit="i1",
    covered_suit="i1",  # The suit in force before the top card was laid.
    passes="i1",
    winner="i1",
    drawn="i2",  # In this turn.
    pending="i2",  # The penalty that waits.
    stock_size="i2",
    discard_size="i2",
    last=AFTERMATH,
    hand_sizes=("i2", MAX_SEATS),
    discards=PILE,  # With the top card.
    # What each seat's moves gave away. See clues.py.
    shed=("i1", MAX_SEATS),
    group_sizes=("i1", (MAX_SEATS, GROUPS)),
    leaning=("i1", (MAX_SEATS, SUITS)),
    group_lacks=("i8", (MAX_SEATS, GROUPS)),
    stock_source=PILE,  # The cards of the last shuffle. The stock holds no others.
)

SECRETS = record(
    stock=("i1", MAX_CARDS),  # Drawn from the end.
    rng="i8",
    drawn_card="i8",  # As a set.
    bluffed="?",  # The waiting draw 4 came from a hand with the suit in force.
    scripted="?",  # The next reshuffle's order lies at the far end of `stock`.
)

TABLE = record(public=PUBLIC, hands=(PILE, MAX_SEATS), secrets=SECRETS)

# All that one seat knows. Agents are handed these four fields and never a table.
VIEW = record(public=PUBLIC, hand=PILE, seat="i8", options="i8")

# Compiled code reads the records above by attribute, which NumPy's types cannot express.
Record: TypeAlias = Any
Pile: TypeAlias = Any
Rulebook: TypeAlias = Any
Public: TypeAlias = Any
Table: TypeAlias = Any
Array: TypeAlias = np.ndarray[Any, Any]
