"""The results of matches and tournaments, in words and tables."""

from collections.abc import Iterable, Mapping, Sequence

from rich import box
from rich.console import Group
from rich.table import Table
from rich.text import Text

from wildsuit.envs.agent_api.random_moves import RandomMoves
from wildsuit.envs.utils.messages import printable

from .result import Evaluation, LengthResult, SeatResult
from .standings import TournamentResult
from .statistics import Interval, games_to_settle
from .text import percent, signed, what_was_played

_COLUMNS_A_TABLE = 4  # Of the head-to-head matrix, so that it fits a terminal.


def verdict(result: Evaluation) -> str:
    """Who is better at each aim or, where that is open, how many games would tell."""
    agent, mixed = printable(result.agent), len(set(result.opponents)) > 1
    opponent = "the average opponent" if mixed else printable(result.opponents[0])
    _, units = _units(result.target)
    best = result.best_estimates
    aims = (
        ("wins", "wins more", best.win_rate, best.win_rate_ci, 1 / result.rules.sides),
        ("points", "scores more", best.points, best.points_ci, 0),
    )
    sentences = []
    for aim, does_better, mean, (low, high), even in aims:
        if low > even:
            sentences.append(f"{agent} {does_better} than {opponent}.")
        elif high < even:
            subject = opponent.capitalize() if mixed else opponent
            sentences.append(f"{subject} {does_better} than {agent}.")
        elif mean == even:
            sentences.append(f"Exactly even on {aim}: these {units} show no gap to settle.")
        else:
            games = games_to_settle(result.games, mean - even, (low, high))
            sentences.append(
                f"Too close to call on {aim}: "
                f"about {games:,} {units} would settle a gap of the size seen."
            )
    return "\n".join(sentences)


def match_report(result: Evaluation) -> Group:
    rules, (unit, units) = result.rules, _units(result.target)
    side = f"{result.agent} with {result.partner}" if result.partner else result.agent
    heading = (
        f"{printable(side)} v {printable(result.opponent)}: "
        f"{what_was_played(rules, result.games, result.target)}, seed {result.seed}"
    )
    shortest, longest = result.length_ci
    totals = (
        f"Win rate  {percent(result.win_rate, result.win_rate_ci)}, "
        f"where {1 / rules.sides:.1%} is even\n"
        f"Points    {signed(result.points, result.points_ci)} a {unit}\n"
        f"{_adjusted_line(result)}"
        f"Length    {result.length:.1f} ({shortest:.1f} to {longest:.1f}) moves a {unit}; "
        f"{result.no_winner:,} {units} had no winner\n"
        "Ranges are 95% intervals."
    )
    parts: list[tuple[str, SeatResult | LengthResult]] = [
        *((_seats(rules.side_of(part.seat)), part) for part in result.by_seat),
        *((f"of {_span(part)} moves", part) for part in result.by_length),
    ]
    rows = [
        (
            label,
            f"{p.games:,}",
            percent(p.win_rate, p.win_rate_ci),
            signed(p.points, p.points_ci, 1),
        )
        for label, p in parts
    ]
    breakdown = text_table((units.capitalize(), "Count", "Win rate", "Points"), rows)
    breakdown.rows[rules.sides - 1].end_section = True
    summary = Text(heading, "bold"), Text(totals), *random_move_lines(result.random_moves)
    return Group(*summary, breakdown, Text(verdict(result), "bold"))


def tournament_report(result: TournamentResult) -> Group:
    rules, standings = result.rules, result.standings
    played = what_was_played(rules, result.games, result.target) + ", adjusted" * result.adjusted
    heading, (_, units) = f"Round robin: {played}, seed {result.seed}", _units(result.target)
    labels = [f"{rank} {standing.agent}" for rank, standing in enumerate(standings, 1)]
    rows = [
        (label, signed(each.elo, each.elo_ci, 0), f"{each.games:,}", _ahead(each.lead_ci))
        for label, each in zip(labels, standings, strict=True)
    ]
    headers = ("Agent", "Elo (95% interval)", units.capitalize(), "Ahead of the next")
    ratings = text_table(headers, rows)
    against = "each column" if rules.sides == 2 else "a table of each column"
    caption = f"Win rate of each row against {against}, where {1 / rules.sides:.1%} is even"
    cells = [
        list(map(_matrix_cell, *row))
        for row in zip(result.win_rates, result.win_rates_ci, strict=True)
    ]
    ranks = [str(rank) for rank in range(1, len(standings) + 1)]
    blocks = [slice(n, n + _COLUMNS_A_TABLE) for n in range(0, len(ranks), _COLUMNS_A_TABLE)]
    matrices = [
        text_table(
            ("Agent", *ranks[block]),
            [(label, *row[block]) for label, row in zip(labels, cells, strict=True)],
        )
        for block in blocks
    ]
    summary = Text(heading, "bold"), *random_move_lines(result.random_moves)
    return Group(*summary, ratings, Text(caption), *matrices)


def random_move_lines(random_moves: Mapping[str, RandomMoves]) -> list[Text]:
    """A line for each agent that was asked in text."""
    return [
        Text(
            f"{printable(agent)} gave no usable reply for {moves.share:.1%} of its moves "
            f"({moves.random:,} of {moves.asked:,}), which were played at random."
        )
        for agent, moves in random_moves.items()
    ]


def text_table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> Table:
    """A table of names and then numbers. Nothing in it is read as markup, or cut short."""
    table = Table(box=box.SIMPLE, collapse_padding=True)
    for number, header in enumerate(headers):
        table.add_column(Text(header), justify="right" if number else "left", overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    return table


def _adjusted_line(result: Evaluation) -> str:
    if result.adjusted_win_rate is None:
        return ""
    best = result.best_estimates
    wins, points = percent(best.win_rate, best.win_rate_ci), signed(best.points, best.points_ci)
    return f"Adjusted  {wins} and {points} points\n"


def _units(target: int | None) -> tuple[str, str]:
    return ("match", "matches") if target else ("game", "games")


def _seats(side: list[int]) -> str:
    return f"from seat{'s' * (len(side) > 1)} {' and '.join(map(str, side))}"


def _matrix_cell(rate: float | None, interval: Interval | None) -> str:
    """The margin is that of the interval's longer arm."""
    if rate is None or interval is None:
        return ""
    return f"{percent(rate)} +-{100 * max(rate - interval[0], interval[1] - rate):.1f}"


def _ahead(lead: Interval | None) -> str:
    if lead is None:
        return ""
    return "yes" if lead[0] > 0 else "too close to call"


def _span(band: LengthResult) -> str:
    if band.max_moves is None:
        return f"{band.min_moves} or more"
    return f"{band.min_moves} to {band.max_moves}" if band.min_moves else f"up to {band.max_moves}"
