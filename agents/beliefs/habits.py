"""How likely a player is to make a move from a hand. It takes tens of nanoseconds to say.

A move has a few *traits*, such as being a wild that names a suit of which two cards are left. Its
odds are the product of their weights. A small network gives those once for each choice, from what
everybody could see, and for each *style* of player. `benchmarks/fit_habits.py` trains it.
"""

import functools
from pathlib import Path

import numpy as np

from wildsuit.envs.compiler.intrinsics import copy_record, lowest
from wildsuit.envs.compiler.jit import inline
from wildsuit.envs.engine import piles
from wildsuit.envs.engine.options import allows, is_forced
from wildsuit.envs.engine.state import ANY_CARD, SUITS, Array, Effect, Pile, Rulebook, Struct
from wildsuit.envs.sampling.constraints import NEVER

from ..networks.bot import layers_in
from ..networks.tensor_file import read_tensors
from .choices import STANDINGS

FILE = Path(__file__).with_name("habits.safetensors")
FORMAT, VERSION = "wildsuit habits", 3
# The agent that stands for each style, and how likely a stranger is to play so.
STYLES = {"trained": 0.6, "simple": 0.38, "random": 0.02}
_SORTS = 15  # Of move. Each has its own weights.
_VALUES = 5 + 3 + 3 + 3 + 3 + 3 + 3 + STANDINGS
TRAITS, WEIGHTS = 8, _SORTS * _VALUES
_UNHEARD_OF = 1e-6  # The chance of a move against the rules, which a real table may have seen.


@functools.cache
def _layers() -> list[tuple[Array, Array]]:
    return layers_in(read_tensors(FILE, FORMAT, VERSION)[0])


def weights_for(choices: Array) -> Array:
    """As `[choice, style, trait]`."""
    rows, (*hidden, (last, bias)) = choices["context"], _layers()
    for weight, own_bias in hidden:
        rows = np.maximum(rows @ weight.T + own_bias, 0)
    return np.exp(np.clip(rows @ last.T + bias, -9, 9)).reshape(len(choices), len(STYLES), WEIGHTS)


@inline
def situation(rules: Rulebook, choice: Struct, slots: Array, demands: Array, hand: Pile) -> int:
    """Fill in the hand that this deal gives the chooser. Returns the set that it could lay from."""
    copy_record(hand, demands[choice.demand].held)
    if choice.laid_before:
        piles.add(hand, rules.option_of[choice.move])
    return ANY_CARD if choice.drawn == NEVER else 1 << slots[choice.drawn].card


@inline
def options_with(rules: Rulebook, choice: Struct, hand: Pile, drawn: int) -> int:
    """What a player with this hand could have done."""
    held = piles.held(hand)
    cards = held & drawn & choice.playable[int(held & rules.of_suit[choice.suit] != 0)]
    return cards | choice.besides[int(cards != 0)]


@inline
def likelihood(rules: Rulebook, choice: Struct, hand: Pile, drawn: int, weights: Array) -> float:
    """The chance of the move that was made."""
    legal = options_with(rules, choice, hand, drawn)
    if not allows(rules, legal, choice.move):
        return _UNHEARD_OF
    if is_forced(rules, legal):
        return 1.0
    made, total = 0.0, 0.0
    while legal:
        first, variants = rules.move_of[lowest(legal)], rules.move_sets[lowest(legal)]
        while variants:
            move, odds = first + lowest(variants), 1.0
            for trait in traits(rules, choice, hand, move):
                odds *= weights[trait]
            made, total = odds if move == choice.move else made, total + odds
            variants &= variants - 1
        legal &= legal - 1
    return made / total


@inline
def traits(rules: Rulebook, choice: Struct, hand: Pile, move: int) -> tuple[int, ...]:
    """The places of the move's weights. Counts are of the cards that it would leave in hand."""
    laid = 1 << rules.option_of[move] & ANY_CARD
    card = lowest(laid) if laid else 0
    suit = rules.suit_after[move] + 0 if laid else choice.suit
    first = _VALUES * (_sort(rules, card) + (suit != choice.suit) if laid else 12 + move)
    left, longest = _left(hand, laid, rules.of_suit[suit]), 0
    for other in range(SUITS):
        longest = max(longest, piles.count(hand, rules.of_suit[other]) * (other != suit))
    kin = rules.same_rank[card] if laid else rules.turn_keepers
    return (
        first + min(left, 4),
        first + 5 + (left >= longest) + (left > longest),
        first + 8 + min(_left(hand, laid, rules.wilds), 2),
        first + 11 + min(_left(hand, laid, kin), 2),
        first + 14 + min(_left(hand, laid, rules.of_suit[suit] & rules.actions), 2),
        first + 17 + min(_left(hand, laid, rules.of_suit[choice.suit]), 2),
        first + 20 + (laid != 0) * ((rules.value[card] > 4) + (rules.value[card] > 8)),
        first + 23 + choice.standing[suit],
    )


@inline
def _left(hand: Pile, laid: int, cards: int) -> int:
    return piles.count(hand, cards) - (laid & cards != 0)


@inline
def _sort(rules: Rulebook, card: int) -> int:
    """An even number. The next is for such a card when it changes the suit."""
    effect = rules.effect[card]
    if rules.wilds >> card & 1:
        return 10 if effect == Effect.PENALTY else 8
    return (
        6 if effect == Effect.PENALTY else 2 * (effect > Effect.NONE) + 2 * (effect >= Effect.SWAP)
    )
