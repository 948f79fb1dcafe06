"""Version 1 of the observation: every fact that a seat knows, as a row of bytes or of floats.

`compact` is the bytes, and `summary` the same columns, each times its slice's scale. Stored bots
read these columns, so a change of meaning is a new version beside this one.
"""

from itertools import accumulate
from typing import NamedTuple

import numpy as np

from ..engine import piles
from ..engine.clues import MAX_LEANING, MAX_SHED, fresh_cards
from ..engine.jit import compiled, inline
from ..engine.machine import array_at, lowest, paint, scratch
from ..engine.scoring import MAX_SCORELESS
from ..engine.seats import next_seat, partner_of, places_ahead
from ..engine.state import (
    KINDS,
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
)
from .columns import TOP_RANKS, ranks_lacked, suits_lacked, write_pile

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


_COPIES = Slice(KINDS, 8)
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
    "copies": Slice(KINDS, 8, 1 / 2),
    "values": Slice(KINDS, MOST, 1 / 64),
    "effects": Slice(KINDS, 25, 1 / 8),
    "wild_ranks": Slice(TOP_RANKS),
    "suits": Slice(SUITS),
    "play_drawn": Slice(4),
    "stacking": Slice(4),
    "draw4": Slice(3),
    "uno_call": Slice(3),
    "last_card": Slice(3),
    "lead": Slice(3),
    # These are written as one set.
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
(
    CARD_COPIES, CARD_VALUES, CARD_EFFECTS, WILD_RANKS, SUITS_IN_PLAY, PLAY_DRAWN, STACKING, DRAW4,
    UNO_CALL, LAST_CARD, LEAD, DRAW_FREELY, RESHUFFLE, PENALTY_SKIPS, SKIP_NAMES_SUIT, START_CARD,
    SETS, JUMP_IN, TEAMS, PLAYERS, DEALT, DRAW_LIMIT, TARGET, _, OPPONENTS_START,
) = _starts(RULE_SLICES, RULES_START)  # fmt: skip
(
    SEATED, PARTNER, CARDS, EXPOSED, TALLY, _, FRESH, SHED, LEANING, LACKS_WILD, LACKS_SUIT,
    LACKS_RANK, PROVED_WILD, PROVED_SUIT, PROVED_RANK, PROVED_HELD, KNOWN_CARDS, OPPONENT_WIDTH,
) = _starts(OPPONENT_SLICES, 0)  # fmt: skip
MAX_WIDTH = OPPONENTS_START + (MAX_SEATS - 1) * OPPONENT_WIDTH
_WORDS = PLAYERS - PLAY_DRAWN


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


def summary(
    rules: Rulebook, public: Public, hand: Pile, known: Known, legal: int, seat: int, address: int
) -> int:
    row, floats = scratch(MAX_WIDTH, np.uint8), array_at(address, width(rules.players), np.float32)
    observe(rules, public, hand, known, legal, seat, row)
    for column in range(len(floats)):
        floats[column] = np.float32(row[column]) * SCALES[column]
    return 0


@compiled
def observe(
    rules: Rulebook, public: Public, hand: Pile, known: Known, legal: int, seat: int, row: Array
) -> None:
    """Write the first `width(rules.players)` bytes of the row."""
    _write_cards(rules, public, hand, legal, row)
    _write_table(rules, public, seat, row)
    _write_rules(rules, public, row)
    other = seat
    for block in range(OPPONENTS_START, width(rules.players), OPPONENT_WIDTH):
        other = next_seat(rules, public, other)
        _write_opponent(rules, public, other, row[block:])
        row[block + PARTNER] = other == partner_of(rules, seat)
        write_pile(row, block + KNOWN_CARDS, known.held_by[other])


@inline
def _write_cards(rules: Rulebook, public: Public, hand: Pile, legal: int, row: Array) -> None:
    write_pile(row, HAND, hand)
    write_pile(row, DISCARDS, public.discards)
    paint(row, LEGAL, OPTIONS, (legal,), (1,))
    for suit in range(SUITS):
        cards = rules.of_suit[suit]
        row[HAND_BY_SUIT + suit] = mine = piles.count(hand, cards)
        played = piles.count(public.discards, cards)
        row[UNSEEN_BY_SUIT + suit] = piles.count(rules.deck, cards) - mine - played

    # An unseen card that was not in the last reshuffle cannot be in the stock.
    paint(row, HELD_BY_OTHERS, KINDS, (0,), (0,))
    left_out = piles.differing(rules.deck, public.stock_source)
    while left_out:
        card = lowest(left_out)
        unseen = rules.copies[card] - row[HAND + card] - row[DISCARDS + card]
        row[HELD_BY_OTHERS + card] = max(unseen - piles.copies(public.stock_source, card), 0)
        left_out &= left_out - 1


