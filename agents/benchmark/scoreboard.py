"""The baselines' scores, which `python -m benchmarks.baselines --publish` writes."""

import functools
import json
from collections.abc import Collection, Mapping
from pathlib import Path

from ..suite.trial import Estimate

FILE = Path(__file__).with_name("scoreboard.json")


@functools.cache
def rows() -> dict[str, dict[str, Estimate]]:
    """Each baseline's score at each task."""
    stored = json.loads(FILE.read_text("utf-8"))["rows"]
    return {
        name: {task: Estimate(cell["score"], cell["margin"]) for task, cell in cells.items()}
        for name, cells in stored.items()
    }


def rows_at(tasks: Collection[str]) -> dict[str, Estimate]:
    """The mean over these tasks of each baseline that has them all, from the best down."""
    means = {
        name: Estimate.mean_of([scores[task] for task in tasks])
        for name, scores in rows().items()
        if scores.keys() >= set(tasks)
    }
    return dict(sorted(means.items(), key=lambda row: -row[1].mean))


def standing(own: Estimate, others: Mapping[str, Estimate]) -> dict[str, list[str]]:
    """A row is level unless the 95% interval of the difference leaves out zero."""
    groups: dict[str, list[str]] = {"behind": [], "level": [], "ahead": []}
    for name, other in others.items():
        # To the scoreboard's own precision, so that an exact score is level with its own row.
        gap, margin = round(own.mean - other.mean, 1), (own.margin**2 + other.margin**2) ** 0.5
        groups["ahead" if gap > margin else "behind" if gap < -margin else "level"].append(name)
    return groups
