"""Version 1 of the observation: every fact that a seat knows, as a row of bytes or of floats.

`compact` is the bytes, and `summary` the same columns, each times its slice's scale. Stored bots
read these columns, so a change of meaning is a new version beside this one.
"""

from itertools import accumulate
from typing import NamedTuple

import numpy as np

from ..compiler.intrinsics import (
    array_at,
    copy_columns,
    lowest,
    paint,
    prefetch,
    put_bytes,
    scale,
    scratch,
)
from ..compiler.jit import inline
from ..engine import piles
from ..engine.clues import MAX_LEANING, MAX_SHED, fresh_cards
from ..engine.scoring import MAX_SCORELESS
from ..engine.seats import partner_of, places_ahead, seat_ahead
from ..engine.state import (
    CARD_KINDS,
    MAX_CARDS,
    MAX_SEATS,
    MAX_SKIPS,
    OPTIONS,
    PRESUMED,
    PROVED,
    RANKS,
    SUITS,
    Array,
    Effect,
    Known,
    Pile,
    Public,
    Rulebook,
    Struct,
)
from .columns import TOP_RANKS, count_by_suit, ranks_in, suits_in, suits_lacked, write_pile

VERSION = 1
PHASES = 7  # Those in which a seat can be asked.
GATHERED = 4  # Reverse, again, swap and rotate.
MOST = 255


class Slice(NamedTuple):
    columns: int
    most: int = 1  # As a byte.
    scale: float = 1.0


def _cards(columns: int = 1) -> Slice:
    return Slice(columns, MAX_CARDS, 1 / 8)


_COPIES = Slice(CARD_KINDS, 8)
_PLACE = Slice(1, MAX_SEATS, 1 / 8)
# A number of points takes two columns, whose floats add up to the points / 512.
_HIGH, _LOW = Slice(1, MOST, 1 / 2), Slice(1, MOST, 1 / 512)

OWN_SLICES = {
    "hand": _COPIES,
    "discards": _COPIES,
    "held_by_others": _COPIES,
    "options": Slice(OPTIONS),
    "top_rank": Slice(TOP_RANKS),
    "top_suit": Slice(SUITS),
    "suit": Slice(SUITS),
    "covered_suit": Slice(SUITS),
    "phase": Slice(PHASES),
    "gathered": Slice(GATHERED),
    "hand_by_suit": _cards(SUITS),
    "unseen_by_suit": _cards(SUITS),
    "own_lacks": _cards(SUITS),
    "hand_size": _cards(),
    "stock_size": Slice(1, MAX_CARDS, 1 / 64),
    "discard_size": Slice(1, MAX_CARDS, 1 / 64),
    "pending": Slice(1, MOST, 1 / 8),
    "skips": Slice(1, MAX_SKIPS, 1 / 2),
    "drawn": _cards(),
    "passes": _PLACE,
    "moves_left": Slice(1, MOST, 1 / 256),
    "laid_by": _PLACE,
    "kept": _cards(),
    "leader": _PLACE,
    "seat": _PLACE,
    "reversed": Slice(1),
    "exposed": Slice(1),
    "tally_high": _HIGH,
    "tally_low": _LOW,
    "scoreless": Slice(1, MAX_SCORELESS, 1 / 64),
}
RULE_SLICES = {
    "copies": Slice(CARD_KINDS, 8, 1 / 2),
    "values": Slice(CARD_KINDS, MOST, 1 / 64),
    "effects": Slice(CARD_KINDS, 25, 1 / 8),
    "wild_ranks": Slice(TOP_RANKS),
    "suits": Slice(SUITS),
    "play_drawn": Slice(4),
    "stacking": Slice(4),
    "draw4": Slice(3),
    "uno_call": Slice(3),
    "last_card": Slice(3),
    "lead": Slice(3),
    **dict.fromkeys(("draw_freely", "reshuffle", "penalty_skips", "skip_names_suit"), Slice(1)),
    **dict.fromkeys(("start_card", "sets", "jump_in", "teams"), Slice(1)),
    "players": _PLACE,
    "hand_size": _cards(),
    "draw_limit": Slice(1, MOST, 1 / 8),
    "target_high": _HIGH,
    "target_low": _LOW,
}
OPPONENT_SLICES = {
    "seated": Slice(1),
    "partner": Slice(1),
    "cards": _cards(),
    "exposed": Slice(1),
    "tally_high": _HIGH,
    "tally_low": _LOW,
    "fresh": _cards(),
    "shed": Slice(1, MAX_SHED, 1 / 8),
    "leaning": Slice(SUITS, 2 * MAX_LEANING, 1 / 4),
    "lacks_wild": _cards(),
    "lacks_suit": _cards(SUITS),
    "lacks_rank": _cards(RANKS),
    "proved_wild": _cards(),
    "proved_suit": _cards(SUITS),
    "proved_rank": _cards(RANKS),
    "proved_held": Slice(SUITS),
    "known": _COPIES,
}


