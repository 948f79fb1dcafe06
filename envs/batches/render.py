"""What a learner sees, as text or as a picture. No hidden card is drawn."""

import warnings
from typing import TYPE_CHECKING, Any

import numpy as np

from ..engine.state import Array
from ..game_state.view import View
from ..utils.checks import one_of

if TYPE_CHECKING:
    from PIL.ImageDraw import ImageDraw

METADATA: dict[str, Any] = {"render_modes": ["ansi", "human", "rgb_array"], "render_fps": 2}

_SIZE, _CARD, _MARGIN = (640, 368), (56, 80), 16
_BLACK, _RED = "#212121", "#c62828"
_INK: dict[str | None, str] = {
    None: _BLACK,
    "C": _BLACK,
    "S": _BLACK,
    "D": _RED,
    "H": _RED,
    "red": _RED,
    "yellow": "#b8860b",
    "green": "#2e7d32",
    "blue": "#1565c0",
}


def checked_render_mode(mode: str | None) -> str | None:
    return None if mode is None else one_of("render_mode", mode, METADATA["render_modes"])


def render(view: View, mode: str | None) -> str | Array | None:
    if mode is None:
        warnings.warn("there is nothing to render: no render_mode was given", stacklevel=2)
    elif mode == "human":
        print(view.to_text(), end="\n\n")
    else:
        return view.to_text() if mode == "ansi" else as_picture(view)
    return None


def as_picture(view: View) -> Array:
    from PIL import Image, ImageDraw

    image = Image.new("RGB", _SIZE, "#1b5e20")
    pen = ImageDraw.Draw(image)
    pen.multiline_text((_MARGIN, _MARGIN), "\n".join(_table_lines(view)), "white", font_size=16)
    _draw_card(pen, view, view.top, (_SIZE[0] - _CARD[0]) // 2, 120)
    room = _SIZE[0] - 2 * _MARGIN - _CARD[0]
    spacing = min(_CARD[0] + 4, room / max(len(view.hand) - 1, 1))
    for place, card in enumerate(view.hand):
        _draw_card(pen, view, card, _MARGIN + int(place * spacing), _SIZE[1] - _CARD[1] - _MARGIN)
    return np.array(image)


def _table_lines(view: View) -> list[str]:
    suit = view.rules.deck.suit_names[view.suit] if view.suit else "nothing"
    if not view.over:
        mover = "Another seat" if view.to_move is None else f"Seat {view.to_move}"
        status = f"{mover} is to move."
    else:
        status = "Nobody won." if view.winner is None else f"Seat {view.winner} won."
    return [
        f"Top card {view.top}, {suit} in force, {view.stock_size} in the stock.",
        f"Cards held by each seat: {' '.join(map(str, view.hand_sizes))}. {status}",
    ]


def _draw_card(pen: "ImageDraw", view: View, name: str, left: int, top: int) -> None:
    card = view.rules.deck.card(name)
    box = (left, top, left + _CARD[0], top + _CARD[1])
    pen.rounded_rectangle(box, 6, "white", _INK[card.suit], 2)
    label = f"{card.rank}\n{card.suit or ''}"
    pen.multiline_text((left + 5, top + 5), label, _INK[card.suit], font_size=14)
