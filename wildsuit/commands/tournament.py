"""`wildsuit tournament`: a round robin, with ratings."""

import argparse
import os
from typing import Any

from .measuring import add_match_arguments, exit_status, measure
from .options import AGENT_HELP, add_game_arguments, rules_from
from .progress import ProgressBar


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("agents", nargs="+", metavar="AGENT", help=f"two or more: {AGENT_HELP}")
    add_match_arguments(parser, "in each match")
    parser.add_argument("--csv", metavar="FILE", help="save the ratings and the matrix")
    parser.add_argument("--picture", metavar="FILE", help="draw them: .png, .svg or .pdf")
    add_game_arguments(parser)


def run(args: argparse.Namespace) -> int:
    from wildsuit.agents.arena.report import tournament_report
    from wildsuit.agents.arena.tournament import tournament
    from wildsuit.envs.files.disk import require_writable

    rules = rules_from(args)
    if args.csv is not None:
        require_writable(args.csv)
    if args.picture is not None:
        from wildsuit.agents.arena.picture import picture_format

        require_writable(args.picture)
        picture_format(args.picture)
        if args.csv and os.path.realpath(args.csv) == os.path.realpath(args.picture):
            raise ValueError("--csv and --picture name the same file")

    def work(workers: Any, bar: ProgressBar) -> Any:
        terms = {"games": args.games, "seed": args.seed, "workers": workers}
        return tournament(args.agents, rules, **terms, on_progress=bar.count("games"))

    result = measure(args, work, tournament_report)
    if args.csv is not None:
        result.save_csv(args.csv)
    if args.picture is not None:
        result.save_picture(args.picture)
    return exit_status(result)
