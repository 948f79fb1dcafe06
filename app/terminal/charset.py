"""Stand-ins for a terminal without Unicode."""

import codecs
import locale
import sys
import unicodedata

from rich.cells import cell_len

_STAND_INS = dict(zip("♣♦♥♠⊘⇄★▲▼▶←→↑↓•·…░▒±✓", "CDHSSRW^v*<>^v*-.:#~x", strict=True))


def terminal_has_unicode() -> bool:
    """Whether both the output and the locale go beyond ASCII."""
    # Under LC_ALL=C Python writes UTF-8 all the same, so the locale has to be asked as well.
    written = codecs.lookup(sys.stdout.encoding or "utf-8").name
    return written.startswith("utf") and locale.getencoding() not in ("ANSI_X3.4-1968", "US-ASCII")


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
