"""`Ledger`: adds up how much the cards that were taken helped each game's challenger.

A card's worth is the sum of its traits, each weighted by a small network that sees the whole table
before the card is taken. Its luck is that worth less the mean worth of the stock. So luck has a
mean of zero whatever the agents do and whatever the weights are: poor weights only remove less
variance. The deal itself is left out, because playing it from every side already cancels it.
"""

import functools
import math
from pathlib import Path

import numba
import numpy as np
import safetensors.numpy

from wildsuit.envs.compiler.intrinsics import array_at, scratch
from wildsuit.envs.compiler.jit import c_function, compiled, inline
from wildsuit.envs.engine import piles
from wildsuit.envs.engine.episodes import EPISODE
from wildsuit.envs.engine.log import Cause
from wildsuit.envs.engine.rng import fraction, keyed
from wildsuit.envs.engine.scoring import side_tally
from wildsuit.envs.engine.state import MAX_SEATS, RULEBOOK, Array, Rulebook, Struct, record

from .features import FEATURES, TRAITS, write_features, write_surprise
from .replay import REPLAY, begin, card_taken, follow

WEIGHTS_FILE = Path(__file__).with_name("weights.safetensors")
FIRST, SECOND = 48, 32  # The hidden layers' widths.
OUTPUTS = 2 * TRAITS  # Each trait's weight in wins, and then in points.
WEIGHTS = record(
    first=("f4", (FEATURES, FIRST)),
    second=("f4", (FIRST, SECOND)),
    last=("f4", (SECOND, OUTPUTS)),
)
LISTENER = numba.int64(numba.from_dtype(RULEBOOK), numba.from_dtype(EPISODE), numba.int64)

STEPS = 256  # Luck is counted in whole steps of a win's share, or of a side's point.
LUCK = record(wins="i8", points="i8")
_NOTES = record(weights="i8", luck="i8", size="i8", first_deal="i8")
_CARDS_A_LOSER_HOLDS = 3


class Ledger:
    """The engine's listener for these deals, which fills `luck[deal, side]`."""

    def __init__(self, deals: range, sides: int) -> None:
        self.luck = np.zeros((len(deals), sides), LUCK)
        self.address = c_function(_score_game, LISTENER).address
        self._weights = shipped_weights()
        facts = self._weights.ctypes.data, self.luck.ctypes.data, self.luck.size, deals.start
        self.notes = np.array([facts], _NOTES)


@functools.cache
def shipped_weights() -> Array:
    weights = np.zeros(1, WEIGHTS)
    for name, tensor in safetensors.numpy.load_file(WEIGHTS_FILE).items():
        weights[name] = tensor
    return weights


def _score_game(rules: Rulebook, episode: Struct, address: int) -> int:
    notes, log = array_at(address, 1, _NOTES)[0], episode.table.log
    weights, replay = array_at(notes.weights, 1, WEIGHTS)[0], scratch(1, REPLAY)[0]
    features, surprise = scratch(FEATURES, np.float32), scratch(TRAITS, np.float32)
    worth = scratch(OUTPUTS, np.float32)
    wins, points = scratch(MAX_SEATS, np.float64), scratch(MAX_SEATS, np.float64)
    for side in range(rules.sides):
        wins[side] = points[side] = 0
    begin(rules, replay)
    for event in array_at(log.events, log.size, np.int64):
        seat, card, cause = card_taken(event)
        if cause != Cause.DEAL:
            write_features(rules, replay, seat, cause, features)
            write_surprise(rules, replay, seat, cause, card, features, surprise)
            _weigh_traits(weights, features, worth)
            wins[seat % rules.sides] += _dot(worth, surprise)
            points[seat % rules.sides] += _dot(worth[TRAITS:], surprise)
        follow(rules, replay, event)

    place = (episode.number - notes.first_deal) * rules.sides + episode.seat
    _enter(rules, episode, wins, points, array_at(notes.luck, notes.size, LUCK)[place])
    return 0


@compiled
def _enter(rules: Rulebook, episode: Struct, wins: Array, points: Array, luck: Struct) -> None:
    """What one side gains the others lose in equal parts, so a table's luck sums to zero."""
    others, partners = rules.sides - 1, rules.players // rules.sides
    for side in range(rules.sides):
        parts = others if side == episode.seat else -1
        # Rounding at random keeps the mean. No shuffle uses these places of the deal's stream.
        dither = fraction(keyed(episode.deal_key, -16 - side))
        shares = wins[side] * _stake(rules, episode.table.public.score, side) * rules.sides
        luck.wins += parts * math.floor(STEPS * shares / others + dither)
        luck.points += parts * math.floor(STEPS * points[side] * partners / others + dither)


@compiled
def _stake(rules: Rulebook, score: Struct, side: int) -> float:
    """About how far this game sways the side's chance of the match, from the tally before it.

    The race against the leading other side is taken as a random walk.
    """
    if not score.target:
        return 1.0
    own, best = side_tally(rules, score, side), 0
    for other in range(rules.sides):
        best = max(best, side_tally(rules, score, other) * (other != side))
    losers = rules.players - rules.players // rules.sides
    mean_card = piles.value(rules, rules.deck) / rules.deck_size
    winnings = max(mean_card * _CARDS_A_LOSER_HOLDS * losers, 1.0)
    games_left = max((2 * score.target - own - best) / winnings, 1.0)
    lead = (own - best) / winnings
    return 0.6 * math.exp(-lead * lead / (4 * games_left)) / math.sqrt(games_left)


@inline
def _weigh_traits(weights: Struct, features: Array, worth: Array) -> None:
    first, second = scratch(FIRST, np.float32), scratch(SECOND, np.float32)
    _multiply(features, weights.first, first)
    _rectify(first)
    _multiply(first, weights.second, second)
    _rectify(second)
    _multiply(second, weights.last, worth)


@inline
def _multiply(inputs: Array, matrix: Array, outputs: Array) -> None:
    for column in range(len(outputs)):
        outputs[column] = 0
    for row in range(len(inputs)):
        value = inputs[row]
        for column in range(len(outputs)):
            outputs[column] += value * matrix[row, column]


@inline
def _rectify(values: Array) -> None:
    for place in range(len(values)):
        values[place] = max(values[place], np.float32(0))


@inline
def _dot(worth: Array, surprise: Array) -> float:
    total = 0.0
    for trait in range(TRAITS):
        total += worth[trait] * surprise[trait]
    return total
