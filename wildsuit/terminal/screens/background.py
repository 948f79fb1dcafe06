"""Slow work, kept off the thread that draws the screen."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

Result = TypeVar("Result")


async def in_background(work: Callable[[], Result]) -> Result:
    """Like `asyncio.to_thread`, except that quitting does not wait for a bot that never answers."""
    outcome: Future[Result] = Future()
    outcome.set_running_or_notify_cancel()  # From here on, cancelling only stops the waiting.

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(outcome)
