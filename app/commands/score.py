"""`wildsuit score`: an agent's scorecard on the benchmark."""

import argparse
from typing import Any

from wildsuit.agents.suite.tasks import TASKS
from wildsuit.envs.files import outputs

from . import measuring
from .options import AGENT_HELP, seed
from .progress import ProgressBar


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "agent", metavar="AGENT", help=f"{AGENT_HELP}; {{task}} in it is each task's name"
    )
    parser.add_argument(
        "--task", action="append", metavar="NAME", help=f"{', '.join(TASKS)} (default: all)"
    )
    parser.add_argument(
        "--effort", type=float, default=1, metavar="X", help="play X times the standard games"
    )
    parser.add_argument("--seed", type=seed, metavar="N", help="makes the games repeatable")
    parser.add_argument("--picture", metavar="FILE", help="draw the card: .png, .svg or .pdf")
    measuring.add_worker_arguments(parser)


def run(args: argparse.Namespace) -> int:
    from wildsuit.agents.benchmark.report import card_report
    from wildsuit.agents.benchmark.score import score

    if args.picture is not None:
        outputs.require_outputs({"--picture": (args.picture, outputs.PICTURE)})

    def work(workers: Any, bar: ProgressBar) -> Any:
        terms = {"seed": args.seed, "effort": args.effort, "workers": workers}
        return score(args.agent, args.task, **terms, on_progress=bar.show)

    return measuring.measure_and_save(args, work, card_report, "picture")
