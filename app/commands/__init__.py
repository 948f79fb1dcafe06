"""The `wildsuit` command.

Each subcommand is a module with `add_arguments(parser)` and `run(args)`. It imports what it needs
inside `run`, so that `--help` answers at once.
"""

import argparse
import functools
import importlib
import io
import os
import sys
import warnings
from collections.abc import Sequence
from typing import Any, NoReturn

from wildsuit.envs.utils.messages import cause_of, printable
from wildsuit.envs.utils.version import RELEASE

COMMANDS = {
    "train": "train a bot",
    "score": "score an agent on the benchmark",
    "eval": "measure one agent against another",
    "diagnose": "find which decisions lose an agent its games",
    "tournament": "rate several agents in a round robin",
    "exploit": "train a best response, to see how exploitable an agent is",
    "sweep": "train several settings and seeds, and compare them",
    "play": "play in the terminal",
    "advise": "rank the moves in a position from a real table",
    "replay": "show a recorded game",
    "rules": "print the rules in force",
}
BAD_INPUT, INTERRUPTED, BROKEN_PIPE = 2, 130, 141


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ValueError(f"{message} (see {self.prog} --help)")


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    sys.stdout = sys.stdout or io.StringIO()  # There is none if the caller closed it.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # No name is worth losing a result for.
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            args = parse(sys.argv[1:] if argv is None else argv)
            _announce_compiling()
            status = _module(args.command).run(args) or 0
            print(end="", flush=True)  # Unlike `sys.stdout.flush`, this copes with no stdout.
            return status
    except BrokenPipeError:
        return BROKEN_PIPE
    except (OSError, ValueError) as error:
        print(f"wildsuit: {cause_of(error)}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
    finally:
        _finish_output()


def parse(argv: Sequence[str]) -> argparse.Namespace:
    """The command and its flags. A line that makes no sense raises `ValueError`."""
    return _parser(argv[0] if argv else None).parse_args(argv or ["--help"])


def _parser(wanted: str | None) -> argparse.ArgumentParser:
    parser = _Parser("wildsuit", description="Train, evaluate and play Crazy Eights and UNO.")
    parser.add_argument("--version", action="version", version=RELEASE)
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        description = f"{summary[0].upper()}{summary[1:]}."
        # No abbreviations: a new flag would break the scripts that use them.
        command = commands.add_parser(
            name, help=summary, description=description, allow_abbrev=False
        )
        if name == wanted:
            _module(name).add_arguments(command)
    return parser


def _module(command: str) -> Any:
    return importlib.import_module(f"{__name__}.{command}")


def _finish_output() -> None:
    """Drop what a closed pipe or a full disk will not take, or Python complains as it exits."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    print(f"wildsuit: warning: {printable(str(message))}", file=sys.stderr)


@functools.cache  # Once in a process, however many commands it runs.
def _announce_compiling() -> None:
    from wildsuit.envs.compiler.jit import before_first_compile

    notice = "Compiling the engine. This happens once, and takes up to a minute."
    before_first_compile(lambda: print(notice, file=sys.stderr, flush=True))