def _starts(slices: dict[str, Slice], first: int) -> list[int]:
    return list(accumulate((each.columns for each in slices.values()), initial=first))


(
    HAND, DISCARDS, HELD_BY_OTHERS, LEGAL, TOP_RANK, TOP_SUIT, SUIT, COVERED_SUIT, PHASE, EFFECTS,
    HAND_BY_SUIT, UNSEEN_BY_SUIT, OWN_LACKS, HAND_SIZE, STOCK_SIZE, DISCARD_SIZE, PENDING, SKIPS,
    DRAWN, PASSES, MOVES_LEFT, LAID_BY, KEPT, LEADER, SEAT, REVERSED, OWN_EXPOSED, OWN_TALLY, _,
    SCORELESS, RULES_START,
) = _starts(OWN_SLICES, 0)  # fmt: skip
_RULES = dict(zip(RULE_SLICES, _starts(RULE_SLICES, RULES_START), strict=False))
WILD_RANKS, PLAYERS, TARGET = _RULES["wild_ranks"], _RULES["players"], _RULES["target_high"]
OPPONENTS_START = _starts(RULE_SLICES, RULES_START)[-1]
(
    SEATED, PARTNER, CARDS, EXPOSED, TALLY, _, FRESH, SHED, LEANING, LACKS_WILD, LACKS_SUIT,
    LACKS_RANK, PROVED_WILD, PROVED_SUIT, PROVED_RANK, PROVED_HELD, KNOWN_CARDS, OPPONENT_WIDTH,
) = _starts(OPPONENT_SLICES, 0)  # fmt: skip
MAX_WIDTH = OPPONENTS_START + (MAX_SEATS - 1) * OPPONENT_WIDTH
_ONE_HOTS = HAND_BY_SUIT - TOP_RANK
_OWN_COUNTS = RULES_START - HAND_BY_SUIT
_STROKE = 32  # Columns that are painted at once.


def slices_for(players: int) -> dict[str, Slice]:
    """Each part of a row, in order."""
    parts = OWN_SLICES | {f"rules.{name}": part for name, part in RULE_SLICES.items()}
    for place in range(1, players):
        parts |= {f"opponent{place}.{name}": part for name, part in OPPONENT_SLICES.items()}
    return parts


SCALES = np.concatenate(
    [np.full(part.columns, part.scale, np.float32) for part in slices_for(MAX_SEATS).values()]
)


@inline
def width(players: int) -> int:
    return OPPONENTS_START + (players - 1) * OPPONENT_WIDTH


def compact(
    rules: Rulebook, public: Public, hand: Pile, known: Known, legal: int, seat: int, address: int
) -> int:
    observe(rules, public, hand, known, legal, seat, array_at(address, MAX_WIDTH, np.uint8))
    return 0


def update_compact(
    rules: Rulebook, public: Public, hand: Pile, known: Known, legal: int, seat: int, address: int
) -> int:
    """`compact` for a row that is blank or shows these rules. Nearly half of it never changes.

    One column tells a row that is blank, or that its owner has since rescaled or cleared.
    """
    row = array_at(address, MAX_WIDTH, np.uint8)
    later = address + 2 * width(rules.players)  # A large batch's rows come from memory.
    prefetch(later, RULES_START)
    prefetch(later + PLAYERS, 128)
    _write_bytes(rules, public, hand, known, legal, seat, row, row[PLAYERS] != rules.players)
    return 0


def summary(
    rules: Rulebook, public: Public, hand: Pile, known: Known, legal: int, seat: int, address: int
) -> int:
    _write_floats(rules, public, hand, known, legal, seat, address, True)
    return 0


