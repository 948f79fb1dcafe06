"""`Spinner`: one line of a menu, whose value turns with the arrow keys or a click."""

from collections.abc import Mapping
from typing import Any

from rich.text import Text
from textual import events
from textual.binding import Binding
from textual.message import Message
from textual.widget import Widget


class Spinner(Widget, can_focus=True):
    """`options` maps each value to what is shown for it. `widths`: of label and value."""

    BINDINGS = [
        Binding("left", "turn(-1)", show=False),
        Binding("right,space", "turn(1)", "Change", key_display="← →"),
    ]

    class Changed(Message):
        """The value has turned."""

        def __init__(self, spinner: "Spinner") -> None:
            super().__init__()
            self.spinner = spinner

    def __init__(
        self,
        label: str,
        options: Mapping[Any, str],
        value: Any,
        id: str,
        widths: tuple[int, int] = (20, 24),
    ) -> None:
        super().__init__(id=id)
        self._label, self._options, self.value = label, options, value
        self._label_width, self._value_width = widths
        self.styles.width = sum(widths) + len(" ←  → ")

    def action_turn(self, step: int) -> None:
        values = list(self._options)
        self.value = values[(values.index(self.value) + step) % len(values)]
        self.refresh()
        self.post_message(self.Changed(self))

    def on_click(self, event: events.Click) -> None:
        if event.x >= self._label_width:
            self.action_turn(-1 if event.x < self._label_width + 4 else 1)

    def render(self) -> Text:
        shown = f" ← {self._options[self.value]:^{self._value_width}} → "
        label = f"{self._label:{self._label_width}}"
        return Text.assemble(label, (shown, "bold reverse" if self.has_focus else ""))
