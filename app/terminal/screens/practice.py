"""`PracticeScreen`: one puzzle after another."""

from collections.abc import Callable, Collection, Sequence
from functools import partial

from textual import work
from textual.binding import Binding

from wildsuit.controller.controller import choices
from wildsuit.controller.lineup import house_rules_lines
from wildsuit.controller.practice import Practice, Puzzle
from wildsuit.envs.narration.sentences import known_cards
from wildsuit.envs.narration.words import Phrase

from . import pages
from .asking import AskingScreen
from .background import in_background
from .board import LOG_LENGTH
from .dialogs import EVERYWHERE, Page, paragraphs


class PracticeScreen(AskingScreen[str]):
    """Closes with a line on how the sitting went."""

    BINDINGS = [
        Binding("n", "skip", "Skip"),
        Binding("l", "whole_log", show=False),
        Binding("m,escape", "leave", "Menu"),
        *EVERYWHERE,
    ]

    def __init__(self, complain: Callable[[str], object], people: Collection[str]) -> None:
        super().__init__()
        self._begin = partial(Practice, complain, people)
        self._practice: Practice | None = None
        self._moves: Sequence[list[Phrase]] = ()

    def on_mount(self) -> None:
        self._board.say("Looking through your games…")
        self._practise()

    @work
    async def _practise(self) -> None:
        practice = self._practice = await in_background(self._begin)
        while puzzle := practice.next_puzzle():
            self._heading.update(" · ".join(practice.heading(puzzle)), layout=False)
            self._show(puzzle)
            if move := await self._chosen_move(puzzle.view):
                self._board.say("The expert is thinking…")
                verdict, reasons = await in_background(partial(practice.answer, puzzle, move))
                self._board.say("")
                await self._until_in_front()
                await self.app.push_screen_wait(Page(verdict, paragraphs(reasons)))
        await self._until_in_front()
        self.action_leave()

    def _show(self, puzzle: Puzzle) -> None:
        view = self.asked = puzzle.view
        self.rules, self.names, self._moves = view.rules, puzzle.names, puzzle.log()
        notes: list[Phrase] = [[line] for line in house_rules_lines(view.rules)]
        notes += [*known_cards(view, self.names), ["Find the best move."]]
        self._board.show(
            view,
            self.names,
            hand=view.hand,
            log=[*self._moves[-LOG_LENGTH:], notes],
            playable=choices(view),
            tally=view.tally if view.target else None,
        )

    def action_skip(self) -> None:
        self._give_answer(None)

    def action_whole_log(self) -> None:
        self.app.push_screen(pages.log_page(self._moves))

    def action_leave(self) -> None:
        if self.is_active:
            self.dismiss(self._practice.summary() if self._practice else "")