def update_summary(
    rules: Rulebook, public: Public, hand: Pile, known: Known, legal: int, seat: int, address: int
) -> int:
    """The same for `summary`."""
    intact = array_at(address, MAX_WIDTH, np.float32)[PLAYERS] == rules.players * SCALES[PLAYERS]
    _write_floats(rules, public, hand, known, legal, seat, address, not intact)
    return 0


@inline
def _write_floats(
    rules: Rulebook,
    public: Public,
    hand: Pile,
    known: Known,
    legal: int,
    seat: int,
    address: int,
    whole: bool,
) -> None:
    """Widening bytes is slow, so only the counts go that way, which are a seventh of the row.

    Much of the time is the memory's, so the next row's is sent for, a little at a time.
    """
    counts, row = scratch(MAX_WIDTH, np.uint8), array_at(address, MAX_WIDTH, np.float32)
    following = address + 4 * width(rules.players)
    prefetch(following, 640)
    _write_counts(rules, public, hand, seat, counts)
    prefetch(following + 640, 576)
    _write_sets(rules, public, hand, legal, row)
    scale(row, HAND_BY_SUIT, _OWN_COUNTS, counts, SCALES)
    if whole:
        copy_columns(row, RULES_START, rules.rule_floats)
    scale(row, TARGET, 2, counts, SCALES)
    for place in range(1, rules.players):
        scale(row, width(place), KNOWN_CARDS, counts, SCALES)
        if whole or rules.shows_hands:
            _write_known(rules, public, known, seat, place, row)
    if whole:
        prefetch(following + 4 * RULES_START, 832)
    prefetch(following + 4 * PLAYERS, 320)


@inline
def observe(
    rules: Rulebook, public: Public, hand: Pile, known: Known, legal: int, seat: int, row: Array
) -> None:
    """Write the first `width(rules.players)` bytes of the row."""
    _write_bytes(rules, public, hand, known, legal, seat, row, True)


@inline
def _write_bytes(
    rules: Rulebook,
    public: Public,
    hand: Pile,
    known: Known,
    legal: int,
    seat: int,
    row: Array,
    whole: bool,
) -> None:
    _write_sets(rules, public, hand, legal, row)
    _write_counts(rules, public, hand, seat, row)
    if whole:
        copy_columns(row, RULES_START, rules.card_bytes)
        copy_columns(row, WILD_RANKS, rules.rule_bytes)
    for place in range(1, rules.players if whole or rules.shows_hands else 0):
        _write_known(rules, public, known, seat, place, row)


@inline
def _write_sets(rules: Rulebook, public: Public, hand: Pile, legal: int, row: Array) -> None:
    """The columns before `hand_by_suit`. Their scale is 1, so the row can be of either type."""
    write_pile(rules, row, HAND, hand)
    write_pile(rules, row, DISCARDS, public.discards)

    # An unseen card that was not in the last reshuffle cannot be in the stock.
    paint(row, HELD_BY_OTHERS, CARD_KINDS, (0,), (0,))
    left_out = piles.differing(rules.deck, public.stock_source)
    while left_out:
        card = lowest(left_out)
        unseen = rules.copies[card] - row[HAND + card] - row[DISCARDS + card]
        row[HELD_BY_OTHERS + card] = max(unseen - piles.copies(public.stock_source, card), 0)
        left_out &= left_out - 1

    paint(row, LEGAL, OPTIONS, (legal,), (1,))
    paint(row, TOP_RANK, _ONE_HOTS, (0,), (0,))
    row[TOP_RANK + rules.rank[public.top]] = 1
    _light(row, TOP_SUIT, piles.printed_suit(public.top), SUITS)
    _light(row, SUIT, public.suit, SUITS)
    _light(row, COVERED_SUIT, public.covered_suit, SUITS)
    _light(row, PHASE, public.phase, PHASES)
    if public.effects:
        paint(row, EFFECTS, GATHERED, (public.effects >> Effect.REVERSE.value,), (1,))


@inline
def _write_known(
    rules: Rulebook, public: Public, known: Known, seat: int, place: int, row: Array
) -> None:
    start = width(place) + KNOWN_CARDS
    if rules.shows_hands:
        write_pile(rules, row, start, known.held_by[seat_ahead(rules, public, seat, place)])
    else:
        paint(row, start, CARD_KINDS, (0,), (0,))


