"""Stand-ins for a terminal without Unicode."""

import unicodedata

from rich.cells import cell_len

_STAND_INS = dict(zip("♣♦♥♠⊘⇄★▲▼▶←→↑↓•·…░▒±✓", "CDHSSRW^v*<>^v*-.:#~x", strict=True))


def to_ascii(text: str) -> str:
    """The text in ASCII, with every character as wide as it was."""
    return text if text.isascii() else "".join(map(_stand_in, text))


def _stand_in(character: str) -> str:
    if character.isascii() or character in _STAND_INS:
        return _STAND_INS.get(character, character)
    name = unicodedata.name(character, "")
    if name.startswith("BOX DRAWINGS"):
        heavy = "HEAVY" in name or "DOUBLE" in name
        if " AND " in name:
            return "#" if heavy else "+"
        if "VERTICAL" in name:
            return "#" if heavy else "|"
        return "=" if heavy else "-"
    if name.endswith("BLOCK"):
        return " "
    unaccented = unicodedata.normalize("NFD", character)[0]
    return (unaccented if unaccented.isascii() else "?") * cell_len(character)
