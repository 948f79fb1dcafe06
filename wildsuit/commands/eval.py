"""`wildsuit eval`: one agent against another."""

import argparse
from typing import Any

from .measuring import add_match_arguments, exit_status, measure
from .options import AGENT_HELP, add_game_arguments, rules_from
from .progress import ProgressBar


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("agent", metavar="AGENT", help=AGENT_HELP)
    parser.add_argument("opponent", metavar="OPPONENT", help="the agent in every other seat")
    add_match_arguments(parser, "rounded up to a multiple of the players")
    add_game_arguments(parser)


def run(args: argparse.Namespace) -> int:
    from wildsuit.agents.arena.evaluate import evaluate
    from wildsuit.agents.arena.report import match_report

    rules = rules_from(args)

    def work(workers: Any, bar: ProgressBar) -> Any:
        terms = {"games": args.games, "seed": args.seed, "workers": workers}
        return evaluate(args.agent, args.opponent, rules, **terms, on_progress=bar.count("games"))

    return exit_status(measure(args, work, match_report))
