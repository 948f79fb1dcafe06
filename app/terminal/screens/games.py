"""`GamesScreen`: the unfinished and the finished games, to continue, review or export."""

from collections.abc import Callable
from itertools import islice
from pathlib import Path

from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.widgets import Footer, OptionList, Static

from wildsuit.controller import your_games
from wildsuit.controller.your_games import YourGame
from wildsuit.envs.rules import Rules
from wildsuit.envs.utils.messages import cause_of, printable

from .background import in_background
from .dialogs import EVERYWHERE, Dialog
from .replay import ReplayScreen
from .review import ReviewScreen

_AT_ONCE = 25


class GamesScreen(Dialog[Path | None]):
    """Answers with the save to continue, if any."""

    AUTO_FOCUS = "OptionList"
    BINDINGS = [
        Binding("enter", "go_on", "Continue", priority=True, key_display="enter"),
        Binding("enter,v", "review", "Review", priority=True, key_display="enter"),
        Binding("s", "step_through", "Steps"),
        Binding("e", "export", "Export"),
        Binding("d", "discard", "Discard"),
        Binding("escape,m", "answer", "Close"),
        *EVERYWHERE,
    ]

    def __init__(self, complain: Callable[[str], object]) -> None:
        super().__init__()
        self._complain = complain
        self._games: list[YourGame] = []
        self._doomed: YourGame | None = None  # It goes at the next press of the key.

    def compose(self) -> ComposeResult:
        self._list, self._about = OptionList(markup=False), Static("Reading…", id="about")
        with Vertical(classes="box") as box:
            box.border_title = "Your games"
            yield from (self._list, self._about)
        yield Footer()

    def on_mount(self) -> None:
        self._fill()

    @work
    async def _fill(self) -> None:
        rest = your_games.listed(self._complain)
        while more := await in_background(lambda: list(islice(rest, _AT_ONCE))):
            self._games += more
            self._list.add_options(Text(f"{g.when}  {g.state:23} {g.summary}") for g in more)
            if self._list.highlighted is None:
                self._list.highlighted = more.index(max(more, key=lambda game: game.written))
        if not self._games:
            self._describe()

    @property
    def _chosen(self) -> YourGame | None:
        return None if (place := self._list.highlighted) is None else self._games[place]

    @property
    def rules(self) -> Rules | None:
        return self._chosen.seated_match.lineup.rules if self._chosen else None

    def on_option_list_option_highlighted(self) -> None:
        self._describe()

    def _describe(self) -> None:
        game, self._doomed = self._chosen, None
        self._say(f"{game.summary}. {game.state}" if game else your_games.NO_GAMES)
        self.refresh_bindings()

    def _say(self, text: str) -> None:
        self._about.update(Text(printable(text)))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action in ("go_on", "discard"):
            return bool(self._chosen and not self._chosen.finished)
        if action in ("review", "step_through", "export"):
            return bool(self._chosen and self._chosen.finished)
        return True

    def action_go_on(self) -> None:
        if self._chosen:
            self.action_answer(self._chosen.path)

    def action_review(self) -> None:
        if (game := self._chosen) and self.is_active:
            self.app.push_screen(ReviewScreen(game.board, self.action_step_through))
            self._write("The review could not be saved", game.review)

    def action_step_through(self, place: int = 0) -> None:
        if self._chosen:
            self.app.push_screen(ReplayScreen(self._chosen.board, place=place))

    def action_export(self) -> None:
        if self._chosen:
            self._say("Reviewing it for the page…")
            self._write("Cannot export it", self._chosen.export)

    @work
    async def _write(self, failure: str, write: Callable[[], str | None]) -> None:
        try:
            if told := await in_background(write):
                self._say(told)
        except (OSError, ValueError) as error:
            self._say(f"{failure}: {cause_of(error)}.")

    def action_discard(self) -> None:
        if not (game := self._chosen):
            return
        if game is not self._doomed:
            self._doomed = game
            self._say("Press d again to discard it for good.")
            return
        try:
            game.discard()
        except ValueError as error:
            self._say(f"Cannot discard it: {error}.")
            return
        self._list.remove_option_at_index(self._games.index(game))
        self._games.remove(game)
        self._describe()
