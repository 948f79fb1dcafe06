"""Ctrl-C that waits for a good moment."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def deferred_ctrl_c() -> Iterator[threading.Event]:
    """The first Ctrl-C sets the event, and is raised when the block ends. A second is not held."""
    pressed = threading.Event()
    before = signal.getsignal(signal.SIGINT)
    # Only the main thread gets signals, and a process that ignores Ctrl-C should go on doing so.
    if threading.current_thread() is not threading.main_thread() or not callable(before):
        yield pressed
        return

    def defer(*_: object) -> None:
        pressed.set()
        signal.signal(signal.SIGINT, before)

    signal.signal(signal.SIGINT, defer)
    try:
        yield pressed
    finally:
        signal.signal(signal.SIGINT, before)
    if pressed.is_set():
        raise KeyboardInterrupt
