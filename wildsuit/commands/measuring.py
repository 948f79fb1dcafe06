"""What the commands that measure agents share: their flags, progress bar and output."""

import argparse
import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from typing import TYPE_CHECKING, Any

from . import INTERRUPTED

if TYPE_CHECKING:
    from wildsuit.agents.arena.schedule import OnProgress


def add_match_arguments(parser: argparse.ArgumentParser, games_help: str) -> None:
    parser.add_argument(
        "--games", type=int, default=10_000, metavar="N", help=f"{games_help} (default 10000)"
    )
    parser.add_argument(
        "--workers", type=int, default=1, metavar="N", help="threads; results do not depend on it"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")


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
