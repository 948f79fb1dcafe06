"""The layout of a game in memory.

A *card* is a kind of card, numbered `suit * 13 + rank`, with the joker or UNO's two wilds from 52.
A set of cards is an int64 with one bit each. Five more bits stand for the moves that lay no card,
so everything a player may do is one int64 too: its *options*. A *move* is an index into the deck's
list of moves, the same number that the environments take as an action.
"""

from enum import IntEnum
from typing import Any, TypeAlias

import numpy as np

SUITS = 4
NO_SUIT = SUITS  # In force after a wild start card.
RANKS = 13
CARD_KINDS = 54
MAX_SEATS = 10
MAX_CARDS = 216
MAX_MOVE_KINDS = 277
MAX_LEGAL_MOVES = 96
GROUPS = 3
NOBODY = -1
LAP = 16  # More than there are seats.
# Fines can bring a set's cards back from the discards, so what it gathers has no bound of its own.
MAX_SKIPS = 16
MAX_PENDING = 30_000
CALL_FINE = 2
CHALLENGE_FINE = 2

DRAW, PASS, CHALLENGE = 0, 1, 2  # Moves that have these numbers in both decks.
ANY_CARD = (1 << CARD_KINDS) - 1
OPTIONS = CARD_KINDS + 5
MAY_DRAW, MAY_PASS, MAY_CHALLENGE, MAY_CATCH, MAY_SWAP = (
    1 << n for n in range(CARD_KINDS, OPTIONS)
)


class MoveKind(IntEnum):
    """Those that lay no card are in the order of their options."""

    DRAW = 0
    PASS = 1
    CHALLENGE = 2
    CATCH = 3
    SWAP = 4
    CARD = 5


class Phase(IntEnum):
    TURN = 0
    DREW = 1  # Only the card just drawn may be played.
    STACK = 2  # A penalty waits to be passed on or taken.
    CHALLENGE = 3  # A draw 4 waits to be challenged or taken.
    SWAP = 4  # The mover picks a seat to change hands with.
    SET = 5  # The mover is offered to lay another card of the top card's rank.
    JUMP_IN = 6  # The mover is offered to lay the top card's twin.
    OFFER = 7  # What the other seats are shown in place of those two.
    WENT_OUT = 8
    BLOCKED = 9
    OUT_OF_MOVES = 10


class Effect(IntEnum):
    NONE = 0
    SKIP = 1
    REVERSE = 2
    AGAIN = 3
    SWAP = 4
    ROTATE = 5
    PENALTY = 6


# The house rules that take words, in the order of their declared choices.
class PlayDrawn(IntEnum):
    NEVER = 0
    MAY = 1
    MUST = 2
    ANY = 3


class Draw4(IntEnum):
    ANY = 0
    NO_SUIT = 1
    CHALLENGE = 2


class Call(IntEnum):
    NONE = 0
    FINED = 1
    CAUGHT = 2


class Lead(IntEnum):
    FIRST = 0
    ROTATE = 1
    WINNER = 2


def record(**fields: Any) -> np.dtype[np.void]:
    return np.dtype(list(fields.items()), align=True)


def offset(layout: Any, field: str) -> int:
    return layout.fields[field][1]


# How many of each card: four sets, one per binary digit of the count. See piles.py.
PILE = record(ones="i8", twos="i8", fours="i8", eights="i8")

# The cards that one seat knows to be in each other hand: it gave them away, or was shown them.
KNOWN = record(held_by=(PILE, MAX_SEATS))

