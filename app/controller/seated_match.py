"""`SeatedMatch`: a match, who plays it, and the name of its files."""

import secrets
import time
from dataclasses import dataclass, field
from typing import Self

from wildsuit.envs.games.game import Game
from wildsuit.envs.games.match import Match
from wildsuit.envs.utils import seeds

from .lineup import Lineup


def _new_id() -> str:
    return f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(4)}"


@dataclass(frozen=True)
class SeatedMatch:
    """All that a saved game holds. The match's seed fixes every deal and every bot's move."""

    lineup: Lineup
    match: Match
    id: str = field(default_factory=_new_id)
    is_retry: bool = False  # One game, tried again from the middle. It is not saved or counted.
    # By the game's number: those in which a move was taken back, and an older save's costs.
    taken_back: set[int] = field(default_factory=set)
    costs: dict[int, list[float | None]] = field(default_factory=dict)

    @classmethod
    def start(cls, lineup: Lineup, seed: int | None = None) -> Self:
        return cls(lineup, Match(lineup.rules, target=lineup.target, seed=seed))

    @property
    def game(self) -> Game:
        return self.match.game

    @property
    def number(self) -> int:
        """Which game this is, from 1."""
        return len(self.match.earlier) + 1

    @property
    def game_id(self) -> str:
        """The name of this game's own files. Those of a match sort in the order of play."""
        return f"{self.id}-{self.number:04}"

    @property
    def has_next_game(self) -> bool:
        return not (self.match.over or self.is_retry)

    @property
    def worth_continuing(self) -> bool:
        """Whether leaving now would cut short something that a person has put moves into."""
        people = self.lineup.people
        if not people or self.match.over or self.is_retry:
            return False
        if self.lineup.target and self.match.outcomes:
            return True
        return not self.game.over and any(turn.seat in people for turn in self.game.history)

    def agent_key(self, seat: int) -> int:
        """The RNG key of this seat's bot for this game. It tells nothing about the deal."""
        count = len(self.match.earlier) * self.game.players + seat + 1
        return int(seeds.keys(self.match.seed, "agent", count)[-1])
