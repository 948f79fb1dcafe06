"""`ReplayScreen`: a recorded game, one move at a time."""

import itertools
from collections.abc import Callable, Iterator

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.screen import Screen
from textual.widgets import Footer, Static

from wildsuit.controller import scoresheet
from wildsuit.controller.analysis_board import AnalysisBoard
from wildsuit.controller.controller import choices
from wildsuit.controller.lineup import house_rules_lines
from wildsuit.envs.games.game import Game
from wildsuit.envs.narration.events import events_of
from wildsuit.envs.narration.sentences import (
    card_of,
    cards_phrase,
    headline,
    move_in_words,
    narrate,
    narrate_deal,
    title,
)
from wildsuit.envs.narration.words import Phrase, mid_sentence

from .. import faces
from . import pages
from .board import LOG_LENGTH, Board
from .dialogs import EVERYWHERE, Content, Page, paragraphs
from .review import ReviewScreen, TryAgain


class ReplayScreen(Screen[None]):
    """Shows each position from the mover's seat, with the cursor on the card that they played."""

    BINDINGS = [
        Binding("left,backspace", "step(-1)", show=False),
        Binding("right,space,enter", "step(1)", "Step", key_display="← →"),
        Binding("pageup", "step(-10)", show=False),
        Binding("pagedown", "step(10)", show=False),
        Binding("home", "go_to(0)", show=False),
        Binding("end", "go_to(-1)", show=False),
        Binding("up", "scroll_hand(-1)", show=False),
        Binding("down", "scroll_hand(1)", show=False),
        Binding("a", "all_hands", "Hands"),
        Binding("h", "hint", "Hint"),
        Binding("v", "review", "Review"),
        Binding("g", "try_again", "Try"),
        Binding("i", "unseen", show=False),
        Binding("l", "whole_log", show=False),
        Binding("escape", "dismiss", "Close"),
        *EVERYWHERE,
    ]

    def __init__(self, analysis: AnalysisBoard, note: str = "", place: int = 0) -> None:
        super().__init__()
        self._analysis, game, names = analysis, analysis.game, analysis.names
        self._game, self._names, self._note = game, names, note
        self.rules, everyone = game.rules, range(game.players)
        self._events = events_of(game)
        self._told = [narrate(event, game.rules, names, everyone) for event in self._events]
        self._deal = narrate_deal(game, names)
        self._views = [each.view(each.to_move or 0) for each in self._positions()]
        self.place = place  # How many moves have been made.

    def _positions(self) -> Iterator[Game]:
        """The game before each move and at the end. A declined offer gets no step of its own."""
        turns = self._game.history
        for number, position in enumerate(self._game.replay()):
            if number == len(turns) or not turns[number].declined:
                yield position

    def compose(self) -> ComposeResult:
        self._heading, self._board = Static(id="heading", markup=False), Board()
        yield from (self._heading, self._board, Footer())

    def on_mount(self) -> None:
        self.action_go_to(self.place)

    def action_step(self, moves: int) -> None:
        self.action_go_to(min(max(self.place + moves, 0), len(self._told)))

    def action_go_to(self, place: int) -> None:
        self.place = place = place % len(self._views)
        view, board = self._views[place], self._board
        heading = f"{title(self.rules)} · after move {place} of {len(self._told)}"
        self._heading.update(f"{heading} · {self._note}" if self._note else heading, layout=False)
        changes: list[list[Phrase]] = [[[line]] for line in house_rules_lines(self.rules)]
        log = [*changes, self._deal, *self._told[:place]][-LOG_LENGTH:]
        if view.over:
            board.show(view, self._names, hand=[], log=log)
            board.say(Text(headline(self._game, self._names), "bold"))
            return
        board.show(view, self._names, hand=view.hand, log=log, playable=choices(view))
        mover = self._names[view.seat]
        if place == len(self._told):
            board.say(f"The record ends here, with {mid_sentence(mover)} to move.")
            return
        move = self._events[place].turn.text
        board.hand.choose(card_of(move))
        chosen = move_in_words(self.rules.deck, move, self._names)
        board.say(faces.coloured([f"{mover} held these cards, and chose ", *chosen], pips=True))

    def action_scroll_hand(self, rows: int) -> None:
        self._board.hand.scroll_rows(rows)

    def action_all_hands(self) -> None:
        self.app.push_screen(SteppingPage("All hands", self._all_hands, self))

    def _all_hands(self) -> Content:
        game = next(itertools.islice(self._positions(), self.place, None))
        if game.over:
            return paragraphs(scoresheet.hands_added_up(game, self._names))
        hands = (cards_phrase(self.rules.deck, game.hand(s)) for s in range(game.players))
        return paragraphs([f"{n}: ", *hand] for n, hand in zip(self._names, hands, strict=True))

    def action_hint(self) -> None:
        self.app.push_screen(SteppingPage(pages.HINT_HEADING, self._hint, self, "over-the-log"))

    def _hint(self) -> Content:
        view = self._views[self.place]
        return Text("The game is over.") if view.over else pages.hint_content(view, self._names)

    def action_review(self) -> None:
        def jump(place: int) -> None:
            review.action_answer()
            self.action_go_to(place)

        self.app.push_screen(review := ReviewScreen(self._analysis, jump))

    def action_try_again(self) -> None:
        if self.place < len(self._told):
            self.post_message(TryAgain(self, self._analysis, self.place + 1))

    def action_unseen(self) -> None:
        self.app.push_screen(pages.unseen_page(self._views[self.place], self._names))

    def action_whole_log(self) -> None:
        self.app.push_screen(pages.log_page(self._told[: self.place]))


class SteppingPage(Page):
    """A page about the position on show. It follows as the arrow keys step through the game."""

    BINDINGS = [
        Binding("left", "step(-1)", "Back", priority=True),
        Binding("right", "step(1)", "Next", priority=True),
    ]

    def __init__(
        self, heading: str, content: Callable[[], Content], replay: ReplayScreen, classes: str = ""
    ) -> None:
        super().__init__(heading, content(), classes)
        self._current_content, self._replay = content, replay

    def action_step(self, moves: int) -> None:
        self._replay.action_step(moves)
        self.show(self._current_content())
