"""Slow work, kept off the thread that draws the screen."""

import asyncio
from collections.abc import Callable

from wildsuit.envs.utils.daemons import Result, start_daemon


async def in_background(work: Callable[[], Result]) -> Result:
    """Like `asyncio.to_thread`, except that quitting does not wait for a bot that never answers."""
    return await asyncio.wrap_future(start_daemon(work))
