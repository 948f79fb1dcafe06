"""`wildsuit eval`: one agent against another."""

import argparse
from typing import Any

from wildsuit.envs.files.outputs import GAMES_CSV

from . import measuring
from .options import AGENT_HELP, add_game_arguments, rules_from
from .progress import ProgressBar


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("agent", metavar="AGENT", help=AGENT_HELP)
    parser.add_argument(
        "opponents", nargs="+", metavar="OPPONENT", help="one for all other seats, or one for each"
    )
    parser.add_argument("--partner", metavar="AGENT", help="in teams, who sits opposite the agent")
    measuring.add_match_arguments(parser, "rounded up to a multiple of the players")
    measuring.add_arena_arguments(parser)
    add_game_arguments(parser)


def run(args: argparse.Namespace) -> int:
    from wildsuit.agents.arena.evaluate import evaluate
    from wildsuit.agents.arena.report import match_report

    rules = rules_from(args)
    opponent = args.opponents if len(args.opponents) > 1 else args.opponents[0]
    measuring.require_outputs(args, {"games_csv": GAMES_CSV}, args.agent, *args.opponents)

    def work(workers: Any, bar: ProgressBar) -> Any:
        terms = measuring.arena_terms(args) | {"workers": workers, "partner": args.partner}
        return evaluate(args.agent, opponent, rules, **terms, on_progress=bar.count("games"))

    return measuring.measure_and_save(args, work, match_report, "games_csv")
