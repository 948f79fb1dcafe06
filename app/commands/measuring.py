"""What the commands that measure agents share: their flags, workers and output."""

import argparse
import atexit
import gc
import json
import sys
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext, redirect_stdout
from typing import TYPE_CHECKING, Any, TextIO

from wildsuit.envs.files import outputs
from wildsuit.envs.files.disk import FilePath

from . import INTERRUPTED
from .options import add_target_argument, flags_given
from .progress import ProgressBar, progress_bar

if TYPE_CHECKING:
    from wildsuit.agents.arena.workers import Workers

_PIPE_WIDTH = 1000


def add_match_arguments(
    parser: argparse.ArgumentParser, games_help: str, games: int = 10_000
) -> None:
    parser.add_argument(
        "--games", type=int, default=games, metavar="N", help=f"{games_help} (default: {games})"
    )
    add_worker_arguments(parser)


def add_worker_arguments(parser: argparse.ArgumentParser) -> None:
    """The flags that `measure` reads."""
    where = parser.add_mutually_exclusive_group()
    where.add_argument(
        "--workers", type=int, metavar="N", help="threads for matches; they never change a result"
    )
    where.add_argument("--ray", metavar="ADDRESS", help="use the Ray cluster at this HOST:PORT")
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def add_arena_arguments(parser: argparse.ArgumentParser) -> None:
    """The flags that `eval` and `tournament` have beside those."""
    add_target_argument(parser)
    parser.add_argument("--adjust", action="store_true", help="take out the luck of the cards")
    parser.add_argument("--games-csv", metavar="FILE", help="save a row for each game")


def arena_terms(args: argparse.Namespace) -> dict[str, Any]:
    """Those commands' flags, as keywords."""
    terms = {name: getattr(args, name) for name in ("games", "seed", "target", "adjust")}
    return terms | {"keep_games": args.games_csv is not None}


def require_outputs(
    args: argparse.Namespace, kinds: Mapping[str, outputs.Output], *inputs: FilePath | None
) -> None:
    """Refuse now the files named by these flags that could not be saved when the work is done."""
    named = {
        f"--{name.replace('_', '-')}": (path, kinds[name])
        for name, path in flags_given(args, kinds).items()
    }
    outputs.require_outputs(named, filter(None, (args.rules, *inputs)))


def save_outputs(args: argparse.Namespace, result: Any, *names: str) -> None:
    """Each flag's file is written by the result's `save_` method of the same name."""
    for name, path in flags_given(args, names).items():
        getattr(result, f"save_{name}")(path)


def measure(
    args: argparse.Namespace,
    work: Callable[["int | Workers", ProgressBar], Any],
    report: Callable[[Any], Any],
) -> Any:
    """Do the work where the flags say, and print and return its result, partial after Ctrl-C."""
    from wildsuit.agents.arena.result import Interrupted

    # Python's last search for garbage takes seconds once torch is loaded, and frees nothing needed.
    atexit.register(gc.freeze)
    stdout = sys.stdout
    # Ray and users' agents print to stdout, where they would spoil the JSON.
    with redirect_stdout(sys.stderr), _workers(args) as workers:
        try:
            with progress_bar() as bar:
                result = work(workers, bar)
        except Interrupted as interruption:
            print("Interrupted: these are the results so far.", file=sys.stderr)
            result = interruption.result
        _print(json.dumps(result.as_dict(), indent=2) if args.json else report(result), stdout)
    return result


def measure_and_save(
    args: argparse.Namespace,
    work: Callable[["int | Workers", ProgressBar], Any],
    report: Callable[[Any], Any],
    *names: str,
) -> int:
    """`measure`, `save_outputs` and the exit status. An agent's failure waits for the first two."""
    from wildsuit.envs.agent_api.failure import AgentFailure

    failures = []

    def up_to_a_failure(workers: "int | Workers", bar: ProgressBar) -> Any:
        try:
            return work(workers, bar)
        except AgentFailure as failure:
            if failure.result is None:
                raise
            print("The agent failed: these are the results so far.", file=sys.stderr)
            failures.append(failure)
            return failure.result

    result = measure(args, up_to_a_failure, report)
    save_outputs(args, result, *names)
    if failures:
        raise failures[0]
    return exit_status(result)


def exit_status(result: Any) -> int:
    return 0 if result.complete else INTERRUPTED


def _workers(args: argparse.Namespace) -> AbstractContextManager["int | Workers"]:
    if args.ray is None:
        return nullcontext(1 if args.workers is None else args.workers)
    from wildsuit.agents.arena.cluster import Cluster

    return Cluster(args.ray)


def _print(output: Any, stdout: TextIO) -> None:
    from rich.console import Console

    if isinstance(output, str):
        print(output, file=stdout, flush=True)
    else:
        # A file or a pipe has no width to keep to, and a name cut in two cannot be searched for.
        Console(file=stdout, width=None if stdout.isatty() else _PIPE_WIDTH).print(output)
