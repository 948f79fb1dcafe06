"""The named games. Each is a rules file in this folder, written as changes to another game."""

import functools
import tomllib
from pathlib import Path
from typing import Any

from wildsuit.envs.rules.cards import FRENCH, UNO, Deck

_ROOTS = {"crazy-eights": FRENCH, "uno": UNO}  # These two name themselves as their `game`.
_FILES = {
    file.stem: tomllib.loads(file.read_text("utf-8"))
    for file in sorted(Path(__file__).parent.glob("*.toml"), key=lambda file: file.stem)
}
PRESETS = (*_ROOTS, *(name for name in _FILES if name not in _ROOTS))


@functools.cache
def whole_deck(game: str) -> Deck:
    return _ROOTS.get(game) or whole_deck(_FILES[game]["game"])


def preset(game: str, players: object = 2) -> dict[str, Any]:
    """The rules that the game sets at a table of this size. The others have their defaults."""
    own = dict(_FILES[game])
    base = own.pop("game")
    inherited = {} if game in _ROOTS else preset(base, players)
    fewer_cards = game == "crazy-eights-classic" and players != 2
    return inherited | own | {"players": players} | ({"hand_size": 5} if fewer_cards else {})
