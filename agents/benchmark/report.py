"""A scorecard, in words and tables."""

from rich.console import Group, RenderableType
from rich.text import Text

from wildsuit.envs.utils.messages import printable

from ..arena.report import random_move_lines, text_table
from ..arena.statistics import Interval
from ..arena.text import percent, signed
from ..suite.tasks import EXPLOITABILITY, POINTS, TASKS
from . import scoreboard
from .card import Scorecard, TaskScore

_STANDS = {"behind": "Behind", "level": "Level with", "ahead": "Ahead of"}


def card_report(card: Scorecard) -> Group:
    rows = [
        (
            name,
            _score(each.score, each.score_ci),
            _measure(each),
            f"{each.games:,}" * (each.games > 0),
        )
        for name, each in card.tasks.items()
    ]
    lines = [
        "0 is random. 100 is the reference or, in the last task, an equilibrium."
        if "equilibrium" in card.tasks
        else "0 is random, and 100 the reference.",
        *(f"{name}: {each.note}." for name, each in card.tasks.items() if each.note),
        *(printable(f"Cannot play {name}: {cause}") for name, cause in card.unplayed.items()),
    ]
    if card.effort != 1:
        lines.append(f"Effort {card.effort:g}: about that many times the standard games.")
    if card.score is None or card.score_ci is None:
        overall = f"No overall score: that needs all {len(TASKS)} tasks, played to the end."
    else:
        overall = f"Overall score: {_score(card.score, card.score_ci)}"
    return Group(
        Text(f"{printable(card.agent)} on {card.suite}, seed {card.seed}", "bold"),
        text_table(("Task", "Score (95% interval)", "Measure", "Games"), rows),
        Text("\n".join(lines)),
        *random_move_lines(card.random_moves),
        Text(overall, "bold"),
        *_among_baselines(card),
    )


def _among_baselines(card: Scorecard) -> list[RenderableType]:
    if not (others := scoreboard.rows_at(card.tasks)):
        return []
    ranked = sorted([(f"> {card.agent}", card.mean), *others.items()], key=lambda row: -row[1].mean)
    rows = [(name, _score(each.mean, each.interval)) for name, each in ranked]
    count = len(card.tasks)
    where = next(iter(card.tasks)) if count == 1 else f"Mean of {count} tasks"
    words = [
        f"{_STANDS[how]}: {'; '.join(names)}." for how, names in card.standing.items() if names
    ]
    return [text_table(("Scoreboard", where), rows), Text("\n".join(words), "bold")]


def _score(score: float, interval: Interval) -> str:
    low, high = interval
    return f"{score:z.1f}" + f" ({low:z.1f} to {high:z.1f})" * (low != high)


def _measure(result: TaskScore) -> str:
    if result.measure == EXPLOITABILITY:
        return f"{result.value:.2%} exploitable"
    return (
        f"{signed(result.value)} points"
        if result.measure == POINTS
        else f"{percent(result.value)} won"
    )
