"""What every screen has in common, and the small screens that ask or tell one thing."""

from collections.abc import AsyncIterator, Iterable, Sequence
from typing import TypeAlias, TypeVar

from rich.console import RenderableType
from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Button, Footer, Static

from wildsuit.envs.narration.words import Phrase
from wildsuit.terminal import faces

Answer = TypeVar("Answer")
# Content that takes time to work out is given as a series of drafts, each replacing the last.
Content: TypeAlias = Text | AsyncIterator[RenderableType]

# Each screen lists these last, since a modal screen hides the app's own keys. Where letters are
# being typed, the function keys take their place in the footer.
EVERYWHERE: list[BindingType] = [
    Binding("r,f2", "app.rules", "Rules"),
    Binding("question_mark,f1", "app.help", "Help"),
    Binding("t", "app.switch_theme", show=False),
    Binding("q", "app.quit", "Quit"),
]
BETWEEN_BUTTONS: list[BindingType] = [
    Binding("left", "app.focus_previous", show=False),
    Binding("right", "app.focus_next", show=False),
    # With priority, or a list too long for its box would scroll and leave the focus behind.
    Binding("up", "app.focus_previous", show=False, priority=True),
    Binding("down", "app.focus_next", show=False, priority=True),
]


def button(label: str | Text, action: str, id: str | None = None, framed: bool = False) -> Button:
    """A button that runs an action of its screen or of the app."""
    action = action if action.startswith("app.") else f"screen.{action}"
    made = Button(label, id=id, action=action, compact=not framed)
    made.active_effect_duration = 0  # Textual would ignore a second press for this long.
    return made


def paragraphs(lines: Iterable[str | Phrase]) -> Text:
    """Lines as one text, with cards in colour and nothing read as markup."""
    phrases: list[Phrase] = [[line] if isinstance(line, str) else line for line in lines]
    return Text("\n").join(faces.coloured(phrase, pips=True) for phrase in phrases)


class Dialog(ModalScreen[Answer]):
    """A modal screen that closes with an answer."""

    def action_answer(self, answer: Answer | None = None) -> None:
        if self.is_active:  # A second press may already be queued, and would close the next screen.
            self.dismiss(answer)


class Page(Dialog[None]):
    """A page to read."""

    AUTO_FOCUS = "VerticalScroll"
    BINDINGS = [Binding("escape,enter,space", "answer", "Close"), *EVERYWHERE]

    def __init__(self, heading: str, content: Content, classes: str = "") -> None:
        super().__init__(classes=classes)
        self.heading, self._content = heading, content

    def compose(self) -> ComposeResult:
        with VerticalScroll(classes="box") as box:
            box.border_title = Text(self.heading)
            yield Static()
        yield Footer()

    def on_mount(self) -> None:
        # The frame of a box underneath would show around this one's.
        under = self.app.screen_stack[self.app.screen_stack.index(self) - 1]
        self.set_class(bool(under.query(".box")) and not self.has_class("over-the-log"), "opaque")
        self.show(self._content)

    def show(self, content: Content) -> None:
        """Replace what the page says."""
        self.workers.cancel_node(self)
        if not isinstance(content, Text):
            self._follow(content)
            return
        self.query_one(".box > Static", Static).update(content)
        if self.has_class("from-the-end"):
            self.query_one(VerticalScroll).scroll_end(animate=False)

    @work
    async def _follow(self, drafts: AsyncIterator[RenderableType]) -> None:
        page = self.query_one(".box > Static", Static)
        async for draft in drafts:
            page.update(draft)


class Cover(Dialog[int | None]):
    """Hides the whole table. Each of the `answers` has keys, a label and what it answers."""

    AUTO_FOCUS = ""
    BINDINGS = [Binding("u", "app.toggle_call", show=False), *EVERYWHERE]

    def __init__(
        self, heading: Phrase, text: Text, answers: Sequence[tuple[str, str, int | None]]
    ) -> None:
        super().__init__()
        self._heading, self._text, self._answers = heading, text, answers
        for keys, _, answer in answers:
            self._bindings.bind(keys, f"answer({answer})", show=False)

    def compose(self) -> ComposeResult:
        with Vertical(classes="box"):
            yield Static(Text("\n").join(faces.fan_of_backs(5, 20, 3)))
            yield Static(paragraphs([self._heading]), classes="heading")
            if self._text:
                yield Static(self._text, id="catch-up")
            for first in range(0, len(self._answers), 3):
                with Horizontal(classes="buttons"):
                    for _, label, answer in self._answers[first : first + 3]:
                        yield button(Text(label), f"answer({answer})")
        yield Footer()
