"""Saved matches. Each has a file of its own, locked for as long as it is being played.

A finished game is kept as a copy of the save, since a review may need the match's tally.
"""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

from filelock import FileLock, Timeout
from msgspec import Meta

from wildsuit.envs.files import schema
from wildsuit.envs.files.disk import reading
from wildsuit.envs.files.record import Record
from wildsuit.envs.games.match import Match
from wildsuit.envs.utils.checks import at, whole_number

from . import stored
from .lineup import Lineup
from .seated_match import SeatedMatch

FORMAT, VERSION = "wildsuit-saved-match", 2
MOST_KEPT = 500  # Finished games.


class _StoredMatch(schema.Schema, kw_only=True):
    seats: list[stored.StoredSeat]
    target: int | None = None
    seed: Annotated[int, Meta(ge=0)]
    outcomes: list[stored.StoredOutcome]  # Of the games before the one in play.
    taken_back: list[int] = []  # Games, by their numbers. Version 1 lacks this and the next.
    costs: list[stored.StoredCosts] = []
    record: dict[str, Any]


class SaveFile:
    """One match's file. The operating system frees its lock if the game is killed."""

    def __init__(self, match_id: str) -> None:
        self.path = _folder() / f"{match_id}.json"
        self._lock = FileLock(self.path.with_suffix(".lock"), timeout=0, thread_local=False)

    def claim(self) -> None:
        """Raises `filelock.Timeout` if the match is being played elsewhere."""
        if not self._lock.is_locked:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self._lock.acquire()

    def release(self) -> None:
        """Let another process continue the match."""
        self._lock.release(force=True)

    def write(self, seated_match: SeatedMatch) -> None:
        """Replace the file in one step, taking its lock first."""
        self.claim()
        _write(self.path, seated_match)

    def delete(self) -> None:
        with suppress(OSError):  # At worst, it is offered again.
            self.path.unlink(missing_ok=True)
            self.release()
            Path(self._lock.lock_file).unlink(missing_ok=True)


def keep(seated_match: SeatedMatch) -> None:
    """Keep the game that has just finished, in place of the oldest if there are too many."""
    _write(_folder(finished=True) / f"{seated_match.game_id}.json", seated_match)
    stored.keep_newest(_folder(finished=True), MOST_KEPT)


def _write(path: Path, seated_match: SeatedMatch) -> None:
    saved = _StoredMatch(
        seats=stored.store_seats(seated_match.lineup.seats),
        target=seated_match.lineup.target,
        seed=seated_match.match.seed,
        outcomes=stored.store_outcomes(seated_match.match.earlier),
        taken_back=sorted(seated_match.taken_back),
        costs=[
            seated_match.costs.get(n + 1, []) for n in range(max(seated_match.costs, default=0))
        ],
        record=Record(seated_match.game).to_dict(),
    )
    stored.write(path, schema.dump(saved, FORMAT, VERSION))


def read_match(path: Path) -> SeatedMatch:
    """The saved match. Its game is replayed, so an edited file is refused."""
    with reading(path):
        saved = schema.read(path, stored.MAX_BYTES, _StoredMatch, FORMAT, VERSION)
        seats = stored.load_seats(saved.seats)
        earlier = stored.load_outcomes(saved.outcomes, len(seats))
        with at("record"):
            game = Record.from_dict(saved.record).game
        lineup = Lineup(game.rules, seats, saved.target)
        match = Match.resumed(game, earlier, target=lineup.target, seed=saved.seed)
        games = len(earlier) + 1
        taken_back = {whole_number("taken_back", each, 1, games) for each in saved.taken_back}
        costs = stored.load_costs(saved.costs, games, len(seats))
        return SeatedMatch(lineup, match, path.stem, taken_back=taken_back, costs=costs)


class InPlay(ValueError):
    """The match is being played in another window."""


def claim(path: Path) -> tuple[SeatedMatch, SaveFile]:
    """The match as it stands now, and its file, locked."""
    file = SaveFile(path.stem)
    try:
        file.claim()
    except Timeout:
        raise InPlay("that game is being played in another window") from None
    except OSError:
        pass  # A read-only folder has no locks, but its games can be played on.
    try:
        return read_match(path), file
    except ValueError:
        file.release()
        raise


def claim_latest(complain: Callable[[str], object]) -> tuple[SeatedMatch, SaveFile] | None:
    """The newest match that nobody is playing."""
    for path in unfinished():
        try:
            return claim(path)
        except InPlay:
            continue
        except ValueError as error:
            complain(f"skipped a saved game: {error}")
    return None


def unfinished() -> list[Path]:
    return stored.newest_first(_folder())


def finished() -> list[Path]:
    return stored.newest_first(_folder(finished=True))


def is_finished(path: Path) -> bool:
    return path.parent == _folder(finished=True)


def _folder(finished: bool = False) -> Path:
    return stored.data_folder() / ("finished" if finished else "saved")
