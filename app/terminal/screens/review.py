"""`ReviewScreen`: one seat's mistakes, under a graph of its win chance."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.message import Message
from textual.screen import Screen
from textual.widget import Widget
from textual.widgets import Footer, OptionList, Static

from wildsuit.controller import coach
from wildsuit.controller.analysis_board import AnalysisBoard
from wildsuit.envs.narration.words import mid_sentence

from .background import in_background
from .dialogs import EVERYWHERE, Dialog, paragraphs

if TYPE_CHECKING:
    from wildsuit.agents.search.review import Moment, Review

_AXIS = 5  # Columns for the percentages.


class TryAgain(Message):
    """The player wants to play on from just before this move."""

    def __init__(
        self, screen: Screen[Any], board: AnalysisBoard, number: int, seat: int | None = None
    ) -> None:
        super().__init__()
        self.screen, self.board, self.number, self.seat = screen, board, number, seat


class WinGraph(Widget):
    """The win chance from the deal to the end. Arrows show what each mistake took off it."""

    COMPONENT_CLASSES = {"graph--luck", "graph--mistake"}
    _review: "Review | None" = None

    def show(self, review: "Review | None", moves: int, chosen: "Moment | None" = None) -> None:
        self._review, self._moves, self._chosen = review, max(moves, 1), chosen
        self.refresh()

    def render(self) -> Text:
        width, height = self.size.width - _AXIS, self.size.height - 1
        if not (review := self._review) or width < 2 or height < 1:
            return Text()
        luck, mistake = (
            self.get_component_rich_style(f"graph--{name}", partial=True)
            for name in ("luck", "mistake")
        )
        drops: dict[int, tuple[int, int]] = {}  # For a column, its lowest row and the one above.
        for moment in sorted(review.mistakes, key=lambda each: each.cost):
            low = min(int(moment.played.win_chance * height), height - 1)
            drops[self._column(moment)] = low, max(round(moment.before * height), low + 1)

        rows, levels = [], self._chances(review, width) * height
        for row in reversed(range(height)):
            line = Text({height - 1: "100%", 0: "0%"}.get(row, "").rjust(_AXIS - 1) + "│")
            for column, level in enumerate(levels):
                if row in range(*drops.get(column, (0, 0))):
                    line.append("▼", mistake)
                else:
                    line.append(
                        "▒" if level > row + 0.67 else "░" if level > row + 0.2 else " ", luck
                    )
            rows.append(line)
        axis = ["─"] * width
        if self._chosen:
            axis[self._column(self._chosen)] = "▲"
        return Text("\n").join([*rows, Text("└".rjust(_AXIS) + "".join(axis))])

    def _column(self, moment: "Moment") -> int:
        return round((moment.number - 1) / self._moves * (self.size.width - _AXIS - 1))

    def _chances(self, review: "Review", width: int) -> Any:
        points = [(0.0, review.start)]
        for moment in review.moments:
            column = self._column(moment)
            points += [(column - 0.5, moment.before), (column, moment.played.win_chance)]
        columns, chances = zip(*points, (width - 1, review.end), strict=True)
        return np.interp(range(width), np.maximum.accumulate(columns), chances)


class ReviewScreen(Dialog[None]):
    """`jump` shows the game after so many moves. Closing the screen stops the search."""

    AUTO_FOCUS = "OptionList"
    BINDINGS = [
        Binding("enter", "jump", "Show", priority=True, key_display="enter"),
        Binding("g", "try_again", "Try again"),
        Binding("tab", "next_seat", "Next seat", priority=True),
        Binding("escape", "answer", "Close"),
        *EVERYWHERE,
    ]

    def __init__(self, board: AnalysisBoard, jump: Callable[[int], object]) -> None:
        super().__init__()
        self._board, self._jump, self._seat = board, jump, board.seats[0]
        self._review: Review | None = None
        self._listed: list[Moment] = []  # A row after them stands for the slight ones.

    def compose(self) -> ComposeResult:
        self._graph, self._list = WinGraph(), OptionList(markup=False)
        self._sums, self._detail = Static(id="sums"), Static(id="mistake")
        with Vertical(classes="box") as self._box:
            yield from (self._graph, self._sums, self._list, self._detail)
        yield Footer()

    def on_mount(self) -> None:
        self._show_seat()

    @property
    def _chosen(self) -> "Moment | None":
        place = self._list.highlighted
        return self._listed[place] if place is not None and place < len(self._listed) else None

    @work(exclusive=True)
    async def _show_seat(self) -> None:
        board, seat, self._review = self._board, self._seat, None
        name = mid_sentence(board.names[seat])
        self._box.border_title = Text(f"Review, on what {name} could see")
        self._list_mistakes([], 0)
        while not self._review:
            self._sums.update(Text(f"Reviewing: {board.progress(seat)}…"))
            self._review = await in_background(partial(board.advance, seat))
        review = self._review
        legend = " (▒ is luck, ▼ a mistake)"
        self._sums.update(
            paragraphs([coach.luck_and_skill(review), coach.verdict(review) + legend])
        )
        self._list_mistakes(review.dearest + review.lesser, 0)
        if review.slight:
            self._list.add_option(f" {coach.slight_in_words(review)}: Enter unfolds")
            self._list.highlighted = 0

    def _list_mistakes(self, mistakes: list["Moment"], chosen: int) -> None:
        self._listed = mistakes
        self._list.clear_options()
        for each in mistakes:
            start = f" Move {each.number:<4}{coach.grade_of(each):19}"
            self._list.add_option(paragraphs([[start, *coach.instead(each, self._board.names)]]))
        self._list.highlighted = chosen if mistakes else None
        self._show_chosen()

    def _show_chosen(self) -> None:
        self._graph.show(self._review, self._board.game.move_count, self._chosen)
        lines = coach.moment_lines(self._chosen, self._board.names) if self._chosen else []
        self._detail.update(paragraphs(lines))
        self.refresh_bindings()

    def on_option_list_option_highlighted(self) -> None:
        self._show_chosen()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "jump":
            return self._list.highlighted is not None
        return action != "try_again" or self._chosen is not None

    def action_next_seat(self) -> None:
        self._seat = (self._seat + 1) % self._board.game.players
        self._show_seat()

    def action_jump(self) -> None:
        if self._chosen and self.is_active:
            self._jump(self._chosen.number - 1)
        elif self._review and not self._chosen:
            self._list_mistakes(self._listed + self._review.slight, len(self._listed))

    def action_try_again(self) -> None:
        if self._chosen:
            self.post_message(TryAgain(self, self._board, self._chosen.number, self._seat))
