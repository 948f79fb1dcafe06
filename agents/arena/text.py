"""Numbers and users' names, written so that a name is only ever read as text."""

import csv
import io
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any

from wildsuit.envs.rules import Rules
from wildsuit.envs.rules.changes import rule_changes, with_changes
from wildsuit.envs.utils.messages import printable
from wildsuit.envs.utils.version import RELEASE

from .statistics import Interval

_STARTS_A_FORMULA = ("=", "+", "-", "@")


def percent(rate: float, interval: Interval | None = None) -> str:
    return f"{rate:.1%}" + (f" ({interval[0]:.1%} to {interval[1]:.1%})" if interval else "")


def signed(value: float, interval: Interval | None = None, digits: int = 2) -> str:
    style = f"+z.{digits}f"
    span = f" ({interval[0]:{style}} to {interval[1]:{style}})" if interval else ""
    return f"{value:{style}}{span}"


def what_was_played(rules: Rules, games: int, target: int | None) -> str:
    table = f"{rules.players} players" + " in teams" * rules.teams
    played = f"matches to {target:,}" if target else "games"
    return f"{with_changes(rules)}, {table}, {games:,} {played}"


def json_heading(kind: str, version: int, rules: Rules | None = None) -> dict[str, Any]:
    """What every JSON that a command prints begins with."""
    heading: dict[str, Any] = {"format": kind, "version": version, "wildsuit_version": RELEASE}
    return heading | ({"rule_changes": rule_changes(rules)} if rules else {})


def result_dict(kind: str, version: int, result: Any, left_out: str = "") -> dict[str, Any]:
    """That heading, and the fields of a result that has `rules` and `random_moves`."""
    facts = {name: value for name, value in vars(result).items() if name != left_out}
    facts["rules"] = result.rules.as_dict()
    facts["random_moves"] = {name: asdict(each) for name, each in result.random_moves.items()}
    return json_heading(kind, version, result.rules) | facts


def csv_text(rows: Iterable[Sequence[object]]) -> str:
    """CSV in which a spreadsheet finds no formula. `None` is an empty cell."""
    output = io.StringIO()
    csv.writer(output).writerows(map(_cell, row) for row in rows)
    return output.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, float):
        return f"{value:.10g}"
    if not isinstance(value, str):
        return value
    return "'" * value.lstrip().startswith(_STARTS_A_FORMULA) + printable(value)
