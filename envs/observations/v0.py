"""Version 0 of the observation, which only stored bots and models read. It never changes."""

from itertools import accumulate
from typing import Any

import numpy as np

from ..compiler.intrinsics import array_at, paint
from ..compiler.jit import compiled, inline
from ..engine.clues import MAX_LEANING, MAX_SHED, fresh_cards, ruled_out
from ..engine.seats import next_seat
from ..engine.state import (
    CARD_KINDS,
    MAX_CARDS,
    MAX_SEATS,
    PRESUMED,
    RANKS,
    SUITS,
    Array,
    Known,
    Phase,
    Pile,
    Public,
    Rulebook,
)
from ..rules import RULE_NAMES, RULES, Rules, checked_rule
from .columns import TOP_RANKS, count_by_suit, ranks_lacked, suits_lacked, write_pile

VERSION = 0
ACTIONS = {"french": 67, "uno": 79}  # By deck. Its models have the first so many of today's.
CARD = np.float32(1 / 8)  # What one card adds to the size of a hand, suit or penalty.
STOCK_CARD = np.float32(1 / 64)
OPTIONS = CARD_KINDS + 3  # With draw, pass and challenge.
PHASES = 3  # Drew, stack and challenge.
_MOST = MAX_CARDS * CARD

# name: (columns, lowest value, highest value)
OWN_SLICES: dict[str, tuple[int, Any, Any]] = {
    "hand": (CARD_KINDS, 0, 8),
    "discards": (CARD_KINDS, 0, 8),
    "options": (OPTIONS, 0, 1),
    "top_rank": (TOP_RANKS, 0, 1),
    "suit": (SUITS, 0, 1),
    "hand_by_suit": (SUITS, 0, _MOST),
    "unseen_by_suit": (SUITS, 0, _MOST),
    "phase": (PHASES, 0, 1),
    "hand_size": (1, 0, _MOST),
    "stock_size": (1, 0, MAX_CARDS * STOCK_CARD),
    "pending": (1, 0, _MOST),
    "drawn": (1, 0, _MOST),
    "passes": (1, 0, 1),
    "moves": (1, 0, 1),
    "own_lacks": (SUITS, 0, 1),
}
OPPONENT_SLICES: dict[str, tuple[int, Any, Any]] = {
    "cards": (1, 0, _MOST),
    "fresh": (1, 0, _MOST),
    "shed": (1, 0, MAX_SHED * CARD),
    "lacks_wild": (1, 0, 1),
    "lacks_suit": (SUITS, 0, 1),
    "lacks_rank": (RANKS, 0, 1),
    "leaning": (SUITS, -1, 1),
}

(
    HAND, DISCARDS, LEGAL, TOP_RANK, SUIT, HAND_BY_SUIT, UNSEEN_BY_SUIT, PHASE, HAND_SIZE,
    STOCK_SIZE, PENDING, DRAWN, PASSES, MOVES, OWN_LACKS, OWN_WIDTH,
) = accumulate((width for width, _, _ in OWN_SLICES.values()), initial=0)  # fmt: skip
(
    CARDS, FRESH, SHED, LACKS_WILD, LACKS_SUIT, LACKS_RANK, LEANING, OPPONENT_WIDTH,
) = accumulate((width for width, _, _ in OPPONENT_SLICES.values()), initial=0)  # fmt: skip
MAX_WIDTH = OWN_WIDTH + (MAX_SEATS - 1) * OPPONENT_WIDTH


@inline
def width(players: int) -> int:
    return OWN_WIDTH + (players - 1) * OPPONENT_WIDTH


def slices_for(players: int) -> dict[str, tuple[int, float, float]]:
    """Each part of a row, in order."""
    parts = dict(OWN_SLICES)
    for place in range(1, players):
        parts |= {f"opponent{place}.{name}": part for name, part in OPPONENT_SLICES.items()}
    return parts


def bounds(players: int) -> tuple[Array, Array]:
    """The lowest and the highest value of each column."""
    widths, lows, highs = zip(*slices_for(players).values(), strict=True)
    return np.repeat(lows, widths).astype(np.float32), np.repeat(highs, widths).astype(np.float32)


