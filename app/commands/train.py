"""`wildsuit train`."""

import argparse
import dataclasses
import os
import secrets
import shlex
import subprocess
import sys
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any

from wildsuit.agents.suite.tasks import TASKS, benchmark_task
from wildsuit.envs.files.disk import require_writable
from wildsuit.envs.rules.changes import assignment, with_changes
from wildsuit.envs.utils.messages import cause_of, printable

from . import options
from .options import AGENT_HELP, add_game_arguments, folder, names_a_game, rules_from
from .progress import progress_bar

if TYPE_CHECKING:
    from wildsuit.agents.training.run import Run
    from wildsuit.envs.rules import Rules

FINAL_GAMES = 20_000
_REWRITTEN = (
    *(f"{name}.safetensors" for name in ("checkpoint", "latest", "bot")),
    *("model.zip", "curve.png", "curve.csv"),
)
_SETTING_FLAGS = ("opponent", "reward", "seed", "device", "start_from", "target", "mix")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_training_arguments(parser, reward="points", settings="width=128 or threads=1")
    parser.add_argument(
        "--task", metavar="NAME", help=f"train for a task of the benchmark: {', '.join(TASKS)}"
    )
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
        "--mix",
        action="store_const",
        const=True,
        help="train a generalist by self-play under random rules, and measure it at this game",
    )
    options.add_target_argument(parser)
    add_game_arguments(parser)


def run(args: argparse.Namespace) -> None:
    budget = options.budget_from(args)
    training = _resumed(args) if args.resume is not None else _created(args)
    game = f"the task {training.task.name}" if training.task else with_changes(training.rules)
    print(printable(f"Training for {game} in {training.folder}"), file=sys.stderr)
    try:
        with progress_bar(quiet_seconds=0) as bar:
            training.train(budget, bar.training)
    except KeyboardInterrupt:
        print(f"Stopped. {_how_to_resume(training)}", file=sys.stderr)
        raise
    except OSError as error:
        raise OSError(f"{cause_of(error)}. {_how_to_resume(training)}") from error
    print(f"Trained for {training.steps:,} steps in {training.seconds / 60:.1f} minutes.")
    _note(training)
    if not training.task:  # A task has its score.
        _report(training)
    _suggest(training)


def _created(args: argparse.Namespace) -> "Run":
    from wildsuit.agents.training.first_bot import defaults_from, named_bot
    from wildsuit.agents.training.run import Run, task_settings
    from wildsuit.agents.training.settings import SELF, Settings

    task = None if args.task is None else benchmark_task(args.task)
    rules = task.training_rules[0] if task else rules_from(args)
    given = options.settings_from(args, _flagged_settings(args))
    if task:
        clashes = [_flag(name) for name in task_settings(task) if name in given]
        if clashes := clashes + ["the game"] * names_a_game(args):
            raise ValueError(
                f"--task sets the rules, the opponents and the aim: leave out {', '.join(clashes)}"
            )
        given |= task_settings(task)
    given.setdefault("seed", secrets.randbelow(1 << 31))
    if given.get("mix"):
        given.setdefault("opponent", SELF)
    settings, start = Settings(**given), None
    if settings.start_from is not None:
        start = named_bot(settings.start_from, rules, settings, task)
        settings = Settings(**defaults_from(settings.start_from, start) | given)
    with options.output_folder(args.out, task.name if task else rules.game) as out:
        if task:
            return Run.for_task(out, task.name, settings, start)
        return Run.create(out, rules, settings, start=start)


def _flagged_settings(args: argparse.Namespace) -> dict[str, Any]:
    from wildsuit.agents.spec import from_anywhere
    from wildsuit.agents.training.settings import SELF

    given = options.flags_given(args, _SETTING_FLAGS)
    for name in ("opponent", "start_from"):
        if name in given and given[name].casefold() != SELF:
            given[name] = from_anywhere(given[name])  # So that it resumes from any folder.
    return given


