"""Learning curves: results against steps, with 95% bands, as a picture and as CSV."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter
from msgspec import structs

from wildsuit.envs.utils.messages import printable

from ..arena.picture import add_title, picture_bytes
from ..arena.text import csv_text
from .run_folder import Validation

_DASHES = ("-", "--", ":", "-.")  # For when the ten colours are used up.


def curve_csv(history: Sequence[Validation]) -> str:
    """A row for each validation."""
    return csv_text([Validation.__struct_fields__, *map(structs.astuple, history)])


def draw_curve(history: Sequence[Validation], title: str, sides: int) -> bytes:
    """A PNG of one run's win rate and points on the validation deals."""
    return draw_curves({"95% interval": history}, title, sides, "png")


def draw_curves(
    curves: Mapping[str, Sequence[Validation]], title: str, sides: int, file_format: str
) -> bytes:
    """Several curves on one chart, each under its name."""
    figure = Figure(figsize=(9, 3.6 + 0.2 * (len(curves) // 2)), layout="constrained")
    add_title(figure, title)
    wins, points = figure.subplots(1, 2)
    _draw_measure(wins, list(curves.values()), "win_rate", 100, even=1 / sides)
    _draw_measure(points, list(curves.values()), "points", 1, even=0)
    wins.set_ylabel("won (%)")
    points.set_ylabel("mean points")
    names = [*map(printable, curves), "even"]
    legend = figure.legend(wins.lines, names, loc="outside lower center", ncols=2, frameon=False)
    for text in legend.get_texts():
        text.set_parse_math(False)
    return picture_bytes(figure, file_format, dpi=110)


def _draw_measure(
    axes: Axes, curves: list[Sequence[Validation]], measure: str, scale: int, even: float
) -> None:
    for number, history in enumerate(curves):
        steps, colour = [moment.steps for moment in history], f"C{number % 10}"
        mean, low, high = (
            scale * np.array([getattr(moment, measure + end) for moment in history], float)
            for end in ("", "_low", "_high")
        )
        axes.plot(steps, mean, marker=".", color=colour, linestyle=_DASHES[number // 10 % 4])
        axes.fill_between(steps, low, high, color=colour, alpha=0.2, linewidth=0)
    axes.axhline(scale * even, color="grey", linestyle="--", linewidth=1)
    axes.set_xlabel("steps of training")
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.grid(alpha=0.3)
