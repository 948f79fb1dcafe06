"""The pages that are there to be read: help, rules, hints, reviews and the whole log."""

from collections.abc import AsyncIterator, Callable, Collection, Iterable, Sequence
from functools import partial

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from wildsuit.controller import coach
from wildsuit.controller.lineup import title
from wildsuit.controller.narration import move_in_words
from wildsuit.controller.words import Phrase
from wildsuit.envs.game import Game
from wildsuit.envs.rules import Rules
from wildsuit.envs.rules.explain import explain_rules
from wildsuit.envs.view import View

from .background import in_background
from .board import log_entry
from .dialogs import Page, paragraphs

HINT_HEADING = "Hint: best move first"
_KEYS = {
    "At the table": {
        "← →  Enter": "choose a marked card and play it, or click it",
        "d  p  c  k": "draw (or click the stock), pass, challenge, catch",
        "u": "call UNO with your next move; again to take it back",
        "h": "a hint: the expert's chance of winning with each move",
        "l": "the whole log, and the cards known from a swap",
        "+  -": "faster or slower bots",
        "↑ ↓": "scroll a very large hand",
        "Tab": "while watching bots, look at the next hand",
        "m": "the menu; the game is saved",
    },
    "In a record": {"← →  Home End": "step through it; a shows all hands, v the review"},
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
    return Page(f"The rules of {title(rules)}", Text("\n\n").join(topics))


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
    yield Text("The expert is thinking…")
    advice = await in_background(partial(coach.hint, view))
    on_ranked([each.move for each in advice])
    table = Table(box=None, expand=True, pad_edge=False, collapse_padding=True)
    table.add_column("Move", ratio=1)
    table.add_column("Win chance", justify="right")
    table.add_column("Points", justify="right")
    for each in advice:
        move = paragraphs([move_in_words(view.rules.deck, each.move, names)])
        table.add_row(move, f"{each.win_chance:.1%} ±{each.win_margin:.1%}", f"{each.points:+.1f}")
    yield table


def review_page(game: Game, seats: Collection[int], names: Sequence[str]) -> Page:
    """The moves that cost these seats most. Closing the page stops the search."""

    async def drafts() -> AsyncIterator[Text]:
        decisions = await in_background(partial(coach.decisions, game, seats))
        verdicts = []
        for number, decision in enumerate(decisions, 1):
            yield Text(f"Reviewing choice {number} of {len(decisions)}…")
            verdicts.append(await in_background(partial(coach.judge, decision)))
        yield paragraphs(coach.review_lines(game, seats, verdicts, names))

    return Page("Review, judged only on what each player could see", drafts())
