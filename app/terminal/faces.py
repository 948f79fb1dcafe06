"""Cards drawn in characters. Each shows its suit as a sign or a word, as well as by colour."""

import itertools
from collections.abc import Sequence

from rich.text import Text

from wildsuit.envs.narration.words import Phrase
from wildsuit.envs.rules.cards import Card

LARGE_WIDTH, LARGE_HEIGHT = 9, 7
SMALL_WIDTH, SMALL_HEIGHT = 5, 3

_PIPS = {"C": "♣", "D": "♦", "H": "♥", "S": "♠"}
_SIGNS = {"skip": "⊘", "reverse": "⇄", "draw2": "+2", "draw4": "+4", "wild": "★", "joker": "★"}
_WORDS = {"skip": "skip", "reverse": "rev", "wild": "wild", "joker": "joker"}
_THIN, _THICK = "╭─╮│╰╯", "┏━┓┃┗┛"

# Ink, paper, and the paper of a card that cannot be played. A card brings its own paper, so it
# reads the same on any background.
_COLOURS: dict[str | None, tuple[str, str, str]] = {
    "C": ("#16161d", "#fffdf7", "#b4b9b2"),
    "D": ("#b8101c", "#fffdf7", "#b4b9b2"),
    "H": ("#b8101c", "#fffdf7", "#b4b9b2"),
    "S": ("#16161d", "#fffdf7", "#b4b9b2"),
    "red": ("#ffffff", "#d7263d", "#7d3540"),
    "yellow": ("#1c1a10", "#ffd23f", "#a3914f"),
    "green": ("#ffffff", "#1b9245", "#3a7650"),
    "blue": ("#ffffff", "#1e6fe0", "#2c4f86"),
    None: ("#ffffff", "#26222e", "#4a4852"),
}
_BACK = "#e9d8a6 on #6b1d2f"


def suit_style(suit: str | None, faded: bool = False) -> str:
    """Rich's style for a card of this suit. Jokers and UNO's wilds have none."""
    ink, paper, faded_paper = _COLOURS[suit]
    return f"{ink} on {faded_paper}" if faded else f"bold {ink} on {paper}"


def suit_label(suit: str, name: str) -> Text:
    """The suit's name in its colours."""
    return Text(f" {_PIPS[suit]} {name} " if suit in _PIPS else f" {name} ", suit_style(suit))


def large_face(
    card: Card, *, width: int = LARGE_WIDTH, faded: bool = False, chosen: bool = False
) -> list[Text]:
    """The rows of a card. With less than the full width, the part that the next card leaves."""
    room = LARGE_WIDTH - 2
    rank = _WORDS.get(card.rank) or _sign(card)
    mark = _mark(card)
    star = "★" if card.wild and card.suit else ""  # The wild rank differs from game to game.
    if width < LARGE_WIDTH:
        inside = [rank, mark, star, "", ""]
    elif card.suit in _PIPS:
        inside = [rank, mark, (star or mark).center(room), mark.rjust(room), rank.rjust(room)]
    else:
        colour = card.suit or "any"
        inside = [rank, "", _sign(card).center(room), "", colour.rjust(room)]
    rows = _framed(inside, room, _THICK if chosen else _THIN)
    return [Text(row[:width], suit_style(card.suit, faded)) for row in rows]


def small_face(card: Card, *, faded: bool = False, chosen: bool = False) -> list[Text]:
    """The three rows of a card in a crowded hand."""
    room = SMALL_WIDTH - 2
    rows = _framed([_short(card).center(room)], room, _THICK if chosen else _THIN)
    return [Text(row, suit_style(card.suit, faded)) for row in rows]


def card_back(empty: bool = False) -> list[Text]:
    """The rows of the stock."""
    room = LARGE_WIDTH - 2
    inside = ["", "", "empty".center(room), "", ""] if empty else ["░" * room] * 5
    return [Text(row, "dim" if empty else _BACK) for row in _framed(inside, room, _THIN)]


def fan_of_backs(cards: int, room: int, height: int) -> list[Text]:
    """Cards held face down, as many as there is room for."""
    covered = max(min(cards - 1, room - 4), 0)
    if height == 1:
        rows = ["│" * covered + "│░░│"]
    else:
        middle = ["│" * covered + "│░░│"] * (height - 2)
        rows = ["╭" * covered + "╭──╮", *middle, "╰" * covered + "╰──╯"]
    return [Text.assemble((row if cards else "", _BACK)) for row in rows]


def banner(word: str) -> list[Text]:
    """The word, with each letter on a card of its own."""
    colours = itertools.cycle(("red", "yellow", "green", "blue"))
    letters = (
        [Text(row, suit_style(colour)) for row in _framed([f" {letter}"], SMALL_WIDTH - 2, _THIN)]
        for letter, colour in zip(word, colours, strict=False)
    )
    return side_by_side(list(letters), gap=1)


def chip(card: Card) -> Text:
    """The card in two or three characters."""
    return Text.assemble((_short(card), suit_style(card.suit)))


def side_by_side(faces: Sequence[Sequence[Text]], gap: int = 0) -> list[Text]:
    """Pictures of the same height, joined row by row."""
    return [Text(" " * gap).join(row) for row in zip(*faces, strict=True)]


def coloured(phrase: Phrase, *, pips: bool = False) -> Text:
    """The phrase with its cards in their colours: spelt as they are typed, or as in `Q♠`."""
    text = Text()
    for part in phrase:
        if isinstance(part, str):
            text.append(part)
        else:
            spelling = _short(part) if pips and part.suit in _PIPS else part.name
            text.append(spelling, suit_style(part.suit))
    return text


def _sign(card: Card) -> str:
    return _SIGNS.get(card.rank, card.rank)


def _mark(card: Card) -> str:
    return _PIPS.get(card.suit, card.suit[0].upper()) if card.suit else ""


def _short(card: Card) -> str:
    return card.rank + _mark(card) if card.suit in _PIPS else _mark(card) + _sign(card)


def _framed(inside: Sequence[str], room: int, frame: str) -> list[str]:
    top_left, across, top_right, down, bottom_left, bottom_right = tuple(frame)
    return [
        top_left + across * room + top_right,
        *(down + row.ljust(room) + down for row in inside),
        bottom_left + across * room + bottom_right,
    ]
