"""A run's log for TensorBoard."""

import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

from torch.utils.tensorboard import SummaryWriter

Log: TypeAlias = Callable[[int, Mapping[str, float]], None]  # A step, and values by their tags.


@contextmanager
def tensorboard_log(folder: Path, first_step: int) -> Iterator[Log]:
    """Steps from `first_step` on, which a crash may have logged but not saved, are dropped."""

    def log(step: int, scalars: Mapping[str, float]) -> None:
        for tag, value in scalars.items():
            writer.add_scalar(tag, value, step)
        writer.flush()

    with _without_thread_tracebacks(), SummaryWriter(str(folder), purge_step=first_step) as writer:
        yield log


@contextmanager
def _without_thread_tracebacks() -> Iterator[None]:
    """On a full disk the writer raises its thread's error in ours, and that one message will do."""

    def report(failure: threading.ExceptHookArgs) -> None:
        if not _has_failed(failure.thread):
            usual_report(failure)

    usual_report, threading.excepthook = threading.excepthook, report
    try:
        yield
    finally:
        for thread in filter(_has_failed, threading.enumerate()):
            thread.join()
        threading.excepthook = usual_report


def _has_failed(thread: threading.Thread | None) -> bool:
    is_writer = type(thread).__module__.startswith("tensorboard.")
    return is_writer and getattr(thread, "exception", None) is not None
