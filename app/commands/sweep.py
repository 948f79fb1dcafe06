"""`wildsuit sweep`: several settings and seeds, trained and compared."""

import argparse
import sys
from typing import Any

from wildsuit.envs.files.outputs import CURVES_CSV, PICTURE, RUNS_CSV

from . import options
from .measuring import add_match_arguments, exit_status, measure, require_outputs, save_outputs
from .options import AGENT_HELP, add_game_arguments, flags_given, folder, names_a_game, rules_from
from .progress import ProgressBar

_GRID_FLAGS = ("opponent", "reward")
_PLAN_FLAGS = ("seeds", "against", "games", "seed")
_OUTPUTS = {"csv": RUNS_CSV, "curves_csv": CURVES_CSV, "picture": PICTURE}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_training_arguments(parser, reward="points", settings="width=32,64 to try both")
    parser.add_argument("--seeds", type=int, metavar="N", help="runs of each setting (default: 3)")
    parser.add_argument(
        "--opponent", metavar="AGENT", help=f"in training: self, {AGENT_HELP} (default: heuristic)"
    )
    parser.add_argument(
        "--against", metavar="AGENT", help="whom the bots are measured against (default: heuristic)"
    )
    place = parser.add_mutually_exclusive_group()
    place.add_argument(
        "--out", type=folder, metavar="DIR", help="the sweep's folder (default: a new one in runs)"
    )
    place.add_argument("--resume", type=folder, metavar="DIR", help="go on with this sweep")
    add_match_arguments(parser, "for each bot")
    options.add_target_argument(parser)
    parser.set_defaults(games=None)  # So that --resume can tell whether it was given.
    parser.add_argument("--csv", metavar="FILE", help="save a row for each run")
    parser.add_argument("--curves-csv", metavar="FILE", help="save each setting's learning curve")
    parser.add_argument("--picture", metavar="FILE", help="draw the curves: .png, .svg or .pdf")
    add_game_arguments(parser)


def run(args: argparse.Namespace) -> int:
    from wildsuit.agents.experiments.report import sweep_report
    from wildsuit.agents.experiments.sweep import resume_sweep, sweep
    from wildsuit.agents.experiments.sweep_file import SWEEP_FILE

    home = args.out or args.resume
    require_outputs(args, _OUTPUTS, args.opponent, args.against, home, home and home / SWEEP_FILE)
    if args.resume is not None:
        _refuse_a_new_plan(args)
    plan = _plan(args)

    def work(workers: Any, bar: ProgressBar) -> Any:
        if args.resume is not None:
            return resume_sweep(args.resume, workers=workers, on_progress=bar.count("runs"))
        with options.output_folder(args.out, "sweep") as out:
            return sweep(out, **plan, workers=workers, on_progress=bar.count("runs"))

    result = measure(args, work, sweep_report)
    if not result.complete:
        print(f'To go on: wildsuit sweep --resume "{result.folder}"', file=sys.stderr)
    save_outputs(args, result, *_OUTPUTS)
    return exit_status(result)


def _plan(args: argparse.Namespace) -> dict[str, Any]:
    def values(text: str) -> list[Any]:
        return [options.number_or_text(value) for value in text.split(",")]

    grid = options.settings_from(args, flags_given(args, _GRID_FLAGS), values)
    budget = vars(options.budget_from(args))
    return (
        {"game": rules_from(args), "grid": grid}
        | budget
        | flags_given(args, (*_PLAN_FLAGS, "target"))
    )


def _refuse_a_new_plan(args: argparse.Namespace) -> None:
    clashes = [
        f"--{name}" for name in flags_given(args, (*_GRID_FLAGS, *_PLAN_FLAGS, "minutes", "steps"))
    ]
    clashes += ["--to"] * (args.target is not None)
    clashes += ["--set"] * bool(args.set) + ["the game"] * names_a_game(args)
    if clashes:
        raise ValueError(f"--resume takes its plan from the sweep: leave out {', '.join(clashes)}")
