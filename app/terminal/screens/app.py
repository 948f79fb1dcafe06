"""The full-screen programs: playing, and stepping through a record."""

import asyncio
from collections.abc import Callable, Collection, Sequence
from functools import partial
from pathlib import Path

from textual import work

from wildsuit.controller.analysis_board import AnalysisBoard
from wildsuit.controller.autosave import free_name
from wildsuit.controller.controller import Controller
from wildsuit.controller.lineup import record_names
from wildsuit.controller.seated_match import SeatedMatch
from wildsuit.controller.setup import remember
from wildsuit.envs.files.record import Record
from wildsuit.envs.utils.messages import cause_of, printable
from wildsuit.terminal.display import DEFAULT_PACE

from .asking import AskingScreen
from .background import in_background
from .base import CardApp
from .dialogs import Page, paragraphs
from .games import GamesScreen
from .menu import Menu
from .practice import PracticeScreen
from .replay import ReplayScreen
from .review import TryAgain
from .table import TableScreen


class TableApp(CardApp[None]):
    """A program in which a table can be opened, for a match or to try a game again."""

    _pace: float = DEFAULT_PACE

    def on_try_again(self, message: TryAgain) -> None:
        if message.screen is self.screen:  # Or else the key was pressed twice.
            self._retry(Controller.of_retry(message.board, message.number, message.seat))

    def action_toggle_call(self) -> None:
        """The call can still be made under a picker or a cover."""
        tables = [screen for screen in self.screen_stack if isinstance(screen, AskingScreen)]
        tables[-1].action_toggle_call()

    def _retry(self, controller: Controller) -> None:
        table = TableScreen(controller, self._pace)
        self.push_screen(table, lambda failure: self.complain(str(failure)) if failure else None)


class PlayApp(TableApp):
    """Goes between the menu and the table. Given a controller, it starts at the table.

    A saved game may run the code of only the agents in `named`.
    """

    def __init__(
        self,
        controller: Controller | None = None,
        *,
        pace: float,
        record: Path | None = None,
        named: Collection[str] = (),
        **appearance: bool,
    ) -> None:
        super().__init__(**appearance)
        self.controller, self._pace = controller, pace
        self._record, self._recorded = record, controller is not None
        self._menu, self._named = Menu(self.complain), named
        self.first: Callable[[], None] | None = None  # What opens over the menu at the start.
        self._busy = asyncio.Lock()  # Held while a match is being opened.

    def on_mount(self) -> None:
        if self.controller:
            self._sit_down(self.controller)
        else:
            self._show_menu()

    def leave(self) -> list[str]:
        """Close whatever is open, and give the last words."""
        controller, self.controller = self.controller, None
        return controller.leave() if controller else []

    def on_menu_chosen(self, message: Menu.Chosen) -> None:
        def start(record: Path | None) -> Controller:
            controller = Controller(SeatedMatch.start(message.lineup), record=record)
            try:
                remember(message.setup)  # Only now is it known that the bots can be loaded.
            except OSError as error:
                self.complain(f"The set-up could not be saved: {cause_of(error)}")
            return controller

        self._open(start)

    def action_games(self) -> None:
        def go_on(path: Path | None) -> None:
            self._menu.point_to_next()
            if path:
                self._open(partial(Controller.of_save, path, named=self._named))

        if self._is_at_the_menu:
            self.push_screen(GamesScreen(self.complain), go_on)

    def action_practice(self, people: Collection[str] = ()) -> None:
        if self._is_at_the_menu:
            screen = PracticeScreen(self.complain, people)
            self.push_screen(screen, lambda summary: self._menu.say(summary or ""))

    @property
    def _is_at_the_menu(self) -> bool:
        return self.screen is self._menu and not (self._busy.locked() or self.controller)

    @work
    async def _open(self, make: Callable[[Path | None], Controller]) -> None:
        async with self._busy:
            if self.controller:  # The button was pressed twice.
                return
            self._menu.say("Dealing…")
            # A second match must not overwrite the record of the first.
            record = free_name(self._record) if self._record and self._recorded else self._record
            try:
                self.controller = await in_background(partial(make, record))
            except (OSError, ValueError) as error:
                self._menu.say(cause_of(error), problem=True)
                return
            self._recorded = True
            self._menu.say("")
            self._sit_down(self.controller)

    @work
    async def _sit_down(self, controller: Controller) -> None:
        table = TableScreen(controller, self._pace)
        if failure := await self.push_screen_wait(table):
            self.fail(failure)
            return
        self._pace, standings = table.pace, controller.standings()
        self.leave()
        self._show_menu(standings)

    @work
    async def _show_menu(self, standings: Sequence[str] = ()) -> None:
        if self._menu not in self.screen_stack:
            await self.push_screen(self._menu)
        self._menu.point_to_next()
        first, self.first = self.first, None
        if first:
            first()
        if standings:
            self.push_screen(Page("Leaving the table", paragraphs(standings)))


class ReplayApp(TableApp):
    """Steps through a record. Given a `retry`, it starts at that table."""

    def __init__(
        self,
        record: Record,
        board: AnalysisBoard | None = None,
        retry: Controller | None = None,
        **appearance: bool,
    ) -> None:
        super().__init__(**appearance)
        board = board or AnalysisBoard(record.game, record_names(record))
        place = retry.game.move_count if retry else 0
        self._replay, self._first = ReplayScreen(board, printable(record.note[:200]), place), retry

    def on_mount(self) -> None:
        self.push_screen(self._replay, self.exit)
        if self._first:
            self._retry(self._first)
