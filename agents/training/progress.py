"""`Progress`: what training reports after each update."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Progress:
    """Where training stands. The results are of recent training games, with exploration on."""

    done: float  # The share of this budget.
    steps: int
    seconds: float
    win_rate: float
    points: float
