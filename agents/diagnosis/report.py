"""A diagnosis in words and tables."""

from rich.console import Group
from rich.padding import Padding
from rich.text import Text

from wildsuit.envs.narration.words import listed
from wildsuit.envs.utils.messages import printable

from ..arena.report import random_move_lines, text_table
from ..arena.text import percent
from .kinds import DECISIONS
from .result import Diagnosis, Mistake

_SHOWN = 3  # Of the dearest moves.


def diagnosis_report(result: Diagnosis) -> Group:
    totals = (
        f"Win rate  {percent(result.win_rate, result.win_rate_ci)}, "
        f"where {1 / result.rules.sides:.1%} is even\n"
        f"It won {result.plain_win_rate:.1%} of these games. Ranges are 95% intervals."
    )
    parts = [Text(printable(result.heading), "bold"), Text(totals)]
    parts += random_move_lines(result.random_moves)
    rows = [
        (f"{kind}: {DECISIONS[kind]}", percent(loss.cost, loss.cost_ci), f"{loss.count:,}")
        for kind, loss in result.losses.items()
        if loss.count
    ]
    if not rows:
        return Group(*parts, Text("Every move was the one that trained would make."))
    losses = text_table(("Decision", "Win chance lost a game", "Not as trained"), rows)
    title = "Its dearest moves" if result.worst else "The coach finds no clear mistake."
    return Group(*parts, losses, Text(title, "bold"), *map(_mistake, result.worst[:_SHOWN]))


def _mistake(mistake: Mistake) -> Group:
    view, played, better = mistake.view, mistake.played, mistake.better
    top = view.rules.deck.card(view.top)
    named = f":{view.suit}" if view.suit and (top.wild or top.suit != view.suit) else ""
    others = [
        f"seat {seat} holds {size}"
        for seat, size in enumerate(view.hand_sizes)
        if seat != view.seat
    ]
    waits = [f"a penalty of {view.pending_penalty} waits"] * bool(view.pending_penalty)
    lines = (
        f"{' '.join(view.hand)} on {view.top}{named}; {listed(others + waits)}.\n"
        f"Played  {played.move}, {played.win_chance:.0%}. {played.reason}\n"
        f"Better  {better.move}, {better.win_chance:.0%}. {better.reason}"
    )
    heading = f"{mistake.kind}, at a cost of {mistake.cost:.1%}"
    return Group(Text(heading), Padding(Text(lines), (0, 0, 0, 2), expand=False))
