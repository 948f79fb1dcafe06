"""What every screen has in common, and the small screens that ask or tell one thing."""

from collections.abc import AsyncIterator, Iterable, Sequence
from typing import TypeVar

from rich.console import RenderableType
from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Button, Footer, Static

from wildsuit.controller.sitting import Match
from wildsuit.controller.words import Phrase
from wildsuit.envs.rules.cards import Card, Deck
from wildsuit.terminal import faces

from .board import log_entry

Answer = TypeVar("Answer")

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
    """A screen over another, which it gives an answer."""

    def action_answer(self, answer: Answer | None = None) -> None:
        if self.is_active:  # A second press may already be queued, and would close the next screen.
            self.dismiss(answer)


class Sheet(Dialog[None]):
    """A page to read. One that takes time is given as its drafts, each replacing the last."""

    AUTO_FOCUS = "VerticalScroll"
    BINDINGS = [Binding("escape,enter,space", "answer", "Close"), *EVERYWHERE]

    def __init__(
        self, heading: str, page: Text | AsyncIterator[RenderableType], classes: str = ""
    ) -> None:
        super().__init__(classes=classes)
        self.heading, self._page = heading, page

    def compose(self) -> ComposeResult:
        with VerticalScroll(classes="box") as box:
            box.border_title = Text(self.heading)
            yield Static(self._page if isinstance(self._page, Text) else "")
        yield Footer()

    def on_mount(self) -> None:
        if self.has_class("from-the-end"):
            self.query_one(VerticalScroll).scroll_end(animate=False)
        if not isinstance(self._page, Text):
            self._follow(self._page)

    @work
    async def _follow(self, drafts: AsyncIterator[RenderableType]) -> None:
        page = self.query_one(".box > Static", Static)
        async for draft in drafts:
            page.update(draft)


class SuitPicker(Dialog[str | None]):
    """Asks which suit a card names. Each suit's key is its first letter."""

    BINDINGS = [
        Binding("escape", "answer", "Back"),
        Binding("u", "app.toggle_call", show=False),
        *BETWEEN_BUTTONS,
        *EVERYWHERE,
    ]

    def __init__(self, deck: Deck, card: Card, held: Sequence[Card]) -> None:
        super().__init__()
        self._deck, self._card = deck, card
        self._held = {suit: sum(c.suit == suit and not c.wild for c in held) for suit in deck.suits}
        suits = {name[0]: suit for suit, name in deck.suit_names.items()}
        for key, suit in suits.items():
            self._bindings.bind(
                key,
                f"answer({suit!r})",
                "Choose",
                show=suit == deck.suits[0],
                key_display=" ".join(suits),
                priority=True,  # Here r is red, and the rules are on F2.
            )

    def compose(self) -> ComposeResult:
        with Vertical(classes="box"):
            question: Phrase = [f"Which {self._deck.suit_word} does your ", self._card, " name?"]
            yield Static(paragraphs([question]))
            with Horizontal(classes="buttons"):
                for suit, name in self._deck.suit_names.items():
                    held = f"\n{self._held[suit]} held"
                    label = Text.assemble(faces.suit_label(suit, name), held)
                    yield button(label, f"answer({suit!r})", suit, framed=True)
        yield Footer()

    def on_mount(self) -> None:
        self.set_focus(self.query_one(f"#{max(self._held, key=self._held.__getitem__)}"))


class HandOver(Dialog[None]):
    """Covers the whole table until the next person has the keyboard.

    Its key is not Enter, or pressing Enter twice for a move would show the next hand.
    """

    AUTO_FOCUS = ""
    BINDINGS = [Binding("space", "answer", "Show my hand"), *EVERYWHERE]

    def __init__(self, person: str, public_moves: Sequence[list[Phrase]]) -> None:
        super().__init__()
        self._person, self._moves = person, public_moves

    def compose(self) -> ComposeResult:
        with Vertical(classes="box"):
            yield Static(Text("\n").join(faces.fan_of_backs(5, 20, 3)))
            yield Static(Text(f"Pass the keyboard to {self._person}", "bold"), classes="heading")
            if self._moves:
                yield Static(Text("\n").join(map(log_entry, self._moves)), id="catch-up")
            with Horizontal(classes="buttons"):
                yield button("Space shows the hand", "answer")
        yield Footer()


class Offer(Dialog[str]):
    """Asks whether to continue a saved game. The answers are those of line mode."""

    BINDINGS = [
        Binding("y", "answer('yes')", show=False),
        Binding("n", "answer('no')", show=False),
        *BETWEEN_BUTTONS,
        *EVERYWHERE,
    ]

    def __init__(self, match: Match) -> None:
        super().__init__()
        self._match, self.rules = match, match.lineup.rules

    def compose(self) -> ComposeResult:
        with Vertical(classes="box"):
            yield Static(f"There is a saved game, at {self._match.progress}", classes="heading")
            yield Static(Text(self._match.lineup.describe()))
            with Horizontal(classes="buttons"):
                yield button("Continue it", "answer('yes')")
                yield button("New game", "answer('no')")
                yield button("Discard it", "answer('discard')")
        yield Footer()
