"""Saved matches. Each has a file of its own, locked for as long as it is being played."""

import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from wildsuit.envs.checks import at, whole_number
from wildsuit.envs.files.disk import MEGABYTE, parse_versioned, read_text, reading, write_atomically
from wildsuit.envs.files.record import Record

from . import stored
from .lineup import Lineup
from .sitting import Match

FORMAT, VERSION = "wildsuit-saved-match", 1
MAX_BYTES = 4 * MEGABYTE
MOST_SEARCHED = 20  # The newest files, among which one is looked for to continue.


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

    def write(self, match: Match) -> None:
        """Replace the file in one step, taking its lock first."""
        data = {
            "format": FORMAT,
            "version": VERSION,
            "seats": stored.seats_to_data(match.lineup.seats),
            "target": match.lineup.target,
            "seed": match.seed,
            "outcomes": stored.outcomes_to_data(match.earlier),
            "record": Record(match.game).to_dict(),
        }
        text = json.dumps(data, indent=1) + "\n"
        if len(text) > MAX_BYTES:
            raise ValueError(f"it would be larger than the limit of {MAX_BYTES:,} bytes")
        self.claim()
        write_atomically(self.path, text)

    def delete(self) -> None:
        with suppress(OSError):  # At worst, it is offered again.
            self.path.unlink(missing_ok=True)
            self.release()
            Path(self._lock.lock_file).unlink(missing_ok=True)


def read_match(path: Path) -> Match:
    """The saved match. Its game is replayed, so an edited file is refused."""
    with reading(path):
        data = parse_versioned(read_text(path, MAX_BYTES), FORMAT, VERSION)
        seats = stored.seats_from_data(data.get("seats"))
        earlier = stored.outcomes_from_data(data.get("outcomes"), len(seats))
        seed = whole_number("seed", data.get("seed"), 0)
        with at("record"):
            game = Record.from_dict(data.get("record")).game
        return Match(Lineup(game.rules, seats, data.get("target")), seed, game, earlier, path.stem)


def claim_latest(
    complain: Callable[[str], object], lineup: Lineup | None = None
) -> tuple[Match, SaveFile] | None:
    """The newest match that nobody is playing, with this line-up if one is given."""
    for path in sorted(stored.files_in(_folder()), key=_written, reverse=True)[:MOST_SEARCHED]:
        file = SaveFile(path.stem)
        try:
            file.claim()
        except Timeout:
            continue
        except OSError:
            pass  # A read-only folder has no locks, but its games can be played on.
        try:
            match = read_match(path)
            if lineup in (None, match.lineup):
                return match, file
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
