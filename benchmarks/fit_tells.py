"""Fit the weights in agents/compiled/tells.py to the hands that `trained` really holds.

python -m benchmarks.fit_tells
"""

from collections.abc import Iterator
from itertools import count, islice

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

import wildsuit
from wildsuit.agents.search.determinise import determinise_many
from wildsuit.agents.search.tells import ODDS, TELLS, WEIGHTS
from wildsuit.envs.engine.state import KINDS, MAX_SEATS, TABLE, Array
from wildsuit.envs.rules.rulebook import pile_of, rulebook

POSITIONS = 30_000
WORLDS = 60


def positions(name: str) -> Iterator[tuple[wildsuit.View, list[str]]]:
    """The decisions of `trained` against itself, each with what the other seat held."""
    agent = wildsuit.load_agent("trained", name)
    for number in count():
        game = wildsuit.Game(name, seed=number)
        while game.to_move is not None:
            view = game.view(game.to_move)
            if len(view.legal_actions()) > 1:
                yield view, game.hand(1 - view.seat)
            game.play(agent.choose(view))


def copies(piles: Array) -> Array:
    """How many of each card these piles hold together."""
    digits = piles.view((np.int64, 4)).reshape(-1, 4, 1) >> np.arange(KINDS) & 1
    return np.array([1, 2, 4, 8]) @ digits.sum(axis=0)


def sample(view: wildsuit.View, hand: list[str]) -> tuple[Array, Array, Array]:
    """For each card: the copies held, the copies expected with no tells, each tell's strength."""
    book, odds, worlds = rulebook(view.rules), np.zeros(MAX_SEATS, ODDS), np.zeros(WORLDS, TABLE)
    determinise_many(book, view.record, np.zeros(1, TELLS), odds, worlds)
    rival, strengths = 1 - view.seat, []
    for one_tell in np.eye(len(WEIGHTS)):
        determinise_many(book, view.record, one_tell.view(TELLS), odds, worlds[:0])
        strengths.append(np.log(odds["of_card"][rival]))
    held = copies(np.array([pile_of(view.rules.deck, hand)], worlds["hands"].dtype))
    return held, copies(worlds["hands"][:, rival].copy()) / WORLDS, np.transpose(strengths)


def fit(name: str) -> Array:
    """The weights under which the real hands are likeliest."""
    samples = (sample(*position) for position in islice(positions(name), POSITIONS))
    held, expected, strengths = map(np.array, zip(*samples, strict=True))
    by_chance = np.log(expected + 1e-4)

    def surprise(weights: Array) -> tuple[float, Array]:
        log_chances = log_softmax(by_chance + strengths @ weights, axis=1)
        excess = np.exp(log_chances) * held.sum(axis=1, keepdims=True) - held
        return -(held * log_chances).sum() / POSITIONS, np.tensordot(
            excess, strengths, 2
        ) / POSITIONS

    return minimize(surprise, np.zeros(len(WEIGHTS)), jac=True, method="L-BFGS-B").x


if __name__ == "__main__":
    for tell, standard, uno in zip(WEIGHTS, fit("crazy-eights"), fit("uno"), strict=True):
        print(f'"{tell}": ({standard:.2f}, {uno:.2f}),')
