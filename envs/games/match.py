"""`Match`: games in a row at one table, until a tally reaches the target."""

import secrets
from collections.abc import Iterable
from typing import Any, NamedTuple, Self

import numpy as np

from ..engine import single
from ..engine.state import NOBODY, SCORE, Array
from ..game_state.facts import copy_of, seat_or_none
from ..rules import Rules, make_rules
from ..rules.rulebook import rulebook
from ..utils import seeds
from ..utils.checks import whole_number
from .game import Game

MAX_TARGET = 1_000_000


class Outcome(NamedTuple):
    """How a game ended: its winner, if any, and what each seat won or paid."""

    winner: int | None
    points: list[int]


class Match:
    """Play `game` out, and then call `next_game`. Any house rule is a keyword.

    Without a target it never ends. The first game is the one that `Game` deals from the seed.
    """

    def __init__(
        self,
        game: str | Rules = "crazy-eights",
        *,
        target: int | None = None,
        seed: int | None = None,
        **house_rules: Any,
    ) -> None:
        self.rules, goal = make_rules(game, **house_rules), checked_target(target)
        self.seed = secrets.randbits(63) if seed is None else whole_number("seed", seed, 0)
        self.earlier: list[Outcome] = []  # The games before this one.
        self._before = np.zeros(1, SCORE)  # The score as this game was dealt.
        self._before["target"], self._before["winner"] = goal, NOBODY
        self._deal()

    @classmethod
    def resumed(
        cls, game: Game, earlier: Iterable[Outcome], *, target: int | None, seed: int
    ) -> Self:
        """The match that has had these outcomes, and is now at this game."""
        match = cls(game.rules, target=target, seed=seed)
        for outcome in earlier:
            match._add(outcome)
        if (leader := int(match._before[0]["leader"])) != game.leader:
            raise ValueError(f"seat {leader} leads this game of the match, not seat {game.leader}")
        match._play(game)
        return match

    @property
    def target(self) -> int | None:
        return int(self._before[0]["target"]) or None

    @property
    def outcomes(self) -> list[Outcome]:
        """Of every finished game."""
        return [*self.earlier, self._outcome] if self.game.over else list(self.earlier)

    @property
    def tally(self) -> list[int]:
        """What each seat has won. A team's tally is the sum of its two."""
        return self._score["tally"][: self.rules.players].tolist()

    @property
    def over(self) -> bool:
        return bool(self._score["over"])

    @property
    def winner(self) -> int | None:
        return seat_or_none(self._score["winner"])

    @property
    def winners(self) -> list[int]:
        """The winner and, in teams, its partner."""
        return [] if self.winner is None else self.rules.side_of(self.winner)

    def next_game(self) -> Game:
        """Deal the next game, and return it."""
        if self.over:
            raise ValueError("the match is over")
        if not self.game.over:
            raise ValueError("this game is not over yet: play it out first")
        self._add(self._outcome)
        self._deal()
        return self.game

    def copy(self) -> Self:
        """An independent match that goes on exactly as this one would."""
        twin = type(self).__new__(type(self))
        vars(twin).update(vars(self), game=self.game.copy(), earlier=list(self.earlier))
        return twin

    __copy__ = copy

    @property
    def _outcome(self) -> Outcome:
        return Outcome(self.game.winner, self.game.points)

    @property
    def _score(self) -> Any:
        return (self._after(self._outcome) if self.game.over else self._before)[0]

    def _after(self, outcome: Outcome) -> Array:
        score, (winner, points) = copy_of(self._before), outcome
        won = (NOBODY, 0) if winner is None else (winner, points[winner])
        single.tally_game(rulebook(self.rules), score, *won)
        return score

    def _add(self, outcome: Outcome) -> None:
        self._before = self._after(outcome)
        self.earlier.append(outcome)

    def _deal(self) -> None:
        key = int(seeds.keys(self.seed, "game", len(self.earlier) + 1)[-1])
        self._play(Game.from_key(self.rules, key, leader=int(self._before[0]["leader"])))

    def _play(self, game: Game) -> None:
        game.table.public["score"] = self._before[0]
        self.game = game

    def __repr__(self) -> str:
        return f"<Match of {self.rules.game} to {self.target}: tally {self.tally}>"


def checked_target(target: object) -> int:
    """As the engine takes it: 0 for none."""
    return 0 if target is None else whole_number("target", target, 1, MAX_TARGET)
