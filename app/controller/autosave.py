"""`Autosave`: writes a match's files after every move, and never stops play if it cannot."""

import itertools
import os
from collections.abc import Callable
from pathlib import Path

from wildsuit.envs.files.disk import read_text, reading, require_writable
from wildsuit.envs.files.record import FORMAT, MAX_BYTES, VERSION, Record
from wildsuit.envs.files.schema import checked_version, parse_json
from wildsuit.envs.utils.messages import cause_of

from .results import rivalries_at, write_results
from .saves import SaveFile
from .seated_match import SeatedMatch


class Autosave:
    """Writes the save and the results. Given `record`, the first game's path, it records games."""

    def __init__(
        self, seated_match: SeatedMatch, file: SaveFile | None = None, record: Path | None = None
    ) -> None:
        self._seated_match = seated_match
        self._file = file or SaveFile(seated_match.id)
        self._records = (
            {seated_match.number: record} if record else {}
        )  # By the number of the game.
        self._failing: set[str] = set()
        self._notices: list[str] = []
        if record:
            self._write_record()  # The user asked for this file, so a bad path is refused at once.

    def write(self, results: bool = False) -> None:
        """Write what is due. A failure becomes a notice, and the next call tries again."""
        lineup = self._seated_match.lineup
        if self._seated_match.is_retry:
            return
        # Results go before the save. If the process dies between the two, the last move is made
        # again and rewrites them; in the other order they would be lost.
        due = results or self._seated_match.game.over or "results" in self._failing
        if due and rivalries_at(lineup):
            self._try("results", lambda: write_results(self._seated_match))
        if lineup.people:
            self._try("game", lambda: self._file.write(self._seated_match))
        if (
            self._records and self._seated_match.game.history
        ):  # A deal that nobody plays gets no file.
            self._try("record", self._write_record)

    def close(self) -> bool:
        """Release the save, and tell whether it can be continued as it stands."""
        if self._failing:
            self.write()  # The disk may have room by now.
        if not self._seated_match.worth_continuing:
            self._file.delete()
        self._file.release()
        return self._seated_match.worth_continuing and "game" not in self._failing

    def take_notices(self) -> list[str]:
        """What has gone wrong since the last call."""
        notices, self._notices = self._notices, []
        return notices

    @property
    def records(self) -> list[Path]:
        """The record files that are up to date."""
        return [] if "record" in self._failing else list(self._records.values())

    def _try(self, what: str, write: Callable[[], None]) -> None:
        try:
            write()
        except (OSError, ValueError) as error:
            if what not in self._failing:
                self._notices.append(f"The {what} could not be saved: {cause_of(error)}")
            self._failing.add(what)
        else:
            self._failing.discard(what)

    def _write_record(self) -> None:
        seated_match = self._seated_match
        if seated_match.number not in self._records:
            self._records[seated_match.number] = free_name(next(iter(self._records.values())))
        Record(seated_match.game, tuple(seated_match.lineup.names)).save(
            self._records[seated_match.number]
        )


def checked_record_path(name: str) -> Path:
    """Refuse a record's path before a game is set up. A typo must not overwrite another file."""
    require_writable(name)
    path = Path(name)
    if path.is_file() and path.stat().st_size:
        try:
            with reading(path):
                checked_version(parse_json(read_text(path, MAX_BYTES)), FORMAT, VERSION)
        except ValueError:
            raise ValueError(f"{path} is not a record, so --record will not replace it") from None
    return path


def free_name(first: Path) -> Path:
    """`game-2.json` after `game.json`. Only the file that the user named is ever replaced."""
    names = (first.with_name(f"{first.stem}-{n}{first.suffix}") for n in itertools.count(2))
    return next(name for name in names if not os.path.lexists(name))
