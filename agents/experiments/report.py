"""The results of sweeps and best responses, in words and tables."""

from collections.abc import Sequence

from rich.console import Group
from rich.table import Table
from rich.text import Text

from wildsuit.envs.rules.changes import with_changes
from wildsuit.envs.utils.messages import printable

from ..arena.report import random_move_lines, text_table
from ..arena.statistics import Interval
from ..arena.text import percent, signed
from ..training.settings import REMOVED_SETTING
from .exploit import ExploitResult
from .sweep_result import Comparison, SweepResult


def sweep_report(result: SweepResult) -> Group:
    plan = result.plan
    heading = (
        f"Sweep: {with_changes(plan.rules)}, {plan.rules.players} players, seed {plan.seed}, "
        f"kept in {printable(result.folder)}"
    )
    if not result.settings:
        return Group(Text(heading, "bold"), Text("No run has finished yet."))
    names = {each.setting: result.name_of(each.setting) for each in result.settings}
    rows = [
        (
            names[each.setting],
            str(len(each.runs)),
            percent(each.win_rate, each.win_rate_ci),
            "" if each.win_rate_sd is None else percent(each.win_rate_sd),
            signed(each.points, each.points_ci),
            "" if each.points_sd is None else f"{each.points_sd:.2f}",
        )
        for each in result.settings
    ]
    table = text_table(("Setting", "Seeds", "Win rate", "SD", "Points", "SD"), rows)
    played = f"matches to {plan.target:,}" if plan.target else "games"
    note = (
        f"Each bot played {plan.games:,} {played} against {printable(plan.against)}.\n"
        "Ranges are 95% intervals over seeds and deals, and SD is the spread between seeds."
    )
    if not all(each.covers_deals for each in result.settings):
        note += "\nSome ranges leave out the deals' noise: their runs are old, and their bots gone."
    if REMOVED_SETTING in plan.grid:
        note += f"\nThe setting {REMOVED_SETTING} has gone: all training since then reads summary."
    return Group(Text(heading, "bold"), table, Text(note), *_pairs(result.comparisons, names))


def _pairs(comparisons: Sequence[Comparison], names: dict[int, str]) -> list[Text | Table]:
    """The leader against each other setting. The JSON has the other pairs too."""
    if not comparisons:
        return []
    leader = comparisons[0].setting
    rows = [
        (
            names[pair.other],
            signed(100 * pair.win_rate, _in_percent(pair.win_rate_ci), 1),
            signed(pair.points, pair.points_ci),
        )
        for pair in comparisons
        if pair.setting == leader
    ]
    caption = f"\nThe lead of {printable(names[leader])}, paired by seed and deal"
    return [Text(caption, "bold"), text_table(("Over", "Win rate (% points)", "Points"), rows)]


def _in_percent(interval: Interval | None) -> Interval | None:
    return interval and (100 * interval[0], 100 * interval[1])


def exploit_report(result: ExploitResult) -> Group:
    match, agent = result.match, printable(result.agent)
    even = 1 / match.rules.sides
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
        f"A best response to {agent}: {with_changes(match.rules)}, {match.rules.players} players, "
        f"seed {match.seed}"
    )
    closing = Text(f"{bound}\nLonger training may find more.", "bold")
    unusable = random_move_lines(match.random_moves)
    return Group(Text(heading, "bold"), Text("\n".join(lines)), *unusable, closing)
