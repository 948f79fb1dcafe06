"""`HouseRules`: the menu's page for changing rules. It offers values; `make_rules` judges them."""

from collections.abc import Sequence
from typing import Any

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.widgets import Footer, Input, Label, Static

from wildsuit.envs.files.rules_file import parse_assignments
from wildsuit.envs.messages import printable
from wildsuit.envs.rules import Rules, make_rules
from wildsuit.envs.rules.presets import whole_deck

from .dialogs import BETWEEN_BUTTONS, EVERYWHERE, Dialog, button
from .spinner import Spinner

_SWITCH = {False: "no", True: "yes"}
_LONGEST_EFFECTS = 500


def _numbers(values: Sequence[int]) -> dict[Any, str]:
    return {value: f"{value:,}" for value in values}


# Each rule's label and values.
OFFERED: dict[str, tuple[str, dict[Any, str]]] = {
    "hand_size": ("Cards dealt", _numbers(range(1, 21))),
    "decks": ("Decks", _numbers((1, 2))),
    "draw_freely": ("Draw at will", _SWITCH),
    "draw_limit": ("Draws in a turn", _numbers(range(1, 11)) | {0: "no limit"}),
    "play_drawn": (
        "After drawing",
        {
            "never": "the turn is over",
            "may": "may play that card",
            "must": "must play that card",
            "any": "may play any card",
        },
    ),
    "reshuffle": ("Refill the stock", _SWITCH),
    "penalty_skips": ("A penalty skips", _SWITCH),
    "stacking": ("Penalties stack", _SWITCH),
    "draw4": (
        "Draw 4",
        {
            "any": "at any time",
            "no-suit": "only lacking the colour",
            "challenge": "can be challenged",
        },
    ),
    "uno_call": ("Call UNO", _SWITCH),
    "skip_names_suit": ("Skip names a colour", _SWITCH),
    "max_moves": ("Most moves", _numbers((50, 100, 200, 500, 2000, 10_000))),
}
_RANK_NEEDED = {"draw4": "draw4", "skip_names_suit": "skip"}


def changes_in_words(rules: Rules) -> str:
    """The changed rules, as this page puts them."""
    return " ".join(
        f"{OFFERED[name][0]}: {OFFERED[name][1][getattr(rules, name)]}."
        if name in OFFERED
        else "Special cards: your own."
        for name in rules.changes()
    )


class HouseRules(Dialog[dict[str, Any] | None]):
    """Answers with the rules that differ from the game's own, or with `None` to keep the old."""

    AUTO_FOCUS = "Spinner"
    BINDINGS = [
        Binding("enter", "accept", "Done", key_display="enter"),
        Binding("escape", "answer", "Cancel"),
        *BETWEEN_BUTTONS,
        *EVERYWHERE,
    ]

    def __init__(self, game: str, players: int, changes: dict[str, Any]) -> None:
        super().__init__()
        self._game, self._usual = game, make_rules(game, players=players).as_dict()
        self._start = self._usual | changes

    def compose(self) -> ComposeResult:
        ranks = whole_deck(self._game).ranks
        effects = ", ".join(f"{card}={does}" for card, does in self._start["effects"].items())
        with Vertical(classes="box") as box:
            box.border_title = "House rules"
            with VerticalScroll(can_focus=False):
                for name, (label, values) in OFFERED.items():
                    if _RANK_NEEDED.get(name) in (None, *ranks):
                        spinner = Spinner(label, values, self._start[name], name)
                        yield Horizontal(spinner, Label(name, classes="flag"), classes="line")
                with Horizontal(classes="line"):
                    yield Label("Special cards")
                    yield Input(
                        effects,
                        "none",
                        max_length=_LONGEST_EFFECTS,
                        select_on_focus=False,
                        compact=True,
                    )
            yield Static(id="problem")
            with Horizontal(classes="buttons"):
                yield button("Done", "accept")
                yield button("Back to the usual rules", "reset")
        yield Footer()

    @on(Spinner.Changed)
    @on(Input.Changed)
    def _checked_changes(self) -> dict[str, Any] | None:
        """The changes, unless they are refused, in which case the page says why."""
        values = {spinner.id or "": spinner.value for spinner in self.query(Spinner)}
        problem = self.query_one("#problem", Static)
        try:
            values |= parse_assignments([f"effects={self.query_one(Input).value}"])
            self.rules = make_rules(self._game, players=self._usual["players"], **values)
        except ValueError as error:
            problem.update(Text(printable(str(error))))
            return None
        problem.update("")
        chosen = self.rules.as_dict()
        return {name: chosen[name] for name in values if chosen[name] != self._usual[name]}

    @on(Input.Submitted)
    def action_accept(self) -> None:
        if (changes := self._checked_changes()) is not None:
            self.action_answer(changes)

    def action_reset(self) -> None:
        self.action_answer({})
