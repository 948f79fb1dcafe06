"""`AgentFailure`: an agent raised or broke the rules, and here is the game in which it did."""

import secrets
import tempfile
from pathlib import Path
from typing import Self

from wildsuit.envs.checks import quoted
from wildsuit.envs.engine import single
from wildsuit.envs.game import Game
from wildsuit.envs.messages import error_text_with_place, printable


class AgentFailure(ValueError):
    """Stops a match. To see it again: `agent.reseed(failure.luck)` if the agent has that method,
    then `agent.choose(failure.game.view(failure.game.to_move))`."""

    def __init__(self, cause: str, game: Game, names: tuple[str, ...], luck: int) -> None:
        super().__init__(cause, game, names, luck)  # All of them, so that it can be pickled.
        self.cause = cause
        self.game = game  # Up to the move that failed.
        self.names = names  # By seat.
        self.luck = luck
        self.record: Path | None = None

    @classmethod
    def raised(cls, error: BaseException, game: Game, names: tuple[str, ...], luck: int) -> Self:
        return cls._at(f"raised {error_text_with_place(error)}", game, names, luck)

    @classmethod
    def illegal(
        cls, move: object, error: ValueError, game: Game, names: tuple[str, ...], luck: int
    ) -> Self:
        return cls._at(f"played the illegal move {quoted(move)}: {error}", game, names, luck)

    @classmethod
    def _at(cls, cause: str, game: Game, names: tuple[str, ...], game_luck: int) -> Self:
        return cls(cause, game, names, single.random_at(game_luck, game.move_count))

    @property
    def agent(self) -> str:
        """The name of the agent that failed."""
        return self.names[self.game.to_move or 0]

    def save_record(self) -> None:
        """Write the game to the temporary folder, if possible. The cause is told either way."""
        from wildsuit.envs.files.record import Record

        note = f"Seat {self.game.to_move} was given reseed({self.luck}) and {self.cause}"
        self.record = None
        try:
            path = Path(tempfile.gettempdir(), f"wildsuit-failure-{secrets.token_hex(4)}.json")
            Record(self.game, names=self.names, note=note).save(path)
        except (OSError, ValueError):  # No room, or a game too long for a record.
            return
        self.record = path

    def __str__(self) -> str:
        saved = f"is saved: wildsuit replay {self.record}" if self.record else "was not saved"
        return printable(f"{self.agent} {self.cause}. The game up to that move {saved}")
