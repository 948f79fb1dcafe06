"""The pages that are there to be read: help, rules, hints and the whole log."""

from collections.abc import AsyncIterator, Callable, Iterable, Sequence
from functools import partial

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from wildsuit.controller import coach
from wildsuit.controller.lineup import house_rules_lines
from wildsuit.envs.game_state.view import View
from wildsuit.envs.games.game import Game
from wildsuit.envs.narration.sentences import title
from wildsuit.envs.narration.words import Phrase
from wildsuit.envs.rules import Rules
from wildsuit.envs.rules.explain import explain_rules

from .background import in_background
from .board import log_entry
from .dialogs import Page, paragraphs

HINT_HEADING = "Hint: best move first, ↓ for why"
_THINKING = "The expert is thinking…"
_KEYS = {
    "At the table": {
        "← →  Enter": "choose a marked card and play it, or click it",
        "d  p  c  k": "draw (or click the stock), pass, challenge, catch",
        "u": "call UNO, before your second-to-last card; again to take it back",
        "h": "a hint: the expert's chance of winning with each move, and why",
        "i": "the unseen cards, and what the others are likely to hold",
        "z": "take back your last choice; the game is then not counted",
        "l": "the whole log, and the cards known from a swap or a challenge",
        "+  -": "faster or slower bots",
        "↑ ↓": "scroll a very large hand",
        "Tab": "while watching bots, look at the next hand",
        "m": "the menu; the game is saved",
    },
    "After a game": {"v  w": "review it and try again, or ask why a bot moved"},
    "In a record": {"← →  Home End": "step through it; a all hands, v the review, g try again"},
    "In the menu": {"↑ ↓  ← →": "choose a line, and change it"},
    "Everywhere": {
        "r or F2": "the rules in force",
        "t": "light or dark theme",
        "q or Ctrl-C": "quit; the game is saved",
    },
}


def help_page() -> Page:
    """Every key."""
    page = Text()
    for place, keys in _KEYS.items():
        page.append(f"{place}\n", "bold underline")
        for key, effect in keys.items():
            page.append(f" {key:15}", "bold").append(f"{effect}\n")
    page.rstrip()
    return Page("Help", page)


def rules_page(rules: Rules) -> Page:
    """The rules in force, in plain words."""
    topics = (Text.assemble((f"{topic}\n", "bold"), text) for topic, text in explain_rules(rules))
    changes = map(Text, house_rules_lines(rules))
    return Page(f"The rules of {title(rules)}", Text("\n\n").join([*changes, *topics]))


def log_page(moves: Iterable[list[Phrase]], notes: Sequence[Phrase] = ()) -> Page:
    """Every move, and any notes under them, scrolled to the end."""
    entries = [Text(f"{n:3}. ") + log_entry(move) for n, move in enumerate(moves, 1)]
    entries += [paragraphs(["", *notes])] if notes else []
    return Page("Log", Text("\n").join(entries or [Text("No moves yet.")]), "from-the-end")


def hint_page(view: View, names: Sequence[str], on_ranked: Callable[[list[str]], object]) -> Page:
    """The moves ranked, in the log's place. `on_ranked` is given them too, best first."""
    return Page(HINT_HEADING, hint_content(view, names, on_ranked), "over-the-log")


async def hint_content(
    view: View, names: Sequence[str], on_ranked: Callable[[list[str]], object] = lambda _: None
) -> AsyncIterator[RenderableType]:
    """What the hint page says, at first and when the search is done."""
    yield Text(_THINKING)
    rows = await in_background(partial(coach.hint, view, names))
    on_ranked([each.move for row in rows for each in row])
    table = Table(box=None, expand=True, pad_edge=False, collapse_padding=True)
    table.add_column("Move", ratio=1)
    for heading in coach.figures(rows[0][0]):
        table.add_column(heading, justify="right")
    reasons: list[Phrase] = []
    for row in rows:
        move = coach.row_in_words(view.rules.deck, row, names)
        table.add_row(paragraphs([move]), *coach.figures(row[0]).values())
        reasons += [[], [*move, f": {row[0].reason}"]]
    yield Group(table, paragraphs(reasons))


def unseen_page(view: View, names: Sequence[str]) -> Page:
    return _slow_page("What you can know", partial(coach.unseen_lines, view, names))


def why_page(game: Game, bots: Sequence[int], names: Sequence[str]) -> Page:
    """The coach on each bot's weightiest choice, for a finished game."""
    heading = "Why did it do that? Each bot's choice that mattered most"
    return _slow_page(heading, partial(coach.why_lines, game, bots, names))


def results_page(complain: Callable[[str], object]) -> Page:
    def lines() -> list[str]:
        from wildsuit.controller.progress import report  # Its statistics are slow to import.

        return report(complain)

    return _slow_page("Your results", lines, "Adding up…")


def _slow_page(
    heading: str, lines: Callable[[], Iterable[Phrase | str]], meanwhile: str = _THINKING
) -> Page:
    async def drafts() -> AsyncIterator[Text]:
        yield Text(meanwhile)
        yield paragraphs(await in_background(lines))

    return Page(heading, drafts())
