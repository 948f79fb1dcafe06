"""`Board`: the table as one seat sees it. It is only ever handed one hand."""

from collections.abc import Collection, Sequence

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.containers import Container
from textual.message import Message
from textual.widget import Widget
from textual.widgets import Static

from wildsuit.envs.game_state.facts import PublicFacts
from wildsuit.envs.narration.words import Phrase, joined
from wildsuit.terminal import faces

from .hand import Hand
from .seats import Seats

LOG_LENGTH = 60  # Moves. No terminal has room for more.


class Piles(Widget):
    """The stock, the top card and the suit in force."""

    class StockClicked(Message):
        """The player wants to draw."""

    _facts: PublicFacts | None = None

    def show(self, facts: PublicFacts) -> None:
        self._facts = facts
        self.refresh()

    def on_click(self, event: events.Click) -> None:
        if event.x < faces.LARGE_WIDTH and event.chain == 1:
            self.post_message(self.StockClicked())

    def render(self) -> Text:
        if not (facts := self._facts):
            return Text()
        deck, width = facts.rules.deck, faces.LARGE_WIDTH
        stock = [
            *faces.card_back(not facts.stock_size),
            Text(f"{facts.stock_size} left".center(width)),
        ]
        top = [*faces.large_face(deck.card(facts.top)), Text("top card".center(width))]
        notes = [Text()] * len(top)
        if facts.suit:
            notes[2:4] = Text("In force"), faces.suit_label(facts.suit, deck.suit_names[facts.suit])
        else:
            notes[2:4] = Text("Any card"), Text("may be laid")
        if facts.pending_penalty:
            notes[5] = Text(f" +{facts.pending_penalty} waits ", "bold reverse")
        return Text("\n").join(faces.side_by_side([stock, top, notes], gap=2))


class Log(Widget):
    """The latest moves, newest last and brightest."""

    _moves: Sequence[list[Phrase]] = ()

    def show(self, moves: Sequence[list[Phrase]]) -> None:
        self._moves = moves
        self.refresh()

    def render(self) -> Text:
        lines: list[Text] = []
        for age, sentences in enumerate(reversed(self._moves)):
            if len(lines) >= self.size.height:
                break
            text = log_entry(sentences, "bold" if age == 0 else "")
            lines[:0] = text.wrap(self.app.console, max(self.size.width, 1))
        return Text("\n").join(lines[-self.size.height :])


class Board(Container):
    """The seats, the piles, the log, a prompt and one hand."""

    def compose(self) -> ComposeResult:
        self.seats, self.piles, self.moves, self.hand = Seats(), Piles(), Log(), Hand()
        self.prompt = Static(id="prompt", markup=False)
        yield from (
            self.seats,
            Container(self.piles, id="felt"),
            self.moves,
            self.prompt,
            self.hand,
        )

    def show(
        self,
        facts: PublicFacts,
        names: Sequence[str],
        *,
        hand: Sequence[str],
        log: Sequence[list[Phrase]],
        playable: Collection[str] | None = None,
        tally: Sequence[int] | None = None,
    ) -> None:
        self.seats.show(facts, names, tally)
        self.piles.show(facts)
        self.moves.show(log)
        self.hand.show([facts.rules.deck.card(card) for card in hand], playable)

    def say(self, text: str | Text) -> None:
        """Replace the line above the hand."""
        self.prompt.update(text, layout=False)


def log_entry(sentences: list[Phrase], style: str = "") -> Text:
    """One move's sentences as a paragraph."""
    text = faces.coloured(joined(sentences, " "), pips=True)
    text.stylize_before(style)
    return text
