"""`wildsuit sweep`: several settings and seeds, trained and compared."""

import argparse
import sys
from typing import Any

from .measuring import (
    ProgressBar,
    add_match_arguments,
    assignments,
    exit_status,
    measure,
    output_folder,
    require_writable,
)
from .options import AGENT_HELP, add_game_arguments, folder, names_a_game, rules_from
from .train import add_budget_arguments, budget_from

_GRID_FLAGS = ("opponent", "reward")
_PLAN_FLAGS = ("seeds", "against", "games", "seed")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="NAME=VALUE,...",
        help="a training setting and the values to try, as in width=32,64; repeatable",
    )
    parser.add_argument("--seeds", type=int, metavar="N", help="runs of each setting (default: 3)")
    add_budget_arguments(parser)
    parser.add_argument("--reward", metavar="points|win", help="what to play for (default: points)")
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
    parser.set_defaults(games=None)  # So that --resume can tell whether it was given.
    parser.add_argument("--csv", metavar="FILE", help="save a row for each run")
    add_game_arguments(parser)


def run(args: argparse.Namespace) -> int:
    from wildsuit.agents.arena.report import sweep_report
    from wildsuit.agents.arena.sweep import resume_sweep, sweep

    if args.csv is not None:
        require_writable(args.csv)
    if args.resume is not None:
        _refuse_a_new_plan(args)
    plan = _plan(args)

    def work(workers: Any, bar: ProgressBar) -> Any:
        if args.resume is not None:
            return resume_sweep(args.resume, workers=workers, on_progress=bar.count("runs"))
        with output_folder(args.out, "sweep") as out:
            return sweep(out, **plan, workers=workers, on_progress=bar.count("runs"))

    result = measure(args, work, sweep_report)
    if not result.complete:
        print(f'To go on: wildsuit sweep --resume "{result.folder}"', file=sys.stderr)
    if args.csv is not None:
        result.save_csv(args.csv)
    return exit_status(result)


def _plan(args: argparse.Namespace) -> dict[str, Any]:
    from wildsuit.agents.training.settings import parse_value

    grid = {
        name: [parse_value(value) for value in values.split(",")]
        for name, values in assignments(args.set).items()
    }
    for name, value in _given(args, _GRID_FLAGS).items():
        if name in grid:
            raise ValueError(f"the setting {name} is given twice")
        grid[name] = [value]
    budget = vars(budget_from(args))
    return {"game": rules_from(args), "grid": grid} | budget | _given(args, _PLAN_FLAGS)


def _refuse_a_new_plan(args: argparse.Namespace) -> None:
    clashes = [
        f"--{name}" for name in _given(args, (*_GRID_FLAGS, *_PLAN_FLAGS, "minutes", "steps"))
    ]
    clashes += ["--set"] * bool(args.set) + ["the game"] * names_a_game(args)
    if clashes:
        raise ValueError(f"--resume takes its plan from the sweep: leave out {', '.join(clashes)}")


def _given(args: argparse.Namespace, flags: tuple[str, ...]) -> dict[str, Any]:
    return {name: value for name in flags if (value := getattr(args, name)) is not None}
