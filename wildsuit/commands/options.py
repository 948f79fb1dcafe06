"""The flags that every command that plays has."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from wildsuit.envs.rules import Rules

AGENT_HELP = "random, simple, heuristic, trained, expert, a bot's path, or module:attribute"


def add_game_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("the game")
    group.add_argument(
        "--game", help="crazy-eights (default), uno, crazy-eights-classic or uno-classic"
    )
    group.add_argument("--players", type=int, metavar="N", help="2 (default) to 10")
    group.add_argument(
        "--rule", action="append", default=[], metavar="NAME=VALUE", help="a house rule; repeatable"
    )
    group.add_argument("--rules", metavar="FILE.toml", help="house rules from a file")
    group.add_argument("--seed", type=seed, metavar="N", help="makes the games repeatable")


def seed(text: str) -> int:
    if not (text.strip().isdecimal() and len(text) < 100):
        raise argparse.ArgumentTypeError(f"must be a whole number from 0, not {text[:40]!r}")
    return int(text)


def folder(text: str) -> Path:
    if not text.strip():  # An unset shell variable, most likely. Path would read it as ".".
        raise argparse.ArgumentTypeError("must name a folder")
    return Path(text)


def names_a_game(args: argparse.Namespace) -> bool:
    return bool(args.game or args.players is not None or args.rule or args.rules)


def rules_from(args: argparse.Namespace) -> "Rules":
    """The rules that the flags ask for. `--rule`, `--players` and `--game` override the file."""
    from wildsuit.envs.rules_file import gather_rules

    return gather_rules(args.game, args.players, args.rule, args.rules)