def _resumed(args: argparse.Namespace) -> "Run":
    from wildsuit.agents.training.run import Run

    training = Run.resume(args.resume, args.opponent)
    asked = dataclasses.replace(training.settings, **_flagged_settings(args))
    clashes = [
        _flag(name)
        for name in _SETTING_FLAGS
        if name != "device" and getattr(asked, name) != getattr(training.settings, name)
    ]
    clashes += ["--set"] * bool(args.set)
    clashes += ["--task"] * (args.task is not None and benchmark_task(args.task) != training.task)
    if args.out and os.path.realpath(args.out) != os.path.realpath(training.folder):
        clashes += ["--out"]
    clashes += ["the game"] * (names_a_game(args) and rules_from(args) != training.rules)
    if clashes:
        raise ValueError(
            f"--resume takes its settings from the run: leave out {', '.join(clashes)}"
        )
    for name in _REWRITTEN:
        require_writable(training.folder / name)
    training.settings = asked
    return training


def _flag(setting: str) -> str:
    return "--to" if setting == "target" else f"--{setting.replace('_', '-')}"


def _how_to_resume(training: "Run") -> str:
    from wildsuit.agents.spec import names_code

    opponent = training.settings.opponent
    flags = ["--resume", str(training.folder), *["--opponent", opponent] * names_code(opponent)]
    return f"{training.steps:,} steps are saved. To go on: {_command('train', *flags)}"


def _note(training: "Run") -> None:
    from wildsuit.controller.own_bots import note_run

    try:
        note_run(training.folder, None if training.settings.mix else training.rules.game)
    except OSError as error:
        warnings.warn(f"the menu will not list this bot: {cause_of(error)}", stacklevel=2)


def _report(training: "Run") -> None:
    from wildsuit.agents.arena.evaluate import evaluate
    from wildsuit.agents.arena.text import percent, signed
    from wildsuit.agents.spec import BOT_FILE

    rules, bot, target = training.rules, training.folder / BOT_FILE, training.settings.target
    # Steps, not the clock, set the number of games, so that a seed repeats the report.
    games = max(min(FINAL_GAMES, training.steps // 10) // training.settings.episode_games, 200)
    seed, workers = training.settings.seed, training.settings.thread_count
    results = [
        evaluate(bot, opponent, rules, games=games, seed=seed, target=target, workers=workers)
        for opponent in ("simple", "heuristic")
    ]
    episode, episodes = ("match", f"matches to {target:,}") if target else ("game", "games")
    print(f"{with_changes(rules)}, {rules.players} players")
    print(f"Over {results[0].games:,} fresh {episodes} against each, with 95% intervals:")
    for result in results:
        wins = percent(result.win_rate, result.win_rate_ci)
        points = signed(result.points, result.points_ci, digits=1)
        print(f"  v {result.opponent:9}  wins {wins}, {points} points a {episode}")


def _suggest(training: "Run") -> None:
    from wildsuit.agents.spec import BOT_FILE

    bot, target = str(training.folder / BOT_FILE), training.settings.target
    game, match = _game_flags(training.rules), ["--to", str(target)] * bool(target)
    tasks = [word for name in _tasks_of(training) for word in ("--task", name)]
    print(printable(f"Learning curve: {training.folder / 'curve.png'}"))
    print(f"Play it: {_command('play', *game, *match, '--opponent', bot)}")
    print(f"Score it: {_command('score', bot, *tasks)}")
    print(f"See where it loses: {_command('diagnose', bot, *game)}")


def _tasks_of(training: "Run") -> list[str]:
    """The run's own task, or any that has its rules and its target. None stands for all."""
    if training.task:
        return [training.task.name]
    own = (training.rules,), training.settings.target
    tasks = [] if training.settings.mix else map(benchmark_task, TASKS)
    return [task.name for task in tasks if (task.rules, task.target) == own]


def _game_flags(rules: "Rules") -> list[str]:
    flags = ["--game", rules.game, *["--players", str(rules.players)] * (rules.players != 2)]
    for name in rules.changes():
        flags += ["--rule", assignment(rules, name)]
    return flags


def _command(*words: str) -> str:
    """The command line that runs wildsuit with these words, in this Python."""
    python = Path(sys.executable)
    if python.parent.parent.is_relative_to(Path.cwd()):
        python = python.relative_to(Path.cwd())
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return join([str(python), "-m", "wildsuit", *words])
