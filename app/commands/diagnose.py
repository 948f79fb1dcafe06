"""`wildsuit diagnose`: where an agent loses."""

import argparse
from typing import Any

from wildsuit.envs.files.outputs import PAGE

from . import measuring
from .options import AGENT_HELP, add_game_arguments, rules_from
from .progress import ProgressBar


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("agent", metavar="AGENT", help=AGENT_HELP)
    parser.add_argument(
        "--games", type=int, default=500, metavar="N", help="against trained (default: 500)"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument("--html", metavar="FILE", help="save the dearest moves as a web page")
    parser.set_defaults(workers=None, ray=None)
    add_game_arguments(parser)


def run(args: argparse.Namespace) -> int:
    from wildsuit.agents.diagnosis.diagnose import diagnose
    from wildsuit.agents.diagnosis.report import diagnosis_report

    rules = rules_from(args)
    measuring.require_outputs(args, {"html": PAGE}, args.agent)

    def work(_workers: Any, bar: ProgressBar) -> Any:
        terms = {"games": args.games, "seed": args.seed, "on_progress": bar.count("games")}
        return diagnose(args.agent, rules, **terms)

    return measuring.measure_and_save(args, work, diagnosis_report, "html")
