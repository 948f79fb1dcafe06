"""Saved matches. Each has a file of its own, locked for as long as it is being played."""

from collections.abc import Callable, Collection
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

    def write(self, seated_match: SeatedMatch) -> None:
        """Replace the file in one step, taking its lock first."""
        saved = _StoredMatch(
            seats=stored.store_seats(seated_match.lineup.seats),
            target=seated_match.lineup.target,
            seed=seated_match.match.seed,
            outcomes=stored.store_outcomes(seated_match.match.earlier),
            taken_back=sorted(seated_match.taken_back),
            costs=[seated_match.costs.get(number + 1, []) for number in range(seated_match.number)],
            record=Record(seated_match.game).to_dict(),
        )
        self.claim()
        stored.write(self.path, schema.dump(saved, FORMAT, VERSION))

    def delete(self) -> None:
        with suppress(OSError):  # At worst, it is offered again.
            self.path.unlink(missing_ok=True)
            self.release()
            Path(self._lock.lock_file).unlink(missing_ok=True)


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


def claim_latest(
    complain: Callable[[str], object], lineups: Collection[Lineup] = ()
) -> tuple[SeatedMatch, SaveFile] | None:
    """The newest match that nobody is playing, with one of these line-ups if any is given."""
    for path in stored.newest_first(_folder())[:MOST_SEARCHED]:
        file = SaveFile(path.stem)
        try:
            file.claim()
        except Timeout:
            continue
        except OSError:
            pass  # A read-only folder has no locks, but its games can be played on.
        try:
            seated_match = read_match(path)
            if not lineups or seated_match.lineup in lineups:
                return seated_match, file
        except ValueError as error:
            complain(f"skipped a saved game: {error}")
        file.release()
    return None


def _folder() -> Path:
    return stored.data_folder() / "saved"
