"""`Hand`: the viewer's cards, with the playable ones marked and a cursor among them."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from rich.text import Text
from textual import events
from textual.geometry import Region
from textual.message import Message
from textual.widget import Widget

from wildsuit.envs.rules.cards import Card
from wildsuit.terminal import faces

_LEAST_SHOWING = 5  # Columns of a covered card: enough for its edge and "skip".
_SMALL_ROW = faces.SMALL_HEIGHT + 1  # With the marks under it.


class Hand(Widget):
    """Large overlapping cards where they fit, and otherwise rows of small ones that scroll."""

    @dataclass
    class Clicked(Message):
        """A card was clicked, playable or not."""

        card: str

    def __init__(self) -> None:
        super().__init__()
        self._cards: Sequence[Card] = ()
        self._playable: list[int] = []  # Places in the hand.
        self._to_move = False
        self._cursor: int | None = None
        self._first_row = 0
        self.places: list[tuple[Region, str]] = []  # Where each card was last drawn.

    def show(self, cards: Sequence[Card], playable: Collection[str] | None = None) -> None:
        """`playable` is given only while the hand's owner is to move."""
        self._cards, self._to_move = cards, playable is not None
        self._playable = [n for n, card in enumerate(cards) if card.name in (playable or ())]
        self._point_to(self._playable[0] if self._playable else None)

    @property
    def chosen(self) -> str | None:
        """The card under the cursor."""
        return None if self._cursor is None else self._cards[self._cursor].name

    def choose(self, card: str) -> None:
        """Put the cursor on this card, if it is playable."""
        places = (place for place in self._playable if self._cards[place].name == card)
        self._point_to(next(places, self._cursor))

    def move_cursor(self, step: int) -> None:
        """Go on to the next playable card, or back, and round the ends."""
        if self._cursor is not None:
            index = self._playable.index(self._cursor) + step
            self._point_to(self._playable[index % len(self._playable)])

    def scroll_rows(self, step: int) -> None:
        self._first_row += step
        self.refresh()

    def on_resize(self) -> None:
        self._point_to(self._cursor)

    def on_click(self, event: events.Click) -> None:
        for region, card in self.places:
            # A double click would also play whichever card slid under the pointer.
            if event.offset in region and event.chain == 1:
                self.post_message(self.Clicked(card))

    def on_mouse_scroll_up(self) -> None:
        self.scroll_rows(-1)

    def on_mouse_scroll_down(self) -> None:
        self.scroll_rows(1)

    def render(self) -> Text:
        self.places = []
        room = (self.size.width - faces.LARGE_WIDTH) // max(len(self._cards) - 1, 1)
        fits = room >= _LEAST_SHOWING and self.size.height >= faces.LARGE_HEIGHT + 2
        rows = self._large(min(room, faces.LARGE_WIDTH + 1)) if fits else self._small()
        return Text("\n").join(rows)

    def _large(self, step: int) -> list[Text]:
        last = len(self._cards) - 1
        margin = (self.size.width - step * last - faces.LARGE_WIDTH) // 2
        columns = [[Text(" " * margin)] * (faces.LARGE_HEIGHT + 2)]
        for place, card in enumerate(self._cards):
            width = faces.LARGE_WIDTH if place == last else min(step, faces.LARGE_WIDTH)
            face = faces.large_face(card, width=width, **self._looks(place))
            # A playable card stands higher than the rest, and the chosen one higher still.
            lift, blank = (place in self._playable) + (place == self._cursor), Text(" " * width)
            column = [*[blank] * (2 - lift), *face, *[self._mark(place, width), blank][:lift]]
            gap = "" if place == last else " " * (step - width)
            columns.append([Text.assemble(row, gap) for row in column])
            self.places.append((Region(margin + step * place, 0, width, len(column)), card.name))
        return faces.side_by_side(columns)

    def _small(self) -> list[Text]:
        per_row, shown = self._small_grid()
        starts = range(0, len(self._cards), per_row)
        self._first_row = max(min(self._first_row, len(starts) - shown), 0)
        margin = (self.size.width - min(per_row, len(self._cards)) * faces.SMALL_WIDTH) // 2
        rows: list[Text] = []
        for start in starts[self._first_row :][:shown]:
            columns = [[Text(" " * margin)] * _SMALL_ROW]
            for place, card in enumerate(self._cards[start : start + per_row], start):
                face = faces.small_face(card, **self._looks(place))
                columns.append([*face, self._mark(place, faces.SMALL_WIDTH)])
                left = margin + (place - start) * faces.SMALL_WIDTH
                region = Region(left, len(rows), faces.SMALL_WIDTH, _SMALL_ROW)
                self.places.append((region, card.name))
            rows += faces.side_by_side(columns)
        if hidden := len(self._cards) - len(self.places):
            rows.append(Text(f"↑ ↓ for {hidden} more".center(self.size.width)))
        return rows

    def _small_grid(self) -> tuple[int, int]:
        """How many small cards go in a row, and how many rows fit."""
        width, height = self.size
        cards = max(len(self._cards), 1)
        rows = math.ceil(cards / max(width // faces.SMALL_WIDTH, 1))
        return math.ceil(cards / rows), max((height - 1) // _SMALL_ROW, 1)

    def _point_to(self, place: int | None) -> None:
        self._cursor = place
        if place is not None:
            per_row, shown = self._small_grid()
            row = place // per_row
            self._first_row = min(max(self._first_row, row - shown + 1), row)
        self.refresh()

    def _looks(self, place: int) -> dict[str, bool]:
        faded = self._to_move and place not in self._playable
        return {"faded": faded, "chosen": place == self._cursor}

    def _mark(self, place: int, width: int) -> Text:
        mark = "▲▲▲" if place == self._cursor else "•" if place in self._playable else ""
        return Text(mark.center(width), "bold")
