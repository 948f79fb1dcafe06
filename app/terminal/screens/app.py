"""The full-screen programs: playing, stepping through a record, and the offer to continue."""

import asyncio
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from textual import work

from wildsuit.controller.analysis_board import AnalysisBoard
from wildsuit.controller.autosave import free_name
from wildsuit.controller.controller import Controller
from wildsuit.controller.lineup import record_names
from wildsuit.controller.saves import SaveFile, claim_latest
from wildsuit.controller.seated_match import SeatedMatch
from wildsuit.controller.setup import remember
from wildsuit.envs.files.record import Record
from wildsuit.envs.utils.messages import cause_of, printable
from wildsuit.terminal.display import DEFAULT_PACE

from .background import in_background
from .base import CardApp
from .dialogs import ContinuePrompt, Page, paragraphs
from .menu import Menu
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
        tables = [screen for screen in self.screen_stack if isinstance(screen, TableScreen)]
        tables[-1].action_toggle_call()

    def _retry(self, controller: Controller) -> None:
        table = TableScreen(controller, self._pace)
        self.push_screen(table, lambda failure: self.complain(str(failure)) if failure else None)


class PlayApp(TableApp):
    """Goes between the menu and the table. Given a controller, it starts at the table."""

    def __init__(
        self,
        controller: Controller | None = None,
        *,
        pace: float,
        record: Path | None = None,
        unicode: bool = True,
        light: bool = False,
    ) -> None:
        super().__init__(unicode=unicode, light=light)
        self.controller, self._pace = controller, pace
        self._record, self._recorded = record, controller is not None
        self._menu = Menu(self.complain)
        self._saved: tuple[SeatedMatch, SaveFile] | None = None  # On offer, and locked meanwhile.
        self._busy = asyncio.Lock()  # Held while a match is being read or opened.

    def on_mount(self) -> None:
        if self.controller:
            self._sit_down(self.controller)
        else:
            self._show_menu()

    def leave(self) -> list[str]:
        """Close whatever is open, and give the last words."""
        controller, self.controller = self.controller, None
        self._withdraw_offer()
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

    def action_resume(self) -> None:
        if self._saved:
            seated_match, file = self._saved
            self._open(lambda record: Controller(seated_match, file=file, record=record))

    def action_discard(self) -> None:
        if self._saved and not self._busy.locked():
            self._saved[1].delete()
            self._show_menu()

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
            if self._saved and self._saved[0] is self.controller.seated_match:
                self._saved = None  # Its file and lock are the controller's now.
            self._withdraw_offer()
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
        async with self._busy:
            self._withdraw_offer()
            # Reading a save replays it, which after an upgrade has to wait for the compiler.
            self._saved = await in_background(partial(claim_latest, self.complain))
        if self._menu not in self.screen_stack:
            await self.push_screen(self._menu)
        self._menu.offer(self._saved[0] if self._saved else None)
        if standings:
            self.push_screen(Page("Leaving the table", paragraphs(standings)))

    def _withdraw_offer(self) -> None:
        if self._saved:
            self._saved[1].release()
        self._saved = None


class ContinueApp(CardApp[str]):
    """Asks about a saved match when flags have skipped the menu."""

    def __init__(
        self, seated_match: SeatedMatch, *, unicode: bool = True, light: bool = False
    ) -> None:
        super().__init__(unicode=unicode, light=light)
        self._offer = ContinuePrompt(seated_match)

    def on_mount(self) -> None:
        self.push_screen(self._offer, self.exit)


class ReplayApp(TableApp):
    """Steps through a record. Given a `retry`, it starts at that table."""

    def __init__(
        self,
        record: Record,
        board: AnalysisBoard | None = None,
        retry: Controller | None = None,
        *,
        unicode: bool = True,
        light: bool = False,
    ) -> None:
        super().__init__(unicode=unicode, light=light)
        board, place = (
            board or AnalysisBoard(record.game, record_names(record)),
            retry.game.move_count if retry else 0,
        )
        self._replay, self._first = ReplayScreen(board, printable(record.note[:200]), place), retry

    def on_mount(self) -> None:
        self.push_screen(self._replay, self.exit)
        if self._first:
            self._retry(self._first)