@inline
def _write_table(rules: Rulebook, public: Public, seat: int, row: Array) -> None:
    paint(row, TOP_RANK, TOP_RANKS, (1 << rules.rank[public.top],), (1,))
    paint(row, TOP_SUIT, SUITS, (1 << public.top // RANKS,), (1,))
    paint(row, SUIT, SUITS, (1 << public.suit,), (1,))
    paint(row, COVERED_SUIT, SUITS, (1 << public.covered_suit,), (1,))
    paint(row, PHASE, PHASES, (1 << public.phase,), (1,))
    paint(row, EFFECTS, GATHERED, (public.effects >> Effect.REVERSE.value,), (1,))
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


@inline
def _write_rules(rules: Rulebook, public: Public, row: Array) -> None:
    for column in range(3 * KINDS):
        row[CARD_COPIES + column] = rules.card_bytes[column]
    paint(row, WILD_RANKS, TOP_RANKS, (rules.wild_ranks,), (1,))
    paint(row, SUITS_IN_PLAY, SUITS, (rules.suits_in_play,), (1,))
    words = (
        _bit(PLAY_DRAWN + rules.play_drawn, True)
        | _bit(STACKING + rules.stacking, True)
        | _bit(DRAW4 + rules.draw4, True)
        | _bit(UNO_CALL + rules.uno_call, True)
        | _bit(LAST_CARD + rules.last_card, True)
        | _bit(LEAD + rules.lead, True)
        | _bit(DRAW_FREELY, rules.draw_freely)
        | _bit(RESHUFFLE, rules.reshuffle)
        | _bit(PENALTY_SKIPS, rules.penalty_skips)
        | _bit(SKIP_NAMES_SUIT, rules.skip_names_suit)
        | _bit(START_CARD, rules.start_card != 0)
        | _bit(SETS, rules.sets)
        | _bit(JUMP_IN, rules.jump_in)
        | _bit(TEAMS, rules.teams)
    )
    paint(row, PLAY_DRAWN, _WORDS, (words,), (1,))
    row[PLAYERS], row[DEALT] = rules.players, rules.hand_size
    row[DRAW_LIMIT] = min(rules.draw_limit, MOST)
    _write_points(row, TARGET, public.score.target)


@inline
def _bit(column: int, lit: bool) -> int:
    return lit << column - PLAY_DRAWN


@inline
def _write_opponent(rules: Rulebook, public: Public, seat: int, block: Array) -> None:
    clues = public.clues[seat]
    block[SEATED], block[CARDS] = 1, public.hand_sizes[seat]
    block[EXPOSED] = public.exposed >> seat & 1
    _write_points(block, TALLY, public.score.tally[seat])
    block[FRESH], block[SHED] = fresh_cards(public, seat, PRESUMED), clues.shed
    for suit in range(SUITS):
        block[LEANING + suit] = clues.leaning[suit] + MAX_LEANING
    _write_lacks(rules, public, seat, PRESUMED, block[LACKS_WILD:])
    _write_lacks(rules, public, seat, PROVED, block[PROVED_WILD:])
    paint(block, PROVED_HELD, SUITS, (clues.holds + 0,), (1,))


@inline
def _write_lacks(rules: Rulebook, public: Public, seat: int, account: int, part: Array) -> None:
    """How many of the seat's cards cannot be wild, of each suit, and of each rank."""
    lacks, totals = public.clues[seat].lacks[account], _group_totals(public, seat, account)
    suits, ranks = suits_lacked(rules, public, seat, account), ranks_lacked(rules, lacks)
    lacked = (
        (rules.wilds & ~lacks[0] == 0) | suits[0] << 1 | ranks[0] << 1 + SUITS,
        (rules.wilds & ~lacks[1] == 0) | suits[1] << 1 | ranks[1] << 1 + SUITS,
        (rules.wilds & ~lacks[2] == 0) | suits[2] << 1 | ranks[2] << 1 + SUITS,
    )
    paint(part, 0, _LACKS, lacked, totals)


_LACKS = 1 + SUITS + RANKS


@inline
def _group_totals(public: Public, seat: int, account: int) -> tuple[int, int, int]:
    """How many cards lack what each group does: older groups lack it too."""
    sizes = public.clues[seat].sizes[account]
    return sizes[0] + 0, sizes[0] + sizes[1], sizes[0] + sizes[1] + sizes[2]


@inline
def _write_points(row: Array, start: int, points: int) -> None:
    shown = min(points, 0xFFFF)
    row[start], row[start + 1] = shown >> 8, shown & 0xFF
