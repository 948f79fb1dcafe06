"""What saved games and results have in common: their folder, and some of their fields."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import platformdirs

from wildsuit.envs.checks import at, flag, quoted, table_of, whole_number

from .lineup import Seat
from .sitting import Outcome

FOLDER_VARIABLE = "WILDSUIT_DATA_DIR"
_MOST_POINTS = 100_000  # Far more than two decks are worth.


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


def seats_to_data(seats: Sequence[Seat]) -> list[dict[str, Any]]:
    """The seats as they are stored."""
    return [{"name": seat.name, "bot": seat.bot} for seat in seats]


def seats_from_data(data: object) -> tuple[Seat, ...]:
    """The seats in a stored file, or `ValueError`."""
    with at("seats"):
        entries = _tables(data, "name", "bot")
        whole_number("their number", len(entries), 2, 10)
        return tuple(Seat(entry["name"], flag("bot", entry["bot"])) for entry in entries)


def outcomes_to_data(outcomes: Sequence[Outcome]) -> list[dict[str, Any]]:
    """The outcomes as they are stored."""
    return [outcome._asdict() for outcome in outcomes]


def outcomes_from_data(data: object, players: int) -> list[Outcome]:
    """The outcomes in a stored file, or `ValueError`."""
    with at("outcomes"):
        return [_outcome(players, **entry) for entry in _tables(data, "winner", "points")]


def _outcome(players: int, winner: object, points: object) -> Outcome:
    if not isinstance(points, list) or len(points) != players:
        raise ValueError(f"points must be a list of {players} numbers, not {quoted(points)}")
    paid = [whole_number("points", each, -_MOST_POINTS, _MOST_POINTS) for each in points]
    if sum(paid):
        raise ValueError(f"points must sum to zero, unlike {quoted(paid)}")
    return Outcome(None if winner is None else whole_number("winner", winner, 0, players - 1), paid)


def _tables(data: object, *fields: str) -> list[dict[str, Any]]:
    if not isinstance(data, list):
        raise ValueError(f"expected a list, not {quoted(data)}")
    return [table_of("each entry", entry, fields) for entry in data]
