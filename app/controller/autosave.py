"""`Autosave`: writes a match's files after every move, and never stops play if it cannot."""

import itertools
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from wildsuit.envs.files.outputs import RECORD, goes_on_from
from wildsuit.envs.files.record import Record
from wildsuit.envs.utils.messages import cause_of

from .results import rivalries_at, write_results
from .saves import SaveFile, keep
from .seated_match import SeatedMatch


class Autosave:
    """Writes the match's own files. Given `record`, the first game's path, it records games."""

    def __init__(
        self, seated_match: SeatedMatch, file: SaveFile | None = None, record: Path | None = None
    ) -> None:
        self._seated_match = seated_match
        self._file = file or SaveFile(seated_match.id)
        self._named = record
        self._records: dict[int, Path] = {}  # By the number of the game.
        self._failing: set[str] = set()
        self._notices: list[str] = []
        self.amended: set[int] = set()  # The games in which a recorded move has been changed.
        self.kept: list[Path] = []  # Where other games' records went, to make way for these.

    def write(self) -> None:
        """Write what is due. A failure becomes a notice, and the next call tries again."""
        lineup = self._seated_match.lineup
        if self._seated_match.is_retry:
            return
        # Results go before the save. If the process dies between the two, the last move is made
        # again and rewrites them; in the other order they would be lost.
        over = self._seated_match.game.over
        if (over or "results" in self._failing) and rivalries_at(lineup):
            self.attempt("results", lambda: write_results(self._seated_match))
        if over and lineup.people:
            self.attempt("finished game", lambda: keep(self._seated_match))
        if lineup.people:
            self.attempt("game", lambda: self._file.write(self._seated_match))
        if self._named and self._seated_match.game.history:  # A deal alone gets no file.
            self.attempt("record", partial(self._write_record, self._named))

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

    def attempt(self, what: str, write: Callable[[], None]) -> None:
        """Write something, and have a notice for the first of its failures in a row."""
        try:
            write()
        except (OSError, ValueError) as error:
            if what not in self._failing:
                self._notices.append(f"The {what} could not be saved: {cause_of(error)}")
            self._failing.add(what)
        else:
            self._failing.discard(what)

    def _write_record(self, named: Path) -> None:
        seated_match, number = self._seated_match, self._seated_match.number
        record = Record(seated_match.game, tuple(seated_match.lineup.names))
        taken_back = number in self._records and number in self.amended
        path = self._records.get(number) or (named if number == 1 else _place_for(record, named))
        if kept := record.save(path, taken_back=taken_back):
            self.kept.append(kept)
        self._records[number] = path


def free_name(first: Path) -> Path:
    """`game-2.json` after `game.json`."""
    return next(name for name in _names(first) if not os.path.lexists(name))


def _place_for(record: Record, first: Path) -> Path:
    """The file in which a continued game was begun, or else a new one."""
    data = record.to_dict()
    for name in itertools.takewhile(os.path.lexists, _names(first)):
        with suppress(ValueError):
            if goes_on_from(RECORD.present(name), data):
                return name
    return free_name(first)


def _names(first: Path) -> Iterator[Path]:
    yield first
    yield from (first.with_stem(f"{first.stem}-{n}") for n in itertools.count(2))
