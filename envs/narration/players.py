"""What the players and their teams are called, and how their game ended."""

from collections.abc import Sequence
from itertools import count

from ..rules import Rules
from ..utils.messages import printable
from .events import Played

_ENDINGS = {
    "blocked": "Nobody could move, so the lowest hand decides.",
    "out-of-moves": "The game reached its limit of moves, so the lowest hand decides.",
}


def shown_names(names: Sequence[str]) -> list[str]:
    """Names that are safe to print, numbered where several would look the same."""
    names = [" ".join(printable(name).split()) or f"Seat {n}" for n, name in enumerate(names)]
    shown: list[str] = []
    for name in names:
        free = (new for n in count(1) if (new := f"{name} {n}") not in (*names, *shown))
        shown.append(name if names.count(name) == 1 else next(free))
    return shown


def team_letter(rules: Rules, seat: int) -> str:
    """`A` for the team of the first seat, `B` for that of the second, and so on."""
    return chr(ord("A") + seat % rules.sides)


def ending(game: Played, names: Sequence[str]) -> str:
    """How the game came to its end."""
    return _ENDINGS.get(game.phase) or f"{names[game.winner or 0]} went out."
