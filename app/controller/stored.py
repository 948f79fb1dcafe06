"""What the files in the data folder have in common: their handling, and some of their fields."""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any, TypeAlias, TypeVar

import platformdirs
from msgspec import Meta

from wildsuit.envs.files.disk import MEGABYTE, write_atomically
from wildsuit.envs.files.record import MAX_MOVES
from wildsuit.envs.files.schema import Schema
from wildsuit.envs.games.match import Outcome
from wildsuit.envs.utils.checks import at, quoted, whole_number

from .lineup import Seat

FOLDER_VARIABLE = "WILDSUIT_DATA_DIR"
MAX_BYTES = 4 * MEGABYTE
_MOST_POINTS = 100_000  # Far more than two decks are worth.

Content = TypeVar("Content")


class StoredSeat(Schema):
    name: str
    bot: bool


class StoredOutcome(Schema):
    winner: int | None
    points: list[Annotated[int, Meta(ge=-_MOST_POINTS, le=_MOST_POINTS)]]


# For a game that was reviewed before reviews had files: the win chance that each seat lost.
StoredCosts: TypeAlias = list[Annotated[float, Meta(ge=0, le=MAX_MOVES)] | None]


def data_folder() -> Path:
    """The user's data folder, unless the environment names another."""
    chosen = os.environ.get(FOLDER_VARIABLE)
    return Path(chosen or platformdirs.user_data_dir("wildsuit", appauthor=False))


def files_in(folder: Path) -> list[Path]:
    """The JSON files of a folder. One that is missing or closed to us has none."""
    try:
        return sorted(path for path in folder.glob("*.json") if path.is_file())
    except OSError:
        return []


def written(path: Path) -> int:
    """When, in nanoseconds."""
    try:
        return path.stat().st_mtime_ns
    except OSError:  # Another game has just finished with it.
        return 0


def newest_first(folder: Path) -> list[Path]:
    return sorted(files_in(folder), key=lambda path: (written(path), path), reverse=True)


def keep_newest(folder: Path, count: int) -> None:
    for path in newest_first(folder)[count:]:
        path.unlink(missing_ok=True)


def read_each(
    paths: Iterable[Path],
    read: Callable[[Path], Content],
    what: str,
    complain: Callable[[str], object],
) -> Iterator[Content]:
    """What the files hold. `complain` hears of each that is damaged, which stays where it is."""
    for path in paths:
        try:
            yield read(path)
        except ValueError as error:
            complain(f"skipped {what}: {error}")


def write(path: Path, data: dict[str, Any]) -> None:
    """Replace the file in one step."""
    text = json.dumps(data, indent=1) + "\n"
    if len(text) > MAX_BYTES:
        raise ValueError(f"it would be larger than the limit of {MAX_BYTES:,} bytes")
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, text)


def store_seats(seats: Sequence[Seat]) -> list[StoredSeat]:
    return [StoredSeat(seat.name, seat.bot) for seat in seats]


def load_seats(seats: list[StoredSeat], teams: bool = False) -> tuple[Seat, ...]:
    if teams and len(seats) not in (4, 6, 8, 10):
        raise ValueError(f"teams needs 4, 6, 8 or 10 seats, not {len(seats)}")
    with at("seats"):
        whole_number("their number", len(seats), 2, 10)
        return tuple(Seat(seat.name, seat.bot) for seat in seats)


def store_outcomes(outcomes: Sequence[Outcome]) -> list[StoredOutcome]:
    return [StoredOutcome(outcome.winner, outcome.points) for outcome in outcomes]


def load_outcomes(outcomes: list[StoredOutcome], players: int) -> list[Outcome]:
    with at("outcomes"):
        return [_outcome(each.winner, each.points, players) for each in outcomes]


def load_costs(costs: list[StoredCosts], games: int, players: int) -> dict[int, list[float | None]]:
    """Those of the reviewed games, by their numbers from 1."""
    if len(costs) > games or any(len(each) not in (0, players) for each in costs):
        raise ValueError(f"costs must have at most {games} lists, each of {players} or of none")
    return {number: each for number, each in enumerate(costs, 1) if each}


def _outcome(winner: int | None, points: list[int], players: int) -> Outcome:
    if len(points) != players:
        raise ValueError(f"points must be a list of {players} numbers, not {quoted(points)}")
    if sum(points):
        raise ValueError(f"points must sum to zero, unlike {quoted(points)}")
    if winner is not None:
        whole_number("winner", winner, 0, players - 1)
    return Outcome(winner, points)
