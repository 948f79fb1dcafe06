"""A run's learning curve as a picture."""

import io
from collections.abc import Sequence

from matplotlib.figure import Figure

from .checkpoint import Validation


def draw_curve(history: Sequence[Validation], title: str) -> bytes:
    """A PNG of the win rate and points on the validation deals."""
    figure = Figure(figsize=(9, 3.4), layout="constrained")
    figure.suptitle(title, parse_math=False)
    minutes = [moment.seconds / 60 for moment in history]
    series = {
        "games won (%)": [100 * moment.win_rate for moment in history],
        "points a game": [moment.points for moment in history],
    }
    for axes, (label, values) in zip(figure.subplots(1, 2), series.items(), strict=True):
        axes.plot(minutes, values, marker=".")
        axes.set(xlabel="minutes of training", ylabel=label)
        axes.grid(alpha=0.3)
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=110)
    return picture.getvalue()
