"""Themes, and the filter that takes Unicode out of all that is drawn."""

from rich.segment import Segment
from textual.color import Color
from textual.filter import LineFilter
from textual.theme import Theme

from wildsuit.terminal.charset import to_ascii

# Reversed, so that it stands out on either theme and with no colour at all.
BADGE = "bold reverse #ffd23f on #1c1a10"

DARK = Theme(
    "felt",
    primary="#8fd9b6",
    accent="#ffd23f",
    warning="#ffd23f",
    error="#ff9d8f",
    foreground="#f2f0e6",
    background="#11452f",
    surface="#0b2a1e",
    panel="#0b2a1e",
)
LIGHT = Theme(
    "paper",
    primary="#1b6b47",
    accent="#7a4a00",
    warning="#7a4a00",
    error="#b8101c",
    foreground="#1d2621",
    background="#c2e0c0",
    surface="#eef5ec",
    panel="#eef5ec",
    dark=False,
)


class AsciiOnly(LineFilter):
    """Catches Textual's own borders and scroll bars as well as our cards."""

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [segment._replace(text=to_ascii(segment.text)) for segment in segments]