def cannot_show(rules: Rules, target: int | None = None) -> list[str]:
    """The rules in force that it has no column for, or its models no action."""
    later = RULE_NAMES[RULE_NAMES.index("ranks") :]
    found = [n for n in later if getattr(rules, n) != checked_rule(n, RULES[n].default, rules.game)]
    found += [name for name in ("stacking", "uno_call") if isinstance(getattr(rules, name), str)]
    hidden = [f"{name}={rules.as_dict()[name]}" for name in found]
    hidden += [f"the effect {each}" for _, each in rules.effects if each in ("swap", "rotate")]
    if rules.stacking and rules.draw4 == "challenge":
        hidden.append("stacking with draw4=challenge")
    return hidden if target is None else [*hidden, "a target"]


def v0(
    rules: Rulebook, public: Public, hand: Pile, _: Known, legal: int, seat: int, address: int
) -> int:
    observe(rules, public, hand, seat, legal, array_at(address, width(rules.players), np.float32))
    return 0


@compiled
def observe(rules: Rulebook, public: Public, hand: Pile, seat: int, legal: int, row: Array) -> None:
    """Write the first `width(rules.players)` columns of the row."""
    write_pile(rules, row, HAND, hand)
    write_pile(rules, row, DISCARDS, public.discards)
    paint(row, LEGAL, OPTIONS, (legal,), (1.0,))
    paint(row, TOP_RANK, TOP_RANKS, (1 << rules.rank[public.top],), (1.0,))
    paint(row, SUIT, SUITS, (1 << public.suit,), (1.0,))
    paint(row, PHASE, PHASES, (1 << public.phase >> Phase.DREW.value,), (1.0,))
    row[HAND_SIZE] = public.hand_sizes[seat] * CARD
    row[STOCK_SIZE] = public.stock_size * STOCK_CARD
    row[PENDING] = min(public.pending, MAX_CARDS) * CARD
    row[DRAWN] = public.drawn * CARD
    row[PASSES] = public.passes / rules.players
    row[MOVES] = public.moves / rules.max_moves
    mine = count_by_suit(rules, hand)
    unseen = rules.suit_sizes - mine - count_by_suit(rules, public.discards)
    for suit in range(SUITS):
        row[HAND_BY_SUIT + suit] = np.float32(mine >> 8 * suit & 0xFF) * CARD
        row[UNSEEN_BY_SUIT + suit] = np.float32(unseen >> 8 * suit & 0xFF) * CARD
    paint(row, OWN_LACKS, SUITS, suits_lacked(rules, public, seat, PRESUMED), _shares(public, seat))

    for block in range(OWN_WIDTH, width(rules.players), OPPONENT_WIDTH):
        seat = next_seat(rules, public, seat)
        _write_opponent(rules, public, seat, row, block)


@inline
def _write_opponent(rules: Rulebook, public: Public, seat: int, row: Array, block: int) -> None:
    cards, clues, shares = public.hand_sizes[seat], public.clues[seat], _shares(public, seat)
    row[block + CARDS] = cards * CARD
    row[block + FRESH] = np.float32(fresh_cards(public, seat, PRESUMED)) * CARD
    row[block + SHED] = clues.shed * CARD
    row[block + LACKS_WILD] = ruled_out(public, seat, rules.wilds, PRESUMED) * (1 / max(cards, 1))
    paint(row, block + LACKS_SUIT, SUITS, suits_lacked(rules, public, seat, PRESUMED), shares)
    paint(row, block + LACKS_RANK, RANKS, ranks_lacked(rules, clues.lacks[PRESUMED]), shares)
    for suit in range(SUITS):
        row[block + LEANING + suit] = clues.leaning[suit] / MAX_LEANING


@inline
def _shares(public: Public, seat: int) -> tuple[float, float, float]:
    """The share of the hand that lacks what each group does: older groups lack it too."""
    sizes, share = public.clues[seat].sizes[PRESUMED], 1 / max(public.hand_sizes[seat], 1)
    return sizes[0] * share, (sizes[0] + sizes[1]) * share, (sizes[0] + sizes[1] + sizes[2]) * share
