"""`wildsuit eval`: one agent against another."""

import argparse

from .measuring import add_match_arguments, measure, show
from .options import AGENT_HELP, add_game_arguments, rules_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("agent", metavar="AGENT", help=AGENT_HELP)
    parser.add_argument("opponent", metavar="OPPONENT", help="the agent in every other seat")
    add_match_arguments(parser, "rounded up to a multiple of the players")
    add_game_arguments(parser)


def run(args: argparse.Namespace) -> int:
    from wildsuit.agents.arena.match import evaluate
    from wildsuit.agents.arena.report import match_report

    rules = rules_from(args)
    result = measure(
        lambda: evaluate(
            args.agent, args.opponent, rules, games=args.games, seed=args.seed, workers=args.workers
        )
    )
    return show(result, match_report, args.json)
