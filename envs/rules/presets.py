"""The named games, each a deck and a value for every house rule."""

from typing import Any

from .cards import FRENCH, UNO

_CRAZY_EIGHTS: dict[str, Any] = {
    "players": 2,
    "hand_size": 7,
    "decks": 1,
    "draw_freely": False,
    "draw_limit": 1,
    "play_drawn": "never",
    "reshuffle": False,
    "penalty_skips": False,
    "stacking": False,
    "draw4": "any",
    "uno_call": False,
    "skip_names_suit": False,
    "effects": {"J": "again", "2": "draw2", "QS": "draw5"},
    "max_moves": 2000,
}
_UNO = _CRAZY_EIGHTS | {
    "hand_size": 5,
    "play_drawn": "may",
    "reshuffle": True,
    "penalty_skips": True,
    "uno_call": True,
    "effects": {rank: rank for rank in ("skip", "reverse", "draw2", "draw4")},
}

PRESETS = {
    "crazy-eights": _CRAZY_EIGHTS,
    "uno": _UNO,
    "crazy-eights-classic": _CRAZY_EIGHTS
    | {"effects": {}, "draw_freely": True, "draw_limit": 5, "play_drawn": "any"},
    "uno-classic": _UNO | {"hand_size": 7, "draw_freely": True, "draw4": "challenge"},
}
DECKS = {"crazy-eights": FRENCH, "uno": UNO, "crazy-eights-classic": FRENCH, "uno-classic": UNO}
RULE_NAMES = tuple(_CRAZY_EIGHTS)


def preset(game: str, players: object = 2) -> dict[str, Any]:
    """The game's own rules at a table of this size."""
    fewer_cards = game == "crazy-eights-classic" and players != 2
    return PRESETS[game] | {"players": players} | ({"hand_size": 5} if fewer_cards else {})
