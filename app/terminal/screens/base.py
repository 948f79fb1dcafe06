"""`CardApp`: the themes, the keys that work everywhere, and a clean way out."""

import asyncio
import os
import signal
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar

from rich.console import RenderableType
from rich.traceback import Traceback
from textual.app import App
from textual.binding import Binding
from textual.filter import LineFilter

from wildsuit.envs.compiler.jit import before_first_compile
from wildsuit.envs.utils.messages import printable

from . import pages
from .dialogs import Page
from .themes import DARK, LIGHT, AsciiOnly

Result = TypeVar("Result")


class CardApp(App[Result]):
    """The rules page shows the `rules` attribute of the topmost screen that has one."""

    TITLE = "wildsuit"
    CSS_PATH = Path(__file__).with_name("style.tcss")
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False
    HORIZONTAL_BREAKPOINTS = [(0, "narrow"), (116, "wide")]
    VERTICAL_BREAKPOINTS = [(0, "short"), (22, "usual"), (30, "tall")]
    BINDINGS = [
        Binding("ctrl+c", "interrupt", show=False, priority=True),
        Binding("ctrl+d,ctrl+q", "quit", show=False, priority=True),
    ]

    def __init__(self, *, unicode: bool = True, light: bool = False) -> None:
        # Under NO_COLOR Textual turns colours into greys, unless `ansi_color` is set.
        super().__init__(ansi_color="NO_COLOR" in os.environ)
        self._ascii_only = [] if unicode else [AsciiOnly()]
        self.failure: BaseException | None = None
        self.register_theme(DARK)
        self.register_theme(LIGHT)
        self.theme = "ansi-dark" if self.no_color else (LIGHT if light else DARK).name

    def run_to_the_end(self) -> Result | None:
        """Run, give the terminal back, and only then raise whatever cut the run short."""
        with warnings.catch_warnings():
            warnings.showwarning = self._show_warning
            before_first_compile(
                lambda: self.notify("Compiling. This happens once, and takes up to a minute.")
            )
            result = asyncio.run(self._run_until_stopped())
        if self.failure:
            raise self.failure
        if self.return_code:
            raise SystemExit(self.return_code)  # Textual has printed what went wrong.
        return result

    async def _run_until_stopped(self) -> Result | None:
        loop = asyncio.get_running_loop()
        usual = {
            number: signal.signal(
                number, lambda *_: loop.call_soon_threadsafe(self.action_interrupt)
            )
            for number in (signal.SIGINT, signal.SIGTERM)
        }
        try:
            return await self.run_async()
        finally:
            for number, handler in usual.items():
                signal.signal(number, handler)

    def fail(self, error: BaseException) -> None:
        """Exit, and have `run_to_the_end` raise this."""
        self.failure = error
        self.exit()

    def panic(self, *renderables: RenderableType) -> None:
        """Textual stops reading keys at a byte that is not UTF-8. Say so, without a traceback."""
        traces = (each.trace for each in renderables if isinstance(each, Traceback))
        if any(trace.stacks[0].exc_type == UnicodeDecodeError.__name__ for trace in traces):
            self.fail(ValueError("the terminal sent a key that is not UTF-8: try --plain"))
        else:
            super().panic(*renderables)

    def complain(self, message: str) -> None:
        """Show a warning without stopping play."""
        self.notify(printable(message), severity="warning", markup=False, timeout=10)

    def get_line_filters(self) -> Sequence[LineFilter]:
        return [*super().get_line_filters(), *self._ascii_only]

    def action_interrupt(self) -> None:
        self.fail(KeyboardInterrupt())

    def action_switch_theme(self) -> None:
        if not self.no_color:
            self.theme = (LIGHT if self.current_theme.dark else DARK).name

    def action_help(self) -> None:
        self._open_page(pages.help_page())

    def action_rules(self) -> None:
        try:
            known = (getattr(screen, "rules", None) for screen in reversed(self.screen_stack))
            self._open_page(pages.rules_page(next(filter(None, known))))
        except ValueError as error:  # The menu may hold rules that do not go together.
            self.complain(str(error))

    def _open_page(self, page: Page) -> None:
        """Help and the rules take each other's place, and the key of either closes it again."""
        shown = self.screen
        if isinstance(shown, Page) and shown.has_class("reference"):
            shown.action_answer()
            if shown.heading == page.heading:
                return
        self.push_screen(page.add_class("reference", update=False))

    def _show_warning(self, message: Warning | str, *_: Any, **__: Any) -> None:
        self.complain(str(message))
