"""`Sitting`: games in a row at one table, and their tally."""

import secrets
import time
from dataclasses import dataclass, field
from typing import NamedTuple, Self

from wildsuit.envs import seeds
from wildsuit.envs.game import Game

from .lineup import Lineup


class Outcome(NamedTuple):
    """How a game ended: its winner, if any, and what each seat won or paid."""

    winner: int | None
    points: list[int]


def _new_id() -> str:
    return f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(4)}"


@dataclass
class Sitting:
    """The game in play and the outcomes before it. The seed fixes every deal and bot."""

    lineup: Lineup
    seed: int
    game: Game
    earlier: list[Outcome] = field(default_factory=list)  # The games before this one.
    id: str = field(default_factory=_new_id)  # Names the match's files.

    @classmethod
    def start(cls, lineup: Lineup, seed: int | None = None) -> Self:
        """Deal the first game, which is the one that `Game` deals from this seed."""
        seed = secrets.randbits(63) if seed is None else seed
        return cls(lineup, seed, Game(lineup.rules, seed=seed))

    def deal_again(self) -> None:
        """Put the finished game on the tally, and deal the next."""
        self.earlier = self.outcomes
        self.game = Game.from_key(self.lineup.rules, self._key("game", self.number))

    def agent_key(self, seat: int) -> int:
        """The RNG key of this seat's bot for this game. It tells nothing about the deal."""
        return self._key("agent", len(self.earlier) * self.game.players + seat + 1)

    @property
    def summary(self) -> str:
        return f"{self.lineup.summary}; {self.progress}"

    @property
    def progress(self) -> str:
        return f"game {self.number}, move {self.game.move_count + 1}"

    @property
    def number(self) -> int:
        """Which game this is, from 1."""
        return len(self.earlier) + 1

    @property
    def outcomes(self) -> list[Outcome]:
        game = self.game
        return [*self.earlier, Outcome(game.winner, game.points)] if game.over else self.earlier

    @property
    def tally(self) -> list[int]:
        """What each seat has won so far."""
        tally = [0] * self.game.players
        for winner, points in self.outcomes:
            if winner is not None:
                tally[winner] += points[winner]
        return tally

    @property
    def leaders(self) -> list[int]:
        tally = self.tally
        return [seat for seat, points in enumerate(tally) if points == max(tally)]

    @property
    def decided(self) -> bool:
        """Whether someone has reached the target."""
        return self.lineup.target is not None and max(self.tally) >= self.lineup.target

    @property
    def worth_continuing(self) -> bool:
        """Whether leaving now would cut short something that a person has put moves into."""
        people = self.lineup.people
        if not people or self.decided:
            return False
        if self.lineup.target and self.outcomes:
            return True
        return not self.game.over and any(turn.seat in people for turn in self.game.history)

    def _key(self, stream: str, place: int) -> int:
        return int(seeds.keys(self.seed, stream, place)[-1])
