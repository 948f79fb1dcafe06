"""Saved matches. Each has a file of its own, locked for as long as it is being played."""

import json
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

from filelock import FileLock, Timeout
from msgspec import Meta

from wildsuit.envs.checks import at, whole_number
from wildsuit.envs.files import schema
from wildsuit.envs.files.disk import MEGABYTE, reading, write_atomically
from wildsuit.envs.files.record import Record
from wildsuit.envs.match import Match

from . import stored
from .lineup import Lineup
from .sitting import Sitting

FORMAT, VERSION = "wildsuit-saved-match", 2
MAX_BYTES = 4 * MEGABYTE
MOST_SEARCHED = 20  # The newest files, among which one is looked for to continue.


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

    def write(self, sitting: Sitting) -> None:
        """Replace the file in one step, taking its lock first."""
        saved = _StoredMatch(
            seats=stored.store_seats(sitting.lineup.seats),
            target=sitting.lineup.target,
            seed=sitting.match.seed,
            outcomes=stored.store_outcomes(sitting.match.earlier),
            taken_back=sorted(sitting.taken_back),
            costs=[sitting.costs.get(number + 1, []) for number in range(sitting.number)],
            record=Record(sitting.game).to_dict(),
        )
        text = json.dumps(schema.dump(saved, FORMAT, VERSION), indent=1) + "\n"
        if len(text) > MAX_BYTES:
            raise ValueError(f"it would be larger than the limit of {MAX_BYTES:,} bytes")
        self.claim()
        write_atomically(self.path, text)

    def delete(self) -> None:
        with suppress(OSError):  # At worst, it is offered again.
            self.path.unlink(missing_ok=True)
            self.release()
            Path(self._lock.lock_file).unlink(missing_ok=True)


def read_match(path: Path) -> Sitting:
    """The saved match. Its game is replayed, so an edited file is refused."""
    with reading(path):
        saved = schema.read(path, MAX_BYTES, _StoredMatch, FORMAT, VERSION)
        seats = stored.load_seats(saved.seats)
        earlier = stored.load_outcomes(saved.outcomes, len(seats))
        with at("record"):
            game = Record.from_dict(saved.record).game
        lineup = Lineup(game.rules, seats, saved.target)
        match = Match.resumed(game, earlier, target=lineup.target, seed=saved.seed)
        games = len(earlier) + 1
        taken_back = {whole_number("taken_back", each, 1, games) for each in saved.taken_back}
        costs = stored.load_costs(saved.costs, games, len(seats))
        return Sitting(lineup, match, path.stem, taken_back=taken_back, costs=costs)


def claim_latest(
    complain: Callable[[str], object], lineups: Collection[Lineup] = ()
) -> tuple[Sitting, SaveFile] | None:
    """The newest match that nobody is playing, with one of these line-ups if any is given."""
    for path in sorted(stored.files_in(_folder()), key=_written, reverse=True)[:MOST_SEARCHED]:
        file = SaveFile(path.stem)
        try:
            file.claim()
        except Timeout:
            continue
        except OSError:
            pass  # A read-only folder has no locks, but its games can be played on.
        try:
            sitting = read_match(path)
            if not lineups or sitting.lineup in lineups:
                return sitting, file
        except ValueError as error:
            complain(f"skipped a saved game: {error}")
        file.release()
    return None


def _folder() -> Path:
    return stored.data_folder() / "saved"


def _written(path: Path) -> int:
    try:
        return path.stat().st_mtime_ns
    except OSError:  # Another game has just finished with it.
        return 0
