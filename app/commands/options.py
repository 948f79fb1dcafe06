"""The flags that several commands share."""

import argparse
import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from wildsuit.envs.rules import Rules
from wildsuit.envs.rules.presets import PRESETS
from wildsuit.envs.utils.checks import assigned

if TYPE_CHECKING:
    from wildsuit.agents.training.settings import Budget

AGENT_HELP = (
    "random, beginner, simple, heuristic, trained, expert, a bot's path, or module:attribute"
)
DEFAULT_MINUTES = 5


def add_game_arguments(parser: argparse.ArgumentParser, deals: bool = True) -> None:
    group = parser.add_argument_group("the game")
    group.add_argument("--game", help=f"{', '.join(sorted(PRESETS))} (default: crazy-eights)")
    group.add_argument("--players", type=int, metavar="N", help="2 (default) to 10")
    group.add_argument(
        "--rule", action="append", default=[], metavar="NAME=VALUE", help="a house rule; repeatable"
    )
    group.add_argument("--rules", metavar="FILE.toml", help="house rules from a file")
    if deals:
        group.add_argument("--seed", type=seed, metavar="N", help="makes the games repeatable")


def add_target_argument(parser: argparse.ArgumentParser) -> None:
    """Add `--to`, whose value is `args.target`."""
    parser.add_argument(
        "--to", dest="target", type=int, metavar="POINTS", help="play whole matches to this tally"
    )


def seed(text: str) -> int:
    if not (text.strip().isdecimal() and len(text) < 100):
        raise argparse.ArgumentTypeError(f"must be a whole number from 0, not {text[:40]!r}")
    return int(text)


def folder(text: str) -> Path:
    if not text.strip():  # An unset shell variable, most likely. Path would read it as ".".
        raise argparse.ArgumentTypeError("must name a folder")
    return Path(text)


def flags_given(args: argparse.Namespace, names: Iterable[str]) -> dict[str, Any]:
    """The values of those of these flags that are on the command line."""
    return {name: value for name in names if (value := getattr(args, name)) is not None}


def names_a_game(args: argparse.Namespace) -> bool:
    return bool(args.rule or flags_given(args, ("game", "players", "rules")))


def rules_from(args: argparse.Namespace, players: int | None = None) -> Rules:
    """The rules that the flags ask for. `--rule`, `--players` and `--game` override the file.

    `players` is the size of the table if no flag gives one.
    """
    from wildsuit.envs.files.rules_file import gather_rules, parse_assignments

    if args.players is not None or "players" in parse_assignments(args.rule):
        players = args.players
    return gather_rules(args.game, players, args.rule, args.rules)


def add_training_arguments(parser: argparse.ArgumentParser, reward: str, settings: str) -> None:
    """Add the budget, `--reward` with this default in its help, and `--set` with this example."""
    budget = parser.add_mutually_exclusive_group()
    budget.add_argument("--minutes", type=float, metavar="M", help=f"default: {DEFAULT_MINUTES}")
    budget.add_argument("--steps", type=int, metavar="N", help="the learner's decisions")
    parser.add_argument(
        "--reward", metavar="points|win", help=f"what to play for (default: {reward})"
    )
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help=f"a training setting, as in {settings}; repeatable",
    )


def budget_from(args: argparse.Namespace) -> "Budget":
    from wildsuit.agents.training.settings import Budget

    unset = args.minutes is None and args.steps is None
    return Budget(DEFAULT_MINUTES if unset else args.minutes, args.steps)


def number_or_text(text: str) -> int | float | str:
    for number in (int, float):
        with suppress(ValueError):
            return number(text)
    return text.strip()


def settings_from(
    args: argparse.Namespace,
    flagged: Mapping[str, Any],
    read: Callable[[str], Any] = number_or_text,
) -> dict[str, Any]:
    """The settings in `--set`, and then those that came in flags of their own."""
    from wildsuit.agents.training.settings import NAMES

    given = assigned("setting", args.set, NAMES, "--set takes NAME=VALUE")
    if twice := given.keys() & flagged.keys():
        raise ValueError(f"the setting {min(twice)} is given twice")
    return {name: read(text) for name, text in given.items()} | dict(flagged)


@contextmanager
def output_folder(given: Path | None, stem: str) -> Iterator[Path]:
    """The folder given, or else a new one in runs, which is removed if nothing is put in it."""
    if given is not None:
        yield given
        return
    Path("runs").mkdir(exist_ok=True)
    for number in itertools.count(1):
        folder = Path("runs", f"{stem}-{number}")
        with suppress(FileExistsError):  # Making it is the test, as another command may be at it.
            folder.mkdir()
            break
    try:
        yield folder
    finally:
        with suppress(OSError):
            folder.rmdir()
            folder.parent.rmdir()
