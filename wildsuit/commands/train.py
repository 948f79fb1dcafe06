"""`wildsuit train`."""

import argparse
import dataclasses
import itertools
import os
import secrets
import shlex
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from .options import AGENT_HELP, add_game_arguments, names_a_game, rules_from

if TYPE_CHECKING:
    from wildsuit.agents.training.run import Progress, Run
    from wildsuit.agents.training.settings import Budget
    from wildsuit.envs.rules import Rules

DEFAULT_MINUTES = 5
FINAL_GAMES = 20_000
_SETTING_FLAGS = ("opponent", "reward", "seed", "device", "start_from")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_budget_arguments(parser)
    parser.add_argument("--reward", metavar="points|win", help="what to play for (default: points)")
    parser.add_argument(
        "--opponent", metavar="AGENT", help=f"self, {AGENT_HELP} (default: heuristic)"
    )
    parser.add_argument(
        "--out", metavar="DIR", help="the run's folder (default: a new one in runs)"
    )
    parser.add_argument("--resume", metavar="DIR", help="train this run for the budget more")
    parser.add_argument("--start-from", metavar="BOT", help="begin with this bot's weights")
    parser.add_argument("--device", help="cpu (default), cuda or another of torch's devices")
    parser.add_argument(
        "--set", action="append", default=[], metavar="NAME=VALUE", help="a setting; repeatable"
    )
    add_game_arguments(parser)


def add_budget_arguments(parser: argparse.ArgumentParser) -> None:
    budget = parser.add_mutually_exclusive_group()
    budget.add_argument("--minutes", type=float, metavar="M", help=f"default: {DEFAULT_MINUTES}")
    budget.add_argument("--steps", type=int, metavar="N", help="the learner's decisions")


def budget_from(args: argparse.Namespace) -> "Budget":
    from wildsuit.agents.training.settings import Budget

    unset = args.minutes is None and args.steps is None
    return Budget(DEFAULT_MINUTES if unset else args.minutes, args.steps)


def run(args: argparse.Namespace) -> None:
    budget = budget_from(args)
    training = _resumed(args) if args.resume is not None else _created(args)
    print(f"Training for {training.rules.game} in {training.folder}", file=sys.stderr)
    try:
        with progress_bar() as on_progress:
            training.train(budget, on_progress)
    except KeyboardInterrupt:
        resume = _command("train", "--resume", str(training.folder))
        print(f"Stopped and saved. To go on: {resume}", file=sys.stderr)
        raise
    _report(training)


@contextmanager
def progress_bar() -> Iterator[Callable[["Progress"], None]]:
    """A bar on stderr, or a line at every tenth where that is not a terminal."""
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True)
    columns = (progress.BarColumn(20), progress.TaskProgressColumn(), "{task.description}")
    with progress.Progress(
        *columns, progress.TimeRemainingColumn(), console=console, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("starting", total=1)

        def show(now: "Progress") -> None:
            text = f"{now.steps:,} steps, winning {now.win_rate:.1%}, {now.points:+.1f} points"
            if bar.disable and int(10 * now.done) > int(10 * bar.tasks[0].completed):
                print(f"{now.done:4.0%} {text}", file=sys.stderr, flush=True)
            bar.update(task, completed=now.done, description=text)

        yield show


def _created(args: argparse.Namespace) -> "Run":
    from wildsuit.agents.training.run import Run
    from wildsuit.agents.training.settings import Settings, parse_value

    rules = rules_from(args)
    given = {"seed": secrets.randbelow(1 << 31)}
    for assignment in args.set:
        name, equals, value = assignment.partition("=")
        if not equals:
            raise ValueError(f"--set takes NAME=VALUE, not {assignment!r}")
        given[name] = parse_value(value)  # type: ignore[assignment]
    given |= {name: value for name in _SETTING_FLAGS if (value := getattr(args, name)) is not None}
    numbered = (Path("runs", f"{rules.game}-{number}") for number in itertools.count(1))
    folder = args.out or next(path for path in numbered if not path.exists())
    return Run.create(folder, rules, Settings.from_dict(given))


def _resumed(args: argparse.Namespace) -> "Run":
    from wildsuit.agents.loader import names_code
    from wildsuit.agents.training.run import Run

    training = Run.resume(args.resume)
    settings = training.settings
    clashes = [
        f"--{name.replace('_', '-')}"
        for name in _SETTING_FLAGS
        if name != "device" and getattr(args, name) not in (None, getattr(settings, name))
    ]
    clashes += ["--set"] * bool(args.set)
    clashes += ["--out"] * bool(args.out and Path(args.out).resolve() != training.folder.resolve())
    clashes += ["the game"] * (names_a_game(args) and rules_from(args) != training.rules)
    if clashes:
        raise ValueError(
            f"--resume takes its settings from the run: leave out {', '.join(clashes)}"
        )
    if names_code(settings.opponent) and args.opponent is None:
        raise ValueError(
            f"this run's opponent is Python code, and a file never gets to run code by itself: "
            f"name it again with --opponent {shlex.quote(settings.opponent)}"
        )
    training.settings = dataclasses.replace(settings, device=args.device or settings.device)
    return training


def _report(training: "Run") -> None:
    from wildsuit.agents.arena.match import evaluate
    from wildsuit.agents.arena.report import summary

    folder, rules = training.folder, training.rules
    print(f"Trained for {training.steps:,} steps in {training.seconds / 60:.1f} minutes.")
    games = min(FINAL_GAMES, max(training.steps // 10, 200))
    for opponent in ("simple", "heuristic"):
        result = evaluate(folder, opponent, rules, games=games, seed=training.settings.seed)
        print(f"Against {opponent}, on fresh deals: {summary(result)}")
    bot = str(folder / "bot.safetensors")
    print(f"Play it: {_command('play', *_game_flags(rules), '--opponent', bot)}")


def _game_flags(rules: "Rules") -> list[str]:
    from wildsuit.envs.presets import preset

    flags, own = ["--game", rules.game], preset(rules.game, rules.players) | {"players": 2}
    for name, value in rules.as_dict().items():
        if name == "effects" and value != own[name]:
            table = ", ".join(f'"{target}" = "{effect}"' for target, effect in value.items())
            flags += ["--rule", f"effects={{{table}}}"]
        elif name != "game" and value != own[name]:
            flags += ["--rule", f"{name}={str(value).lower()}"]
    return flags


def _command(*words: str) -> str:
    """The command line that runs wildsuit with these words, in this Python."""
    python = Path(sys.executable)
    if python.is_relative_to(Path.cwd()):
        python = python.relative_to(Path.cwd())
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return join([str(python), "-m", "wildsuit", *words])
