"""A run's figures for TensorBoard.

Its own writer has a thread, which would answer a full disk with a traceback.
"""

import time
from pathlib import Path
from typing import Any

from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter


class EventLog:
    def __init__(self, folder: Path, first_step: int) -> None:
        folder.mkdir(exist_ok=True)
        self._path = folder / f"events.out.tfevents.{time.time():.6f}"
        self._write(file_version="brain.Event:2")
        # This hides the steps that a crashed run logged but never saved.
        self._write(step=first_step, session_log=SessionLog(status=SessionLog.START))

    def add(self, step: int, group: str, **figures: float) -> None:
        values = [Summary.Value(tag=f"{group}/{n}", simple_value=figures[n]) for n in figures]
        self._write(step=step, summary=Summary(value=values))

    def _write(self, **fields: Any) -> None:
        with self._path.open("ab") as file:
            RecordWriter(file).write(Event(wall_time=time.time(), **fields).SerializeToString())
