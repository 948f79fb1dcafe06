"""The progress bar of every command that takes a while."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import rich.progress

    from wildsuit.agents.training.settings import Progress

_SECONDS_A_LINE = 10
_LONGEST_WAIT = timedelta(days=9999).total_seconds()


class ProgressBar:
    """A bar on stderr or, where that is not a terminal, a line now and then."""

    def __init__(self, bar: "rich.progress.Progress", quiet_seconds: float) -> None:
        self._bar, self._task = bar, bar.add_task("", total=1)
        self._due = time.monotonic() + quiet_seconds
        self._first: tuple[float, float] | None = None  # The time, and how much was done.

    def show(self, done: float, text: str) -> None:
        now = time.monotonic()
        # The pace is of all since the first report, which leaves out loading and compiling.
        # Rich's own goes by the last 30 seconds, in which a slow agent may finish no game.
        began, done_then = self._first = self._first or (now, done)
        if now < self._due:
            return
        if done_then < done < 1:
            seconds = (now - began) * (1 - done) / (done - done_then)
            text += f", {timedelta(seconds=round(min(seconds, _LONGEST_WAIT)))} left"
        if self._bar.disable:
            self._due = now + _SECONDS_A_LINE
            print(f"{done:4.0%} {text}", file=sys.stderr, flush=True)
        else:
            self._bar.update(self._task, completed=done, description=text)
            self._bar.start()

    def count(self, things: str) -> Callable[[float, int], None]:
        return lambda done, all_: self.show(done / all_, f"{int(done):,} of {all_:,} {things}")

    def training(self, now: "Progress") -> None:
        results = f"winning {now.win_rate:.1%}, {now.points:+.1f} points"
        self.show(now.done, f"{now.steps:,} steps, {results}")


@contextmanager
def progress_bar(quiet_seconds: float = 1) -> Iterator[ProgressBar]:
    """Work that ends within `quiet_seconds` shows no progress."""
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True)
    bar = progress.Progress(
        progress.BarColumn(20),
        progress.TaskProgressColumn(),
        progress.TextColumn("{task.description}", markup=False),
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not console.is_interactive,
    )
    try:
        yield ProgressBar(bar, quiet_seconds)
    finally:
        bar.live.stop()
