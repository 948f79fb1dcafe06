"""A match's result in words and tables."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from rich import box
from rich.console import Group
from rich.table import Table
from rich.text import Text

from .result import LengthResult, MatchResult
from .statistics import Interval, games_to_settle

if TYPE_CHECKING:
    from .exploit import ExploitResult


def summary(result: MatchResult) -> str:
    """One line, with both intervals."""
    return (
        f"{printable(result.agent)} v {printable(result.opponent)}: "
        f"wins {percent(result.win_rate, result.win_rate_ci)}, "
        f"{signed(result.points, result.points_ci)} points a game, over {result.games:,} games"
    )


def verdict(result: MatchResult) -> str:
    """Who is better at each aim or, where that is open, how many games would tell."""
    agent, opponent = printable(result.agent), printable(result.opponent)
    aims = (
        ("wins", "wins more", result.win_rate, result.win_rate_ci, 1 / result.rules.players),
        ("points", "scores more", result.points, result.points_ci, 0),
    )
    sentences = []
    for aim, does_better, mean, (low, high), even in aims:
        if low > even:
            sentences.append(f"{agent} {does_better} than {opponent}.")
        elif high < even:
            sentences.append(f"{opponent} {does_better} than {agent}.")
        elif mean == even:
            sentences.append(f"Exactly even on {aim}: these games show no gap to settle.")
        else:
            games = games_to_settle(result.games, mean - even, (low, high))
            sentences.append(
                f"Too close to call on {aim}: "
                f"about {games:,} games would settle a gap of the size seen."
            )
    return "\n".join(sentences)


def match_report(result: MatchResult) -> Group:
    rules = result.rules
    heading = (
        f"{printable(result.agent)} v {printable(result.opponent)}: {rules.game}, "
        f"{rules.players} players, {result.games:,} games, seed {result.seed}"
    )
    totals = (
        f"Win rate  {percent(result.win_rate, result.win_rate_ci)}, "
        f"where {1 / rules.players:.1%} is even\n"
        f"Points    {signed(result.points, result.points_ci)} a game\n"
        f"Length    {result.moves / result.games:.1f} moves a game; "
        f"{result.no_winner:,} games had no winner\n"
        "Ranges are 95% intervals."
    )
    parts = [
        *((f"from seat {part.seat}", part) for part in result.by_seat),
        *((f"of {_span(part)} moves", part) for part in result.by_length),
    ]
    rows = [(label, f"{p.games:,}", percent(p.win_rate), signed(p.points)) for label, p in parts]
    breakdown = text_table(("Games", "Count", "Win rate", "Points"), rows)
    breakdown.rows[rules.players - 1].end_section = True
    return Group(Text(heading, "bold"), Text(totals), breakdown, Text(verdict(result), "bold"))


def exploit_report(result: "ExploitResult") -> Group:
    match, agent = result.match, printable(result.agent)
    even = 1 / match.rules.players
    lines = [
        f"Trained for {result.reward}: {result.steps:,} steps in {result.seconds / 60:.1f} minutes"
        + (f", kept in {printable(result.folder)}" if result.folder else ""),
        f"Win rate  {percent(match.win_rate, match.win_rate_ci)}, where {even:.1%} is even",
        f"Points    {signed(match.points, match.points_ci)} a game",
        f"Ranges are 95% intervals, over {match.games:,} fresh games.",
    ]
    gains = [f"{result.win_rate_bound:.1%} of games"] * (result.win_rate_bound > even)
    gains += [f"{result.points_bound:.2f} points a game"] * (result.points_bound > 0)
    bound = (
        f"Lower bound: {agent} can be beaten for at least {' and '.join(gains)}."
        if gains
        else f"This response found no way to beat {agent}."
    )
    heading = (
        f"A best response to {agent}: {match.rules.game}, {match.rules.players} players, "
        f"seed {match.seed}"
    )
    closing = Text(f"{bound}\nLonger training may find more.", "bold")
    return Group(Text(heading, "bold"), Text("\n".join(lines)), closing)


def text_table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> Table:
    """A table of names and then numbers. Nothing in it is read as markup, or cut short."""
    table = Table(box=box.SIMPLE)
    for number, header in enumerate(headers):
        table.add_column(Text(header), justify="right" if number else "left", overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    return table


def printable(name: str) -> str:
    """The name with its control characters spelled out, so that it cannot steer a terminal."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in name)


def percent(rate: float, interval: Interval | None = None) -> str:
    return f"{rate:.1%}" + (f" ({interval[0]:.1%} to {interval[1]:.1%})" if interval else "")


def signed(value: float, interval: Interval | None = None, digits: int = 2) -> str:
    style = f"+z.{digits}f"
    span = f" ({interval[0]:{style}} to {interval[1]:{style}})" if interval else ""
    return f"{value:{style}}{span}"


def _span(band: LengthResult) -> str:
    if band.max_moves is None:
        return f"{band.min_moves} or more"
    return f"{band.min_moves} to {band.max_moves}" if band.min_moves else f"up to {band.max_moves}"
