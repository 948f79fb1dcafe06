"""The results of matches and tournaments, in words and tables."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Group
from rich.table import Table
from rich.text import Text

from wildsuit.envs.messages import printable

from .result import LengthResult, MatchResult, SeatResult
from .standings import TournamentResult
from .statistics import Interval, games_to_settle
from .text import percent, signed

_COLUMNS_A_TABLE = 7  # Of the head-to-head matrix, so that it fits a terminal.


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
    parts: list[tuple[str, SeatResult | LengthResult]] = [
        *((f"from seat {part.seat}", part) for part in result.by_seat),
        *((f"of {_span(part)} moves", part) for part in result.by_length),
    ]
    rows = [(label, f"{p.games:,}", percent(p.win_rate), signed(p.points)) for label, p in parts]
    breakdown = text_table(("Games", "Count", "Win rate", "Points"), rows)
    breakdown.rows[rules.players - 1].end_section = True
    return Group(Text(heading, "bold"), Text(totals), breakdown, Text(verdict(result), "bold"))


def tournament_report(result: TournamentResult) -> Group:
    rules, standings = result.rules, result.standings
    heading = (
        f"Round robin: {rules.game}, {rules.players} players, {result.games:,} games, "
        f"seed {result.seed}"
    )
    labels = [f"{rank} {standing.agent}" for rank, standing in enumerate(standings, 1)]
    rows = [
        (label, signed(each.elo, each.elo_ci, 0), f"{each.games:,}", _ahead(each.lead_ci))
        for label, each in zip(labels, standings, strict=True)
    ]
    ratings = text_table(("Agent", "Elo (95% interval)", "Games", "Ahead of the next"), rows)
    against = "each column" if rules.players == 2 else "a table of each column"
    caption = f"Win rate of each row against {against}, where {1 / rules.players:.1%} is even"
    cells = [["" if rate is None else percent(rate) for rate in row] for row in result.win_rates]
    ranks = [str(rank) for rank in range(1, len(standings) + 1)]
    blocks = [slice(n, n + _COLUMNS_A_TABLE) for n in range(0, len(ranks), _COLUMNS_A_TABLE)]
    matrices = [
        text_table(
            ("Agent", *ranks[block]),
            [(label, *row[block]) for label, row in zip(labels, cells, strict=True)],
        )
        for block in blocks
    ]
    return Group(Text(heading, "bold"), ratings, Text(caption), *matrices)


def text_table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> Table:
    """A table of names and then numbers. Nothing in it is read as markup, or cut short."""
    table = Table(box=box.SIMPLE, collapse_padding=True)
    for number, header in enumerate(headers):
        table.add_column(Text(header), justify="right" if number else "left", overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    return table


def _ahead(lead: Interval | None) -> str:
    if lead is None:
        return ""
    return "yes" if lead[0] > 0 else "too close to call"


def _span(band: LengthResult) -> str:
    if band.max_moves is None:
        return f"{band.min_moves} or more"
    return f"{band.min_moves} to {band.max_moves}" if band.min_moves else f"up to {band.max_moves}"
