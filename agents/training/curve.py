"""A run's learning curve as a picture."""

import io
from collections.abc import Sequence

from matplotlib.figure import Figure

from wildsuit.envs.messages import printable

from .checkpoint import Validation


def draw_curve(history: Sequence[Validation], title: str, players: int) -> bytes:
    """A PNG of the win rate and points on the validation deals."""
    figure = Figure(figsize=(9, 3.4), layout="constrained")
    figure.suptitle(printable(title), parse_math=False)
    minutes = [moment.seconds / 60 for moment in history]
    series = {
        "games won (%)": ([100 * moment.win_rate for moment in history], 100 / players),
        "points a game": ([moment.points for moment in history], 0),
    }
    for axes, (label, (values, even)) in zip(figure.subplots(1, 2), series.items(), strict=True):
        axes.plot(minutes, values, marker=".")
        axes.axhline(even, color="grey", linestyle="--", linewidth=1, label="even")
        axes.legend(loc="lower right")
        axes.set(xlabel="minutes of training", ylabel=label)
        axes.grid(alpha=0.3)
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=110)
    return picture.getvalue()
