"""What the commands that measure agents share: their flags, progress bar and output."""

import argparse
import atexit
import gc
import io
import itertools
import json
import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import (
    AbstractContextManager,
    contextmanager,
    nullcontext,
    redirect_stdout,
    suppress,
)
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from . import INTERRUPTED

if TYPE_CHECKING:
    from rich.progress import Progress

    from wildsuit.agents.arena.workers import Workers

_QUIET_SECONDS = 1  # Work that ends sooner shows no progress.
_SECONDS_A_LINE = 10
_PIPE_WIDTH = 1000


def add_match_arguments(
    parser: argparse.ArgumentParser, games_help: str, games: int = 10_000
) -> None:
    parser.add_argument(
        "--games", type=int, default=games, metavar="N", help=f"{games_help} (default: {games})"
    )
    where = parser.add_mutually_exclusive_group()
    where.add_argument(
        "--workers", type=int, metavar="N", help="threads for matches; they never change a result"
    )
    where.add_argument("--ray", metavar="ADDRESS", help="use the Ray cluster at this HOST:PORT")
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def assignments(given: list[str]) -> dict[str, str]:
    """The names and values of repeated `--set NAME=VALUE` flags."""
    values = {}
    for assignment in given:
        name, equals, value = assignment.partition("=")
        if not equals:
            raise ValueError(f"--set takes NAME=VALUE, not {assignment[:60]!r}")
        if name in values:
            raise ValueError(f"the setting {name[:60]} is given twice")
        values[name] = value
    return values


def require_writable(path: str) -> None:
    """Refuse an output file now, rather than when the work is done."""
    from wildsuit.envs.files import reading

    with reading(path or "an empty name"):
        target = Path(os.path.realpath(path))  # Path.resolve raises on a loop of links.
        if path.endswith(("/", os.sep)) or (target.exists() and not target.is_file()):
            raise ValueError("not a file that can be replaced")
        tempfile.TemporaryFile(dir=target.parent).close()


@contextmanager
def output_folder(given: Path | None, stem: str) -> Iterator[Path]:
    """The folder given, or else a new one in runs, which is removed if nothing is put in it."""
    if given is not None:
        yield given
        return
    Path("runs").mkdir(exist_ok=True)
    for number in itertools.count(1):
        folder = Path("runs", f"{stem}-{number}")
        with suppress(FileExistsError):  # Making it is the test, as another command may be at it.
            folder.mkdir()
            break
    try:
        yield folder
    finally:
        with suppress(OSError):
            folder.rmdir()
            folder.parent.rmdir()


class ProgressBar:
    """A bar on stderr or, where that is not a terminal, a line now and then."""

    def __init__(self, bar: "Progress") -> None:
        self._bar, self._task = bar, bar.add_task("", total=1)
        self._due = time.monotonic() + _QUIET_SECONDS

    def show(self, done: float, text: str) -> None:
        if time.monotonic() < self._due:
            return
        if self._bar.disable:
            self._due = time.monotonic() + _SECONDS_A_LINE
            print(f"{done:4.0%} {text}", file=sys.stderr, flush=True)
        else:
            self._bar.update(self._task, completed=done, description=text)
            self._bar.start()

    def count(self, things: str) -> Callable[[float, int], None]:
        return lambda done, all_: self.show(done / all_, f"{int(done):,} of {all_:,} {things}")


@contextmanager
def progress_bar() -> Iterator[ProgressBar]:
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True)
    bar = progress.Progress(
        progress.BarColumn(20),
        progress.TaskProgressColumn(),
        progress.TextColumn("{task.description}", markup=False),
        progress.TimeRemainingColumn(),
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not console.is_interactive,
    )
    try:
        yield ProgressBar(bar)
    finally:
        bar.live.stop()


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


def exit_status(result: Any) -> int:
    return 0 if result.complete else INTERRUPTED


def _workers(args: argparse.Namespace) -> AbstractContextManager["int | Workers"]:
    if args.ray is None:
        return nullcontext(1 if args.workers is None else args.workers)
    from wildsuit.agents.arena.cluster import Cluster

    return Cluster(args.ray)


def _print(output: Any, stdout: TextIO) -> None:
    from rich.console import Console

    if isinstance(stdout, io.TextIOWrapper):
        stdout.reconfigure(errors="backslashreplace")  # No name is worth losing the result for.
    if isinstance(output, str):
        print(output, file=stdout, flush=True)
    else:
        # A file or a pipe has no width to keep to, and a name cut in two cannot be searched for.
        Console(file=stdout, width=None if stdout.isatty() else _PIPE_WIDTH).print(output)
