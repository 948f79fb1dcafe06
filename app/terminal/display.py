"""The flags that `play` and `replay` share, and the choice between the two front ends.

`--help` imports this, so it imports the rest only when it is needed.
"""

import argparse
import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .line_io import LineIO

DEFAULT_PACE, SLOWEST_PACE = 0.8, 10  # Seconds before a bot's move.


def add_display_arguments(parser: argparse.ArgumentParser) -> None:
    """Add --plain, --no-pictures, --ascii and --light."""
    group = parser.add_argument_group("the display")
    group.add_argument("--plain", action="store_true", help="line by line, as in a pipe")
    group.add_argument(
        "--no-pictures", action="store_true", help="line by line in words only, for screen readers"
    )
    group.add_argument("--ascii", action="store_true", help="draw without Unicode")
    group.add_argument("--light", action="store_true", help="start with the light theme")


def wants_full_screen(args: argparse.Namespace) -> bool:
    """Whether the flags and the terminal both allow the full-screen table."""
    from .line_io import on_a_terminal

    plain = args.plain or args.no_pictures or os.environ.get("TERM") == "dumb"
    return not plain and on_a_terminal()


def wants_unicode(args: argparse.Namespace) -> bool:
    """Whether the flags and the terminal both allow Unicode."""
    from rich.console import Console

    return not (args.ascii or Console().options.ascii_only)


def appearance_from(args: argparse.Namespace) -> dict[str, bool]:
    """The keywords that every full-screen app takes."""
    return {"unicode": wants_unicode(args), "light": args.light}


def line_io_from(args: argparse.Namespace) -> "LineIO":
    """Line-by-line input and output, as the flags ask for it."""
    from .line_io import LineIO

    return LineIO(unicode=wants_unicode(args), pictures=not args.no_pictures)
