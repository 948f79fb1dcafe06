"""`wildsuit train`."""

import argparse
import dataclasses
import os
import secrets
import shlex
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .options import AGENT_HELP, add_game_arguments, folder, names_a_game, rules_from

if TYPE_CHECKING:
    from wildsuit.agents.training.run import Progress, Run
    from wildsuit.agents.training.settings import Budget, Settings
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
        "--out", type=folder, metavar="DIR", help="the run's folder (default: a new one in runs)"
    )
    parser.add_argument(
        "--resume", type=folder, metavar="DIR", help="train this run for the budget more"
    )
    parser.add_argument(
        "--start-from",
        metavar="BOT",
        help="begin with the weights of `trained`, or of a bot's path",
    )
    parser.add_argument(
        "--device", help="cpu (default), auto for a GPU if there is one, or any of torch's"
    )
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="a setting, such as width=128 or threads=2; repeatable",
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
        print(f"Stopped. {_how_to_resume(training)}", file=sys.stderr)
        raise
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}" if error.filename else error
        raise OSError(f"{cause}. {_how_to_resume(training)}") from error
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
    from wildsuit.agents.training.run import FolderTaken, Run

    rules = rules_from(args)
    settings = _settings(args, rules)
    if args.out is not None:
        return Run.create(args.out, rules, settings)
    number = 1
    while True:
        try:
            return Run.create(Path("runs", f"{rules.game}-{number}"), rules, settings)
        except FolderTaken:
            number += 1


def _settings(args: argparse.Namespace, rules: "Rules") -> "Settings":
    from wildsuit.agents.training.settings import Settings, parse_value
    from wildsuit.envs.checks import one_of, quoted

    names = [setting.name for setting in dataclasses.fields(Settings)]
    given = _flagged_settings(args)
    for assignment in args.set:
        typed, equals, value = assignment.partition("=")
        if not equals:
            raise ValueError(f"--set takes NAME=VALUE, not {quoted(assignment)}")
        name = one_of("setting", typed, names)
        if name in given:
            raise ValueError(f"the setting {name} is given twice")
        given[name] = parse_value(value)
    settings = Settings.from_dict({"seed": secrets.randbelow(1 << 31)} | given)
    if settings.start_from is None:
        return settings
    from wildsuit.agents.training.resources import named_bot

    layers = named_bot(settings.start_from, rules, settings.reward).layers
    shape = {"width": len(layers[0][1]), "depth": max(len(layers) - 1, 1)}
    return dataclasses.replace(settings, **{n: given.get(n, shape[n]) for n in shape})


def _flagged_settings(args: argparse.Namespace) -> dict[str, Any]:
    from wildsuit.agents.loader import BUILT_IN
    from wildsuit.agents.training.settings import SELF

    given = {name: value for name in _SETTING_FLAGS if (value := getattr(args, name)) is not None}
    for name in ("opponent", "start_from"):
        path = given.get(name, "")
        if path.casefold() not in (*BUILT_IN, SELF) and os.path.exists(path):  # noqa: PTH110
            given[name] = str(Path(path).absolute())  # So that it resumes from any folder.
    return given


def _resumed(args: argparse.Namespace) -> "Run":
    from wildsuit.agents.training.run import Run

    training = Run.resume(args.resume, args.opponent)
    asked = dataclasses.replace(training.settings, **_flagged_settings(args))
    clashes = [
        f"--{name.replace('_', '-')}"
        for name in _SETTING_FLAGS
        if name != "device" and getattr(asked, name) != getattr(training.settings, name)
    ]
    clashes += ["--set"] * bool(args.set)
    clashes += ["--out"] * bool(args.out and args.out.resolve() != training.folder.resolve())
    clashes += ["the game"] * (names_a_game(args) and rules_from(args) != training.rules)
    if clashes:
        raise ValueError(
            f"--resume takes its settings from the run: leave out {', '.join(clashes)}"
        )
    training.settings = asked
    return training


def _how_to_resume(training: "Run") -> str:
    from wildsuit.agents.loader import names_code

    opponent = training.settings.opponent
    flags = ["--resume", str(training.folder), *["--opponent", opponent] * names_code(opponent)]
    return f"{training.steps:,} steps are saved. To go on: {_command('train', *flags)}"


def _report(training: "Run") -> None:
    from wildsuit.agents.arena.match import evaluate
    from wildsuit.agents.arena.report import percent, signed
    from wildsuit.agents.loader import BOT_FILE

    rules, bot = training.rules, training.folder / BOT_FILE
    print(f"Trained for {training.steps:,} steps in {training.seconds / 60:.1f} minutes.")
    # Steps, not the clock, set the number of games, so that a seed repeats the report.
    games = min(FINAL_GAMES, max(training.steps // 10, 200))
    results = [
        evaluate(bot, opponent, rules, games=games, seed=training.settings.seed)
        for opponent in ("simple", "heuristic")
    ]
    print(f"Over {results[0].games:,} fresh games against each, with 95% intervals:")
    for result in results:
        wins = percent(result.win_rate, result.win_rate_ci)
        points = signed(result.points, result.points_ci, digits=1)
        print(f"  v {result.opponent:9}  wins {wins}, {points} points a game")
    print(f"Learning curve: {training.folder / 'curve.png'}")
    print(f"Play it: {_command('play', *_game_flags(rules), '--opponent', str(bot))}")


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
    if python.parent.parent.is_relative_to(Path.cwd()):
        python = python.relative_to(Path.cwd())
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return join([str(python), "-m", "wildsuit", *words])
