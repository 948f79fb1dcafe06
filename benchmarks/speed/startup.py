"""Seconds from starting Python until the text is on an 80x24 terminal."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from .method import Method, print_table, spread

HELP, PLAY = ("--help",), ("play", "--seed", "1", "--opponent", "expert")
# What is timed: the command, and the text that shows that it has got there.
WARM = {
    "--help": (HELP, "options:"),
    "play: the first hand, full screen": (PLAY, " left"),
    "play --plain: the first hand": ((*PLAY, "--plain"), "Your hand"),
}
COLD = {
    "play --plain: the first hand": ((*PLAY, "--plain"), "Your hand"),
    "eval trained heuristic: the result": (("eval", "trained", "heuristic"), "Win rate"),
    "train --steps 1: the report": (("train", "--steps", "1"), "Play it"),
}


def run(method: Method) -> None:
    if os.name != "posix":
        print("\nThis needs a POSIX pseudo-terminal.")
        return
    rows = []
    for label, (words, text) in WARM.items():
        _, *times = (seconds_until(text, words) for _ in range(1 + method.rounds))
        rows.append((label, "warm", spread(times)))
    for label, (words, text) in list(COLD.items())[: 1 if method.quick else None]:
        rows.append((label, "empty", f"{seconds_until(text, words, cold=True):.1f}"))
    print_table(("Command", "Cache of compiled code", "Seconds"), rows)


def seconds_until(text: str, words: tuple[str, ...], cold: bool = False) -> float:
    import pty
    import termios

    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    with tempfile.TemporaryDirectory() as scratch:
        variables = os.environ | {"WILDSUIT_DATA_DIR": scratch, "TERM": "xterm-256color"}
        if cold:
            variables["NUMBA_CACHE_DIR"] = str(Path(scratch, "cache"))
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
        command, shown = [sys.executable, "-m", "wildsuit", *words], b""
        started = time.perf_counter()
        with subprocess.Popen(command, cwd=scratch, env=variables, **streams) as process:
            os.close(terminal)
            try:
                while text.encode() not in shown:
                    shown += _more(screen, shown)
                return time.perf_counter() - started
            finally:
                process.kill()
                os.close(screen)


def _more(screen: int, shown: bytes) -> bytes:
    import select

    try:
        if select.select([screen], [], [], 120)[0] and (more := os.read(screen, 1 << 16)):
            return more
    except OSError:  # Linux's way of saying that the other end is closed.
        pass
    raise RuntimeError(f"the command stopped short: {shown[-2000:].decode(errors='replace')}")
