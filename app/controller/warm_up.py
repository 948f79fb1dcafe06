"""Compiling the search while a person looks at the hand, so that the first hint need not wait.

Another process does it, and leaves the machine code in the cache. A thread would hold Numba's one
compiler lock, and the game would stop at the next function that it has to load.
"""

import atexit
import functools
import os
import subprocess
import sys
from contextlib import suppress

from wildsuit.envs.games.game import Game

from . import coach


@functools.cache  # Once is enough.
def start() -> None:
    """Start the process, which ends with this one at the latest."""
    quiet = subprocess.DEVNULL
    with suppress(OSError):  # At worst, the first hint compiles for itself.
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            stdin=quiet,
            stdout=quiet,
            stderr=quiet,
        )
        atexit.register(_stop, process)


def _stop(process: subprocess.Popen[bytes]) -> None:
    process.kill()
    process.wait()


if __name__ == "__main__":
    coach.hint(Game(seed=0).view(0))  # All rules share one compiled search.