RULEBOOK = record(
    # House rules, copied by name. Words become their place among the rule's choices.
    players="i8",
    hand_size="i8",
    draw_freely="?",
    draw_limit="i8",
    play_drawn="i8",
    reshuffle="?",
    penalty_skips="?",
    stacking="i8",
    draw4="i8",
    uno_call="i8",
    skip_names_suit="?",
    max_moves="i8",
    start_card="i8",
    last_card="i8",
    sets="?",
    jump_in="?",
    teams="?",
    lead="i8",
    wild_on_wild="?",
    # What follows from them.
    sides="i8",
    seat_at=("i1", 3 * LAP),  # At `LAP + n`, the seat `n % players`. Division is far slower.
    play_key="i8",
    hands_move="?",
    shows_hands="?",  # Seats can come to know cards of others, by a change of hands or a challenge.
    holds_back="?",  # A card that matches may yet be forbidden.
    has_twins="?",  # Some card has more than one copy.
    suits_in_play="i8",  # As a set.
    suit_count="i8",
    wild_ranks="i8",  # As a set.
    log_margin="i8",  # The most events that one move or one deal can cause.
    deck=PILE,
    deck_size="i8",
    suit_sizes="i8",  # A byte each.
    deck_cards=("i1", MAX_CARDS),
    # Sets of cards.
    wilds="i8",
    draw4s="i8",
    suit_namers="i8",
    starters="i8",
    actions="i8",  # Those with an effect.
    penalties="i8",
    turn_keepers="i8",  # At this table size, their player moves next.
    never_last="i8",
    of_suit=("i8", SUITS + 1),  # Wilds belong to no suit.
    on_suit=("i8", SUITS + 1),  # What may be laid for its suit, or for being wild.
    # One row per card.
    copies=("i8", CARD_KINDS),
    same_rank=("i8", CARD_KINDS),
    answers=("i8", CARD_KINDS),  # What passes on a stacked penalty with this card on top.
    rank=("i8", CARD_KINDS),
    value=("i8", CARD_KINDS),
    effect=("i8", CARD_KINDS),
    penalty=("i8", CARD_KINDS),
    # As observations show them: the cards' copies, values and effects, and then the house rules.
    card_bytes=("u1", 3 * CARD_KINDS),
    rule_bytes=("u1", 50),
    rule_floats=("f4", 3 * CARD_KINDS + 50),  # Both of those, scaled as in `summary`.
    # Moves, and their kinds, options and suits.
    kind_of=("i1", MAX_MOVE_KINDS),
    option_of=("i1", MAX_MOVE_KINDS),
    needs=("i1", MAX_MOVE_KINDS),  # Its option or, if these rules never allow it, `OPTIONS`.
    suit_after=("i1", MAX_MOVE_KINDS),
    move_of=("i8", OPTIONS),  # The first of an option's moves, which lie in a row.
    move_sets=("i8", OPTIONS),  # Which of that row are in play: suits to name, or seats.
    nothing_known=KNOWN,
)

# What a seat's moves gave away about its hand. See clues.py.
PRESUMED, PROVED = 0, 1
CLUES = record(
    lacks=("i8", (2, GROUPS)),
    sizes=("i1", (2, GROUPS)),
    leaning=("i1", SUITS + 1),
    shed="i1",
    holds="i1",  # The set of suits that a challenge has shown it to hold, until it lays one.
    differ="?",  # Whether the two accounts may. If not, one is a copy of the other.
)

# How a match stands. A target of 0 is none.
SCORE = record(
    target="i4",
    tally=("i4", MAX_SEATS),
    scoreless="i4",  # Games in a row that paid nothing.
    leader="i1",
    winner="i1",
    over="?",
)

# What everyone at the table has seen. During an offer, `to_move` and `phase` are the mover's alone.
PUBLIC = record(
    moves="i4",
    phase="i1",
    to_move="i1",
    direction="i1",
    top="i1",
    suit="i1",
    covered_suit="i1",  # The suit in force before the top card was laid.
    laid_by="i1",
    passes="i1",
    winner="i1",
    # The effects of the cards just laid, until they act: a set of `Effect`, and the skips.
    effects="i1",
    skips="i1",
    fines_change_hands="?",  # Only in a game from an older record, which fined before a swap.
    pending="i2",  # The penalty that waits.
    drawn="i2",  # In this turn.
    kept="i2",  # The cards that the top card's player had left.
    exposed="i2",  # The seats that can be caught without their call, as a set.
    stock_size="i2",
    discard_size="i2",
    hand_sizes=("i2", MAX_SEATS),
    discards=PILE,  # With the top card.
    stock_source=PILE,  # The cards of the last shuffle. The stock holds no others.
    score=SCORE,
    clues=(CLUES, MAX_SEATS),
)

SECRETS = record(
    rng="i8",
    drawn_card="i8",  # As a set.
    bluffed="?",  # The waiting draw 4 came from a hand with the suit in force.
    scripted="?",  # The next reshuffle's order lies at the far end of `stock`.
    stock=("i1", MAX_CARDS),  # Drawn from the end.
    padding=("i1", 16),  # To a whole number of cache lines.
)

# What is kept beside a table, so that a search does not copy it. An address of 0 keeps nothing.
LOG = record(
    events="i8",
    size="i8",
    capacity="i8",
    known="i8",
    skips_proofs="?",  # No agent or observer at this table reads the proved clues,
    skips_clues="?",  # or any clues at all.
)

TABLE = record(log=LOG, public=PUBLIC, secrets=SECRETS, hands=(PILE, MAX_SEATS))

# All that one seat knows of the present. Agents are handed these fields and never a table.
VIEW = record(public=PUBLIC, hand=PILE, known=KNOWN, seat="i8", options="i8")

# Compiled code reads the records above by attribute, which NumPy's types cannot express.
Struct: TypeAlias = Any
Pile: TypeAlias = Any
Known: TypeAlias = Any
Rulebook: TypeAlias = Any
Public: TypeAlias = Any
Table: TypeAlias = Any
Array: TypeAlias = np.ndarray[Any, Any]
