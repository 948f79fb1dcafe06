"""A run's log for TensorBoard."""

import time
from collections.abc import Mapping
from pathlib import Path

from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter


class TensorBoardLog:
    """Scalars, written at once by TensorBoard's `RecordWriter`.

    `SummaryWriter` would refuse a folder whose name is not UTF-8, and on a full disk its thread
    would print a traceback.
    """

    def __init__(self, folder: Path, first_step: int) -> None:
        folder.mkdir(exist_ok=True)
        self._file = folder / f"events.out.tfevents.{time.time_ns()}"
        # A start tells TensorBoard to forget the steps that a crash logged but did not save.
        start = SessionLog(status=SessionLog.START)
        self._append(Event(file_version="brain.Event:2"))
        self._append(Event(step=first_step, session_log=start))

    def add(self, step: int, scalars: Mapping[str, float]) -> None:
        values = [Summary.Value(tag=tag, simple_value=value) for tag, value in scalars.items()]
        self._append(Event(step=step, summary=Summary(value=values)))

    def _append(self, event: Event) -> None:
        event.wall_time = time.time()
        try:
            with self._file.open("ab") as file:
                RecordWriter(file).write(event.SerializeToString())
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(self._file)) from error
