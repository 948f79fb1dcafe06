"""Keeps apart the slots of batches that share an agent, so that its memory of each stays whole."""

import threading
import weakref
from collections.abc import Iterable, Mapping
from typing import Any

from .agent import Agent, answers_in_batches

_HELD: "weakref.WeakSet[SlotRange]" = weakref.WeakSet()
_LOCK = threading.RLock()


class SlotRange:
    """One batch's share of an agent's slots. It is free again once the batch drops it."""

    def __init__(self, agent: Agent, size: int) -> None:
        with _LOCK:
            others, start = [each for each in _HELD if each.agent is agent], 0
            for other in sorted(others, key=lambda each: each.start):
                if other.start < start + size:
                    start = other.stop
            self.agent: Agent = agent
            self.start: int = start
            self.stop: int = start + size
            count = max([self.stop, *(each.slot_count for each in others)])
            self.slot_count: int = count  # The same for all, as the agent has one memory.
            for other in others:
                other.slot_count = count
            _HELD.add(self)

    def __setstate__(self, state: dict[str, Any]) -> None:
        with _LOCK:
            vars(self).update(state)
            _HELD.add(self)


def slot_ranges(
    agents: Mapping[int, Agent], size: int, held: Iterable[SlotRange]
) -> dict[int, SlotRange]:
    """A range for each of these agents that is shown slots. It keeps one that is `held`."""
    ranges = {id(each.agent): each for each in held}
    for agent in filter(answers_in_batches, agents.values()):
        if id(agent) not in ranges:
            ranges[id(agent)] = SlotRange(agent, size)
    return {place: ranges[id(agent)] for place, agent in agents.items() if id(agent) in ranges}
