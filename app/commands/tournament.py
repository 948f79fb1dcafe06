"""`wildsuit tournament`: a round robin, with ratings."""

import argparse
from typing import Any

from wildsuit.envs.files.outputs import GAMES_CSV, PICTURE, RATINGS_CSV

from . import measuring
from .options import AGENT_HELP, add_game_arguments, rules_from
from .progress import ProgressBar

_OUTPUTS = {"csv": RATINGS_CSV, "games_csv": GAMES_CSV, "picture": PICTURE}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("agents", nargs="+", metavar="AGENT", help=f"two or more: {AGENT_HELP}")
    measuring.add_match_arguments(parser, "in each match")
    parser.add_argument("--csv", metavar="FILE", help="save the ratings and the matrix")
    parser.add_argument("--picture", metavar="FILE", help="draw them: .png, .svg or .pdf")
    measuring.add_arena_arguments(parser)
    add_game_arguments(parser)


def run(args: argparse.Namespace) -> int:
    from wildsuit.agents.arena.report import tournament_report
    from wildsuit.agents.arena.tournament import tournament

    rules = rules_from(args)
    measuring.require_outputs(args, _OUTPUTS, *args.agents)

    def work(workers: Any, bar: ProgressBar) -> Any:
        terms = measuring.arena_terms(args) | {"workers": workers}
        return tournament(args.agents, rules, **terms, on_progress=bar.count("games"))

    return measuring.measure_and_save(args, work, tournament_report, *_OUTPUTS)
