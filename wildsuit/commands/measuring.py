"""What the commands that measure agents share: their flags, progress bar and output."""

import argparse
import itertools
import json
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import INTERRUPTED

if TYPE_CHECKING:
    from rich.progress import Progress

    from wildsuit.agents.arena.schedule import OnProgress

_QUIET_SECONDS = 1  # Work that ends sooner shows no progress.
_SECONDS_A_LINE = 10


def add_match_arguments(
    parser: argparse.ArgumentParser, games_help: str, games: int = 10_000
) -> None:
    parser.add_argument(
        "--games", type=int, default=games, metavar="N", help=f"{games_help} (default: {games})"
    )
    parser.add_argument(
        "--workers", type=int, default=1, metavar="N", help="threads; results do not depend on it"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def assignments(given: list[str]) -> dict[str, str]:
    """The names and values of repeated `--set NAME=VALUE` flags."""
    values = {}
    for assignment in given:
        name, equals, value = assignment.partition("=")
        if not equals:
            raise ValueError(f"--set takes NAME=VALUE, not {assignment[:60]!r}")
        if name in values:
            raise ValueError(f"--set gives {name[:60]!r} twice")
        values[name] = value
    return values


def unused_folder(stem: str) -> Path:
    numbered = (Path("runs", f"{stem}-{number}") for number in itertools.count(1))
    return next(path for path in numbered if not path.exists())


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

    def count(self, things: str) -> "OnProgress":
        return lambda done, total: self.show(done / total, f"{done:,} of {total:,} {things}")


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


def measure(work: Callable[[], Any]) -> Any:
    """The work's result or, after Ctrl-C, its result so far."""
    from wildsuit.agents.arena.result import Interrupted

    try:
        with redirect_stdout(sys.stderr):  # What a user's agent prints must not end up in JSON.
            return work()
    except Interrupted as interruption:
        print("Interrupted: these are the results so far.", file=sys.stderr)
        return interruption.result


def show(result: Any, report: Callable[[Any], Any], as_json: bool) -> int:
    """Print the result, and return the exit status."""
    from rich.console import Console

    if as_json:
        print(json.dumps(result.as_dict(), indent=2))
    else:
        Console().print(report(result))
    return 0 if result.complete else INTERRUPTED
