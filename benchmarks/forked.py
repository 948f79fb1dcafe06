"""Python programs in processes of their own, without the seconds that importing torch takes.

They are forked from a server that has imported the libraries, but nothing of wildsuit.
"""

import io
import multiprocessing
import os
import runpy
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, Self

_CAN_FORK = "forkserver" in multiprocessing.get_all_start_methods()
_CONTEXT: Any = multiprocessing.get_context("forkserver" if _CAN_FORK else "spawn")


def preload_libraries() -> None:
    """This also serves SB3's `SubprocVecEnv`. It has to come before the first process starts."""
    if _CAN_FORK:
        _CONTEXT.set_forkserver_preload(
            ["sb3_contrib", "torch._dynamo", "numba", "matplotlib.figure"]
        )


class Program:
    """`python SCRIPT ...` or `python -m MODULE ...`. `prepare` runs first, in the new process."""

    def __init__(
        self,
        arguments: Sequence[str],
        folder: Path = Path(),
        prepare: Callable[[], object] | None = None,
    ) -> None:
        preload_libraries()
        self._output, sink = _CONTEXT.Pipe(duplex=False)
        work = list(arguments), folder.absolute(), dict(os.environ), prepare, sink
        self.process = _CONTEXT.Process(target=_run, args=work)
        self.process.start()
        sink.close()

    def output(self) -> Iterator[str]:
        """What it writes to stdout and stderr, as it comes, until it ends."""
        with suppress(EOFError):
            while True:
                yield self._output.recv_bytes().decode(errors="replace")

    def finish(self) -> tuple[int, str]:
        """Its exit status, and the rest of its output."""
        said = "".join(self.output())
        self.process.join()
        return self.process.exitcode, said

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.join()
        self._output.close()


class _Sender(io.RawIOBase):
    def __init__(self, sink: Connection) -> None:
        self._sink = sink

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self._sink.send_bytes(data)
        return len(data)


def _run(
    arguments: list[str],
    folder: Path,
    variables: dict[str, str],
    prepare: Callable[[], object] | None,
    sink: Connection,
) -> None:
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(variables)
    sys.stdout = sys.stderr = io.TextIOWrapper(_Sender(sink), "utf-8", line_buffering=True)
    if prepare:
        prepare()
    if arguments[0] == "-m":
        sys.argv = arguments[1:]
        runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
    else:
        sys.argv = arguments
        sys.path.insert(0, str(Path(arguments[0]).absolute().parent))
        runpy.run_path(arguments[0], run_name="__main__")
