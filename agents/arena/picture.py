"""A tournament as a picture: the ratings beside the head-to-head matrix."""

import io
import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from wildsuit.envs.files.outputs import PICTURE_MARK
from wildsuit.envs.utils.messages import printable

from .ratings import Standing
from .statistics import Interval

_LONGEST_NAME = 80
_INCHES_A_CELL = 0.7
_LETTERS_AN_INCH, _INCHES_A_LINE = 10, 0.2


def picture_bytes(figure: Figure, file_format: str, dpi: int) -> bytes:
    """The figure's file, with the mark that lets a later picture replace it."""
    picture = io.BytesIO()
    figure.savefig(picture, format=file_format, dpi=dpi, metadata={"Creator": PICTURE_MARK})
    return picture.getvalue()


def add_title(figure: Figure, title: str) -> None:
    """Many house rules take several lines, and the figure grows by those."""
    lines = textwrap.wrap(printable(title), int(_LETTERS_AN_INCH * figure.get_figwidth()))
    figure.set_figheight(figure.get_figheight() + _INCHES_A_LINE * (len(lines) - 1))
    figure.suptitle("\n".join(lines), parse_math=False)


def draw_tournament(
    title: str,
    standings: Sequence[Standing],
    win_rates: Sequence[Sequence[float | None]],
    intervals: Sequence[Sequence[Interval | None]],
    even: float,
    file_format: str,
) -> bytes:
    count = len(standings)
    labels = [f"{rank}  {_shortened(each.agent)}" for rank, each in enumerate(standings, 1)]
    side = max(_INCHES_A_CELL * count, 2.4)
    label_inches = 0.085 * max(map(len, labels))
    figure = Figure(figsize=(label_inches + 4.5 + side, side + 1.2), layout="constrained")
    add_title(figure, title)
    ratings, matrix = figure.subplots(1, 2, sharey=True, width_ratios=(4, side))
    _draw_ratings(ratings, standings)
    _draw_matrix(matrix, 100 * np.array(win_rates, float), intervals, 100 * even)
    ratings.set_yticks(range(count), labels, parse_math=False, usetex=False)
    return picture_bytes(figure, file_format, dpi=130)


def _draw_ratings(axes: Axes, standings: Sequence[Standing]) -> None:
    axes.axvline(0, color="0.6", linewidth=0.8)
    for row, standing in enumerate(standings):
        margin = standing.elo_ci[1] - standing.elo
        axes.errorbar(standing.elo, row, xerr=margin, fmt="o", color="C0", capsize=3, markersize=4)
        place = (standing.elo, row - 0.14)
        axes.text(*place, f"{standing.elo:+z.0f}", ha="center", va="bottom", fontsize=8)
    axes.set_xlabel("Elo against the field's mean, with 95% interval")
    axes.margins(x=0.1)
    axes.grid(axis="x", alpha=0.3)


def _draw_matrix(axes: Axes, rates: np.ndarray, intervals: Any, even: float) -> None:
    reach = max(np.nanmax(abs(rates - even)), 5)  # Gaps that are mere noise stay pale.
    axes.imshow(rates, cmap="RdBu", vmin=even - reach, vmax=even + reach, aspect="auto")
    for row, column in np.argwhere(np.isfinite(rates)):
        colour = "white" if abs(rates[row, column] - even) > 0.6 * reach else "black"
        low, high = intervals[row][column]
        style: Any = {"ha": "center", "color": colour}
        axes.text(column, row, f"{rates[row, column]:.1f}", va="bottom", fontsize=9, **style)
        span = f"{100 * low:.1f} to {100 * high:.1f}"
        axes.text(column, row + 0.08, span, va="top", fontsize=6, **style)
    axes.set_xticks(range(len(rates)), [str(rank) for rank in range(1, len(rates) + 1)])
    axes.set_xlabel("% won by row against column,\nwith 95% interval")
    axes.tick_params(length=0)


def _shortened(name: str) -> str:
    """Paths differ at either end, so it is the middle that goes."""
    name, half = printable(name), _LONGEST_NAME // 2
    return name if len(name) <= _LONGEST_NAME else f"{name[:half]}…{name[1 - half :]}"
