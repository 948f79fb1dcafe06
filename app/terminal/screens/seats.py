"""`Seats`: each player's card count and tally, whose turn it is, and the direction of play."""

import math
from collections.abc import Sequence

from rich import box
from rich.align import Align
from rich.console import RenderableType
from rich.panel import Panel
from rich.table import Table
from rich.text import Text
from textual.widget import Widget

from wildsuit.envs.game_state.facts import PublicFacts
from wildsuit.envs.narration.players import team_letter
from wildsuit.envs.narration.words import counted
from wildsuit.terminal import faces

from .themes import BADGE

_WIDEST, _NARROWEST_FRAMED = 34, 15


class Seats(Widget):
    """Framed seats in one row where they fit, and otherwise two rows of bare ones."""

    _facts: PublicFacts | None = None

    def show(self, facts: PublicFacts, names: Sequence[str], tally: Sequence[int] | None) -> None:
        self._facts, self._names, self._tally = facts, names, tally
        self.refresh()

    def render(self) -> RenderableType:
        if not (facts := self._facts):
            return ""
        framed = self._width_for(facts.players, gap=1) >= _NARROWEST_FRAMED
        per_row = facts.players if framed else math.ceil(facts.players / 2)
        gap = 3 if self._width_for(per_row, gap=3) >= _NARROWEST_FRAMED else 1 if framed else 2
        width, draw = self._width_for(per_row, gap), self._framed if framed else self._bare
        arrow = "→" if facts.direction > 0 else "←"
        grid = Table.grid()
        for _ in range(per_row):
            grid.add_column(width=width, no_wrap=True)
            grid.add_column(width=gap, justify="center", vertical="middle", style="bold")
        grid.columns.pop()
        for first in range(0, facts.players, per_row):
            seats = range(first, min(first + per_row, facts.players))
            grid.add_row(*[cell for s in seats for cell in (arrow, draw(facts, s, width))][1:])
        return Align.center(grid)

    def _width_for(self, per_row: int, gap: int) -> int:
        return max(min((self.size.width + gap) // per_row - gap, _WIDEST), 1)

    def _framed(self, facts: PublicFacts, seat: int, width: int) -> RenderableType:
        moving, cards, room = facts.to_move == seat, facts.hand_sizes[seat], width - 4
        count = _card_count(cards)
        height = self.size.height - 2
        if room >= 2 * len("10 cards"):
            rows = faces.fan_of_backs(cards, room - len(count) - 1, height)
            rows[(height - 1) // 2] += Text(" ") + count
        else:
            rows = [*faces.fan_of_backs(cards, room, height - 1), count]
        return Panel(
            Text("\n", no_wrap=True).join(rows),
            box.HEAVY if moving else box.ROUNDED,
            title=self._name_of(facts, seat, width - 6),
            title_align="left",
            subtitle=Text(self._standing(facts, seat, width - 6)) or None,
            subtitle_align="right",
            border_style="bold" if moving else "none",
            height=self.size.height,
        )

    def _bare(self, facts: PublicFacts, seat: int, width: int) -> RenderableType:
        count = _card_count(facts.hand_sizes[seat])
        points = f" {self._standing(facts, seat, 0)}"
        name = self._name_of(facts, seat, width)
        return Text.assemble(name, "\n", count, (points, "dim"), no_wrap=True)

    def _name_of(self, facts: PublicFacts, seat: int, room: int) -> Text:
        moving = facts.to_move == seat
        name = shortened(self._names[seat], room - moving)
        return Text.assemble((f"▶{name}", BADGE) if moving else (name, "bold"))

    def _standing(self, facts: PublicFacts, seat: int, room: int) -> str:
        """The seat's team and tally, where it has them, in as many words as fit."""
        team = [team_letter(facts.rules, seat)] * facts.rules.teams
        won = [self._tally[seat]] if self._tally else []
        long_team, short_tally = [f"team {t}" for t in team], [f"{n}pt" for n in won]
        forms = long_team + [counted(n, "point") for n in won], long_team + short_tally
        return next(
            (t for t in map(" ".join, forms) if len(t) <= room), " ".join(team + short_tally)
        )


def _card_count(cards: int) -> Text:
    return Text.assemble(("1 card!", "bold reverse") if cards == 1 else counted(cards, "card"))


def shortened(name: str, room: int) -> str:
    """The name cut in the middle, since namesakes differ in the number at the end."""
    if Text(name).cell_len <= room:
        return name
    start, end = Text(name), name[-2:].lstrip()
    start.truncate(max(room - Text(end).cell_len, 1), overflow="ellipsis")
    return start.plain + end