@inline
def _write_counts(rules: Rulebook, public: Public, hand: Pile, seat: int, row: Array) -> None:
    """The bytes of all the other columns that the rules do not fix."""
    mine = count_by_suit(rules, hand)
    unseen = rules.suit_sizes - mine - count_by_suit(rules, public.discards)
    put_bytes(row, HAND_BY_SUIT, mine | unseen << 8 * SUITS)
    own_suits = suits_lacked(rules, public, seat, PRESUMED)
    paint(row, OWN_LACKS, SUITS, own_suits, _group_totals(public, seat, PRESUMED))
    row[HAND_SIZE], row[KEPT] = public.hand_sizes[seat], public.kept
    row[STOCK_SIZE], row[DISCARD_SIZE] = public.stock_size, public.discard_size
    row[PENDING], row[SKIPS] = min(public.pending, MOST), public.skips
    row[DRAWN], row[PASSES] = public.drawn, public.passes
    row[MOVES_LEFT] = min(rules.max_moves - public.moves, MOST)
    row[LAID_BY] = places_ahead(rules, public, seat, public.laid_by)
    row[LEADER] = places_ahead(rules, public, seat, public.score.leader)
    row[SEAT], row[REVERSED] = seat, public.direction < 0
    row[OWN_EXPOSED] = public.exposed >> seat & 1
    _write_points(row, OWN_TALLY, public.score.tally[seat])
    row[SCORELESS] = min(public.score.scoreless, MAX_SCORELESS)
    _write_points(row, TARGET, public.score.target)
    for place in range(1, rules.players):
        other = seat_ahead(rules, public, seat, place)
        _write_opponent(rules, public, other, row, width(place))
        row[width(place) + PARTNER] = other == partner_of(rules, seat)


@inline
def _light(row: Array, start: int, place: int, columns: int) -> None:
    """Set one of these columns, if the place has one."""
    if place < columns:
        row[start + place] = 1


@inline
def _write_opponent(rules: Rulebook, public: Public, seat: int, row: Array, block: int) -> None:
    clues = public.clues[seat]
    row[block + SEATED], row[block + CARDS] = 1, public.hand_sizes[seat]
    row[block + EXPOSED] = public.exposed >> seat & 1
    _write_points(row, block + TALLY, public.score.tally[seat])
    row[block + FRESH], row[block + SHED] = fresh_cards(public, seat, PRESUMED), clues.shed
    for suit in range(SUITS):
        row[block + LEANING + suit] = clues.leaning[suit] + MAX_LEANING
    # Both strokes run on into columns that are written after them.
    lacked, totals = _lacked_by(rules, clues, PRESUMED), _group_totals(public, seat, PRESUMED)
    paint(row, block + LACKS_WILD, _STROKE, lacked, totals)
    if clues.differ:
        proved = _lacked_by(rules, clues, PROVED)
        paint(row, block + PROVED_WILD, _STROKE, proved, _group_totals(public, seat, PROVED))
    else:
        paint(row, block + PROVED_WILD, _STROKE, lacked, totals)
    paint(row, block + PROVED_HELD, SUITS, (clues.holds + 0,), (1,))


@inline
def _lacked_by(rules: Rulebook, clues: Struct, account: int) -> tuple[int, int, int]:
    lacks = clues.lacks[account]
    return _lacked(rules, lacks[0]), _lacked(rules, lacks[1]), _lacked(rules, lacks[2])


@inline
def _lacked(rules: Rulebook, cards: int) -> int:
    """Whether these cards include every wild, all of each suit and all of each rank, as a set."""
    wilds = rules.wilds & ~cards == 0
    return wilds | suits_in(rules, cards) << 1 | ranks_in(rules, cards) << 1 + SUITS


@inline
def _group_totals(public: Public, seat: int, account: int) -> tuple[int, int, int]:
    """How many cards lack what each group does: older groups lack it too."""
    sizes = public.clues[seat].sizes[account]
    return sizes[0] + 0, sizes[0] + sizes[1], sizes[0] + sizes[1] + sizes[2]


@inline
def _write_points(row: Array, start: int, points: int) -> None:
    shown = min(points, 0xFFFF)
    row[start], row[start + 1] = shown >> 8, shown & 0xFF
