"""`LineIO`: lines out and answers in, for a terminal, a pipe or a screen reader."""

import io
import re
import select
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress

from rich.console import Console
from rich.text import Text

from wildsuit.envs.narration.words import Phrase
from wildsuit.envs.rules.cards import Card
from wildsuit.envs.utils.checks import quoted
from wildsuit.envs.utils.messages import printable

from . import faces
from .charset import to_ascii

MAX_LINE = 1_000_000
_ERASE_SCROLLBACK = "\x1b[3J"


class Quit(Exception):
    """The player typed `quit`, or the input has ended."""


class _Console(Console):
    def on_broken_pipe(self) -> None:
        raise BrokenPipeError  # Rich would exit here, before the match's files are closed.


class LineIO:
    """Standard input and output. Without `pictures`, cards are only ever named."""

    def __init__(self, *, unicode: bool = True, pictures: bool = True) -> None:
        if isinstance(sys.stdin, io.TextIOWrapper):
            sys.stdin.reconfigure(errors="replace")  # A stray byte is one more typo.
        self.interactive = on_a_terminal()
        self._unicode, self._pictures = unicode, pictures
        self._ahead: str | None = None  # A line that was read, and is left for the next prompt.
        self._console = _Console(highlight=False, markup=False, emoji=False, soft_wrap=True)

    def say(self, line: str | Phrase = "", style: str = "") -> None:
        """Print one line, with its cards in colour and nothing read as markup."""
        parts = [line] if isinstance(line, str) else line
        text = faces.coloured([self._shown(p) if isinstance(p, str) else p for p in parts])
        self._console.print(text, style=style)

    def say_all(self, lines: Iterable[str | Phrase]) -> None:
        for line in lines:
            self.say(line)

    def paragraph(self, text: str) -> None:
        """Print text wrapped to the width of the terminal."""
        self._console.print(Text(text), soft_wrap=False)

    def draw(self, cards: Sequence[Card]) -> None:
        """Draw the cards side by side, as large as fits."""
        if not self._pictures:
            return
        width = self._console.width
        fits = len(cards) * (faces.LARGE_WIDTH + 1) <= width
        drawn = [faces.large_face(card) if fits else faces.small_face(card) for card in cards]
        per_row = max(width // (faces.SMALL_WIDTH + 1), 1)
        for start in range(0, len(drawn), per_row):
            for row in faces.side_by_side(drawn[start : start + per_row], gap=1):
                row.plain = row.plain if self._unicode else to_ascii(row.plain)
                self._console.print(row)

    def clear(self) -> None:
        """Wipe the screen and the scrollback, where a hand could still be read."""
        self._console.clear()
        if not self._console.is_dumb_terminal:
            self._console.file.write(_ERASE_SCROLLBACK)

    def prompt(self, question: str, answers: str = ".*") -> str:
        """The next line of input, or `Quit`.

        A script may leave out an answer that has a pattern of `answers`. It then counts as empty.
        """
        self._console.print(Text(f"{question} ", "bold"), end="")
        echoed = self.interactive and self._ahead is None
        line = self._peek()
        if not (self.interactive or re.fullmatch(f"(?is){answers}|quit|exit", line.strip())):
            self.say()
            return ""
        self._ahead = None
        if not (line and echoed):
            self.say(line.strip()[:80])  # What a terminal would have echoed.
        if len(line) > MAX_LINE:
            raise ValueError(f"a line of input is longer than {MAX_LINE:,} characters")
        if not line or line.strip().casefold() in ("quit", "exit"):
            raise Quit
        return line.strip()

    def has_typed(self, word: str) -> bool:
        """Whether a person has entered this word without being asked. It is then used up."""
        with suppress(OSError):  # Windows can ask this only of a socket.
            ready = self.interactive and select.select([sys.stdin], [], [], 0)[0]
            if ready and self._peek().strip().casefold() == word:
                self._ahead = None
                return True
        return False

    def _peek(self) -> str:
        if self._ahead is None:
            self._ahead = sys.stdin.readline(MAX_LINE + 1) if sys.stdin else ""
        return self._ahead

    def pick(self, question: str, answers: Sequence[str]) -> str:
        """One of the answers. Any start of one will do; the first that fits is taken."""
        while True:
            typed = self.prompt(f"{question} ({'/'.join(answers)})")
            for answer in answers:
                if typed and answer.startswith(typed.casefold()):
                    return answer
            self.say(f"{quoted(typed)} is not an answer: type {' or '.join(answers)}.")

    def _shown(self, text: str) -> str:
        return printable(text if self._unicode else text.replace("±", "+-"))


def on_a_terminal() -> bool:
    """Whether a person is there: neither input nor output is a pipe."""
    return bool(sys.stdin and sys.stdin.isatty() and sys.stdout.isatty())
