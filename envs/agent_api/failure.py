"""`AgentFailure`: an agent raised or broke the rules, and here is the game in which it did."""

import secrets
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..engine import single
from ..engine.episodes import MISCALL
from ..files.record import Record
from ..game_state.view import IllegalMove
from ..games.game import Game
from ..utils.messages import printable
from .agent import Agent, BadAnswer, answer, illegal_answer, observation_kind
from .turns import Turns


class AgentFailure(ValueError):
    """Stops a match. To see it again: `agent.reseed(failure.luck)` if the agent has that method,
    then `agent.choose(failure.game.view(failure.game.to_move))`."""

    def __init__(self, cause: str, game: Game, names: tuple[str, ...], luck: int) -> None:
        super().__init__(cause, game, names, luck)  # All of them, so that it can be pickled.
        self.cause = cause
        self.game = game  # Up to the move that failed.
        self.names = names  # By seat.
        self.luck = luck  # The key of that decision.
        self.record: Path | None = None
        self.result: Any = None  # What the games before this one showed, if there were any.
        self._ending = ""

    @property
    def agent(self) -> str:
        """The name of the agent that failed."""
        return self.names[self.game.to_move or 0]

    def save_record(self) -> None:
        """Write the game to the temporary folder, if possible. The cause is told either way."""
        note = f"Seat {self.game.to_move} was given reseed({self.luck}) and {self.cause}"
        self.record, self._ending = None, ". The game up to that move was not saved"
        try:
            path = Path(tempfile.gettempdir(), f"wildsuit-failure-{secrets.token_hex(4)}.json")
            Record(self.game, names=self.names, note=note).save(path)
        except (OSError, ValueError):  # No room, or a game too long for a record.
            return
        self.record = path
        self._ending = f". The game up to that move is saved: wildsuit replay {path}"

    def __str__(self) -> str:
        return printable(f"{self.agent} {self.cause}{self._ending}")


class IllegalAnswer(AgentFailure, IllegalMove):
    """The agent's answer was no legal move."""


def failure_of(bad: BadAnswer, game: Game, names: Sequence[str], key: int) -> AgentFailure:
    kind = IllegalAnswer if bad.illegal else AgentFailure
    failure = kind(bad.cause, game, tuple(names), key % (1 << 63))
    failure.__cause__ = bad.__cause__
    return failure


def move_of(agent: Agent, game: Game, names: Sequence[str], game_key: int, first: bool) -> str:
    """Any agent's legal move in a game that is played one move at a time, or `AgentFailure`.

    `first` tells an agent with a memory that it has not been asked in this game before.
    """
    view = game.view(game.to_move or 0)
    key, kind = single.key_for(view.record, game_key), observation_kind(agent)
    turns = Turns.of_view(game.view(view.seat), key % (1 << 64), first, kind.name)
    try:
        miscalled, action = divmod(int(answer(agent, turns)[0]), MISCALL)
        if action not in view.legal_actions():
            raise illegal_answer(view, action, 0, in_batch=True)
    except BadAnswer as bad:
        raise failure_of(bad, game.copy(), names, key) from bad.__cause__
    return view.spelt(action, view.call_is_due(action) != bool(miscalled))
