"""What a player's past moves suggest about the cards it still holds.

The engine's clues say what a hand cannot contain. Beliefs are softer: a small network scales the
odds of each card in each hand. `benchmarks/fit_beliefs.py` trains it on the hands of self-play.
"""

import functools
import math
from pathlib import Path

import numpy as np

from wildsuit.envs.compiler.intrinsics import scratch
from wildsuit.envs.compiler.jit import compiled, inline
from wildsuit.envs.engine.clues import fresh_cards, ruled_out
from wildsuit.envs.engine.options import matching
from wildsuit.envs.engine.piles import suit_of
from wildsuit.envs.engine.seats import on_one_side, previous_seat
from wildsuit.envs.engine.state import (
    CARD_KINDS,
    PRESUMED,
    SUITS,
    Array,
    Effect,
    PlayDrawn,
    Public,
    Rulebook,
    record,
)

from ..networks.bot import layers_in
from ..networks.layers import WORKSPACE, forward, pack
from ..networks.simd import SLAB
from ..networks.tensor_file import read_tensors

FILE = Path(__file__).with_name("beliefs.safetensors")
FORMAT, VERSION = "wildsuit beliefs", 1
ODDS = record(of_card=("f8", CARD_KINDS))  # One for each seat.

_CARD, _SEAT, _TOP, _RULES = 8, 13, 9, 6
WIDTH = _CARD + _SEAT + _TOP + _RULES
_ROWS = CARD_KINDS * WIDTH + SLAB


@functools.cache
def shipped_beliefs() -> Array:
    """The network, packed."""
    return pack(layers_in(read_tensors(FILE, FORMAT, VERSION)[0]))


@compiled
def believe(rules: Rulebook, public: Public, network: int, odds: Array) -> None:
    """Fill in how much likelier than by chance each other seat is to hold each card."""
    rows, hidden = scratch(_ROWS, np.float32), scratch(WORKSPACE, np.float32)
    logits = scratch(CARD_KINDS, np.float32)
    for seat in range(rules.players):
        if seat == public.to_move:
            continue
        describe_hand(rules, public, seat, rows)
        forward(network, rows, CARD_KINDS, WIDTH, hidden, logits)
        for card in range(CARD_KINDS):
            odds[seat].of_card[card] = math.exp(min(max(logits[card], -8.0), 8.0))


@compiled
def describe_hand(rules: Rulebook, public: Public, seat: int, rows: Array) -> None:
    """A row for each kind of card, end to end, from public facts alone."""
    for card in range(CARD_KINDS):
        row = rows[card * WIDTH :]
        _describe_card(rules, public, card, row)
        _describe_seat(rules, public, seat, card, row[_CARD:])
        _describe_top(rules, public, seat, card, row[_CARD + _SEAT :])
        _describe_rules(rules, public, row[_CARD + _SEAT + _TOP :])


@inline
def _describe_card(rules: Rulebook, public: Public, card: int, row: Array) -> None:
    row[0] = rules.wilds >> card & 1
    row[1] = min(rules.penalty[card] / 2, 3)
    row[2] = rules.turn_keepers >> card & 1
    row[3] = Effect.SKIP <= rules.effect[card] <= Effect.AGAIN
    row[4] = Effect.SWAP <= rules.effect[card] <= Effect.ROTATE
    row[5] = min(rules.value[card] / 20, 3)
    row[6] = rules.never_last >> card & 1
    row[7] = matching(rules, public.top, public.suit) >> card & 1


@inline
def _describe_seat(rules: Rulebook, public: Public, seat: int, card: int, row: Array) -> None:
    clues, suit, mover = public.clues[seat], suit_of(rules, card), public.to_move
    size, fresh = max(public.hand_sizes[seat], 1), fresh_cards(public, seat, PRESUMED)
    leaning, strongest = clues.leaning[suit] * (suit < SUITS), 0
    for each in range(SUITS):
        strongest = max(strongest, clues.leaning[each] + 0)
    row[0], row[1] = 2 / (1 + size), size == 1
    row[2], row[3] = fresh / size, math.log1p(clues.shed / max(fresh, 1))
    row[4] = clues.shed > 0
    row[5] = ruled_out(public, seat, rules.wilds, PRESUMED) / size
    row[6] = ruled_out(public, seat, 1 << card, PRESUMED) / size
    row[7], row[8], row[9] = max(leaning, 0) / 2, max(-leaning, 0) / 2, strongest / 2
    row[10] = clues.holds >> suit & 1
    row[11] = on_one_side(rules, mover, seat)
    # A player would rather lay a suit that the mover is known to lack.
    lacked = ruled_out(public, mover, 1 << card, PRESUMED)
    row[12] = lacked / max(public.hand_sizes[mover], 1)


@inline
def _describe_top(rules: Rulebook, public: Public, seat: int, card: int, row: Array) -> None:
    """What the seat chose, if the top card is its own."""
    own, suit = seat == public.laid_by, suit_of(rules, card)
    row[0] = own
    row[1] = own and public.kept == public.hand_sizes[seat]
    row[2] = own and rules.wilds >> public.top & 1
    row[3] = own and rules.effect[public.top] != Effect.NONE
    row[4] = own and public.suit != public.covered_suit
    row[5] = own and suit == public.suit
    row[6] = own and suit == public.covered_suit
    row[7] = own and rules.rank[card] == rules.rank[public.top]
    row[8] = seat == previous_seat(rules, public, public.to_move)


@inline
def _describe_rules(rules: Rulebook, public: Public, row: Array) -> None:
    row[0], row[1] = 2 / rules.players, rules.draw_freely
    row[2], row[3] = rules.play_drawn == PlayDrawn.MAY, rules.stacking != 0
    row[4], row[5] = rules.draw4s != 0, public.score.target > 0
