"""`AnalysisBoard`: a game that is there to be reviewed, and to be tried again from any move."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from wildsuit.envs.agent_api.agent import Agent
from wildsuit.envs.game_state.view import View
from wildsuit.envs.games.game import Game
from wildsuit.envs.games.match import Match
from wildsuit.envs.narration.words import YOU, mid_sentence

from .lineup import DEFAULT_BOT, MAX_NAME, Lineup, Seat
from .seated_match import SeatedMatch

if TYPE_CHECKING:
    from wildsuit.agents.search.review import Moment, Review


class AnalysisBoard:
    """`seats` are reviewed unless another is asked for. `bots` are those that played."""

    def __init__(
        self,
        game: Game,
        names: Sequence[str],
        seats: Sequence[int] | None = None,
        bots: Mapping[int, tuple[Seat, Agent]] | None = None,
    ) -> None:
        self.game, self.names, self._bots = game, names, bots or {}
        self.seats = seats or range(game.players)
        self._reviews: dict[int, Review] = {}
        self._begun: dict[int, tuple[Iterator[tuple[View, str]], list[Moment]]] = {}
        self._lock = threading.Lock()

    def advance(self, seat: int) -> "Review | None":
        """Judge one more of the seat's moves, in any thread. Gives the review once it is whole."""
        from wildsuit.agents.search.review import Review, judge, moves_of

        with self._lock:
            if seat not in self._reviews:
                moves, judged = self._begun.setdefault(seat, (moves_of(self.game, seat), []))
                if move := next(moves, None):
                    judged.append(judge(*move, self.names))
                else:
                    self._reviews[seat] = Review.of(self.game, seat, judged)
            return self._reviews.get(seat)

    def progress(self, seat: int) -> str:
        done = len(self._begun[seat][1]) if seat in self._begun else 0
        return f"{done} of {sum(turn.seat == seat for turn in self.game.history)} moves"

    def review(self, seat: int) -> "Review":
        while (review := self.advance(seat)) is None:
            pass
        return review

    def retry(self, number: int, seat: int | None = None) -> tuple[SeatedMatch, dict[int, Agent]]:
        """The game just before this move with a person in the seat, and the bots that stay.

        The seat is that of the move itself, unless one is named for an offer before it.
        """
        for turn, position in zip(self.game.history, self.game.replay(), strict=False):
            is_wanted = not turn.declined if seat is None else turn.seat == seat
            if is_wanted and position.move_count == number - 1:
                return self._seated(position.copy(), turn.seat)
        if seat is not None and 1 <= number <= self.game.move_count:
            raise ValueError(f"move {number} was not made by {mid_sentence(self.names[seat])}")
        raise ValueError(f"there is no move {number}: the game has {self.game.move_count}")

    def _seated(self, game: Game, person: int) -> tuple[SeatedMatch, dict[int, Agent]]:
        staying = {seat: bot for seat, bot in self._bots.items() if seat != person}
        seats = [Seat(DEFAULT_BOT, bot=True)] * game.players
        seats[person] = Seat(
            YOU if person in self._bots else self.names[person][:MAX_NAME].strip() or YOU
        )
        for seat, (bot, _) in staying.items():
            seats[seat] = bot
        match = Match(game.rules, seed=0)
        match.game = game
        seated_match = SeatedMatch(Lineup(game.rules, tuple(seats)), match, is_retry=True)
        return seated_match, {seat: agent for seat, (_, agent) in staying.items()}
